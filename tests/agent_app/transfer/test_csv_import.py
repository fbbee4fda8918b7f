import io

import pytest
from django.core.management import CommandError, call_command

from agent_app.models import ConversationMessage
from agent_app.transfer.importing import MAX_BYTES
from amaya_site.accounts.scope import user_database
from amaya_site.errors import InvalidInput
from amaya_site.events.models import Event
from tasks_app.models import TaskList
from tests.agent_app.transfer.helpers import counts, local, shown, take, task, titles, todoist

HOME = todoist(
    "meta,view_style=board",
    "section,Kitchen",
    "task,修水龙头 @errands,Hot tap,1,1,2031-03-20,en,,45,minute",
    "note,Washer is 12 mm",
    ",,,,",
    "task,Buy a wrench,,4,2",
)
TICKTICK_COLUMNS = (
    *("Folder Name", "List Name", "Title", "Content", "Is Check list", "Start Date", "Due Date", "Reminder", "Repeat"),
    *("Priority", "Status", "Created Time", "Completed Time", "Timezone", "Is All Day", "taskId", "parentId"),
)


def ticktick(*rows):
    table = [TICKTICK_COLUMNS, *([row.get(name.replace(" ", ""), "") for name in TICKTICK_COLUMNS] for row in rows)]
    lines = [",".join(f'"{cell}"' for cell in row) for row in table]
    return "\n".join(['"Date: 2031-03-01+0000"', '"Status: \n0 Normal"', *lines])


def test_a_todoist_project_becomes_a_list_with_groups_subtasks_and_comments():
    take(HOME, "Home [2203].csv")
    tap, wrench = task("修水龙头"), task("Buy a wrench")
    assert (tap.task_list.name, tap.task_group.name, tap.priority, local(tap.due)) == (
        "Home",
        "Kitchen",
        "high",
        "03-20",
    )
    assert (tap.content, tap.estimated_duration_minutes) == ("Hot tap\n\nWasher is 12 mm\n\n🏷 @errands", 45)
    assert (wrench.parent_task, wrench.priority) == (tap, "none")


def test_todoist_dates_are_phrases_in_the_rows_zone():
    take(todoist("task,Bins,,4,1,every friday at 4pm,en,Europe/Berlin", "task,缴费,,4,1,明天,zh"))
    assert shown(days=15) == ["03-04 缴费", "03-07 23:00 Bins", "03-14 23:00 Bins"]


def test_a_todoist_date_in_the_past_is_not_carried_forward():
    take(todoist("task,Fine,,4,1,Feb 20,en", "task,Filter,,4,1,every 3 months starting 2030-01-10,en"))
    assert shown("2031-02-01", days=100) == ["02-20 Fine", "04-10 Filter"]


def test_a_priority_is_read_in_any_spelling_or_reported():
    report = take(todoist("task,Wide,,１,1", "task,Float,,1.00E+00,1", "task,Odd,,#REF!,1"))
    assert [task(title).priority for title in ("Wide", "Float", "Odd")] == ["high", "high", "none"]
    assert list(map(str, report.notes)) == ["line 4: “#ref!” is not a valid priority."]


def test_a_phrase_that_is_not_understood_is_kept_in_the_notes_and_reported():
    report = take(todoist("task,Müll,,4,1,jeden Freitag um 16:00,de"))
    assert (task("Müll").due, task("Müll").content) == (None, "📅 jeden Freitag um 16:00")
    assert "was not understood" in report.notes[0].reason


def test_importing_again_another_day_or_under_another_name_changes_nothing(clock):
    content = todoist("task,Call,,4,1,tomorrow,en", "task,Call,,4,1,tomorrow,en")
    take(content, "Home.csv")
    clock.shift(86400 * 3)
    assert counts(take(content, "Home.csv")) == counts(take(content, "copy.csv")) == (0, 0, 2, 0)


def test_two_projects_may_hold_a_task_of_the_same_name():
    take(todoist("task,Tidy,,4,1"), "Home.csv")
    take(todoist("task,Tidy,,4,1", "task,File,,4,1"), "Work.csv")
    assert titles() == ["File", "Tidy", "Tidy"]


