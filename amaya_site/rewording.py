"""Puts a message that was worded in one of the two languages into the active one, by reading the catalogue backwards.

It is for what Amaya wrote for a user, such as a refusal or a stored error, when someone else is reading it.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

from django.utils import translation
from django.utils.translation import trans_real

from amaya_site.errors import AmayaError
from amaya_site.text import sentences, when_text

_MOST_CHARS = 600  # Amaya's own messages are shorter, and matching slows with length.
_MOST_NESTED = 3  # A message may quote another, which may quote a third.
_PLACEHOLDER = re.compile(r"%\((\w+)\)[.\d]*([sdfg])")
_DATE = re.compile(r"(?:[A-Z][a-z]{2} )?(\d{4}-\d\d-\d\d)(?:（周.）)? ?(\d\d:\d\d)?")
_SENTENCE_END = re.compile(r"(?<=[.?]) |(?<=[。？])")
_BEFORE_TITLE = re.compile(r"([^“]+)( “.*”)")


@dataclass(frozen=True)
class _Template:
    source: str
    target: str

    @cached_property
    def fixed_parts(self) -> list[str]:
        return _PLACEHOLDER.split(self.source)[::3]

    def apply(self, text: str, depth: int) -> str | None:
        if not all(part in text for part in self.fixed_parts):
            return None
        places = _PLACEHOLDER.findall(self.source)
        groups = ["(.*?)" if kind == "s" else r"([-\d.]+)" for _name, kind in places]
        pattern = "".join(re.escape(part) + group for part, group in zip(self.fixed_parts, [*groups, ""], strict=True))
        if not (found := re.fullmatch(pattern, text)):
            return None
        given = {name: value for (name, _kind), value in zip(places, found.groups(), strict=True)}
        # What is in quotes is the user's own, even if the catalogue happens to have it.
        values = {
            name: value if f"“%({name})" in self.source else _reworded(value, depth + 1)
            for name, value in given.items()
        }
        if values == given and not re.search(r"\w", "".join(self.fixed_parts)):
            return None  # Punctuation alone is no sign that this was the message.
        return _PLACEHOLDER.sub(lambda place: values.get(place[1], ""), self.target)


@contextmanager
def writing_in(language: str) -> Iterator[None]:
    """The block runs in `language`, and a refusal that leaves it is put into the language outside."""
    is_foreign = language != translation.get_language()
    try:
        with translation.override(language):
            yield
    except AmayaError as refusal:
        if is_foreign:
            refusal.args = (reworded(str(refusal)),)
        raise


def reworded(text: str) -> str:
    """Whatever the catalogue does not have stays as it is."""
    return "\n".join(line if len(line) > _MOST_CHARS else _reworded(line) for line in text.split("\n"))


def _reworded(text: str, depth: int = 0) -> str:
    into_chinese = translation.get_language().startswith("zh")
    plain, templates = _catalogue(into_chinese=into_chinese)
    if text in plain or depth > _MOST_NESTED:
        return plain.get(text, text)
    if dated := _DATE.fullmatch(text):
        return _date_text(dated)
    if results := list(filter(None, (template.apply(text, depth) for template in templates))):
        return min(results, key=lambda result: len(re.findall("[a-z]" if into_chinese else "[一-鿿]", result)))
    if titled := _BEFORE_TITLE.fullmatch(text):
        return _reworded(titled[1], depth + 1) + titled[2]
    parts = list(filter(None, _SENTENCE_END.split(text)))
    new_parts = [_reworded(part, depth + 1) for part in parts] if len(parts) > 1 else parts
    return text if new_parts == parts else sentences(*new_parts)


def _date_text(dated: re.Match[str]) -> str:
    try:
        return f"{when_text(date.fromisoformat(dated[1]))} {dated[2] or ''}".replace("） ", "）").strip()
    except ValueError:
        return dated[0]


@cache
def _catalogue(*, into_chinese: bool) -> tuple[dict[str, str], list[_Template]]:
    """The fixed messages, and those with blanks. Of the latter, the one that says most comes first."""
    plain: dict[str, str] = {}
    templates = []
    for key, chinese in trans_real.translation("zh-hans")._catalog.items():  # type: ignore[attr-defined]
        english = (key if isinstance(key, str) else key[0]).rpartition("\x04")[2]  # Less its plural form and context.
        source, target = (english, chinese) if into_chinese else (chinese, english)
        blanks = _PLACEHOLDER.findall(english)
        if english and not blanks:
            plain.setdefault(source, target)
        # A fragment such as "%(one)s or %(other)s" would match inside anybody's words.
        elif blanks and (re.search(r"[.?:]", english) or all(kind == "d" for _name, kind in blanks)):
            templates.append(_Template(source, target))
    templates = [template for template in templates if any(template.fixed_parts)]
    return plain, sorted(templates, key=lambda template: -len("".join(template.fixed_parts)))
