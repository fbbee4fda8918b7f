"""Recognises a fact in other texts, as far as shared words can."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from agent_app.memory.models import Fact
from agent_app.memory.search.lexical import term_counts
from agent_app.memory.search.terms import content_terms, holds_phrase, index_terms, is_character

_BULLET = re.compile(r"^(\s*(?:- |\* |\d+\. )?(?:\d{4}-\d\d-\d\d: )?)")
_SENTENCE = re.compile(r".+?(?:[.!?;|]+\s+|[。！？；]+|$)")
_CODE = re.compile(r"(?!(?:19|20)\d\d$)(?=.*\d)[a-z\d]{4,}")  # Such as a PIN or a passport number, but not a year.
_BARE_ANSWERS = frozenset(["yes", "no", "true", "false", "none", "否", "有", "无", "没有"])
_MOST_OF_IT = 0.75
_RARE_MENTIONS = 30


@dataclass(frozen=True)
class Trace:
    text: str
    terms: frozenset[str]
    value: frozenset[str]
    giveaways: list[frozenset[str]]  # Each is rare enough to give the fact away by itself.

    @classmethod
    def of(cls, fact: Fact) -> "Trace":
        terms = _telling_terms(fact.text)
        value = _telling_terms("" if fact.value.casefold() in _BARE_ANSWERS else fact.value)
        codes = [frozenset([term]) for term in terms if _CODE.fullmatch(term)]
        return cls(fact.text, terms, value, [*filter(_is_rare, [value, *codes])])

    def is_in(self, text: str) -> bool:
        return holds_phrase(text, self.text) or self.is_among({*index_terms(text)})

    def is_among(self, terms: set[str]) -> bool:
        """Whether they hold most of the fact's words, or its value: a summary rewords freely, but keeps the name."""
        if any(giveaway <= terms for giveaway in self.giveaways):
            return True
        return self.value & self.terms <= terms and len(self.terms & terms) >= max(_MOST_OF_IT * len(self.terms), 1)

    def is_all_of(self, text: str) -> bool:
        """Whether the text says this and nothing more."""
        return bool(self.terms) and _telling_terms(text) == self.terms

    def found_in(self, text: str) -> list[str]:
        """The sentences that may repeat it."""
        return [part.strip() for line in text.splitlines() for part in self._split(line)[1] if self.is_in(part)]

    def removed_from(self, text: str, *, only: Collection[str] | None = None) -> str:
        """Without the sentences that may repeat it, or without `only` those of them."""
        unwanted, lines = self.found_in(text) if only is None else only, []
        for line in text.splitlines():
            bullet, parts = self._split(line)
            kept = [part for part in parts if part.strip() not in unwanted]
            if kept == parts:
                lines.append(line)
            elif kept:
                lines.append(bullet + "".join(kept).rstrip())
        return "\n".join(lines).strip()

    def _split(self, line: str) -> tuple[str, list[str]]:
        """Its bullet and its sentences. A fact that is several sentences long keeps its line whole."""
        bullet, words = _BULLET.split(line, maxsplit=1)[1:]
        sentences = _SENTENCE.findall(words)
        is_spread = holds_phrase(words, self.text) and not any(holds_phrase(s, self.text) for s in sentences)
        return bullet, [words] if is_spread else sentences


def _is_rare(terms: frozenset[str]) -> bool:
    return len("".join(terms)) > 1 and min(term_counts([*terms]).values(), default=0) <= _RARE_MENTIONS


def _telling_terms(text: str) -> frozenset[str]:
    """In Chinese, the pairs of characters and any character that stands alone."""
    terms = content_terms(text)
    paired = "".join(term for term in terms if not is_character(term))
    return frozenset(term for term in terms if not (is_character(term) and term in paired))
