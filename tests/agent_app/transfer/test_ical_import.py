import textwrap

import pytest

from tests.agent_app.transfer.helpers import (
    alarm,
    calendar,
    component,
    counts,
    event,
    local,
    shown,
    take,
    task,
    titles,
    todo,
)

NINE = "DTSTART;TZID=Asia/Shanghai:20310304T090000"
THRICE = ("RRULE:FREQ=DAILY;COUNT=3", NINE)


def edit(title, day, *lines, planned_with=""):
    planned = f"RECURRENCE-ID{planned_with};TZID=Asia/Shanghai:203103{day}T090000"
    return event(title, planned, *lines, uid="Standup")


def test_an_event_keeps_its_times_place_and_notes():
    take(
        calendar(
            "X-WR-CALNAME:Work", event("Review", NINE, "DURATION:PT90M", r"DESCRIPTION:a\, b\nc", "LOCATION:Room 4")
        )
    )
    review = task("Review")
    assert (local(review.start), local(review.end), review.task_list.name) == ("03-04 09:00", "03-04 10:30", "Work")
    assert review.content == "a, b\nc\n\n📍 Room 4"


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        (["DTSTART;VALUE=DATE:20310304", "DTEND;VALUE=DATE:20310307"], "03-06"),
        (["DTSTART:20310304", "DTEND:20310304"], "03-04"),
        (["DTSTART;VALUE=DATE:20310304", "DURATION:P2D"], "03-05"),
        (["DTSTART:20310304T000000", "DTEND:20310305T000000", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], "03-04"),
        (["DTSTART:20310303T160000Z", "DTEND:20310305T160000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], "03-05"),
        (["DTSTART:20310304T050000Z", "DTEND:20310305T050000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], "03-04"),
    ],
)
def test_an_all_day_event_stays_a_date_and_ends_on_its_last_day(lines, last):
    take(calendar(event("Trip", *lines)))
    assert (local(task("Trip").start), local(task("Trip").end)) == ("03-04", last)


@pytest.mark.parametrize(
    "tzid",
    [
        "America/New_York",
        "Eastern Standard Time",
        "/mozilla.org/20050126_1/America/New_York",
        '"(UTC-05:00) Eastern Time (US & Canada)"',
        "(GMT-05:00) Eastern Time (US & Canada)",
        "Customized Time Zone",
    ],
)
def test_a_series_follows_its_own_zone_through_a_clock_change_however_the_zone_is_named(tzid):
    custom = component(
        "VTIMEZONE",
        "TZID:Customized Time Zone",
        component("STANDARD", "DTSTART:16010101T020000", "TZOFFSETTO:-0500", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"),
        component("DAYLIGHT", "DTSTART:16010101T020000", "TZOFFSETTO:-0400", "RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3"),
    )
    report = take(calendar(event("Call", f"DTSTART;TZID={tzid}:20310304T080000", "RRULE:FREQ=WEEKLY;COUNT=2"), custom))
    assert (shown(), report.notes) == (["03-04 21:00 Call", "03-11 20:00 Call"], [])


def test_an_unknown_zone_is_named():
    report = take(calendar(event("Call", "DTSTART;TZID=Narnia:20310304T080000")))
    assert shown() == ["03-04 08:00 Call"]
    assert "“Narnia” is unknown, so Asia/Shanghai was used" in str(report.notes[0])


def test_occurrences_are_moved_retitled_cancelled_and_excluded():
    take(
        calendar(
            edit("Late standup", "05", "DTSTART:20310305T070000Z", "LOCATION:Roof"),
            event("Standup", NINE, "RRULE:FREQ=DAILY;COUNT=6", "EXDATE:20310306T010000Z", "EXDATE;VALUE=DATE:20310308"),
            edit("Standup", "07", "STATUS:CANCELLED"),
        )
    )
    assert shown() == ["03-04 09:00 Standup", "03-05 15:00 Late standup", "03-09 09:00 Standup"]
    assert task("Standup").content == "2031-03-05: 📍 Roof"


def test_a_series_with_many_exceptions_gets_them_all():
    excluded = (f"EXDATE:203103{day:02}T010000Z" for day in range(5, 20))
    content = calendar(event("Standup", NINE, "RRULE:FREQ=DAILY;COUNT=17", *excluded))
    assert [counts(take(content, dry_run=dry)) for dry in (True, False, False)] == [(1, 0, 0, 0)] * 2 + [(0, 0, 1, 0)]
    assert shown() == ["03-04 09:00 Standup", "03-20 09:00 Standup"]


def test_an_edit_to_this_and_future_occurrences_moves_them_all():
    later = edit("Standup", "05", "DTSTART:20310305T020000Z", planned_with=";RANGE=THISANDFUTURE")
    take(calendar(event("Standup", *THRICE), later))
    assert shown() == ["03-04 09:00 Standup", "03-05 10:00 Standup", "03-06 10:00 Standup"]


def onward(title, day, start, *lines):
    return edit(title, day, f"DTSTART:{start}", *lines, planned_with=";RANGE=THISANDFUTURE")


def test_each_edit_to_this_and_future_holds_until_the_next_in_whatever_order_they_come():
    series = event("Standup", NINE, "RRULE:FREQ=DAILY;COUNT=5")
    take(calendar(series, onward("Late", "07", "20310307T040000Z"), onward("Mid", "05", "20310305T020000Z")))
    assert shown()[1:] == ["03-05 10:00 Mid", "03-06 10:00 Mid", "03-07 12:00 Late", "03-08 12:00 Late"]
    take(calendar("METHOD:CANCEL", onward("Mid", "06", "20310306T020000Z")))
    assert shown() == ["03-04 09:00 Standup", "03-05 10:00 Mid"]


def test_an_old_edit_to_this_and_future_still_moves_what_lies_ahead(monkeypatch):
    monkeypatch.setattr("agent_app.transfer.changed_occurrences.MOST_SPELLED_OUT", 2)
    later = event("Standup", "RECURRENCE-ID;RANGE=THISANDFUTURE:20310102T010000Z", "DTSTART:20310102T020000Z")
    report = take(calendar(event("Standup", "DTSTART:20310101T010000Z", "RRULE:FREQ=DAILY"), later))
    assert shown("2031-03-03", days=2) == ["03-03 10:00 Standup", "03-04 10:00 Standup"]
    assert "only until 2031-03-04" in report.notes[0].reason


@pytest.mark.parametrize(
    ("in_series", "between"),
    [
        ([], ["03-05 15:00 Standup"]),
        ([edit("Standup", "05", "DTSTART:20310305T080000Z")], ["03-05 16:00 Standup"]),
        ([edit("Standup", "05", "STATUS:CANCELLED")], []),
    ],
)
def test_an_occurrence_that_came_before_its_series_is_shown_once(in_series, between):
    lone = calendar(edit("Standup", "05", "DTSTART:20310305T070000Z"))
    for content in (lone, calendar(event("Standup", *THRICE), *in_series), lone):
        take(content)
    assert shown() == ["03-04 09:00 Standup", *between, "03-06 09:00 Standup"]


def test_a_guests_answer_does_not_replace_the_event():
    take(calendar(event("Standup", *THRICE)))
    assert counts(take(calendar("METHOD:REPLY", event("Accepted", NINE, uid="Standup")))) == (0, 0, 0, 1)
    assert len(shown()) == 3


def test_an_exception_with_no_zone_is_on_the_clock_of_its_series():
    take(calendar("X-WR-TIMEZONE:Europe/Oslo", event("Standup", *THRICE, "EXDATE:20310305T090000")))
    assert shown() == ["03-04 09:00 Standup", "03-06 09:00 Standup"]


@pytest.mark.parametrize("end", ["DTEND:45010101T000000Z", "DTEND:later", "DURATION:an hour"])
def test_an_unreadable_end_costs_only_the_end(end):
    [note] = take(calendar(event("Call", NINE, end))).notes
    assert (shown(), note.reason.startswith("Its end was left out.")) == (["03-04 09:00 Call"], True)


@pytest.mark.parametrize(
    "summary",
    [
        "SUMMARY;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:=E4=BE=8B=E4=\r\n=BC=9A",
        "SUMMARY;CHARSET=GBK;QUOTED-PRINTABLE:=C0=FD=BB=E1",
        "SUMMARY;LANGUAGE=zh;:例会",
        "SUMMARY;;LANGUAGE=zh:例会",
    ],
)
def test_text_is_read_as_phones_and_careless_programs_write_it(summary):
    report = take(calendar(component("VEVENT", summary, NINE)))
    assert (shown(), report.notes) == (["03-04 09:00 例会"], [])


def test_a_calendar_that_was_pasted_with_an_indent_is_read():
    take(textwrap.indent(calendar(event("Call", NINE)), "  "))
    assert shown() == ["03-04 09:00 Call"]


def test_an_invitation_to_one_occurrence_is_an_event_of_its_own():
    take(calendar(edit("Guest talk", "05", "DTSTART:20310305T070000Z")))
    assert shown() == ["03-05 15:00 Guest talk"]


def test_a_later_invitation_to_one_occurrence_changes_the_series_that_is_here():
    take(calendar(event("Standup", *THRICE)))
    update = calendar(edit("Standup", "05", "DTSTART:20310305T070000Z"))
    assert [counts(take(update)) for _ in range(2)] == [(0, 1, 0, 0), (0, 0, 1, 0)]
    take(calendar("METHOD:CANCEL", edit("Standup", "06")))
    assert shown() == ["03-04 09:00 Standup", "03-05 15:00 Standup"]


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        (["RRULE:FREQ=WEEKLY;BYDAY=TH, FR;COUNT=3"], ["04", "06", "07"]),
        (["RDATE:20310306T010000Z,20310309T010000Z"], ["04", "06", "09"]),
        (["RRULE:FREQ=DAILY;COUNT=2", "RRULE:FREQ=WEEKLY;COUNT=2"], ["04", "05", "11"]),
        (["RRULE:FREQ=DAILY;COUNT=7", "EXRULE:FREQ=WEEKLY;BYDAY=WE,TH,FR,SA;COUNT=4"], ["04", "09", "10"]),
        (["RRULE:FREQ=DAILY;COUNT=-1;UNTIL=20310305"], ["04", "05"]),
        (["RRULE:FREQ=DAILY;UNTIL=20310304T000000Z"], ["04"]),
        (["RRULE:FREQ=DAILY;UNTIL=20310303T155959Z"], []),
        (["RRULE:FREQ=DAILY;UNTIL=20310303"], []),
        (["RRULE:FREQ=WEEKLY;BYDAY=1TU;COUNT=2"], ["04", "11"]),
        (["RRULE:FREQ=DAILY;COUNT=2", "EXDATE:20310305T000000Z"], ["04", "05"]),
    ],
)
def test_rules_and_dates_combine_as_in_the_standard(lines, days):
    take(calendar(event("Class", NINE, *lines)))
    assert shown() == [f"03-{day} 09:00 Class" for day in days]


def test_a_series_that_was_deleted_from_its_start_is_called_off_but_keeps_a_moved_occurrence():
    ended = event("Standup", NINE, "RRULE:FREQ=DAILY;UNTIL=20310303")
    take(calendar(event("Standup", *THRICE)))
    take(calendar(ended))
    assert task("Standup").status == "cancelled"
    take(calendar(ended, edit("Standup", "05", "DTSTART:20310305T070000Z")))
    assert shown() == ["03-05 15:00 Standup"]


def test_an_all_day_series_may_name_its_days_by_their_midnight_in_utc():
    rule = ("RRULE:FREQ=DAILY;UNTIL=20310305T160000Z", "EXDATE:20310304T160000Z")
    take(calendar(event("Fair", "DTSTART;VALUE=DATE:20310304", *rule)))
    assert shown() == ["03-04 Fair", "03-06 Fair"]


def test_a_monthly_event_on_the_31st_skips_shorter_months_as_it_did_in_its_calendar():
    take(calendar(event("Close", "DTSTART;VALUE=DATE:20310331", "RRULE:FREQ=MONTHLY")))
    assert shown(days=95) == ["03-31 Close", "05-31 Close"]


def test_a_rule_that_cannot_be_followed_costs_only_the_repeats():
    report = take(calendar(event("Blink", NINE, "RRULE:FREQ=SECONDLY")))
    assert shown() == ["03-04 09:00 Blink"]
    assert "without its repeats" in report.notes[0].reason
    assert "FREQ=SECONDLY" in task("Blink").content


def test_to_dos_keep_their_deadline_priority_state_and_parent():
    take(
        calendar(
            todo("Pack", "RELATED-TO:Move@example.com", "STATUS:COMPLETED", "COMPLETED:20310301T020000Z"),
            todo("Move", "DUE;VALUE=DATE:20310310", "PRIORITY:1"),
        )
    )
    move, pack = task("Move"), task("Pack")
    assert (local(move.due), move.priority, move.status) == ("03-10", "high", "todo")
    assert (pack.parent_task, pack.status, local(pack.completed_at_utc)) == (move, "done", "03-01 10:00")


def test_alarms_ring_when_the_calendar_said():
    alarms = ("TRIGGER:-PT30M", "TRIGGER;RELATED=END:-PT5M", "TRIGGER;VALUE=DATE-TIME:20310303T120000Z")
    silent = component("VALARM", "ACTION:NONE", "TRIGGER;VALUE=DATE-TIME:19760401T005545Z")
    take(calendar(event("Exam", NINE, "DURATION:PT1H", *map(alarm, alarms), silent)))
    assert [local(one.at_utc) for one in task("Exam").reminders.all()] == ["03-03 20:00", "03-04 08:30", "03-04 09:55"]


def test_an_alarm_repeats_and_one_for_a_whole_day_to_do_does_not_ring_at_midnight():
    overdue = component("VALARM", "ACTION:DISPLAY", "TRIGGER;RELATED=END:P1D", "REPEAT:1", "DURATION:P1D")
    take(calendar(todo("Tax", "DUE;VALUE=DATE:20310310", alarm("TRIGGER;RELATED=END:PT0S"), overdue)))
    assert [local(one.at_utc) for one in task("Tax").reminders.all()] == ["03-10 09:00", "03-11 09:00", "03-12 09:00"]


def test_an_occurrences_own_alarm_is_not_dropped_in_silence():
    [note] = take(calendar(event("Standup", *THRICE), edit("Standup", "05", alarm("TRIGGER:-PT1H")))).notes
    assert "its series' reminders" in note.reason


def test_a_to_do_that_is_wholly_complete_is_done():
    take(calendar(todo("Pack", "PERCENT-COMPLETE:100")))
    assert task("Pack").status == "done"


def test_past_events_are_kept_and_only_future_reminders_fire(phone):
    ring = alarm("TRIGGER:-PT10M")
    take(
        calendar(
            event("Breakfast", "DTSTART:20310303T000000Z", ring),
            event("Pills", "DTSTART:20300101T030000Z", "RRULE:FREQ=DAILY", ring),
        )
    )
    assert phone.wait(minutes=49) == []
    assert ["Pills" in message.text for message in phone.wait(minutes=2)] == [True]
    assert titles() == ["Breakfast", "Pills"]


def test_each_entry_that_is_skipped_is_named_with_its_reason():
    report = take(
        calendar(
            todo("Bad date", "DUE:20310231"),
            event("No start"),
            component("VJOURNAL", "SUMMARY:Diary"),
            event("Fine", NINE),
        )
    )
    assert sorted(map(str, report.skipped)) == [
        "line 12 “Diary”: A VJOURNAL is neither an event nor a to-do.",
        "line 3 “Bad date”: “20310231” is not a date.",
        "line 8 “No start”: An event needs a start.",
    ]
    assert titles() == ["Fine"]


def test_a_file_that_was_cut_short_gives_what_is_whole_and_says_so():
    report = take(calendar(event("First", NINE), event("Second", NINE))[:-40])
    assert titles() == ["First"]
    assert "ends in the middle" in report.skipped[0].reason


def test_a_line_folded_inside_a_character_is_mended():
    content = calendar(event("例会", NINE, uid="meeting")).encode()
    take(content.replace("会".encode(), b"\xe4\r\n \xbc\x9a"))
    assert titles() == ["例会"]


def test_importing_again_makes_no_duplicates_even_without_uids():
    content = calendar(*[component("VEVENT", "SUMMARY:Gym", NINE)] * 2, event("Standup", *THRICE))
    assert [counts(take(content)) for _ in range(2)] == [(3, 0, 0, 0), (0, 0, 3, 0)]


def test_a_changed_entry_is_updated_and_an_unchanged_one_keeps_the_users_edits(tool):
    take(calendar(event("Standup", *THRICE, "EXDATE:20310305T010000Z"), event("Lunch", NINE)))
    tool("update_task", task_id=task("Lunch").pk, title="Lunch with Bo", start_at="2031-03-04T12:00")
    report = take(calendar(event("Standup", *THRICE, "EXDATE:20310306T010000Z"), event("Lunch", NINE)))
    assert counts(report) == (0, 1, 1, 0)
    assert shown() == ["03-04 09:00 Standup", "03-04 12:00 Lunch with Bo", "03-05 09:00 Standup"]


def test_the_latest_revision_wins_within_a_file():
    take(calendar(event("New", NINE, "SEQUENCE:2", uid="one"), event("Old", NINE, "SEQUENCE:1", uid="one")))
    assert titles() == ["New"]


def test_two_files_that_both_number_their_events_from_one_do_not_overwrite_each_other():
    for title in ("Dentist", "Concert"):
        take(calendar(component("VEVENT", "UID:1", f"SUMMARY:{title}", NINE)))
    assert titles() == ["Concert", "Dentist"]
