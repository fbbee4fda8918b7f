import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedule_app.channels import markup
from tests.support.telegram import visible_text


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**bold** and *it* and ~~gone~~", "<b>bold</b> and <i>it</i> and <s>gone</s>"),
        ("1<2 & <br> snake_case_name", "1&lt;2 &amp; &lt;br&gt; snake_case_name"),
        ("<li@example.com>", "&lt;li@example.com&gt;"),
        ("**注意：**明天下雨", "<b>注意：</b>明天下雨"),
        ("# Title\n- a\n- b", "<b>Title</b>\n\n• a\n• b"),
        ("3. c\n4. d", "3. c\n4. d"),
        ("```py\nif a < b: pass\n```", "<pre>if a &lt; b: pass</pre>"),
        ("[site](https://example.com/?a=1&b=2)", '<a href="https://example.com/?a=1&amp;b=2">site</a>'),
        ("[note]: kept", "[note]: kept"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "<b>a</b> | <b>b</b>\n1 | 2"),
    ],
)
def test_markdown_becomes_telegram_html(markdown, html):
    assert markup.from_markdown(markdown) == html


def test_a_long_code_block_is_split_into_valid_parts():
    lines = [f"line {number} <&>" for number in range(900)]
    parts = markup.split(markup.from_markdown("```\n" + "\n".join(lines) + "\n```"))
    assert len(parts) > 1
    assert [line for part in parts for line in visible_text(part).splitlines()] == lines


PIECES = [
    "**",
    "*",
    "`",
    "```\n",
    "\n",
    "\n\n",
    "> ",
    "- ",
    "# ",
    "<b>",
    "&amp;",
    "😀" * 30,
    "字" * 70,
    "word ",
    "[a](http://b.c)",
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_splitting_keeps_every_character_and_every_part_is_valid(markdown):
    html = markup.from_markdown(markdown)
    parts = [visible_text(part) for part in markup.split(html, limit=100)]
    assert all(0 < markup.units(part) <= 100 for part in parts)
    assert "".join("".join(parts).split()) == "".join(visible_text(html).split())
