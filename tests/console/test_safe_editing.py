"""The admin beside a user who is busy in chat: nothing is lost, done twice, or saved unlike it was shown."""

import re
from datetime import date, time

import pytest
from django.test import Client
from django.utils import timezone, translation

from agent_app.actions.settings import settings_apply
from agent_app.models import ConversationMessage
from agent_app.toolkit.action import Action
from agent_app.transfer.models import SyncedCalendar
from amaya_site.accounts.models import User
from amaya_site.console.logins import user_login_ensure
from amaya_site.events.words import type_in_words
from schedule_app.channels.base import ChannelError
from schedule_app.channels.email import send_email_to
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_create, reminder_snooze
from schedule_app.reminders.transitions import record
from tasks_app.models import Task, TaskGroup, TaskList, TaskOccurrence
from tasks_app.services import group_ensure, list_ensure, task_complete, task_delete, task_update
from tests.console.reader import Reader, words
from tests.console.test_tasks import TASKS, hours, make, reminder_times
from tests.support.runbot import ROOT


def send(console, place, values):
    """Returns the page, and the form on it as it now stands."""
    response = console.client.post(console.url(place), {k: v for k, v in values.items() if v is not None}, follow=True)
    return words(response), console.form_on(response)


def undo(console, response):
    return console.post("changes/", offer=re.search(r'name="offer" value="(\w+)"', response.text)[1])


def test_a_save_keeps_what_was_changed_elsewhere_in_other_fields_and_rows(console):
    task = make("Move", reminders=[hours(1)])
    boxes, van = make("Boxes", parent_task=task), make("Van", parent_task=task)
    form, now = console.form(task), timezone.now()
    task_update(task=task, priority="high", reminders=[hours(2), hours(3)], now=now)
    task_complete(task=boxes, now=now)
    task_delete(task=van, now=now)
    make("Keys", parent_task=task)
    added = {"reminders-TOTAL_FORMS": 2, "reminders-1-at_utc_0": "2031-03-03", "reminders-1-at_utc_1": "20:00"}
    assert "Saved" in send(console, task, form | added | {"title": "Move house"})[0]
    task.refresh_from_db()
    assert (task.title, task.priority) == ("Move house", "high")
    assert dict(task.subtasks.values_list("title", "status")) == {"Boxes": "done", "Keys": "todo"}
    assert [when[-5:] for when in reminder_times()] == ["12:00", "13:00", "20:00"]


@pytest.mark.parametrize("field", ["title", "subtasks-0-title"])
def test_a_conflict_shows_both_values_and_a_second_save_keeps_what_was_typed(console, field):
    task = make("Move")
    rows = {"title": task, "subtasks-0-title": make("Boxes", parent_task=task)}
    form = console.form(task)
    task_update(task=rows[field], title="From chat", now=timezone.now())
    page, form = send(console, task, form | {field: "Typed", "content": "A note"})
    assert "It is now “From chat”, and you gave “Typed”." in page
    assert Task.objects.get(pk=rows[field].pk).title == "From chat"
    assert "Saved" in send(console, task, form)[0]
    assert (Task.objects.get(pk=rows[field].pk).title, Task.objects.get(pk=task.pk).content) == ("Typed", "A note")


def test_an_edited_row_that_was_deleted_elsewhere_is_offered_as_a_new_one(console):
    task = make("Move")
    boxes = make("Boxes", parent_task=task)
    form = console.form(task)
    task_delete(task=boxes, now=timezone.now())
    page, form = send(console, task, form | {"subtasks-0-title": "Big boxes"})
    assert "moved or deleted since you opened it" in page
    assert not task.subtasks.exists()
    send(console, task, form)
    assert task.subtasks.get().title == "Big boxes"


def test_settings_keep_an_email_changed_in_chat_and_log_the_change(console, user):
    form = console.form("settings/")
    settings_apply(Action(timezone.now()), {"email": "new@example.org"})
    send(
        console,
        "settings/",
        form | {"name": "Ada", "morning_time": "8:30", "evening_time": "晚上九点半", "nudge_time": "Off"},
    )
    user.refresh_from_db()
    assert (user.email, user.name) == ("new@example.org", "Ada")
    assert (user.morning_time, user.evening_time, user.nudge_time) == ("08:30", "21:30", "off")
    assert "Settings · Changed email" in console.read("events/event/")


