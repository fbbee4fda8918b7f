from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

from schedule_app.models import ScheduleItem
from tasks_app import services
from tasks_app.models import Task
from tests.agent_app.transfer.helpers import shown, take
from tests.agent_app.transfer.sync.helpers import (
    add,
    alarm,
    at,
    change,
    on_both_servers,
    settle,
    sync,
    task,
    titles,
    told,
)
from tests.support.caldav import value_of


@on_both_servers
def test_events_and_to_dos_come_in(remote):
    remote.put("a-child", "SUMMARY:买邮票", "RELATED-TO:parent@phone.example")
    remote.put("parent", "SUMMARY:Post it", "DUE;VALUE=DATE:20310310", "PRIORITY:1", "DESCRIPTION:One\\nTwo\\, three")
    remote.put("done", "SUMMARY:Paid", "STATUS:COMPLETED", "COMPLETED:20310301T000000Z")
    times = ("DTSTART:20310304T010000Z", "DTEND:20310304T020000Z")
    remote.put("event", "SUMMARY:Dentist", *times, *alarm(":-PT30M"), kind="VEVENT")
    settle()

    post, dentist = task("Post it"), task("Dentist")
    assert (post.due, post.priority, post.content) == (date(2031, 3, 10), "high", "One\nTwo, three")
    assert (task("买邮票").parent_task, post.task_list.name) == (post, "Life")
    assert task("Paid").completed_at_utc == datetime(2031, 3, 1, tzinfo=UTC)
    assert (dentist.start, dentist.end) == (at(4, 9), at(4, 10))
    assert [one.at_utc for one in dentist.reminders.all()] == [at(4, 8, 30)]
    assert not told()


@on_both_servers
def test_events_and_to_dos_go_out(remote):
    parent = add("Trip; <b>a, b</b>", due=date(2031, 3, 10), priority="low")
    child = add("订票", parent_task=parent)
    event = add("Dentist", start=at(4, 9), end=at(4, 10), reminders=[timedelta(minutes=30)])
    add("Private", "Another list")
    settle()

    entries = remote.entries()
    assert entries.keys() == {parent.pk, child.pk, event.pk}
    expected = {r"SUMMARY:Trip\; <b>a\, b</b>", "DUE;VALUE=DATE:20310310", "PRIORITY:9", "STATUS:NEEDS-ACTION"}
    assert expected <= set(entries[parent.pk])
    assert value_of(entries[child.pk], "RELATED-TO") == value_of(entries[parent.pk], "UID")
    assert {"BEGIN:VEVENT", "DTSTART:20310304T010000Z", "TRIGGER:-PT30M"} <= set(entries[event.pk])


@on_both_servers
def test_completion_and_deletion_go_both_ways(remote):
    here, there, dropped, removed = (add(title) for title in ("Here", "There", "Dropped", "Removed"))
    sync()
    services.task_complete(task=here, now=timezone.now())
    services.task_delete(task=dropped, now=timezone.now())
    remote.edit(there.pk, STATUS="COMPLETED")
    remote.delete(removed.pk)
    settle()
    assert remote.titles() == titles() == ["Here", "There"]
    assert (task("There").status, value_of(remote.get(here.pk), "STATUS")) == ("done", "COMPLETED")

    remote.edit(here.pk, STATUS="NEEDS-ACTION", COMPLETED=None)
    settle()
    assert task("Here").is_open


@on_both_servers
def test_different_fields_merge_and_what_amaya_does_not_know_survives(remote):
    unknown = ["X-APPLE-SORT-ORDER:7", "CLASS:PRIVATE", "RELATED-TO;RELTYPE=SIBLING:other"]
    remote.put("a", "SUMMARY:Stamps", "DUE:20310310T010000Z", *unknown, *alarm(":-PT5M", "X-SOUND:bell"))
    sync()
    change("Stamps", priority="high", title="Stamps ×10")
    remote.edit("a", DESCRIPTION="Second class", DUE="20310311T010000Z")
    settle()

    merged, lines = task("Stamps ×10"), remote.get("a")
    assert (merged.priority, merged.content, merged.due) == ("high", "Second class", at(11, 9))
    assert {*unknown, "X-SOUND:bell", "PRIORITY:1", "SUMMARY:Stamps ×10", "DUE:20310311T010000Z"} <= set(lines)
    assert not told()