@pytest.mark.parametrize(
    "resaved",
    [
        HOME.encode("utf-8-sig"),
        HOME.encode("gbk"),
        HOME.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        HOME.encode("utf-16-le"),
        "sep=;\n" + HOME.replace(",", ";"),
        "My tasks\n\n" + HOME.replace("TYPE,CONTENT", " Type , content").replace("\n", "\r"),
        HOME.replace(",1,1,", ",1.0,1.0,").replace(",4,2", ",4.0,2.0"),
        *(
            HOME.replace("2031-03-20", day)
            for day in ("20/03/2031", "3/20/31", "20.03.2031", "2031年3月20日", "20-Mar-31", "47927")
        ),
    ],
    ids=lambda resaved: str(len(resaved)),
)
def test_a_file_that_a_spreadsheet_saved_again_reads_the_same(resaved):
    take(resaved)
    tap = task("修水龙头")
    assert (tap.priority, str(tap.due), task("Buy a wrench").parent_task) == ("high", "2031-03-20", tap)
    assert counts(take(HOME)) == (0, 0, 2, 0)


def test_western_text_is_not_mistaken_for_chinese():
    take(todoist("task,Größe für Müller prüfen,,4,1").encode("cp1252"))
    assert titles() == ["Größe für Müller prüfen"]


def test_an_ambiguous_date_is_named_and_nothing_is_imported_until_the_order_is_given():
    content = todoist("task,Undated,,4,1", "task,Visa,,4,1,04/03/2031")
    with pytest.raises(InvalidInput, match="“04/03/2031” on line 3 could be day first or month first"):
        take(content)
    assert titles() == []
    take(content, date_order="day-first")
    assert shown() == ["03-04 Visa"]


def test_one_unambiguous_date_settles_the_others():
    take(todoist("task,Visa,,4,1,04/03/2031", "task,Tax,,4,1,04/15/2031"))
    assert shown() == ["04-03 Visa", "04-15 Tax"]


def test_an_unclosed_quote_is_refused_rather_than_swallowing_the_rest():
    with pytest.raises(InvalidInput, match="quote opens on line 2"):
        take(todoist('task,"Visa,,4,1', "task,Tax,,4,1"))


@pytest.mark.parametrize(
    ("due", "zone"),
    [
        ("2031-03-19T16:00:00+0000", "Asia/Shanghai"),
        ("2031-03-20T07:00:00+0000", "America/Los_Angeles"),
        ("2031-03-19T23:00:00+0000", ""),
        ("3/19/2031 16:00", "Asia/Shanghai"),
    ],
)
def test_a_ticktick_all_day_date_is_the_day_in_its_own_zone(due, zone):
    take(ticktick({"Title": "Rent", "StartDate": due, "DueDate": due, "Timezone": zone, "IsAllDay": "TRUE"}))
    assert shown() == ["03-20 Rent"]


def test_ticktick_states_priorities_subtasks_and_checklists():
    take(
        ticktick(
            {
                "Title": "Socks",
                "taskId": "1",
                "parentId": "2",
                "Status": "2",
                "CompletedTime": "2031-03-01T02:00:00+0000",
            },
            {"Title": "Pack", "ListName": "Trip", "taskId": "2", "Priority": "5", "Status": "0"},
            {"Title": "Swim", "Status": "-1", "Priority": "1"},
            {"Title": "Shop", "IsChecklist": "Y", "Content": "▫Eggs\n▪Milk"},
        )
    )
    assert (task("Socks").parent_task.priority, task("Socks").task_list.name) == ("high", "Trip")
    assert (task("Socks").status, local(task("Socks").completed_at_utc)) == ("done", "03-01 10:00")
    assert (task("Swim").status, task("Swim").priority) == ("cancelled", "low")
    assert {one.title: one.status for one in task("Shop").subtasks.all()} == {"Eggs": "todo", "Milk": "done"}


def test_ticktick_repeats_and_reminders():
    weekly = {"Repeat": "FREQ=WEEKLY;COUNT=2;TT_TIMES=1", "Reminder": "-PT30M\nPT0S"}
    take(ticktick({"Title": "Report", "DueDate": "2031-03-04T01:00:00+0000", **weekly}))
    assert shown() == ["03-04 09:00 Report", "03-11 09:00 Report"]
    assert [local(one.at_utc) for one in task("Report").reminders.all()] == ["03-04 08:30", "03-04 09:00"]


