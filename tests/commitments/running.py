"""Runs a machine through lives that Hypothesis chooses, or through one life again."""

from collections import Counter, deque

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.commitments.machine import Commitments


class Divergence(AssertionError):
    def __init__(self, cause, life):
        super().__init__("\n".join([f"{cause}, after", *life.story]))
        self.script = life.script


def run(operations, *, seeded_with, lives, steps, kind=Commitments):
    """Lives through `lives` fresh accounts, counting into `operations`. Raises at the first divergence."""
    chosen = settings(
        max_examples=lives,
        stateful_step_count=steps,
        phases=[Phase.generate],  # Shrinking takes minutes, and the story that a failure tells is short enough.
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    latest = deque(maxlen=1)

    def born():
        latest.append(kind(operations))
        return latest[0]

    try:
        run_state_machine_as_test(seed(seeded_with)(born), settings=chosen)
    except Exception as error:
        raise Divergence(error, latest[0].life) from error


def replay(script, kind=Commitments):
    """Lives one life again. For speed, the views are compared only after its last step."""
    machine = kind(Counter())
    try:
        for number, (name, arguments) in enumerate(script, start=1):
            machine.checks_views = number == len(script)
            getattr(machine, name)(**arguments)
    except Exception as error:
        raise Divergence(error, machine.life) from error
    finally:
        machine.teardown()