@on_both_servers
def test_a_write_that_someone_got_in_before_is_merged(remote, network):
    def edit_just_before(request, pass_on):
        if request.method == "PUT":
            network.meddle = None
            remote.edit("a", DESCRIPTION="Just now")
        return pass_on()

    remote.put("a", "SUMMARY:Stamps")
    sync()
    change("Stamps", priority="high")
    network.meddle = edit_just_before
    sync()
    assert {"DESCRIPTION:Just now", "PRIORITY:1"} <= set(remote.get("a"))
    assert task("Stamps").content == "Just now"


@on_both_servers
def test_an_unchanged_calendar_costs_one_request(remote, network):
    remote.put("a", "SUMMARY:Stamps")
    sync()
    network.requests.clear()
    sync()
    assert [request.method for request in network.requests] == ["PROPFIND"]


def test_where_both_changed_one_field_the_loser_is_told_and_can_be_brought_back(phone, remote):
    remote.put("a", "SUMMARY:Stamps")
    sync()
    change("Stamps", content="Mine <i>")
    remote.edit("a", DESCRIPTION="Theirs")
    [notice] = phone.wait(seconds=10)
    assert "changed both here and on the server" in notice.text
    assert "Notes: Mine <i>" in notice.text
    assert task("Stamps").content == "Theirs"

    phone.press(notice, "Undo")
    phone.wait(seconds=10)
    assert value_of(remote.get("a"), "DESCRIPTION") == task("Stamps").content == "Mine <i>"


def test_the_same_change_on_both_sides_is_no_conflict(remote):
    remote.put("a", "SUMMARY:Stamps")
    sync()
    change("Stamps", title="Letters", due=at(5, 9))
    remote.edit("a", SUMMARY="Letters", DUE="20310305T010000Z")
    settle()
    assert (titles(), told()) == (["Letters"], [])


def test_a_lost_time_is_told_with_its_alarm_and_a_cancellation_does_not_undo_done(remote):
    remote.put("a", "SUMMARY:Dentist", "DTSTART:20310304T010000Z", *alarm(":-PT5M"), kind="VEVENT")
    remote.put("b", "SUMMARY:Paid")
    sync()
    change("Dentist", start=at(5, 9), reminders=[timedelta(hours=1)])
    remote.put("a", "SUMMARY:Dentist", "DTSTART:20310306T010000Z", *alarm(":-PT10M"), kind="VEVENT")
    services.task_complete(task=task("Paid"), now=timezone.now())
    remote.edit("b", STATUS="CANCELLED")
    settle()
    for words in ("2031-03-05 09:00", "2031-03-05 08:00", "“Paid” was cancelled on the server, but is done here"):
        assert words in str(told())
    assert (task("Dentist").start, value_of(remote.get("b"), "STATUS")) == (at(6, 9), "COMPLETED")


def test_an_alarm_that_has_passed_by_the_time_it_arrives_blocks_nothing(remote):
    mine = add("Stamps", due=at(5, 9))
    sync()
    lines = remote.get(mine.pk)
    end = lines.index("END:VTODO")
    remote.write(mine.pk, [*lines[:end], *alarm(";VALUE=DATE-TIME:20310303T015900Z"), *lines[end:]])
    settle()
    assert ([one.at_utc for one in task("Stamps").reminders.all()], told()) == ([at(3, 9, 59)], [])


