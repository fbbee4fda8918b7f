"""What both machines write their steps with: the values to choose from, the decorators, and what a step leaves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import wraps

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.commitments.oracle import REPEATS

# Each is a day or two before the clocks change in New York or in London.
days = st.sampled_from([f"2031-{day}T09:02:07Z" for day in ["03-08", "03-28", "10-25", "11-01"]])
# Whatever the seed, Hypothesis begins with the life in which every choice is zero. A long run would count it each time.
starts = st.integers().filter(lambda number: number != 0).flatmap(lambda _: days)
zones = st.sampled_from(["America/New_York", "Europe/London", "Asia/Shanghai", "Asia/Kolkata"])
priorities = st.sampled_from(list(REPEATS))
mornings = st.sampled_from(["08:00", "00:00", "01:30", "02:30", "07:00", "11:00"])
evenings = st.sampled_from(["20:00", "13:00", "18:30", "23:59"])
minutes_ahead = st.sampled_from([10, 3, 40, 60, 200, 720, 1440, 2000])
picks = st.integers(0, 11)  # Which of the things that a step could be done to.


@dataclass
class Undo:
    """What Undo on a receipt promises. One that `is_brief` is modelled only until time next changes something."""

    apply: Callable[[], object]
    is_brief: bool = False
    until: datetime | None = None
    receipt: object = None
    task: object = None


@dataclass
class Life:
    """What happened to one account: as a `story` to read, and as a `script` that `replay` takes."""

    story: list[str] = field(default_factory=list)
    script: list[tuple[str, dict]] = field(default_factory=list)


def scripted(method):
    @wraps(method)
    def noted(machine, **arguments):
        machine.life.script.append((method.__name__, arguments))
        method(machine, **arguments)

    return noted


def step(**strategies):
    return lambda method: rule(**strategies)(scripted(method))


def can(candidates):
    return precondition(lambda machine: machine.oracle and candidates(machine))


def rarely(name, *, apart):
    """Keeps a step that is always possible from crowding out those that need a ring or an answer first."""
    return precondition(lambda machine: name not in machine.steps[-apart:])


def pick_from(candidates, pick):
    return candidates[pick % len(candidates)]


def read_instant(text):
    return datetime.fromisoformat(text).astimezone(UTC)


def read_clocks(*texts):
    return tuple(map(time.fromisoformat, texts))
