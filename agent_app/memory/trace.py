"""Recognises a fact in other texts, as far as shared words can."""

import re
from dataclasses import dataclass

from agent_app.memory.models import Fact
from agent_app.memory.search.lexical import term_counts
from agent_app.memory.search.terms import content_terms, index_terms, is_character

_BULLET = re.compile(r"^(\s*(?:- |\* |\d+\. )?(?:\d{4}-\d\d-\d\d: )?)")
_SENTENCE = re.compile(r".+?(?:[.!?;|]+\s+|[。！？；]+|$)")
_MOST_OF_IT = 0.75
_RARE_MENTIONS = 30


@dataclass(frozen=True)
class Trace:
    text: str
    terms: frozenset[str]
    value: frozenset[str]
    value_tells: bool  # Whether the value alone gives the fact away, as a rare word does and "yes" does not.

    @classmethod
    def of(cls, fact: Fact) -> "Trace":
        terms = _telling_terms(fact.text)
        value = _telling_terms(fact.value)
        mentions = min(term_counts([*value]).values(), default=0)
        return cls(fact.text.casefold(), terms, value, len("".join(value)) > 1 and mentions <= _RARE_MENTIONS)

    def is_in(self, text: str) -> bool:
        return self.text in text.casefold() or self.is_among({*index_terms(text)})

    def is_among(self, terms: set[str]) -> bool:
        """Whether they hold most of the fact's words, or its value: a summary rewords freely, but keeps the name."""
        if not self.value <= terms:
            return False
        return self.value_tells or len(self.terms & terms) >= max(_MOST_OF_IT * len(self.terms), 1)

    def removed_from(self, text: str) -> str:
        """Without the sentences that repeat it."""
        lines = []
        for line in text.splitlines():
            bullet, words = _BULLET.split(line, maxsplit=1)[1:]
            kept = "".join(s for s in _SENTENCE.findall(words) if not self.is_in(s))
            if (kept or not words) and self.text not in kept.casefold():  # A fact may be several sentences long.
                lines.append(bullet + kept.rstrip())
        return "\n".join(lines).strip()


def _telling_terms(text: str) -> frozenset[str]:
    """In Chinese, the pairs of characters and any character that stands alone."""
    terms = content_terms(text)
    paired = "".join(term for term in terms if not is_character(term))
    return frozenset(term for term in terms if not (is_character(term) and term in paired))
