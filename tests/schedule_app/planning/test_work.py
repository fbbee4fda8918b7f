from datetime import UTC, datetime, timedelta

from schedule_app.planning import Span, Work, finish_times
from schedule_app.planning.spans import on_grid

MIDNIGHT = datetime(2031, 3, 3, tzinfo=UTC)


def at(hour, day=0):
    return MIDNIGHT + timedelta(days=day, hours=hour)


def test_a_milestone_is_reached_when_the_last_of_its_work_is_done():
    work = [Work("book", 0, after=("draft", "edit")), Work("draft", 60), Work("edit", 30, not_before=at(0, 1))]
    finish = finish_times(work, [Span(at(9), at(17)), Span(at(9, 1), at(17, 1))], since=MIDNIGHT)
    assert finish == {"draft": at(10), "edit": at(9.5, 1), "book": at(9.5, 1)}


def test_what_waits_for_work_with_no_room_does_not_finish():
    work = [Work("draft", 600), Work("book", 0, after=("draft",)), Work("call", 30, at(10))]
    assert finish_times(work, [Span(at(9), at(12))], since=MIDNIGHT) == {"call": at(9.5)}


def test_times_are_rounded_up_to_five_minutes():
    assert [on_grid(at(9) + timedelta(seconds=seconds)) for seconds in (0, 1, 3599)] == [at(9), at(9 + 1 / 12), at(10)]
