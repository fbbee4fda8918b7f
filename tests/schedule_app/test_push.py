import re
import shutil
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from agent_app.doctor.push import check_push
from agent_app.transfer.archive.dumping import write_json
from amaya_site.accounts.services import user_create
from amaya_site.jobs import registry
from amaya_site.jobs.worker import run_job
from schedule_app import jobs
from schedule_app.channels import sender
from schedule_app.models import Delivery, ScheduleItem
from tasks_app.models import Task
from tests.support.http import DISCONNECT, HANG, Reply
from tests.support.push import FakePush, FakePushover, real_ntfy

TITLE = '吃药 "x" <b>&amp; {{.a}}'


@pytest.fixture(scope="module")
def ntfy_server():
    if not shutil.which("ntfy"):
        pytest.skip("ntfy is not installed; .ci/run installs it")
    with real_ntfy() as server:
        yield server


def topic_of(phone):
    return re.search(r"amaya-\w{32}", "".join(message.text for message in phone.say("/push")))[0]


@pytest.fixture
def topic(ntfy_server, settings, phone):
    settings.NTFY_URL, settings.PUBLIC_URL = ntfy_server.url, "http://testserver"
    return topic_of(phone)


@pytest.fixture
def push(settings, phone):
    with FakePush() as server:
        settings.NTFY_URL = server.url
        server.topic = topic_of(phone)
        yield server


@pytest.fixture
def pushover(settings, phone):
    with FakePushover() as server:
        settings.PUSHOVER_TOKEN, settings.PUSHOVER_API_URL = server.token, server.url
        phone.say(f"/push pushover {server.user_key}")
        yield server


def test_ntfy_shows_one_loud_message_until_it_is_answered(ntfy_server, topic, phone, tool):
    tool("add_schedule_item", title=TITLE, in_minutes=1)
    phone.wait(minutes=5)
    assert not ntfy_server.events(topic)
    phone.wait(minutes=5)
    [shown] = ntfy_server.showing(topic)
    assert (shown["title"], shown["priority"]) == (f"Reminder: {TITLE}", 5)
    assert sum(event["event"] == "message" for event in ntfy_server.events(topic)) == 2
    phone.press(phone.reminders()[-1], "Got it")
    phone.wait(hours=1)
    assert not ntfy_server.showing(topic)


def test_the_signed_actions_snooze_and_finish_a_task(ntfy_server, topic, phone, tool, client):
    tool("update_settings", ladder="must_wake", language="zh")
    tool("create_task", title="胰岛素", remind_at=["2031-03-03T10:02"], priority="high")
    phone.wait(minutes=3)
    done, snooze = (action["url"] for action in ntfy_server.showing(topic)[0]["actions"])
    assert client.get(done).status_code == 405
    assert client.post(snooze.replace("-10.", "-done.")).status_code == 404
    assert client.post(snooze).status_code == 200
    assert client.post(done).status_code == 409
    phone.wait(minutes=9)
    assert not ntfy_server.showing(topic)
    phone.wait(minutes=2)
    done = ntfy_server.showing(topic)[0]["actions"][0]
    assert "完成" in done["label"]
    assert [client.post(done["url"]).status_code for _ in range(2)] == [200, 200]
    phone.wait(hours=1)
    assert Task.objects.get().status == "done"
    assert not ntfy_server.showing(topic)


def test_acknowledging_in_pushover_stops_the_ladder(pushover, phone, tool):
    tool("add_schedule_item", title=TITLE, in_minutes=1)
    phone.wait(minutes=9, seconds=5)
    assert pushover.ringing == {"r2"}
    pushover.acknowledged.add("r2")
    assert not phone.wait(hours=1)
    item = ScheduleItem.objects.get()
    assert (item.answer, item.answered_by, len(pushover.messages)) == ("seen", "pushover", 2)


