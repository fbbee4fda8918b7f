import json
import time

import pytest

from agent_app.bot import lanes
from agent_app.bot.inbox import Lane
from agent_app.bot.lanes import drain
from agent_app.conversation import tool_calls, turn
from agent_app.memory.notices import notice_record
from agent_app.models import Turn
from benchmarks.chat import furnish
from schedule_app.models import Channel
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import (
    JPEG,
    PowerCut,
    drain_on_a_thread,
    photo,
    results,
    store_only,
    texts,
    titles,
    tool_names,
    until,
    user_input,
)
from tests.conftest import START
from tests.support.model import HANG, Call, FakeModel, call, error

STOVE = call("add_schedule_item", title="Turn off the stove", in_minutes=5)
OVERFLOW = error(400, "This model's maximum context length is 4096 tokens.", code="context_length_exceeded")


@pytest.fixture
def backup(settings):
    with FakeModel() as server:
        settings.BACKUP_API_KEY, settings.BACKUP_BASE_URL, settings.BACKUP_API = server.key, server.url, "chat"
        yield server


def test_simple_reminder_is_set_at_once(phone, model):
    model.queue(call("add_schedule_item", title="关掉燃气灶", in_minutes=5), "好的，我会在 10:05 提醒你关掉燃气灶")
    [message] = phone.say("五分钟后提醒我关掉燃气灶")
    reply, receipt = message.text.split("\n\n")
    assert "10:05" in receipt
    assert reply == "好的，我会在 10:05 提醒你关掉燃气灶"
    assert "关掉燃气灶" in texts(phone.wait(minutes=5))


def test_deadline_is_proposed_and_one_tap_creates_it(phone, model):
    proposal = "我帮你创建一个任务：\n- 标题：完成项目报告\n- 截止时间：2031-03-14（周五）\n需要我设置提醒吗？"
    model.queue(
        f"{proposal}\n[[好的]] [[不用]]", call("create_task", title="完成项目报告", due_at="2031-03-14"), "建好了。"
    )
    [question] = phone.say("下周五之前要完成项目报告")
    assert list(question.buttons) == ["好的", "不用"]
    assert "[[" not in question.text
    assert not Task.objects.exists()

    phone.press(question, "好的")
    assert user_input(model.requests[1]) == "好的"
    assert Task.objects.get().title == "完成项目报告"
    assert question.text.endswith("➡️ 好的")
    assert not question.buttons


def test_meeting_is_proposed_and_a_typed_answer_sets_its_reminder(phone, model):
    create = call("create_task", title="会议", start_at="2031-03-04T15:00", remind_minutes_before=30)
    model.queue("我帮你记录一个会议：\n- 时间：2031-03-04 15:00\n- 提前 15分钟 提醒你可以吗？", create, "记好了。")
    assert len(phone.say("明天下午三点有个会议")) == 1
    phone.say("半小时")
    assert not phone.wait(hours=28, minutes=29)
    assert "会议" in texts(phone.wait(minutes=1))


def test_second_tap_on_an_answer_changes_nothing(phone, model):
    model.queue("Add it? [[Yes]] [[No]]")
    [question] = phone.say("The report is due on Friday")
    no = question.buttons["No"]
    phone.press(question, "Yes")
    phone.press(question, data=no)
    assert phone.flash == "You have already answered that."
    assert len(model.requests) == 2


def test_tap_on_an_older_question_says_which_one_it_answers(phone, model):
    model.queue("Add the report? [[Yes]]")
    [question] = phone.say("The report is due on Friday")
    phone.say("hello")
    phone.press(question, "Yes")
    assert "Add the report?" in user_input(model.requests[-1])


def test_double_brackets_inside_a_reply_are_only_text(phone, model):
    model.queue("A wiki link looks like [[this]] in Obsidian.")
    [reply] = phone.say("hello")
    assert (reply.text, reply.buttons) == ("A wiki link looks like [[this]] in Obsidian.", {})


def test_first_request_is_small_and_its_prefix_does_not_change(phone, model):
    furnish("en")
    model.queue("Hello.", STOVE, "Done.")
    phone.say("hello")
    phone.say("五分钟后提醒我关火")
    first, *_, last = model.requests
    assert len(json.dumps(first, ensure_ascii=False).encode()) <= 11_000
    assert (first["tools"], first["messages"][0]) == (last["tools"], last["messages"][0])


