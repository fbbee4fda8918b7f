"""Holds a text to the sources that were really retrieved. A model cites them as [S3]. Pure."""

import re
from collections.abc import Collection

_CITATION = re.compile(r"( ?)[\[［【]\s*(S\d{1,6}(?:\s*[,，、;；]\s*S?\d{1,6})*)\s*[\]］】]")
_ADDRESS = r"https?://(?:[!#-'*-;=?-Z\\^-~]|\([!-'*-~]*\))+"
_LINK = re.compile(rf"!?\[(?P<label>[^\[\]\n]*)\]\((?P<target>{_ADDRESS})[^)\n]*\)| ?<?(?P<bare>{_ADDRESS})>?")
_SENTENCE_ENDS = ".,;:!?'*_"


def cited(text: str) -> list[int]:
    """In order of first appearance."""
    return list(dict.fromkeys(number for match in _CITATION.finditer(text) for number in _numbers(match)))


def addresses(text: str) -> set[str]:
    return {_address(match) for match in _LINK.finditer(text)}


def grounded(text: str, *, numbers: Collection[int], urls: Collection[str]) -> str:
    """Without the citations and the links that are not among those given."""

    def link(match: re.Match[str]) -> str:
        if {_address(match), match["target"] or match["bare"]} & {*urls}:
            return match[0]
        return match["bare"].removeprefix(_address(match)) if match["bare"] else match["label"]

    return relabelled(_LINK.sub(link, text), {number: f"S{number}" for number in numbers})


def relabelled(text: str, labels: dict[int, str]) -> str:
    """A citation that has no label is dropped."""

    def citation(match: re.Match[str]) -> str:
        kept = "".join(f"[{labels[number]}]" for number in _numbers(match) if number in labels)
        return kept and match[1] + kept

    return _CITATION.sub(citation, text)


def _numbers(match: re.Match[str]) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", match[2])]


def _address(match: re.Match[str]) -> str:
    return (match["target"] or match["bare"]).rstrip(_SENTENCE_ENDS)