@pytest.mark.parametrize("label", ["Got it", "Snooze 1 h", "Skip"])
def test_answering_in_the_chat_cancels_pushover(pushover, phone, tool, label):
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=6, seconds=5)
    assert pushover.ringing
    phone.press(phone.reminders()[-1], label)
    assert not pushover.ringing


def test_a_pause_cancels_pushover(pushover, phone, tool):
    at = (timezone.now() + timedelta(minutes=1)).isoformat()
    task = tool("create_task", title="pills", remind_at=at, recurrence_rule="FREQ=DAILY", medicine=True)["task_id"]
    phone.wait(minutes=6, seconds=5)
    assert pushover.ringing
    tool("pause_tasks", task_ids=[task])
    phone.wait(seconds=15)
    assert not pushover.ringing


@pytest.mark.parametrize("is_sent_again", [False, True])
def test_an_emergency_whose_receipt_was_lost_is_cancelled_too(pushover, phone, tool, is_sent_again):
    pushover.on_message = lambda receipt, fields: None if is_sent_again and receipt != "r1" else DISCONNECT
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=6, seconds=40)
    assert {"r1", "r2"} <= pushover.ringing
    phone.press(phone.reminders()[-1], "Got it")
    phone.wait(seconds=10)
    assert not pushover.ringing


def test_a_repeat_does_not_poll_pushover_faster_than_it_allows(pushover, phone, tool, settings):
    settings.REPEAT_EVERY_SECONDS = 61  # A second after a poll.
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=7, seconds=7)
    assert (pushover.ringing, pushover.hasty_polls) == ({"r2"}, 0)


def test_only_the_owner_enters_an_apprise_address(phone, tool, user):
    user_create(telegram_user_id=1002)
    user.is_owner = True
    user.save()
    with FakePush() as server:
        command = f"/push apprise json://127.0.0.1:{server.port}/hook"
        phone.say(command, user_id=1002)
        assert "Only the owner" in phone.telegram.messages[-1].text
        assert "does not know" in phone.say("/push apprise nonsense")[0].text
        phone.say(command)
        tool("add_schedule_item", title=TITLE, in_minutes=1, priority="medium")
        phone.wait(hours=1)
        assert [request.params["title"] for request in server.requests] == [f"Reminder: {TITLE}"]


def test_a_failing_channel_is_reported_once_and_so_is_its_return(push, phone, tool):
    push.fault = Reply(503, {})
    tool("add_schedule_item", title="pills", in_minutes=1)
    news = phone.wait(minutes=20)
    assert len(phone.reminders()) == 5
    assert sum("ntfy keeps failing" in message.text for message in news) == 1
    assert [finding.verdict for finding in check_push() if finding.subject == "ntfy"] == ["fail", "warn"]
    push.fault = None
    assert [message.text for message in phone.wait(minutes=5)] == ["✅ ntfy works again."]


def test_a_hung_service_holds_up_no_other_channel(push, pushover, phone, tool, user, clock):
    tool("update_settings", ladder="must_wake")
    tool("add_schedule_item", title="pills", in_minutes=1)
    push.fault = HANG
    clock.shift(61)
    run_job("reminders", user.pk)
    hung = threading.Thread(target=run_job, args=("ntfy", user.pk))
    hung.start()
    push.wait_for(lambda: push.requests)
    run_job("pushover", user.pk)
    assert (len(phone.reminders()), len(pushover.messages), hung.is_alive()) == (1, 1, True)
    push.stop()
    hung.join()


def test_the_trial_says_how_each_channel_fared(push, pushover, mail, phone):
    push.fault = Reply(403, {"error": "forbidden"})
    [report] = phone.say("/test")
    for line in ("✅ Chat", "✅ Email", "❌ ntfy: did not go through. ntfy answered 403", "✅ Pushover"):
        assert line in report.text
    assert "High, steps 2–5: ✅ Chat  ✅ Email  ❌ ntfy  ✅ Pushover" in report.text
    assert "Medium, step 2: ✅ Email  ❌ ntfy  ✅ Pushover\nLow, step 1: ✅ Chat" in report.text
    assert len({one["Message-ID"] for one in mail.inbox}) == len(pushover.messages) == 2