@pytest.mark.parametrize(
    ("task", "reminder"), [("Renew the car insurance", "Call the dentist back"), ("给汽车续保险", "给牙医回电话")]
)
def test_first_request_of_an_ordinary_account_is_small_and_shows_everything(phone, model, tool, task, reminder):
    dates = [{"due_at": f"2031-03-{day}"} if day % 2 else {} for day in range(10, 25)]
    ids = [tool("create_task", title=f"{task} {n}", **date)["task_id"] for n, date in enumerate(dates)]
    for n in range(5):
        ids.append(tool("add_schedule_item", title=f"{reminder} {n}", in_minutes=60 + n)["schedule_item_id"])
    phone.say("hello")
    request = json.dumps(model.requests[0], ensure_ascii=False)
    assert len(request.encode()) <= 11_000
    assert all(one in request for one in ids)


@pytest.mark.parametrize(
    ("text", "is_loaded"), [("Do I need an umbrella?", True), ("明天天气如何", True), ("hi", False)]
)
def test_a_word_about_the_weather_loads_its_tool(phone, model, text, is_loaded):
    phone.say(text)
    assert ("get_weather" in tool_names(model.requests[0])) == is_loaded


def test_loaded_tools_stay_until_the_conversation_goes_quiet(phone, model):
    model.queue(call("load_tools", groups=["files"]))
    phone.say("hello")
    assert ["attach_files" in tool_names(request) for request in model.requests] == [False, True]
    for minutes, is_loaded in [(25, True), (25, True), (31, False)]:
        phone.wait(minutes=minutes)
        phone.say("hello")
        assert ("attach_files" in tool_names(model.requests[-1])) == is_loaded


def test_tool_called_by_name_runs_and_loads_its_group(phone, model, user):
    model.queue(call("update_settings", language_style="formal"))
    phone.say("be formal")
    assert user.language_style == "formal"
    assert "update_settings" in tool_names(model.requests[1]) - tool_names(model.requests[0])


def test_unknown_group_is_refused_with_the_real_ones(tool):
    assert "files" in tool.error("load_tools", groups="spells")


def test_planning_words_choose_the_smart_model(phone, model, settings):
    settings.OPENAI_FAST_MODEL, settings.OPENAI_SMART_MODEL = "fast", "smart"
    for text in ("Plan my week", "帮我规划一下", "给我一个plan", "my plane"):
        phone.say(text)
    assert [request["model"] for request in model.requests] == ["smart", "smart", "smart", "fast"]


def test_messages_that_keep_coming_make_one_turn(phone, model, settings, monkeypatch):
    settings.RAPID_MESSAGE_BUFFER_SECONDS, later = 1, ["three", "two"]
    monkeypatch.setattr(lanes.time, "sleep", lambda seconds: seconds > 0.5 and later and store_only(phone, later.pop()))
    phone.say("one")
    assert list(map(user_input, model.requests)) == ["one\ntwo\nthree"]


def test_buffer_of_zero_keeps_messages_apart_but_not_an_album(phone, model, telegram, monkeypatch):
    monkeypatch.setattr(lanes, "ALBUM_PAUSE_SECONDS", 0.01)
    telegram.say(1001, "one")
    telegram.say(1001, "two")
    for content in (b"\xff\xd8\xff left", b"\xff\xd8\xff right"):
        telegram.say(1001, photo=photo(telegram, content), media_group_id="7")
    phone.deliver()
    assert [str(request["messages"][-1]).count("data:image/jpeg") for request in model.requests] == [0, 0, 2]


def test_request_sent_in_pieces_works_without_a_model(phone, telegram, settings):
    settings.RAPID_MESSAGE_BUFFER_SECONDS = 0.01
    for piece in ("remind me", "in 10 minutes", "to check the oven"):
        telegram.say(1001, piece)
    phone.deliver()
    assert titles() == ["check the oven"]