def test_a_form_sent_twice_acts_once_and_both_answers_say_so(console):
    form = console.form(f"{TASKS}add/") | {"title": "Once"}
    assert all("Saved “Once”" in send(console, f"{TASKS}add/", form)[0] for _click in range(2))
    assert Task.objects.count() == 1
    console.submit(f"{TASKS}add/", title="Once")
    assert Task.objects.count() == 2


def test_mark_done_names_its_date_acts_on_no_other_and_can_be_undone(console):
    task = make("Bins", due=hours(8), recurrence_rule="FREQ=WEEKLY")
    aim = re.search(r'name="aim" value="(.+?)"', console.get(task).text)[1]
    button = console.url(task).replace("change", "do/done")
    first = console.client.post(button, {"aim": aim}, follow=True)
    assert "1 done. Bins, Mon 2031-03-03 18:00" in words(first)
    assert "dealt with already" in console.post(button, aim=aim)
    assert TaskOccurrence.objects.exclude(completed_at_utc=None).count() == 1
    undo(console, first)
    assert not TaskOccurrence.objects.exclude(completed_at_utc=None)


def test_moving_the_start_leaves_the_end_as_shown(console):
    task = make("Workshop", start=hours(3), end=hours(6), due=hours(30))
    page = console.submit(task, start_1="14:00")
    assert Task.objects.get().end == hours(6)
    assert "Mon 2031-03-03 14:00Due Tue 2031-03-04 16:00" in page


def test_what_would_be_saved_as_something_else_is_refused_at_its_field(console, user):
    home, parent = list_ensure(name="Home", now=timezone.now()), make("Parent")
    for place, values, field in [
        (f"{TASKS}add/", {"title": "x", "recurrence_end_0": "2031-04-01"}, "recurrence_end"),
        (f"{TASKS}add/", {"title": "x", "parent_task": parent.pk, "task_list": home.pk}, "task_list"),
        (f"{TASKS}add/", {"title": "x", "due_0": "2031-04-01", "recurrence_rule": "daily at 9am"}, "recurrence_rule"),
        ("tasks_app/tasklist/add/", {"name": "home"}, "name"),
        ("settings/", {"dnd_start": "22:00", "dnd_end": ""}, "dnd_end"),
        ("settings/", {"country": "ZZ"}, "country"),
        (f"/admin/accounts/user/{user.pk}/change/", {"telegram_user_id": 0}, "telegram_user_id"),
    ]:
        posted = {name: value for name, value in (console.form(place) | values).items() if value is not None}
        context = console.client.post(console.url(place), posted).context
        assert list((context["adminform"].form if "adminform" in context else context["form"]).errors) == [field]
    assert Task.objects.count() == 1


def test_deleting_says_what_goes_and_undo_brings_it_back(console):
    home = list_ensure(name="Home", now=timezone.now())
    make("Mow", task_group=group_ensure(task_list=home, name="Garden", now=timezone.now()))
    work = list_ensure(name="Work", now=timezone.now())
    assert "Home · With its groups: Garden" in console.bulk("delete_selected", [home, work])
    values = {"action": "delete_selected", "_selected_action": [home.pk, work.pk], "post": "yes"}
    deleted = console.client.post(console.url("tasks_app/tasklist/"), values, follow=True)
    assert not TaskGroup.objects.exists()
    assert "Home" in console.read("changes/")
    assert "Taken back" in undo(console, deleted)
    assert Task.objects.get().task_group.name == "Garden"
    assert TaskList.objects.filter(name="Work").exists()


def test_the_owner_cannot_be_deleted(console, user):
    User.objects.update(is_owner=True)
    assert "Make someone else the owner first." in console.post(f"/admin/accounts/user/{user.pk}/delete/", post="yes")
    assert "Make someone else the owner first." in console.bulk("delete_selected", [user])
    console.bulk("delete_selected", [user], post="yes")
    assert User.objects.filter(pk=user.pk).exists()


def test_logging_in_and_being_suspended_lead_somewhere(console, user):
    door = Client().post("/admin/login/", {"username": "owner", "password": "a long password"}, follow=True)
    assert door.status_code == 200
    member = Reader(user_login_ensure(user=user), user)
    User.objects.update(is_suspended=True)
    for place in ("/admin/", TASKS):
        assert "Your account is suspended" in words(member.get(place))
    assert "no longer there" in console.read(f"{TASKS}gone/change/")


