"""Keeps apart, in a prompt, what Amaya's code says, what the user says, and what is only material to read."""

import re
import unicodedata

from amaya_site.text import one_line, shorten

_MARKERS = ("worldcontext", "worldbackground", "userinput", "systemnote", "begindata", "enddata")
_OPENING_BRACKET = re.compile(r"[\[［【〔〖⟦﹇]")
_SPACING = ("Z", "C", "M", "Pc", "Pd")  # Unicode categories that a reader's eye passes over.
_LOOK_AHEAD_CHARS = 200
_SOURCE_CHARS = 150


def as_data(text: str, *, source: str) -> str:
    """Fences text that the user did not write. Nothing in `text` or `source` can close the fence."""
    label = defused(shorten(one_line(source), _SOURCE_CHARS)).replace("]", ")")
    return f"[BEGIN DATA: {label}]\n{defused(text)}\n[END DATA]"


def system_note(text: str) -> str:
    return f"[SYSTEM NOTE] {defused(text)}"


def defused(text: str) -> str:
    """Takes the bracket off whatever imitates one of the prompt's markers, and changes nothing else."""

    def bracket(match: re.Match[str]) -> str:
        return "(" if _names_a_marker(text[match.end() : match.end() + _LOOK_AHEAD_CHARS]) else match[0]

    return _OPENING_BRACKET.sub(bracket, text)


def _names_a_marker(text: str) -> bool:
    seen = ""
    for character in unicodedata.normalize("NFKC", text).casefold():
        if not unicodedata.category(character).startswith(_SPACING):
            seen += character
        if not any(marker.startswith(seen) for marker in _MARKERS):
            return False
        if seen in _MARKERS:
            return True
    return len(text) >= _LOOK_AHEAD_CHARS  # So much padding can only be hiding something.