def test_stop_ends_a_turn_whose_model_hangs(phone, model, user, telegram):
    model.queue(STOVE, HANG)
    store_only(phone, "stove in five minutes")
    store_only(phone, "and this one waits behind it")
    lane = drain_on_a_thread(user)
    until(lambda: len(model.requests) == 2 and telegram.calls_to("sendChatAction"))
    phone.say("/stop")
    lane.join(5)
    assert not lane.is_alive()
    assert "Stopped" in phone.messages[-1].text
    assert texts(phone.say("hello")) == "OK."
    assert len(model.requests) == 3
    assert not model.rejected


def test_answer_that_arrives_after_stop_writes_nothing(phone, model, user):
    model.queue(lambda body: until(lambda: phone.messages) or STOVE)
    store_only(phone, "stove in five minutes")
    lane = drain_on_a_thread(user)
    until(lambda: model.requests)
    phone.say("/stop")
    lane.join(5)
    assert titles() == []
    assert len(phone.messages) == 1


def test_answer_does_not_wait_for_a_typing_call_that_hangs(phone, model, telegram):
    telegram.fault = lambda method, params: HANG if method == "sendChatAction" else None
    model.queue(lambda body: until(lambda: telegram.calls_to("sendChatAction")) or "Here.")
    assert texts(phone.say("hello")) == "Here."


def test_stop_with_nothing_running_says_so(phone):
    assert "nothing to stop" in texts(phone.say("/stop"))


def test_new_leaves_out_earlier_turns_and_loaded_tools(phone, model):
    model.queue(call("load_tools", groups=["files"]))
    phone.say("zebra")
    phone.say("/new")
    phone.say("hello")
    assert [message["role"] for message in model.requests[-1]["messages"]] == ["system", "user"]
    assert "attach_files" not in tool_names(model.requests[-1])


def test_past_the_daily_cap_plain_requests_still_work(phone, model, settings):
    settings.DAILY_TOKEN_LIMIT = 100
    phone.say("hello")
    assert "allowance" in texts(phone.say("hello again"))
    phone.say("remind me in 5 minutes to stretch")
    assert (titles(), len(model.requests)) == (["stretch"], 1)
    usage = texts(phone.say("/usage"))
    assert "Today: 110 tokens, calls: 1" in usage
    assert "0 of today's 100" in usage


def test_voice_past_the_daily_cap_is_refused_with_that_reason(phone, model, settings, telegram):
    settings.DAILY_TOKEN_LIMIT = 100
    phone.say("hello")
    assert "allowance" in texts(phone.say(voice=telegram.upload(b"OggS", duration=1)))


def test_reply_too_long_for_one_message_arrives_whole_and_in_order(phone, model):
    lines = [f"Line {number} of the story." for number in range(400)]
    model.queue("\n".join(lines))
    parts = phone.say("tell me a long story")
    assert len(parts) > 1
    assert [line for part in parts for line in part.text.splitlines()] == lines


def test_tool_calls_are_capped(phone, model, settings):
    settings.MAX_TOOL_CALLS = 2
    model.queue(*(call("add_schedule_item", title=f"pill {n}", in_minutes=5) for n in range(9)))
    assert "stopped here" in texts(phone.say("hello"))
    assert titles() == ["pill 0", "pill 1"]


def test_empty_answer_gets_a_friendly_line_unless_a_receipt_says_it_all(phone, model):
    model.queue("", "\u200b```\n```", STOVE, "")
    assert [texts(phone.say("hello")) for _ in range(2)] == ["Sorry, I have no answer just now."] * 2
    assert len(phone.say("stove in five")) == 1


def test_overflow_is_retried_with_less_history(phone, model):
    for number in range(4):
        phone.say(f"message {number}")
    model.rule = lambda body: OVERFLOW if len(body["messages"]) > 5 else None
    assert texts(phone.say("hello")) == "OK."
    assert "message 3" in str(model.requests[-1]["messages"][:-1])


def test_message_that_can_never_fit_is_refused_with_the_reason(phone, model):
    model.default = OVERFLOW
    assert "too long" in texts(phone.say("hello"))


def test_history_alternates_even_when_amaya_spoke_first_and_twice(phone, model):
    notice_record("Good morning!", now=START)
    notice_record("How is the report going?", now=START)
    phone.say("fine")
    roles = [message["role"] for message in model.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "user"]


