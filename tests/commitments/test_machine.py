import ast
from collections import Counter
from pathlib import Path

import pytest

from schedule_app.reminders import ladder
from tests.commitments import oracle, routines_oracle
from tests.commitments.machine import Commitments
from tests.commitments.running import run


def test_amaya_keeps_what_it_promised(data_dir):
    operations = Counter()
    run(operations, seeded_with=1, lives=3, steps=40)
    assert operations.total() > 60


def test_the_oracle_notices_a_lost_ring(data_dir, monkeypatch):
    machine = Commitments(Counter())
    machine.begin(now="2031-03-03T02:00Z", zone="Europe/London")
    try:
        machine.create_one_off(kind="dose", priority="low", minutes=10)
        monkeypatch.setattr(ladder, "_open_deliveries", lambda *arguments: None)
        with pytest.raises(AssertionError, match=r"sent: has \[\], and lacks \['2031-03-03 02:10:00\+00:00 Task 0"):
            machine.wait(minutes=60)
    finally:
        machine.teardown()


@pytest.mark.parametrize(
    ("module", "more"), [(oracle, set()), (routines_oracle, {"collections", "copy", "itertools", oracle.__name__})]
)
def test_the_oracle_shares_no_code_with_amaya(module, more):
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text())))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert "datetime" in imported
    assert imported <= {"dataclasses", "datetime", "zoneinfo", *more}