@pytest.mark.parametrize("is_new", [True, False])
def test_a_time_typed_before_a_change_of_zone_is_not_saved_unasked(console, is_new):
    place = f"{TASKS}add/" if is_new else make("Bank")
    opened = console.form(place) | {"title": "Bank", "due_0": "2031-03-10", "due_1": "09:00"}
    settings_apply(Action(timezone.now()), {"timezone": "Europe/London"})
    page, shown = send(console, place, opened)
    assert "changed from Asia/Shanghai to Europe/London" in page
    assert not Task.objects.exclude(due_at_utc=None).exists()
    send(console, place, shown)
    assert Task.objects.get().due_at_utc.time() == time(9)


def test_a_time_that_the_clocks_skip_is_refused(console):
    settings_apply(Action(timezone.now()), {"timezone": "Europe/London"})
    assert "skip this time" in console.submit(f"{TASKS}add/", title="Gap", due_0="2031-03-30", due_1="01:30")
    assert not Task.objects.exists()


def test_text_typed_for_a_task_that_was_deleted_meanwhile_is_kept(console, tool):
    task = make("Letter")
    opened = console.form(task) | {"content": "A long <draft>"}
    tool("delete_task", task_id=task.pk)
    assert "reloading this page saves it. A long <draft>" in send(console, task, opened)[0]
    tool("undo")
    send(console, task, opened)
    assert Task.objects.get().content == "A long <draft>"


def test_a_save_after_the_login_has_ended_says_that_nothing_was_saved(console):
    console.client.logout()
    assert "nothing was saved" in console.post(f"{TASKS}add/", title="Late")


def test_settings_take_ordinary_words(console, user):
    typed = {"timezone": "东京", "ladder_low": "0 聊天，5分钟后 聊天+邮件 ×2"}
    console.submit("settings/", work_hours="周一到周二 9点半到17点; wed 9am-12pm, 1-5pm; thu 9-5pm", **typed)
    user.refresh_from_db()
    assert user.timezone == "Asia/Tokyo"
    assert [user.work_hours[day] for day in ("tue", "wed", "thu")] == [
        ["09:30-17:00"],
        ["09:00-12:00", "13:00-17:00"],
        ["09:00-17:00"],
    ]
    assert "Low: Chat at once → Chat + Email (not set up) every 5 min, 2 times" in console.read("settings/")


def test_a_snoozed_or_unanswered_reminder_can_be_acknowledged(console, phone):
    snoozed, ignored = (reminder_create(title=title, at=hours(1), now=timezone.now()) for title in ("Tea", "Post"))
    phone.wait(minutes=61)
    reminder_snooze(item=snoozed, until=hours(9), now=timezone.now())
    phone.wait(minutes=120)
    assert set(ScheduleItem.objects.values_list("acknowledgment_status", flat=True)) == {"snoozed", "ignored"}
    for item in (snoozed, ignored):
        assert "Got it: 1 done." in console.press(item, "acknowledge")
    assert reminder_times() == []


@pytest.mark.parametrize("repeat", ["every Tuesday", "每周二"])
def test_a_repeat_is_typed_in_words_and_previewed(console, repeat):
    assert "Tue 2031-03-04 · Tue 2031-03-11" in console.read(f"repeat-preview/?recurrence_rule={repeat}")
    console.submit(f"{TASKS}add/", title="Bins", recurrence_rule=repeat)
    task = Task.objects.get()
    assert (task.recurrence_rule, task.due) == ("FREQ=WEEKLY;BYDAY=TU", date(2031, 3, 4))
    assert "FREQ" not in console.form(task)["recurrence_rule"]


def test_a_time_among_the_words_is_when_it_rings(console):
    console.submit(f"{TASKS}add/", title="Bins", recurrence_rule="every Tuesday at 9pm")
    assert timezone.localtime(Task.objects.get().anchor).time() == time(21)


