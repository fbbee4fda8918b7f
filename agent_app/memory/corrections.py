"""Keeps a fact's sentence and its edge in the graph saying the same thing, when only one of them is corrected."""

import re
from difflib import SequenceMatcher
from typing import Any

from agent_app.memory.graph import entity_key
from agent_app.memory.models import Fact

# A Latin word or a number is one token, so that "Anna" is not found in "Hanna", nor "5 mg" in "2.5 mg".
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[A-Za-zÀ-ɏͰ-ӿ]+|\S")
_NEGATION = re.compile(r"\b(?:not|no|never)\b|n['’]t\b|[不没]", re.IGNORECASE)
_MOST_EXTRA_TOKENS = 3  # A longer replacement is a new clause rather than a new name.


def changes_in_step(fact: Fact, changes: dict[str, Any]) -> dict[str, Any]:
    """`changes`, with what follows from them. A part that is given is never overruled."""
    if "text" in changes and changes["text"] != fact.text:
        return _edge_following(fact, changes["text"]) | changes
    return changes | {"text": _text_following(fact, changes)}


def _edge_following(fact: Fact, text: str) -> dict[str, str]:
    edge = {}
    for part in ("subject", "value"):
        if entity_key(name := getattr(fact, part)) != "user":
            edge[part] = _reworded(name, fact.text, text)
    is_reversed = bool(_NEGATION.search(fact.text)) != bool(_NEGATION.search(text))
    edge["relation"] = "" if is_reversed else _reworded(fact.relation, fact.text, text) or fact.relation
    return edge


def _text_following(fact: Fact, changes: dict[str, Any]) -> str:
    text = fact.text
    for part in ("subject", "value"):
        old, new = getattr(fact, part), changes.get(part)
        if not new or "user" in (entity_key(old), entity_key(new)):
            continue
        is_shortened = _find(new, old) is not None
        if (found := _find(old, text)) and (is_shortened or not _find(new, text)):
            text = text[: _offsets(text, found)[0]] + new + text[_offsets(text, found)[1] :]
    return text


def _reworded(name: str, before: str, after: str) -> str:
    """What stands in `after` where `name` stood in `before`. Empty if that cannot be told: better none than wrong."""
    if not (found := _find(name, before)):
        return name
    is_still_there, written = bool(_find(name, after)), _TOKEN.findall(after)
    edits = SequenceMatcher(None, _tokens(before), _tokens(after), autojunk=False).get_opcodes()
    places: list[int] = []
    for kind, start, end, new_start, new_end in edits:
        if kind == "equal":
            places += [new_start + place - start for place in found if start <= place < end]
        elif kind == "insert" and start in (found.start, found.stop):
            # "York" may become "New York", but a word put beside a name is otherwise no part of it.
            if new_start and all(word.istitle() for word in written[new_start:new_end]):
                places += range(new_start, new_end)
        elif start < found.stop and end > found.start:
            if start < found.start or end > found.stop:
                return name if is_still_there else ""
            places += range(new_start, new_end)
    if not places or len(places) > len(found) + _MOST_EXTRA_TOKENS:
        return name if is_still_there else ""
    new_name = after[slice(*_offsets(after, range(places[0], places[-1] + 1)))]
    return name if _tokens(new_name) == _tokens(name) else new_name


def _tokens(text: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(text)]


def _find(name: str, text: str) -> range | None:
    """The places, among the text's tokens, of the name's first appearance."""
    wanted, tokens = _tokens(name), _tokens(text)
    starts = (start for start in range(len(tokens)) if wanted and tokens[start : start + len(wanted)] == wanted)
    return next((range(start, start + len(wanted)) for start in starts), None)


def _offsets(text: str, places: range) -> tuple[int, int]:
    tokens = [*_TOKEN.finditer(text)]
    return tokens[places[0]].start(), tokens[places[-1]].end()
