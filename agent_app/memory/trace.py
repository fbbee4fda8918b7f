"""Recognises a fact in other texts, as far as shared words can."""

import re
from dataclasses import dataclass

from agent_app.memory.models import Fact
from agent_app.memory.search.terms import content_terms, index_terms, is_character

_SENTENCE = re.compile(r".+?(?:[.!?;|]+\s+|[。！？；]+|$)")
_MOST_OF_ITS_WORDS = 0.75


@dataclass(frozen=True)
class Trace:
    text: str
    terms: frozenset[str]
    value: frozenset[str]

    @classmethod
    def of(cls, fact: Fact) -> "Trace":
        return cls(fact.text.casefold(), _telling_terms(fact.text), _telling_terms(fact.value))

    def is_in(self, text: str) -> bool:
        return self.text in text.casefold() or self.is_among({*index_terms(text)})

    def is_among(self, terms: set[str]) -> bool:
        """Whether they hold the fact's value and another of its words or, if it has no value, most of its words."""
        if self.value:
            rest = self.terms - self.value
            return self.value <= terms and not (rest and rest.isdisjoint(terms))
        return bool(self.terms) and len(self.terms & terms) >= _MOST_OF_ITS_WORDS * len(self.terms)

    def removed_from(self, text: str) -> str:
        """Without the sentences that repeat it. A summary rewords freely, so here the value alone is enough."""
        lines = []
        for line in text.splitlines():
            kept = "".join(s for s in _SENTENCE.findall(line) if not (self.is_in(s) or self._names_value(s)))
            if (kept or not line) and self.text not in kept.casefold():  # A fact may be several sentences long.
                lines.append(kept.rstrip())
        return "\n".join(lines).strip()

    def _names_value(self, text: str) -> bool:
        return len("".join(self.value)) > 1 and self.value <= {*index_terms(text)}


def _telling_terms(text: str) -> frozenset[str]:
    """In Chinese, the pairs of characters and any character that stands alone."""
    terms = content_terms(text)
    paired = "".join(term for term in terms if not is_character(term))
    return frozenset(term for term in terms if not (is_character(term) and term in paired))
