import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from schedule_app.planning.fitting import LONGEST_SITTING, SHORTEST_PIECE

from schedule_app.planning import Span, Work, fit
from schedule_app.planning.spans import without

MIDNIGHT = datetime(2031, 3, 3, tzinfo=UTC)


def at(hour, day=0):
    return MIDNIGHT + timedelta(days=day, hours=hour)


def office_hours(days=5):
    return [Span(at(9, day), at(17, day)) for day in range(days)]


def order(fitted):
    return [key for _, key in sorted((pieces[0], key) for key, pieces in fitted.pieces.items() if pieces)]


def test_important_work_goes_before_a_distant_deadline():
    work = [Work("tax", 60, at(17, 4), rank=2), Work("pitch", 60, rank=0)]
    assert order(fit(work, office_hours())) == ["pitch", "tax"]


def test_a_near_deadline_goes_before_important_work():
    work = [Work("pitch", 60, rank=0), Work("tax", 60, at(16), rank=2)]
    assert order(fit(work, office_hours())) == ["tax", "pitch"]


def test_important_work_does_not_push_a_task_into_its_last_day():
    fitted = fit([Work("book", 20 * 60, rank=0), Work("tax", 60, at(17, 2), rank=2)], office_hours())
    assert fitted.finish["tax"] <= at(17, 1)


def test_a_blocker_takes_on_the_deadline_of_what_waits_for_it():
    work = [Work("pitch", 120, rank=0), Work("get forms", 60, rank=3), Work("tax", 60, at(11), after=("get forms",))]
    fitted = fit(work, office_hours())
    assert (order(fitted), fitted.late) == (["get forms", "tax", "pitch"], [])


def test_a_hopeless_deadline_does_not_drag_down_the_others():
    fitted = fit([Work("thesis", 20 * 60, at(12), rank=0), Work("form", 60, at(15))], office_hours())
    assert fitted.late == ["thesis"]


def test_when_only_one_can_be_on_time_it_is_the_more_important():
    fitted = fit([Work("minor", 90, at(10.5), rank=2), Work("major", 90, at(11), rank=0)], office_hours())
    assert fitted.late == ["minor"]


def test_long_work_is_split_around_what_is_taken_with_breaks():
    free = without(office_hours(), [Span(at(12), at(13))])
    assert [piece.minutes for piece in fit([Work("report", 300)], free).pieces["report"]] == [120, 50, 100, 30]


def test_short_work_fills_a_gap_that_longer_work_cannot_use():
    free = [Span(at(9), at(9.25)), Span(at(10), at(12))]
    assert order(fit([Work("essay", 60, rank=0), Work("call", 15)], free)) == ["call", "essay"]


def test_a_tree_is_late_when_its_last_subtask_is():
    steps = [Work("draft", 600), Work("edit", 300, after=("draft",))]
    assert fit([*steps, Work("book", 0, at(17), after=("draft", "edit"))], office_hours()).late == ["book"]


def test_work_in_a_cycle_is_left_out_and_the_rest_is_planned():
    work = [Work("a", 30, at(12), after=("b",)), Work("b", 30, after=("a",)), Work("c", 30, after=("long done",))]
    fitted = fit(work, office_hours())
    assert (order(fitted), fitted.late) == (["c"], ["a"])


def random_case(seed):
    dice = random.Random(seed)

    def moment():
        return MIDNIGHT + timedelta(minutes=5 * dice.randrange(6 * 288))

    events = [Span(start := moment(), start + timedelta(minutes=dice.randint(5, 300))) for _ in range(15)]
    work = []
    for number in range(dice.randint(1, 25)):
        blockers = tuple(one.key for one in dice.sample(work, min(len(work), dice.choice([0, 0, 1, 2]))))
        minutes = dice.choice([0, 5, 30, 45, 61, 120, 121, 400])
        deadline, not_before = dice.choice([None, moment()]), dice.choice([None, None, None, moment()])
        work.append(Work(str(number), minutes, deadline, dice.randrange(4), blockers, not_before))
    dice.shuffle(work)
    return work, events, fit(work, without(office_hours(), events))


@pytest.fixture(scope="module")
def cases():
    return [random_case(seed) for seed in range(300)]


def every_piece(fitted):
    return sorted(piece for pieces in fitted.pieces.values() for piece in pieces)


def test_nothing_overlaps(cases):
    for _, events, fitted in cases:
        assert all(one.end <= following.start for one, following in pairwise(every_piece(fitted)))
        assert not any(piece.overlaps(event) for piece in every_piece(fitted) for event in events)


def test_nothing_lies_outside_the_hours(cases):
    for *_, fitted in cases:
        assert all(any(piece.within(hours) == piece for hours in office_hours()) for piece in every_piece(fitted))


def test_nothing_comes_before_its_blocker_or_its_start(cases):
    for work, _, fitted in cases:
        for item in work:
            for piece in fitted.pieces[item.key]:
                assert all(fitted.finish[blocker] <= piece.start for blocker in item.after)
                assert piece.start >= (item.not_before or MIDNIGHT)


def test_finished_work_gets_exactly_its_minutes_in_sittings_of_a_sensible_length(cases):
    for work, _, fitted in cases:
        for item in work:
            pieces, shortest = fitted.pieces[item.key], min(SHORTEST_PIECE, timedelta(minutes=item.minutes))
            assert all(shortest <= piece.length <= LONGEST_SITTING for piece in pieces)
            planned = sum(piece.minutes for piece in pieces)
            assert planned == item.minutes if item.key in fitted.finish else planned < max(item.minutes, 1)


def test_every_missed_deadline_is_named(cases):
    for work, _, fitted in cases:
        due = [item for item in work if item.deadline]
        met = {item.key for item in due if item.key in fitted.finish and fitted.finish[item.key] <= item.deadline}
        assert set(fitted.late) == {item.key for item in due} - met