def test_an_edit_outweighs_a_deletion(remote):
    remote.put("a", "SUMMARY:Edited here")
    remote.put("b", "SUMMARY:Edited there")
    sync()
    change("Edited here", priority="high")
    remote.delete("a")
    services.task_delete(task=task("Edited there"), now=timezone.now())
    remote.edit("b", PRIORITY="1")
    settle()
    assert remote.titles() == titles() == ["Edited here", "Edited there"]
    assert len(told()) == 2


def test_a_place_that_the_notes_show_is_not_written_into_the_description(remote):
    remote.put("a", "SUMMARY:Stamps", "DESCRIPTION:Ten", "LOCATION:Post office")
    sync()
    change("Stamps", content=task("Stamps").content.replace("Ten", "Twenty"))
    settle()
    assert {"DESCRIPTION:Twenty", "LOCATION:Post office"} <= set(remote.get("a"))


def test_a_snooze_survives_a_refresh(phone, remote):
    remote.put("a", "SUMMARY:Stove", "DUE:20310303T021000Z", *alarm(";RELATED=END:PT0S"))
    phone.wait(minutes=10, seconds=5)
    [ring] = phone.reminders("Stove")
    phone.press(ring, "min")
    snoozed_until = ScheduleItem.objects.get().due_at
    assert snoozed_until > timezone.now()
    remote.edit("a", SUMMARY="Gas stove", DESCRIPTION="Back ring")
    settle()
    phone.wait(seconds=(snoozed_until - timezone.now()).total_seconds() - 2)
    assert len(phone.reminders()) == 1
    assert "Gas stove" in phone.wait(seconds=4)[-1].text


def test_a_change_here_is_sent_within_seconds_and_one_there_arrives_by_itself(phone, remote):
    phone.wait(minutes=1)
    add("Mine")
    phone.wait(seconds=6)
    assert remote.titles() == ["Mine"]
    remote.put("a", "SUMMARY:Theirs")
    assert phone.wait(minutes=5) == []
    assert titles() == ["Mine", "Theirs"]


def test_a_read_only_calendar_is_never_written(server, network, connect):
    connect(remote := server.new_calendar("Office"), "read_only")
    remote.put("a", "SUMMARY:Meeting", "DTSTART:20310304T010000Z", kind="VEVENT")
    remote.put("b", "SUMMARY:Unwanted")
    sync()
    add("Mine", "Office")
    change("Meeting", priority="high")
    services.task_delete(task=task("Unwanted"), now=timezone.now())
    remote.edit("a", DTSTART="20310305T010000Z")
    settle()
    assert (shown(), task("Meeting").priority, titles()) == (["03-05 09:00 Meeting"], "high", ["Meeting", "Mine"])
    assert {request.method for request in network.requests} == {"PROPFIND", "REPORT"}


def test_a_calendar_gets_only_the_kinds_that_it_takes(server, connect):
    connect(remote := server.new_calendar("Life", "VTODO"))
    add("To do")
    add("Event", start=at(4, 9))
    settle()
    assert remote.titles() == ["To do"]


def test_a_task_that_is_moved_between_calendars_stays_the_same_task(server, connect):
    connect(home := server.new_calendar("Home"))
    connect(work := server.new_calendar("Work"))
    mine = add("Pills", "Home", is_medicine=True)
    add("Stays", "Home")
    sync()
    for source, target, name in ((home, work, "Work"), (work, home, "Home")):
        target.write("moved", source.get(mine.pk if source is home else "moved"))
        source.delete(mine.pk if source is home else "moved")
        settle()
        assert (task("Pills").pk, task("Pills").task_list.name) == (mine.pk, name)

    change("Pills", task_list=services.list_ensure(name="Work", now=timezone.now()))
    settle()
    assert (home.titles(), work.titles(), Task.objects.count(), told()) == (["Stays"], ["Pills"], 2, [])


def test_importing_the_same_calendar_makes_no_duplicates(remote):
    remote.put("a", "SUMMARY:Tax", "DUE;VALUE=DATE:20310310")
    sync()
    assert (take("\r\n".join(remote.get("a"))).unchanged, titles()) == (1, ["Tax"])
