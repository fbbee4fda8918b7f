import pytest

from agent_app.transfer.readers.decoding import decode

HEADER = "TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT\n"


@pytest.mark.parametrize("end", [b"", b"\x1a"])
@pytest.mark.parametrize(
    ("title", "encoding", "guess"),
    [("買牛奶", "big5", "BIG5HKSCS"), ("吃药", "gbk", "GB18030"), ("Café", "cp1252", "CP1252"), ("吃药", "utf-8", "")],
)
def test_a_few_words_are_read_with_no_flag(title, encoding, guess, end):
    text = f"{HEADER}task,{title},,4,1\n"
    assert decode(text.encode(encoding) + end) == (text, guess)


def test_a_named_encoding_overrides_the_guess():
    assert decode("薬を飲む".encode("shift_jis"), "shift_jis") == ("薬を飲む", "")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5"])
def test_a_calendar_folded_inside_a_character_keeps_its_text_and_line_numbers(encoding):
    title = "下午去公司上班".encode(encoding)
    content = b"BEGIN:VCALENDAR\r\nSUMMARY:" + title[:5] + b"\r\n " + title[5:] + b"\r\nEND:VCALENDAR"
    assert decode(content)[0] == "BEGIN:VCALENDAR\nSUMMARY:下午去公司上班\n\nEND:VCALENDAR"


def test_only_a_calendar_is_unfolded():
    text = f'{HEADER}task,"买菜\n 白菜",,4,1\n'
    assert decode(text.encode("gbk"))[0] == text


def test_one_chinese_line_is_read_after_many_english_ones():
    text = HEADER + "task,Call the plumber,,4,1\n" * 10_000 + "task,修水龙头,,4,1\n"
    assert decode(text.encode("gbk"))[0].endswith("task,修水龙头,,4,1\n")