def test_a_refusal_is_in_the_readers_language_and_a_receipt_in_the_users(console, user):
    User.objects.update(language="zh-hans")
    task = make("Move", due=hours(5))
    assert "“Mars” is not a time zone." in console.submit(task, title="Moved", pinned_zone="Mars")
    assert Task.objects.get().title == "Move"
    console.submit(f"{TASKS}add/", title="Pack")
    assert "已添加任务：Pack" in console.read("changes/")
    assert Task.objects.count() == 2


def test_a_mail_failure_reads_in_chinese_with_the_servers_answer(console, settings):
    item = reminder_create(title="Tea", at=hours(1), now=timezone.now())
    record("delivery_failed", item, now=timezone.now(), channel="email", error="Email failed: 550 No such user")
    console.client.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    for place in (item, "events/event/"):
        assert "邮件没有发出（550 No such user）。请检查" in console.read(place)


def test_every_event_type_named_in_the_source_has_chinese_words():
    named = re.compile(r'(?:\b|event_|_)(?:record|announce)\(\s*"(\w+)"|_(?:save|store)\(\w+, [^"\n]+, "(\w+)", now')
    files = [file for part in ("agent_app", "schedule_app", "tasks_app") for file in (ROOT / part).rglob("*.py")]
    types = {"".join(found) for file in files for found in named.findall(file.read_text())}
    assert {"reminder_sent", "occurrence_moved", "habit_set", "task_paused"} <= types
    with translation.override("zh-hans"):
        assert [one for one in types if re.search("[a-z]{3}", type_in_words(one))] == []


def test_a_moved_reminder_shows_its_new_time_on_its_task(console):
    task = make("Pills", reminders=[hours(1)])
    console.submit(ScheduleItem.objects.get(), reminder_time_utc_1="15:00")
    page = console.read(task)
    assert "Will ring Mon 2031-03-03 15:00" in page
    assert "moved or snoozed, and will ring Mon 2031-03-03 15:00." in page


def test_a_crowded_day_unfolds(console):
    for number in range(19):
        reminder_create(title=f"Errand {number}", at=hours(24), now=timezone.now())
    folded = re.search(r">\+3</summary>(.*?)</details>", console.get("").text, re.DOTALL)[1]
    assert folded.count("<a ") == 3


def test_sync_now_saves_what_its_form_shows_or_says_that_nothing_is_synced(console):
    calendar = SyncedCalendar.objects.create(name="Home", url="http://127.0.0.1:9/home/", kinds=["VEVENT"])
    assert "is not synced" in console.post("caldav/sync/", **console.form("caldav/"))
    assert "syncs in a moment" in console.post("caldav/sync/", **console.form("caldav/") | {"mode": "two_way"})
    calendar.refresh_from_db()
    assert (calendar.mode, calendar.next_sync_at_utc) == ("two_way", timezone.now())


def test_a_synced_calendars_form_shows_a_conflict_and_disconnecting_asks_first(console):
    calendar = SyncedCalendar.objects.create(name="Home", url="http://127.0.0.1:9/home/", kinds=["VEVENT"])
    form = console.form("caldav/")
    calendar.store(mode="read_only")
    refusal = console.client.post(console.url("caldav/map/"), form | {"mode": "two_way"})
    assert "It is now “Only from the server to Amaya”, and you gave “Both ways”." in words(refusal)
    assert "Saved." in console.post("caldav/map/", **console.form_on(refusal))
    assert SyncedCalendar.objects.get().mode == "two_way"
    assert "password is forgotten" in console.post("caldav/remove/", calendar=calendar.pk)
    assert SyncedCalendar.objects.exists()
    console.post("caldav/remove/", calendar=calendar.pk, confirmed="yes")
    assert not SyncedCalendar.objects.exists()


def test_a_mail_servers_refusal_is_its_own_answer(user, mail):
    mail.refuse = True
    with pytest.raises(ChannelError, match=r"^Email failed: 550 Mailbox unavailable$"):
        send_email_to("ann@example.org", subject="Tea", body="Tea", message_key="tea", thread_key="tea")


def test_a_bubble_holds_only_what_was_said(console, phone, model):
    phone.say("Hello")
    ConversationMessage.objects.filter(role="user").update(content="Hello\n[SYSTEM NOTE] It is Monday.")
    assert re.findall(r'am-from-user">(.*?)</p>', console.get("conversation/").text, re.DOTALL) == ["Hello"]
