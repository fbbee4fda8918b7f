"""Telegram's HTML: escaping users' text, rendering a model's Markdown, and splitting what is too long."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from amaya_site.text import storable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

MAX_MESSAGE_UNITS = 4096
MAX_CAPTION_UNITS = 1024
_MAX_TAGS = 90  # Telegram ignores formatting past 100 entities, and refuses markup over 32 KB.
_TAG = re.compile(r"(</?[a-z][^<>]*>)")
_LEFT_AS_TEXT = ["reference", "lheading", "autolink"]  # Like raw HTML, these would swallow characters.
# CommonMark does not see emphasis in “**注意：**明天”, where punctuation meets a letter with no space.
_STRANDED_BOLD = re.compile(r"\*\*(?=\S)([^*\n]+)(?<=\S)\*\*")
_WRAPPERS = {"strong": "b", "em": "i", "s": "s", "heading": "b", "th": "b"}


def escape(text: object) -> str:
    return html.escape(storable(str(text)), quote=False)


def bold(text: object) -> str:
    return f"<b>{escape(text)}</b>"


def italic(text: object) -> str:
    return f"<i>{escape(text)}</i>"


def plain_text(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup))


def units(text: str) -> int:
    """Length in UTF-16 units, which never undercounts Telegram's limits."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def from_markdown(markdown: str) -> str:
    from markdown_it.tree import SyntaxTreeNode

    return _blocks(SyntaxTreeNode(_parser().parse(storable(markdown))).children, "\n\n")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": False, "maxNesting": 100}
    return MarkdownIt("commonmark", options).enable(["strikethrough", "table"]).disable(_LEFT_AS_TEXT)


def _blocks(nodes: Sequence["SyntaxTreeNode"], separator: str) -> str:
    return separator.join(map(_render, nodes))


def _render(node: "SyntaxTreeNode") -> str:
    match node.type:
        case "text":
            return _STRANDED_BOLD.sub(r"<b>\1</b>", escape(node.content))
        case "softbreak" | "hardbreak":
            return "\n"
        case "hr":
            return "———"
        case "code_inline":
            return f"<code>{escape(node.content)}</code>"
        case "fence" | "code_block":
            return f"<pre>{escape(node.content.rstrip())}</pre>"
        case "link" | "image":
            return _link(str(node.attrs.get("href") or node.attrs.get("src") or ""), _blocks(node.children, ""))
        case "blockquote":
            inner = re.sub("</?blockquote>", "", _blocks(node.children, "\n"))  # Telegram's quotes cannot nest.
            return f"<blockquote>{inner}</blockquote>"
        case "bullet_list" | "ordered_list":
            return "\n".join(map(_list_item, node.children))
        case "table" | "thead" | "tbody":
            return _blocks(node.children, "\n")
        case "tr":
            return _blocks(node.children, " | ")
        case kind if kind in _WRAPPERS:
            return f"<{_WRAPPERS[kind]}>{_blocks(node.children, '')}</{_WRAPPERS[kind]}>"
    return _blocks(node.children, "")


def _list_item(item: "SyntaxTreeNode") -> str:
    marker = f"{item.info}." if item.info else "•"
    return f"{marker} " + _blocks(item.children, "\n").replace("\n", "\n   ")


def _link(address: str, label: str) -> str:
    if address.startswith(("http://", "https://")) and len(address) < 300:
        return f'<a href="{html.escape(address)}">{label or escape(address)}</a>'
    return label if address in plain_text(label) else f"{label} ({escape(address)})"


def split(markup: str, limit: int = MAX_MESSAGE_UNITS) -> list[str]:
    """Cuts at line ends where it can. Each part is valid on its own, and no text is lost."""
    parts: list[str] = []
    open_tags: list[str] = []
    part, size, tags = "", 0, 0
    for line in markup.splitlines(keepends=True):
        wanted = units(plain_text(line))  # A line that fits in one message is kept whole.
        for piece in _pieces(line, limit):
            is_tag = bool(_TAG.fullmatch(piece))
            length = 0 if is_tag else units(html.unescape(piece))
            if size + max(length, wanted if wanted <= limit else 0) > limit or tags > _MAX_TAGS:
                parts.append(part + "".join(map(_closing, reversed(open_tags))))
                part, size, tags = "".join(open_tags), 0, 0
            part, size, wanted = part + piece, size + length, 0
            if is_tag and piece.startswith("</"):
                del open_tags[-1:]
                tags += 1
            elif is_tag:
                open_tags.append(piece)
    return [text.strip("\n") for text in [*parts, part] if plain_text(text).strip()]


def _pieces(line: str, limit: int) -> Iterator[str]:
    """Tags, and runs of text short enough to place, never cut inside an entity such as `&amp;`."""
    run = re.compile(rf"(?:&#?\w+;|\S){{1,{max(1, min(60, limit // 4))}}}\s?|\s")
    for position, piece in enumerate(_TAG.split(line)):
        yield from [piece] if position % 2 else run.findall(piece)


def _closing(tag: str) -> str:
    return f"</{tag.strip('<>').split()[0]}>"