def test_a_later_ticktick_backup_updates_tasks_although_its_rows_are_numbered_anew():
    rent = {"Title": "Rent", "CreatedTime": "2031-01-01T00:00:00+0000"}
    take(ticktick(rent | {"taskId": "1"}))
    report = take(
        ticktick(
            {"Title": "Gas", "taskId": "1"}, rent | {"taskId": "2", "Status": "1"}, {"Title": "Odd", "DueDate": "soon"}
        )
    )
    assert (counts(report), task("Rent").status) == ((1, 1, 0, 1), "done")
    assert str(report.skipped[0]) == "line 7 “Odd”: “soon” is not a date."


def test_a_chat_log_is_stored_once_and_its_bad_lines_are_named():
    log = '{"at": "2030-05-08T13:56", "speaker": "Bo", "text": "I keep bees"}\n\n{"at": "", "text": "lost"}\n'
    assert counts(take(log, dry_run=True)) == (1, 0, 0, 1)
    assert [counts(take(log)) for _ in range(2)] == [(1, 0, 0, 1), (0, 0, 1, 1)]
    assert [(local(one.at_utc), one.speaker) for one in ConversationMessage.objects.all()] == [("05-08 13:56", "Bo")]


def test_a_dry_run_reports_the_same_and_saves_nothing():
    assert counts(take(HOME, "Home.csv", dry_run=True)) == (2, 0, 0, 0)
    assert (titles(), TaskList.objects.filter(name="Home").count(), Event.objects.count()) == ([], 0, 0)


def test_a_long_import_commits_as_it_goes_and_shows_progress(monkeypatch):
    monkeypatch.setattr("amaya_site.accounts.batches.BATCH_SECONDS", 0)
    seen = []
    take(HOME, progress=lambda *step: seen.append((*step, user_database().in_atomic_block, len(titles()))))
    assert seen == [(1, 2, False, 1), (2, 2, False, 2)]


def test_the_command_imports_what_it_can_and_names_each_file_that_it_cannot(tmp_path):
    files = {"photo.csv": b"\x89PNG\r\n", "empty.ics": b"", "book.xlsx": b"PK\x03\x04", "home.txt": HOME.encode()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.ics").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    out = io.StringIO()
    with pytest.raises(CommandError) as refusal:
        call_command("import_data", *(str(tmp_path / name) for name in ("huge.ics", "gone.csv", *files)), stdout=out)
    causes = ["larger than 20 MB", "No such file", "not an iCalendar file", "is empty", "Save it as CSV"]
    assert [cause in line for cause, line in zip(causes, str(refusal.value).split("\n"), strict=True)] == [True] * 5
    assert out.getvalue() == "home.txt: Todoist: 2 new, 0 updated, 0 already there, 0 skipped.\n"


def test_todoists_after_is_a_repeat():
    take(todoist("task,Haircut,,4,1,after 3 weeks"))
    assert task("Haircut").recurrence_rule == "FREQ=WEEKLY;INTERVAL=3;X-FROM=COMPLETION"


def test_an_estimate_that_is_no_number_is_reported():
    report = take("title,kind,due_at,remind_at,estimated_minutes\nTax,due,2031-03-20,,about 30\n")
    assert list(map(str, report.notes)) == ["line 2: “about 30” is not a valid estimated_minutes."]


@pytest.mark.parametrize("country", ["", "CN"])
@pytest.mark.parametrize(
    ("repeat", "later"),
    [
        ("ERULE:NAME=CUSTOM;BYDATE=20310301,20310331,20310402,20310520", ["04-02", "05-20"]),
        ("RRULE:FREQ=MONTHLY;INTERVAL=1;BYMONTHDAY=-1;TT_WORKDAY=-1", ["04-30", "05-30"]),
        ("ERULE:NAME=FORGETTINGCURVE;CYCLE=3", []),
        ("ERULE:NAME=CUSTOM;BYDATE=20310231", []),
    ],
)
def test_ticktick_repeats_of_its_own_are_followed_or_named_in_the_report(tool, country, repeat, later):
    tool("update_settings", country=country)
    report = take(ticktick({"Title": "Pay", "DueDate": "2031-03-31T01:00:00+0000", "Repeat": repeat}))
    assert shown("2031-03-31", 62) == [f"{day} 09:00 Pay" for day in ["03-31", *later]]
    assert ("without its repeats" in str(report.notes)) == (not later)
