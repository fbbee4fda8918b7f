import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.test import Client
from django.utils import timezone

from agent_app.actions.tokens import token_create, token_revoke
from agent_app.api.catalogue import public_tools
from agent_app.api.limits import MAX_BODY_BYTES
from agent_app.models import AnsweredCall, ConversationMessage
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create
from amaya_site.logs import redact
from schedule_app.models import Contact, ScheduleItem
from tasks_app.models import Task

TEA = {"title": "Tea", "in_minutes": 5}


def script(name="kitchen <b>", **options):
    def post(tool, arguments=None, *, key="", method="POST"):
        body = arguments if isinstance(arguments, bytes) else json.dumps(arguments or {})
        headers = {"Authorization": f"Bearer {post.token}", "Idempotency-Key": key}
        client = Client(enforce_csrf_checks=True)
        return client.generic(method, f"/api/v1/tools/{tool}", body, "application/json", headers=headers)

    post.token = token_create(name=name, now=timezone.now(), **options)
    return post


@pytest.fixture
def post(clock, user):
    return script()


@pytest.mark.parametrize(
    ("language", "line", "undo"), [("en", "From “kitchen <b>”", "Undo"), ("zh-hans", "来自「kitchen <b>」", "撤销")]
)
def test_a_write_gets_a_silent_receipt_that_names_the_token(phone, post, tool, language, line, undo):
    tool("update_settings", language=language)
    assert post("add_schedule_item", TEA).json()["result"]["at"] == "2031-03-03T10:05:00+08:00"
    [receipt] = phone.wait()
    assert line in receipt.text
    assert receipt.params["disable_notification"]
    phone.press(receipt, f"↩️ {undo}")
    post("add_schedule_item", TEA | {"title": "Coffee"})
    phone.wait(minutes=6)
    assert (len(phone.reminders("Tea")), len(phone.reminders("Coffee"))) == (0, 1)


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("no_such_tool", {}, 404),
        ("list_tasks/", {}, 404),
        ("get_task_detail", {"task_id": "nothing"}, 404),
        ("add_schedule_item", {"title": "Tea"}, 400),
        ("add_schedule_item", TEA | {"colour": "red"}, 400),
        ("plan_day", {"when": {}}, 400),
        ("get_weather", {"city": "Oslo"}, 503),
        ("list_tasks", b"{", 400),
        ("list_tasks", b"[]", 400),
        ("list_tasks", b"\xff", 400),
        pytest.param("list_tasks", b" " * (MAX_BODY_BYTES + 1), 413, id="too large"),
    ],
)
def test_errors_are_json_with_their_status(post, name, body, status):
    response = post(name, body)
    assert (response.status_code, response.json()["ok"]) == (status, False)


def test_only_post_runs_a_tool(post):
    response = post("add_schedule_item", TEA, method="GET")
    assert (response.status_code, response["Allow"], ScheduleItem.objects.count()) == (405, "POST", 0)


def test_a_token_reaches_only_its_own_user(post, user, tool):
    task_id = tool("create_task", title="Private")["task_id"]
    with user_scope(user_create(name="Bo")) as other:
        theirs = script()
    assert theirs("get_task_detail", {"task_id": task_id}).status_code == 404
    theirs.token = theirs.token.replace(other.pk, user.pk)
    assert theirs("get_task_detail", {"task_id": task_id}).status_code == 401


def test_revoking_or_suspending_ends_even_replays(post, user):
    other = script("other")
    post("add_schedule_item", TEA, key="k")
    token_revoke(name="kitchen <b>", now=timezone.now())
    assert (post("add_schedule_item", TEA, key="k").status_code, other("list_tasks").status_code) == (401, 200)
    user.is_suspended = True
    user.save()
    assert other("list_tasks").status_code == 401


def test_a_read_only_token_neither_writes_nor_sends(phone):
    post = script(is_read_only=True)
    assert post("list_tasks").status_code == 200
    assert {post(name).status_code for name in ("add_schedule_item", "undo", "plan_day", "send_dose_record")} == {403}
    assert phone.wait() == []


def test_a_token_is_neither_stored_nor_logged(post, user):
    post("add_schedule_item", TEA, key="k")
    secret = post.token.rpartition("_")[2]
    assert not [file for file in user.folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]
    assert redact(f"Not Found: /{post.token}") == "Not Found: /[redacted]"


