import re
from contextlib import nullcontext
from functools import partial

import pytest
from django.utils import timezone

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync import calendars
from agent_app.transfer.sync.accounts import account_add
from amaya_site.errors import AmayaError
from tasks_app import services
from tasks_app.models import Task
from tests.agent_app.transfer.sync.helpers import add, alarm, change, settle, sync, task, titles, told
from tests.support.caldav import PASSWORD, USERNAME
from tests.support.http import DISCONNECT, Reply

THREE = ["A", "B", "C"]


@pytest.fixture
def three(remote):
    for title in THREE:
        remote.put(title, f"SUMMARY:{title}")
    sync()


def test_an_empty_partial_or_failed_listing_deletes_nothing(three, remote, network):
    spoilers = [
        (lambda body: Reply(207, b'<multistatus xmlns="DAV:"/>'), False),
        (lambda body: Reply(207, re.sub(rb"<response><href>[^<]*B\.ics.*?</response>", b"", body)), False),
        (lambda body: Reply(207, body[:-40]), True),
        (lambda body: Reply(200, "<html>Sign in to the hotel's network</html>"), True),
        (lambda body: Reply(404, b""), True),
        (lambda body: DISCONNECT, True),
    ]

    def meddle(spoil, request, pass_on):
        answer = pass_on()
        if request.method != "PROPFIND" or request.headers["Depth"] != "1":
            return answer
        return spoil(answer.body)

    for number, (spoil, fails) in enumerate(spoilers):
        before = task("B").content
        remote.edit("B", DESCRIPTION=f"Edit {number}")
        network.meddle = partial(meddle, spoil)
        with pytest.raises(AmayaError) if fails else nullcontext():
            sync()
        assert (titles(), remote.titles(), told(), task("B").content) == (THREE, THREE, [], before), number
        network.meddle = None
        sync()
        assert task("B").content == f"Edit {number}"


@pytest.mark.parametrize("side", ["here", "there"])
@pytest.mark.parametrize(("answer", "left"), [("Delete them", []), ("Keep them", THREE)])
def test_a_mass_deletion_asks_first(phone, three, remote, side, answer, left):
    for title in THREE:
        if side == "here":
            remote.delete(title)
        else:
            services.task_delete(task=task(title), now=timezone.now())
    [question] = phone.wait(minutes=11)
    assert "· B" in question.text
    assert (titles() if side == "here" else remote.titles()) == THREE
    phone.press(question, answer)
    assert titles() == remote.titles() == left


def test_a_deletion_from_the_server_can_be_undone(phone, three, remote):
    remote.delete("B")
    [receipt] = phone.wait(minutes=6)
    assert titles() == ["A", "C"]
    phone.press(receipt, "Undo")
    phone.wait(seconds=6)
    assert titles() == remote.titles() == THREE


def test_a_write_whose_answer_was_lost_makes_no_duplicate_and_no_conflict(remote, network):
    def lose_the_answer(request, pass_on):
        answer = pass_on()
        return DISCONNECT if request.method == "PUT" else answer

    add("First")
    network.meddle = lose_the_answer
    for old, new in (("First", "Second"), ("Second", "Third")):
        with pytest.raises(AmayaError):
            sync()
        assert remote.titles() == [old]
        change(old, title=new)
    network.meddle = None
    settle()
    assert (titles(), remote.titles(), told()) == (["Third"], ["Third"], [])


def test_a_wrong_password_is_reported_once_for_the_account_with_the_fix(phone, server, network, connect):
    for name in ("Home", "Work"):
        connect(server.new_calendar(name))
    add("Mine", "Home")
    SyncedCalendar.objects.update(password="revoked")
    network.requests.clear()
    [notice] = phone.wait(hours=7)
    assert "refused the user name or password" in notice.text
    assert "sync --add" in notice.text
    assert len(network.requests) == 4

    account_add(url=network.url, username=USERNAME, password=PASSWORD, now=timezone.now())
    assert phone.wait() == []
    assert [(one.last_error, one.items.count()) for one in SyncedCalendar.objects.order_by("name")] == [
        ("", 1),
        ("", 0),
    ]


def test_a_server_that_stays_down_is_reported_once(phone, remote, network):
    network.meddle = lambda request, pass_on: Reply(503, b"")
    assert phone.wait(minutes=50) == []
    [notice] = phone.wait(minutes=40)
    assert "HTTP 503" in notice.text


def test_what_cannot_be_read_or_sent_is_named_once_and_stops_nothing_else(remote, network):
    def meddle(request, pass_on):
        if b"SUMMARY:Refused" in request.body:
            return Reply(403, b"")
        answer = pass_on()
        answer.body = answer.body.replace(b"20310309T", b"20311309T").replace(b"Fine", b"Fi\x08ne")
        return answer

    remote.put("bad", "SUMMARY:Bad date", "DUE:20310309T010000Z")
    remote.put("odd", "SUMMARY:Fine", *alarm(":-PT5M"))
    add("Refused")
    add("Taken")
    network.meddle = meddle
    settle()
    assert (titles(), remote.titles()) == (["Fine", "Refused", "Taken"], ["Bad date", "Fine", "Taken"])
    [failures, differences] = told()
    assert "Bad date" in failures
    assert "Refused: It could not be sent" in failures
    assert "Fine: A reminder could not be read" in differences


def test_a_server_that_withholds_etags_from_its_answers(remote, network):
    network.meddle = lambda request, pass_on: Reply((answer := pass_on()).status, answer.body)
    add("First")
    sync()
    change("First", title="Second")
    settle()
    assert (remote.titles(), told()) == (["Second"], [])


def test_a_subtask_that_arrives_before_its_parent_finds_it(remote):
    remote.put("child", "SUMMARY:Child", "RELATED-TO:parent@phone.example")
    sync()
    remote.put("parent", "SUMMARY:Parent")
    settle()
    assert task("Child").parent_task == task("Parent")


def test_connecting_again_makes_no_duplicates(three, remote, connect):
    add("Mine")
    sync()
    ids = set(Task.objects.values_list("pk", flat=True))
    calendars.calendar_remove(calendar=SyncedCalendar.objects.get(), now=timezone.now())
    connect(remote)
    settle()
    assert (set(Task.objects.values_list("pk", flat=True)), remote.titles(), told()) == (ids, [*THREE, "Mine"], [])


def test_deleting_or_changing_the_list_deletes_nothing_on_the_server(three, remote, connect):
    connect(remote, list_name="Elsewhere")
    settle()
    assert {one.task_list.name for one in Task.objects.all()} == {"Elsewhere"}
    services.list_delete(task_list=task("A").task_list, now=timezone.now())
    with pytest.raises(AmayaError, match="Its list has been deleted"):
        sync()
    assert remote.titles() == THREE
