"""The tool that reads a web page."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated

from django.db.models import Q
from pydantic import Field

from agent_app.actions.attachments import PAGE_CHARS, readable_text
from agent_app.llm.base import Media
from agent_app.models import ConversationMessage
from agent_app.toolkit.action import Action
from agent_app.toolkit.registry import tool
from agent_app.tools.files import FILES, Page
from amaya_site.errors import InvalidInput
from tasks_app.models import Task

if TYPE_CHECKING:
    from amaya_site.public_http import Fetched

MAX_BYTES = 5 * 1024**2
TIMEOUT_SECONDS = 20
_HIDDEN = {"script", "style", "noscript", "template", "svg", "nav", "footer"}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "code", "sub", "sup", "small", "mark", "time", "abbr"}
_AS_BROWSERS_READ = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_CHARSET = re.compile(rb"charset=[\"']?([\w-]+)", re.IGNORECASE)


@tool(group=FILES)
def read_link(action: Action, url: str, offset: Annotated[int, Field(ge=0)] = 0) -> Page:
    """Read a public web page or PDF whose address the user sent, a page at a time."""
    from amaya_site.public_http import fetch

    if action.is_delegated and not _came_from_the_user(url):
        raise InvalidInput("Only an address that the user sent, exactly as they sent it, can be read.")
    answer = fetch(url if "://" in url else f"https://{url}", max_bytes=MAX_BYTES, seconds=TIMEOUT_SECONDS)
    if answer.status != HTTPStatus.OK:
        raise InvalidInput(f"The site answered with HTTP {answer.status}.")
    if not (text := _text(answer)):
        raise InvalidInput("There is no text at that address. It may be a picture, or need a browser.")
    end = offset + PAGE_CHARS
    return Page(text[offset:end], next_offset=end if end < len(text) else None)


def _came_from_the_user(url: str) -> bool:
    """An address of the model's own making could carry the user's data away in its path."""
    address = re.sub(r"^https?://", "", url).rstrip("/")
    said = ConversationMessage.objects.filter(role=ConversationMessage.Role.USER, content__contains=address)
    return said.exists() or Task.objects.filter(Q(title__contains=address) | Q(content__contains=address)).exists()


def _text(answer: "Fetched") -> str | None:
    kind = answer.headers.get("Content-Type", "")
    if answer.content.startswith(b"%PDF-"):
        return readable_text(Media("application/pdf", answer.content))
    declared = _CHARSET.search(kind.encode() + b" " + answer.content[:2000])
    encoding = declared[1].decode().lower() if declared else "utf-8"
    encoding = _AS_BROWSERS_READ.get(encoding, encoding)
    try:
        text: str | None = answer.content.decode(encoding)
    except (LookupError, ValueError):
        text = readable_text(Media("application/octet-stream", answer.content))
    if text is None and "html" in kind:  # A stray byte must not cost the whole page.
        with suppress(LookupError, ValueError):
            text = answer.content.decode(encoding, "replace")
    if not (text and "html" in kind):
        return None if "\0" in (text or "") else text
    page = _VisibleText()
    page.feed(text)
    page.close()
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(page.parts).split("\n"))))


class _VisibleText(HTMLParser):
    """What is hidden is dropped at its end tag, so one that is never closed cannot hide the rest of the page."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._starts: dict[str, list[int]] = {tag: [] for tag in _HIDDEN}

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN:
            self._starts[tag].append(len(self.parts))
        self.parts.append("" if tag in _INLINE else "\n")

    def handle_endtag(self, tag: str) -> None:
        if starts := self._starts.get(tag):
            del self.parts[starts.pop() :]
        self.parts.append("" if tag in _INLINE else "\n")

    def handle_data(self, data: str) -> None:
        if not (self._starts["script"] or self._starts["style"]):  # These do run to the end.
            self.parts.append(data.replace("\n", " "))
