"""Nobody needs to know code: times take words, and what the admin says is in its reader's language."""

import ast
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone, translation

from agent_app.console.event_details import event_details
from agent_app.llm.base import LLMResponse, Message
from agent_app.llm.usage import usage_record
from agent_app.models import Receipt
from agent_app.transfer.models import Subscription
from agent_app.transfer.subscriptions import subscription_add
from amaya_site.accounts.models import User
from amaya_site.events.models import Event
from amaya_site.jobs.registry import all_jobs
from amaya_site.jobs.wakeups import wake_at
from amaya_site.rewording import reworded
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_create
from schedule_app.reminders.transitions import record
from tasks_app.models import Task
from tasks_app.services import task_update
from tests.agent_app.transfer.helpers import calendar, event
from tests.console.reader import words
from tests.console.test_safe_editing import send
from tests.console.test_tasks import TASKS, hours, make
from tests.support.runbot import ROOT


def march(day, hour):
    return datetime(2031, 3, day, hour, tzinfo=ZoneInfo("Asia/Shanghai"))


def test_every_time_of_a_task_takes_words_which_outrank_its_pickers(console):
    task = make("Move", due=hours(5))
    rows = {"reminders-TOTAL_FORMS": 1, "reminders-0-at_utc_2": "in 2 hours"}
    rows |= {"subtasks-TOTAL_FORMS": 1, "subtasks-0-title": "Van", "subtasks-0-due_2": "yesterday"}
    rows |= {"subtasks-0-priority": "medium", "subtasks-0-status": "todo"}
    assert "Saved" in console.submit(task, start_2="tomorrow 3pm", end_2="下周五下午三点", due_2="by Friday", **rows)
    task.refresh_from_db()
    assert (task.start, task.end, task.due) == (march(4, 15), march(14, 15), date(2031, 3, 7))
    assert (task.reminders.get().at_utc, task.subtasks.get().due) == (march(3, 12), date(2031, 3, 2))
    console.submit("schedule_app/scheduleitem/add/", title="Tea", reminder_time_utc_2="今晚八点")
    assert ScheduleItem.objects.get(title="Tea").due_at == march(3, 20)


def test_words_that_are_not_wholly_one_time_are_refused_at_their_field_and_kept(console):
    form = {name: value or "" for name, value in console.form(f"{TASKS}add/").items()}
    form |= {"title": "Move", "due_0": "2031-04-01"}
    for typed, refusal in {
        "tomorrow banana": "“banana” was not understood",
        "明天下午三点香蕉": "“香蕉” was not understood",
        "next week": "Which day do you mean?",
        "every Monday": "takes one time",
        "tomorrow 3pm-5pm": "takes one time",
        "tomorrow at 7": "Tue 2031-03-04 07:00 or Tue 2031-03-04 19:00",
    }.items():
        page = console.client.post(console.url(f"{TASKS}add/"), form | {"due_2": typed})
        errors = page.context["adminform"].form.errors
        assert (list(errors), console.form_on(page)["due_2"]) == (["due"], typed)
        assert refusal in errors["due"][0]
    assert not Task.objects.exists()


def test_words_are_previewed_as_they_would_be_saved(console):
    preview = console.get("time-preview/when/?subtasks-3-due_2=tomorrow at 7")
    assert 'data-date="2031-03-04" data-time="07:00"' in preview.text
    assert words(preview) == "→ Tue 2031-03-04 07:00 If you mean Tue 2031-03-04 19:00, say so."
    assert "data-date" not in console.get("time-preview/when/?due_2=tomorrow <b>banana").text
    assert console.read("time-preview/clock/?dnd_start=晚上十点半") == "→ 22:30"
    assert console.read("time-preview/greeting/?morning_time=关闭") == "→ off"
    assert "Fri 2031-03-07 · Fri 2031-03-21" in console.read("repeat-preview/?recurrence_rule=每两周&due_2=Friday")


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("5pm", march(20, 17)),
        ("凌晨一点", march(21, 1)),
        ("Friday 5pm", march(21, 17)),
        ("in 20 days 5pm", march(23, 17)),
    ],
)
def test_an_end_counts_from_its_start_unless_it_counts_from_today(console, typed, end):
    console.submit(f"{TASKS}add/", title="Talk", start_2="20 March 3pm", end_2=typed)
    assert Task.objects.get().end == end
    preview = console.read(f"time-preview/when/?end_2={typed}&start_0=2031-03-20&start_1=15:00&since=start")
    assert f"{end:%F %H:%M}" in preview