def test_the_trial_follows_the_users_own_steps_at_their_loudness(push, phone, tool):
    tool("update_settings", language="zh")
    phone.say("/settings ladder_low 0 chat, 5 push x2, 5 pushover")
    [report] = phone.say("/test")
    assert [request.params["priority"] for request in push.requests] == [5, 4, 3]
    assert "邮件" not in push.requests[0].params["title"]
    assert "低优先级第 2–3 步：✅ ntfy\n低优先级第 4 步：✅ 聊天" in report.text


def test_a_push_service_with_no_setting_of_its_own_brings_its_workers(settings, monkeypatch):
    apprise = sender.all_senders()["apprise"]
    most = []
    for is_installed in (False, True):
        monkeypatch.setattr(apprise, "is_installed", lambda answer=is_installed: answer)
        monkeypatch.setitem(registry.all_jobs(), "apprise", jobs._sender_job(apprise))
        most.append(registry.most_workers(registry.Queue.REMINDERS) - settings.QUEUE_WORKERS["reminders"])
    assert most == [0, apprise.workers]


def test_secrets_reach_no_log_export_or_model(push, pushover, phone, tool, model, caplog):
    wrong_key = "w" * 30
    [setup] = phone.say(f"/push pushover {wrong_key}")
    push.fault = Reply(400, {"error": f"bad topic {push.topic}"})
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=20)
    model.queue("It sets push up.")
    phone.say("what is this?", reply_to=setup)
    everything = f"{model.requests} {write_json(timezone.now())} {caplog.text} {tool('update_settings')}"
    assert "Install the ntfy app" in everything
    assert "bad topic" in everything
    assert not [secret for secret in (push.topic, wrong_key, pushover.user_key) if secret in everything]


def test_push_steps_in_when_telegram_is_blocked(push, phone, tool):
    phone.telegram.fault = lambda method, params: Reply(403, {"ok": False, "description": "Forbidden"})
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    phone.wait(minutes=2)
    assert [request.params["title"] for request in push.requests] == ["Reminder: pills"]
    assert "cannot reach you on Telegram" in push.requests[0].params["message"]


def test_the_manuals_channel_recipe_works(phone, tool, monkeypatch, settings):
    manual = (Path(__file__).parents[2] / "docs/extending.md").read_text()
    recipe = re.search(r"## A channel.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    monkeypatch.setattr(sender, "_senders", dict(sender.all_senders()))
    settings.SECRETS = [*settings.SECRETS]
    with FakePush() as server:
        monkeypatch.setenv("GOTIFY_URL", server.url)
        monkeypatch.setenv("GOTIFY_TOKEN", "gotify-token")
        exec(recipe, {})
        monkeypatch.setitem(registry.all_jobs(), "gotify", jobs._sender_job(sender.all_senders()["gotify"]))
        server.fault = Reply(502, {})
        tool("update_settings", push=True)
        tool("add_schedule_item", title="pills", in_minutes=1, priority="medium")
        phone.wait(minutes=6, seconds=2)
        server.fault = None
        phone.wait(minutes=1)
    delivery = Delivery.objects.get(channel="gotify")
    assert (delivery.state, delivery.attempts, delivery.get_channel_display()) == ("sent", 3, "Gotify")
    assert server.requests[-1].params["title"] == "Reminder: pills"
    assert "gotify-token" in settings.SECRETS


def test_a_backlog_is_split_so_that_no_push_cuts_a_reminder_off(push, phone, tool, clock):
    titles = [f"{number:02} {'long ' * 10}end" for number in range(20)]
    for title in titles:
        tool("add_schedule_item", title=title, in_minutes=1, priority="medium")
    clock.shift(3600)
    phone.wait(minutes=6)
    shown = [f"{request.params.get('title')} {request.params.get('message')}" for request in push.requests]
    assert [sum(title in text for text in shown) for title in titles] == [1] * 20