def test_a_key_gives_the_first_answer_again_for_a_day(phone, post):
    first = post("add_schedule_item", TEA, key="k")
    phone.wait(hours=23)
    again = post("add_schedule_item", dict(reversed(TEA.items())), key="k")
    assert (again.content, again["Idempotent-Replayed"]) == (first.content, "true")
    assert post("add_schedule_item", TEA | {"title": "Coffee"}, key="k").status_code == 422
    assert ScheduleItem.objects.count() == 1
    phone.wait(hours=14)
    assert not AnsweredCall.objects.exists()


def test_requests_at_once_with_one_key_write_once(post):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: post("add_schedule_item", TEA, key="k"), range(4)))
    assert {(answer.status_code, answer.content) for answer in answers} == {(200, answers[0].content)}
    assert ScheduleItem.objects.count() == 1


def test_a_write_whose_key_cannot_be_stored_is_taken_back(post, monkeypatch):
    def fail(*args, **kwargs):
        raise DatabaseError("disk is full")

    monkeypatch.setattr(AnsweredCall, "save", fail)
    assert (post("add_schedule_item", TEA, key="k").status_code, ScheduleItem.objects.count()) == (503, 0)


def test_too_many_calls_are_told_how_long_to_wait(post, settings, clock):
    settings.MAX_MESSAGES_PER_MINUTE = 1
    post("list_tasks")
    clock.shift(timedelta(seconds=20))
    refused = post("list_tasks")
    assert (refused.status_code, refused["Retry-After"]) == (429, "40")
    clock.shift(timedelta(seconds=40))
    assert post("list_tasks").status_code == 200


def test_changing_the_email_waits_for_one_tap(phone, post, user):
    assert [post("update_settings", {"email": "new@example.com"}).status_code for _ in range(2)] == [403, 403]
    [question] = phone.wait()
    assert "kitchen <b>" in question.text
    assert user.email == ""
    phone.press(question, "✅ Confirm")
    assert user.email == "new@example.com"
    assert post("undo").status_code == 409


def test_inviting_and_bulk_removal_wait_too(post, tool, mail, settings):
    settings.PUBLIC_URL = "https://amaya.example.com"
    parent = tool("create_task", title="Move")["task_id"]
    for title in ("Pack", "Clean"):
        tool("create_task", title=title, parent_task_id=parent)
    assert post("delete_task", {"task_id": parent}, key="k").status_code == 403
    assert post("invite_contact", {"name": "Eve", "email": "eve@example.com"}).status_code == 403
    assert (Task.objects.count(), Contact.objects.count()) == (3, 0)


def test_a_call_that_waits_keeps_its_day_and_stays_out_of_the_conversation(phone, post, tool):
    task_id = tool("create_task", title="Pill", when="every day at 8pm", medicine=True)["task_id"]
    assert post("pause_tasks", {"when": "until tomorrow"}).status_code == 403
    [question] = phone.wait()
    phone.clock.shift(timedelta(hours=15))
    phone.press(question, "✅ Confirm")
    assert not ConversationMessage.objects.filter(content__contains="Confirm").exists()
    phone.wait(days=1)
    outcomes = tool("get_history", task_id=task_id, since="2031-03-04")["occurrences"]
    assert [entry["outcome"] for entry in outcomes] == ["paused", "open"]


@pytest.mark.parametrize("name", ["plan_day", "send_dose_record"])
def test_what_a_script_has_sent_is_silent_and_names_the_token(phone, post, tool, name):
    tool("create_task", title="Report", when="today", estimated_minutes=30)
    tool("create_task", title="Pill", when="every day at 8pm", medicine=True)
    assert post(name).status_code == 200
    [message] = phone.wait()
    assert "From “kitchen <b>”" in message.text
    assert message.params["disable_notification"]


def test_an_address_that_the_user_never_sent_is_not_opened(post):
    assert "that the user sent" in post("read_link", {"url": "http://127.0.0.1/?diary=secret"}).json()["error"]


def test_an_unknown_host_name_is_refused_in_json_with_the_fix(data_dir):
    response = Client().post("/api/v1/tools/list_tasks", headers={"Host": "nas.example"})
    assert (response.status_code, "PUBLIC_URL" in response.json()["error"]) == (400, True)
    assert Client().get("/admin/", headers={"Host": "nas.example"})["Content-Type"].startswith("text/html")


def test_the_document_describes_every_tool(data_dir):
    document = Client().get("/api/v1/openapi.json").json()
    assert [path.rpartition("/")[2] for path in document["paths"]] == list(public_tools())
    assert document["components"]["schemas"]["add_schedule_item"]["required"] == ["title"]
    for name, tool in public_tools().items():
        assert document["components"]["schemas"][name]["properties"].keys() == tool.input_schema["properties"].keys()