def test_words_for_a_time_that_the_clocks_skip_are_refused(console, clock):
    User.objects.update(timezone="America/New_York")
    for typed in ("9 March 2:30am", "2030-03-10 2:30am"):
        assert "skip this time" in console.submit(f"{TASKS}add/", title="Feed", due_2=typed)
    for typed in ("9 March 3:30am", "9 March 7:30am UTC"):
        assert console.read(f"time-preview/when/?due_2={typed}") == "→ Sun 2031-03-09 03:30"
    clock.shift(timedelta(days=6))
    assert console.read("time-preview/clock/?dnd_start=2:30am") == "→ 02:30"


def test_the_days_of_a_list_take_words(console):
    span = console.get("history/?first=2031-01-01&first_words=1 Feb&last_words=周五").context["span"]
    assert (span.cleaned_data["first"], span.cleaned_data["last"]) == (date(2031, 2, 1), date(2031, 2, 28))
    assert console.read("time-preview/past-day/?first_words=Monday") == "→ Mon 2031-03-03"
    assert console.read("time-preview/day/?first_words=Friday") == "→ Fri 2031-03-07"
    assert 'value="banana"' in console.get("upcoming/?first_words=banana").text


def test_words_meet_a_newer_change_like_any_other_value(console):
    task = make("Move", due=hours(5))
    form = console.form(task)
    task_update(task=task, due=hours(6), now=timezone.now())
    page, again = send(console, task, form | {"due_2": "tomorrow 3pm"})
    assert "It is now “2031-03-03 16:00”, and you gave “tomorrow 3pm”." in page
    User.objects.update(timezone="Europe/London")
    assert "The time zone has changed" in send(console, task, again | {"due_1": ""})[0]


def test_the_hours_in_settings_take_words(console, user):
    assert "Saved" in console.submit("settings/", dnd_start="10pm", dnd_end="早上六点半", day_start="08:15:00")
    user.refresh_from_db()
    assert (user.dnd_start, user.dnd_end, user.day_start) == (time(22), time(6, 30), time(8, 15))
    for typed in ("25:00", "10pm or so, maybe", "8pm to 9pm", "morning tea"):
        assert "Nothing was saved" in console.submit("settings/", dnd_start=typed), typed
        assert "Nothing was saved" in console.submit("settings/", evening_time=typed), typed


@pytest.mark.parametrize(("users", "readers"), [("zh-hans", "en"), ("en", "zh-hans")])
def test_refusals_reports_and_stored_errors_are_in_the_readers_language(console, settings, users, readers):
    def said(english, language=readers, **values):
        with translation.override(language):
            return translation.gettext(english) % values

    User.objects.update(language=users)
    console.client.cookies[settings.LANGUAGE_COOKIE_NAME] = readers
    assert said("The planning hours must start before they end.") in console.submit("settings/", day_start="23:00")
    assert said("That receipt is no longer kept.") in console.post("changes/", receipt="gone")
    broken = calendar(event("Odd", "DTSTART:20310305T190000", "DTEND:20310305T200000", "DESCRIPTION:" + "x" * 100_001))
    report = console.post("transfer/", file=SimpleUploadedFile("odd.ics", broken.encode()))
    assert said("Its notes were cut at %(notes)d characters.", notes=100_000) in report
    counts = "%(added)d new, %(updated)d updated, %(unchanged)d already there, %(skipped)d skipped"
    one_new = {"added": 1, "updated": 0, "unchanged": 0, "skipped": 0}
    assert said(counts, users, **one_new) in Receipt.objects.get().html
    assert said(counts, **one_new) in console.read(Event.objects.get(event_type="imported"))
    too_large = "The file is larger than %(limit)d MB, the most that can be imported."
    subscription_add(url="https://example.com/a.ics", now=timezone.now())
    Subscription.objects.update(last_error=said(too_large, users, limit=20))
    assert said(too_large, limit=20) in console.read("calendars/")


