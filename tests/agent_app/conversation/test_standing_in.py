"""The no-model path beside a model."""

import itertools

import pytest

from agent_app.models import Trip
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import user_database
from benchmarks.chat import case_from, furnish, play
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import texts
from tests.support.model import call, error


@pytest.fixture
def plain_first(settings):
    settings.PLAIN_REQUESTS_FIRST = True


def is_right(line, phone):
    return play(case_from(line, "en" if line[0].isascii() else "zh"), phone)[0] == "right"


@pytest.mark.parametrize(
    "line",
    [
        "remind me at 3pm to stretch >> make it 5pm >> undo => stretch 03-03T15:00",
        "cancel the call >> the mum one => mum gone",
        "add milk to the shopping list => milk #shopping",
        "把看牙医改到周五下午两点 => 牙医 03-07T14:00",
        "我有哪些提醒 => says 水管工",
        "收拾储藏室 !low #家务 => 储藏室 low #家务",
        "周五前审预算 #工作 45m => 预算 03-07 #工作 45min",
        "pay the gas bill by Friday\nemail Sam the slides => gas 03-07; slides",
        "things to do:\n1. clean the shelf\n2. sort the photos => shelf; photos",
        "购物清单：\n- 黄油\n- 洋葱 => 黄油 #购物; 洋葱 #购物",
    ],
)
def test_what_is_certain_needs_no_model(phone, model, plain_first, line):
    assert is_right(line, phone)
    assert not model.requests


def test_whatever_needs_judgement_reaches_the_model(phone, model, plain_first):
    furnish("en")
    model.default = "What do you mean?"
    for text in [
        "remind me about that at 3pm",
        "remind me at 3pm to go out if the rain has stopped",
        "remind me at 3pm to stretch and tell me a joke",
        "remind me at 3pm to take my pills",
        "下午三点提醒我那件事",
        "Lunch with Priya on Wednesday at 12:30",
        "add more detail",
        "Translate:\n- buy milk\n- call Bob",
        "- first point\n- second point",
        "write a poem about rain\ncheck the spelling",
        "buy milk\ntake my pills at 8pm",
        "cancel that",
        "undo",
        "what should I do?",
        "yes",
    ]:
        assert texts(phone.say(text)).startswith("What do you mean?"), text


def test_the_model_later_sees_what_was_served_without_it(phone, model, plain_first):
    furnish("en")
    phone.say("what's on my shopping list")
    phone.say("which of those keeps longer")
    [request] = model.requests
    assert any(said["role"] == "assistant" and "Bread" in said["content"] for said in request["messages"])


@pytest.mark.parametrize("reply", ["I cannot do that.", "", call("delete_task", task_id="nothing"), error(400)])
def test_an_order_that_the_model_leaves_undone_is_served(phone, model, reply):
    model.default = reply
    assert is_right("move the dentist to Friday at 2pm => dentist 03-07T14:00", phone)


def test_a_model_that_loops_gives_way_to_buttons(phone, model):
    model.default = call("delete_task", task_id="nothing")
    assert is_right("cancel the call >> tap: plumber => plumber gone", phone)


def test_a_mention_that_the_model_chats_about_is_not_stored(phone, model):
    model.default = "Enjoy it."
    assert is_right("I have a haircut Saturday at 11am => says enjoy", phone)


@pytest.mark.parametrize(
    ("text", "reply", "zone"),
    [
        ("I'm in New York now", "Enjoy the city.", "America/New_York"),
        ("我到纽约了", "一路还顺利吗？", "America/New_York"),
        ("I'm in New York now", "Shall I change your time zone?", "Asia/Shanghai"),
        ("I'm in a meeting now", "Good luck.", "Asia/Shanghai"),
    ],
)
def test_an_arrival_that_the_model_chats_about_changes_the_zone(phone, user, model, text, reply, zone):
    model.default = reply
    phone.say(text)
    assert user.timezone == zone


def test_a_trip_or_a_medicine_that_the_model_chats_about_is_stored(phone, model):
    model.default = "I see."
    phone.say("I land in New York on the 5th and am back on the 12th")
    phone.say("remind me every day at 8 to take warfarin")
    phone.say("it's a medicine")
    assert (Trip.objects.count(), Task.objects.get().is_medicine) == (1, True)


@pytest.mark.parametrize(
    ("text", "medicines"),
    [
        ("take amoxicillin twice a day for 10 days", 1),
        ("阿莫西林一天两次，吃十天", 1),
        ("I take amoxicillin twice a day and it upsets my stomach", 0),
        ("take care every day", 0),
    ],
)
def test_a_prescription_that_the_model_chats_about_is_stored(phone, model, text, medicines):
    model.default = "I see."
    phone.say(text)
    assert [task.is_medicine for task in Task.objects.all()] == [True] * medicines


def test_a_contact_clause_that_the_model_chats_about_is_stored(phone, model):
    model.default = "I see."
    phone.say("remind me every day at 8 to take warfarin")
    phone.say("tell my sister if I haven't confirmed in half an hour")
    assert Task.objects.get().tell_contacts_after_minutes == 30


def test_small_talk_reads_no_more_of_a_long_list_than_of_a_short_one(phone, model):
    def steps_of_sqlite_with(more_tasks):
        Task.objects.bulk_create(Task(**sample | {"task_id": new_id()}) for _ in range(more_tasks))
        steps = itertools.count()
        user_database().connection.set_progress_handler(lambda: next(steps) < 0, 1)
        phone.say("hello there")
        user_database().connection.set_progress_handler(None, 1)
        return next(steps)

    phone.say("add buy milk")
    sample = Task.objects.values().get()
    phone.say("remind me every day at 8 to stretch")
    model.default = "Hello."
    short = steps_of_sqlite_with(100)
    assert steps_of_sqlite_with(2000) < short + 2000