def test_model_is_told_when_a_message_waited_out_downtime(phone, model):
    phone.say("hello", date=int(time.time()) - 3 * 3600)
    assert "sent at 2031-03-03 07:00" in user_input(model.requests[0])


def test_huge_result_is_cut_but_stays_json_with_its_total(phone, model, tool):
    for number in range(40):
        tool("create_task", title=f"{number} {'长' * 150}")
    model.queue(call("list_tasks", limit=40))
    phone.say("hello")
    [result] = results(model.requests[1])
    assert len(json.dumps(result, ensure_ascii=False).encode()) <= tool_calls.MAX_RESULT_BYTES
    assert result["result"]["total"] == 40 > len(result["result"]["tasks"]) > 5
    assert "Shortened" in result["note"]


def test_turn_cut_short_after_a_write_goes_on_without_repeating_it(phone, model, monkeypatch):
    def power_cut(*args, **kwargs):
        raise PowerCut

    model.queue(STOVE, "Lost.", STOVE, "Set for 10:05.")
    with monkeypatch.context() as patch, pytest.raises(PowerCut):  # noqa: PT012
        patch.setattr(turn, "_finish", power_cut)
        phone.say("stove in five minutes")
    drain(Channel.TELEGRAM, Lane.TURN)
    assert titles() == ["Turn off the stove"]
    assert phone.messages[-1].text.startswith("Set for 10:05.\n")


@pytest.mark.parametrize(
    "again",
    [
        STOVE,
        Call("add_schedule_item", '{"in_minutes": "5.0", "title": "turn off the stove!", "priority": "High"}'),
        call("add_schedule_item", title="Turn off the stove", at="2031-03-03T10:05"),
    ],
)
def test_backup_that_repeats_the_first_models_call_writes_nothing(phone, model, backup, again):
    model.queue(STOVE)
    model.default = error(500)
    backup.queue(again, "Done.")
    phone.say("stove in five minutes")
    assert titles() == ["Turn off the stove"]
    assert "already done" in results(backup.requests[1])[-1]["note"]


def test_same_title_at_two_times_is_two_reminders(phone, model):
    model.queue([call("add_schedule_item", title="pill", in_minutes=minutes) for minutes in (1, 2)])
    phone.say("pills in one and two minutes")
    assert titles() == ["pill", "pill"]


def test_titles_that_differ_only_in_signs_are_different_things(phone, model):
    wanted = ["Learn C++", "Learn C#", "1.5 mg", "15 mg"]
    model.queue(*(call("add_schedule_item", title=title, in_minutes=5) for title in wanted))
    phone.say("hello")
    assert titles() == wanted


def test_calls_that_come_together_are_repeats_only_when_identical(phone, model):
    model.queue([call("create_task", title="Call", content=whom) for whom in ("Mum", "Dad", "Dad")])
    phone.say("hello")
    assert sorted(Task.objects.values_list("content", flat=True)) == ["Dad", "Mum"]


def test_picture_sent_as_a_file_chooses_the_smart_model(phone, model, settings, telegram):
    settings.OPENAI_FAST_MODEL, settings.OPENAI_SMART_MODEL = "fast", "smart"
    for content in (JPEG, b"plain words"):
        phone.say(document=telegram.upload(content, file_name="timetable"))
    assert [request["model"] for request in model.requests] == ["smart", "fast"]


def test_write_that_was_taken_back_may_be_made_again(phone, model):
    model.queue(STOVE, call("undo"), STOVE)
    phone.say("stove in five minutes")
    assert titles() == ["Turn off the stove"]


def test_model_that_dies_after_a_write_does_not_hand_it_to_the_no_model_path(phone, model):
    model.queue(STOVE)
    model.default = error(500)
    assert "part way" in texts(phone.say("remind me in 5 minutes to turn off the stove"))
    assert titles() == ["Turn off the stove"]


def test_fault_in_a_turn_is_admitted_and_closes_it(phone, model, monkeypatch):
    model.queue(STOVE)
    monkeypatch.setattr(tool_calls, "bounded", None)
    assert "went wrong" in texts(phone.say("stove in five minutes"))
    assert titles() == []
    assert Turn.objects.get().finished_at_utc
