"""Makes a model's draft fit between the headings that the manuscript gives it. Pure."""

import re
from collections.abc import Callable

_WRAPPER = re.compile(r"```(?:markdown|md|text)?\n(.*)\n```", re.DOTALL)
_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_HEADING = re.compile(r"^(#{1,6})[ \t]+(.+)$", re.MULTILINE)
_DECORATION = " #*《》“”\"'"


def tidied(reply: str, *, title: str, keep_headings: bool) -> str:
    """Without a fence around it all, or its own title on top. Other headings become bold, or go below the title's."""
    text = reply.strip()
    if (wrapped := _WRAPPER.fullmatch(text)) and "```" not in wrapped[1]:
        text = wrapped[1].strip()
    first_line, _break, rest = text.partition("\n")
    bare = first_line.strip(_DECORATION).casefold()
    if rest and (bare == title.casefold() or (first_line.startswith("#") and title.casefold() in bare)):
        text = rest.strip()

    def heading(match: re.Match[str]) -> str:
        return f"{match[1].ljust(2, '#')} {match[2]}" if keep_headings else f"**{match[2].strip('* ')}**"

    return outside_code(text, lambda piece: _HEADING.sub(heading, piece))


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """In code, `# note` is no heading and an address is no citation."""
    return "".join(piece if index % 2 else change(piece) for index, piece in enumerate(_CODE.split(text)))
