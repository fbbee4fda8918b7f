"""A rule is a pattern and a function from its groups to parts. `scan` runs rules over a sentence."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from tasks_app.phrases.parts import Parts

Reader = TypeVar("Reader", bound=Callable[..., Parts | None])


class Weight(Enum):
    """How surely the words are the sentence's time."""

    SURE = auto()  # "Tomorrow".
    NAME = auto()  # "Christmas", which gives way to a surer time.
    BESIDE = auto()  # "Morning", which counts only next to another time word.
    AFTER = auto()  # The 7 of "tomorrow 7", which counts only after one: "room 7 tomorrow" has no hour.
    HINT = auto()  # "Dinner", which stays in the title but tells morning from evening.


@dataclass
class Rule:
    source: str
    read: Callable[..., Parts | None]
    weight: Weight

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled on first use, to keep start-up quick."""
        return re.compile(self.source, re.ASCII)

    def parts(self, match: re.Match[str]) -> Parts | None:
        try:
            return self.read(*match.groups())
        except ValueError:  # The words have the right shape, but hold no number that can be used.
            return Parts(unclear=match[0])


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    parts: Parts
    weight: Weight

    @property
    def stands_alone(self) -> bool:
        return self.weight in (Weight.SURE, Weight.NAME)


class Rules(list[Rule]):
    """The rules of one topic. `frame` wraps each pattern, for instance in word boundaries."""

    def __init__(self, frame: str = "{}") -> None:
        self.frame = frame

    def reads(self, pattern: str, weight: Weight = Weight.SURE) -> Callable[[Reader], Reader]:
        """Decorates a function of the pattern's groups. If it returns None, the words stay in the title."""

        def register(read: Reader) -> Reader:
            self.append(Rule(self.frame.format(pattern), read, weight))
            return read

        return register

    def means(self, pattern: str, parts: Parts, weight: Weight = Weight.SURE) -> None:
        self.reads(pattern, weight)(lambda: parts)

    def ignores(self, *patterns: str) -> None:
        """Words that look like a time and are not."""
        self.reads(either(*patterns))(lambda: None)

    def doubts(self, *patterns: str, weight: Weight = Weight.SURE) -> None:
        """Words that bear on the time in a way that no other rule understood."""
        self.reads(f"({either(*patterns)})", weight)(lambda words: Parts(unclear=words))


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, longest first."""
    return either(*sorted(words, key=len, reverse=True))


def _precedence(entry: tuple[Rule, re.Match[str]]) -> tuple[int, int, int]:
    rule, match = entry
    return match.start(), -match.end(), rule.weight.value


def scan(text: str, rules: Iterable[Rule]) -> Iterator[Token]:
    """Reads left to right, taking the longest match at each place, and the surer rule on a tie."""
    waiting = [(rule, match) for rule in rules if (match := rule.pattern.search(text))]
    while waiting:
        rule, best = min(waiting, key=_precedence)
        if parts := rule.parts(best):
            yield Token(best.start(), best.end(), parts, rule.weight)
        waiting = [
            (rule, match)
            for rule, earlier in waiting
            if (match := earlier if earlier.start() >= best.end() else rule.pattern.search(text, best.end()))
        ]