def test_rewording_spares_the_users_own_words_and_what_it_does_not_know():
    english = [
        "“Work” has changed since then, so I left it as it is.",
        "Skipped: line 3 “Work”: It has no id.",
        "Tue 2031-03-04 07:00 has been dealt with already, so nothing was done.",
        "The file is empty. Check the year.",
        "timed out: salt or pepper",
    ]
    with translation.override("zh-hans"):
        chinese = list(map(reworded, english))
    assert [re.findall("[A-Za-z]+", one) for one in chinese[:4]] == [["Work"], ["Work"], [], []]
    assert chinese[4] == english[4]
    with translation.override("en"):
        assert list(map(reworded, chinese)) == english


def test_an_events_page_has_labelled_lines_and_leads_to_its_subject(console, settings):
    item = reminder_create(title="茶", at=hours(1), now=timezone.now())
    record("reminder_snoozed", item, now=timezone.now(), until=hours(2))
    task_update(task=make("搬家"), priority="high", due=hours(5), reminders=[hours(4)], now=timezone.now())
    page = console.get(Event.objects.get(event_type="reminder_snoozed"))
    assert "<dt>Until</dt><dd>Mon 2031-03-03 12:00</dd>" in page.text
    assert console.url(item) in page.text
    assert words(page).startswith("Reminder · Snoozed")
    with translation.override("zh-hans"):
        lines = [" ".join(line) for one in Event.objects.all() for line in event_details(one)]
    assert len(lines) > 6
    assert [line for line in lines if re.search("[a-z]{2}", line)] == []


def test_whatever_the_source_puts_in_an_event_has_a_chinese_label():
    files = [file for part in ("agent_app", "schedule_app", "tasks_app") for file in (ROOT / part).rglob("*.py")]
    sources = (text for file in files if re.search(r"\b(event_)?record\(", text := file.read_text()))
    calls = [node for text in sources for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    records = [call for call in calls if getattr(call.func, "id", "") in ("record", "event_record")]
    keys = {keyword.arg for call in records for keyword in call.keywords} - {None, "at", "now", "subject_id"}
    with translation.override("zh-hans"):
        labels = [label for label, _text in event_details(Event(payload=dict.fromkeys(keys, 1)))]
    assert len(labels) > 20
    assert [label for label in labels if label.isascii()] == []


def test_jobs_and_the_purposes_of_model_calls_are_named_in_the_readers_language(console, user):
    for job in all_jobs().values():
        wake_at(job, user.pk, timezone.now())
    usage_record(response=LLMResponse(Message("assistant", "")), purpose="wording", seconds=1, now=timezone.now())
    console.post("/admin/language/", language="zh-hans")
    assert "wording" not in console.read("agent_app/modelcall/")
    page = console.read("/admin/django_q/schedule/")
    assert {name for name in [*all_jobs(), user.pk] if name in page} == {"apprise", "ntfy", "pushover"}


@pytest.mark.parametrize(("word", "stored"), [("Never", "off"), ("不要", "off"), ("自动", "auto"), ("开", "08:30")])
def test_the_admin_and_chat_read_a_switch_alike(console, phone, user, tool, word, stored):
    tool("update_settings", morning_time="08:30", evening_time="08:30")
    console.submit("settings/", morning_time=word)
    phone.say(f"/settings evening_time {word}")
    user.refresh_from_db()
    assert (user.morning_time, user.evening_time) == (stored, stored)
