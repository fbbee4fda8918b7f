"""Recognises a fact in other texts, as far as shared words can."""

import re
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

    def removed_from(self, text: str) -> str:
        """Without the sentences that repeat it."""
        lines = []
        for line in text.splitlines():
            bullet, words = _BULLET.split(line, maxsplit=1)[1:]
            kept = "".join(s for s in _SENTENCE.findall(words) if not self.is_in(s))
            if (kept or not words) and not holds_phrase(kept, self.text):  # A fact may be several sentences long.
                lines.append(bullet + kept.rstrip())
        return "\n".join(lines).strip()


def _is_rare(terms: frozenset[str]) -> bool:
    return len("".join(terms)) > 1 and min(term_counts([*terms]).values(), default=0) <= _RARE_MENTIONS


def _telling_terms(text: str) -> frozenset[str]:
    """In Chinese, the pairs of characters and any character that stands alone."""
    terms = content_terms(text)
    paired = "".join(term for term in terms if not is_character(term))
    return frozenset(term for term in terms if not (is_character(term) and term in paired))
