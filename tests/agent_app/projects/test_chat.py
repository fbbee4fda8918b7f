"""The tools, /projects and the buttons."""

import pytest

from agent_app.memory.models import Note
from agent_app.projects.models import Node, Project
from tests.agent_app.projects.author import brief, parts
from tests.support.model import call


def test_asking_in_the_chat_starts_a_project_that_undo_calls_off(phone, model, author):
    model.queue(call("start_project", goal="A story about a lighthouse", kind="write"), "I am on it.")

    news = phone.say("write me a long story about a lighthouse")

    [receipt] = [message for message in news if "Project started" in message.text]
    assert "Approve this outline" in news[-1].text
    phone.press(receipt, "↩️ Undo")
    assert (Project.objects.get().status, news[-1].buttons) == ("cancelled", {})


def test_the_projects_command_pauses_resumes_and_cancels(desk, author, phone):
    author.answers["writing_brief"] = brief(100)
    desk.start()
    desk.do("approve_project")
    desk.do("pause_project")
    [card] = phone.say("/projects")[-1:]
    assert "1. ⏸ The Keeper · Paused" in card.text

    phone.press(card, "1. The Keeper")
    phone.press(card, "✖️ Cancel project")
    assert desk.status == "cancelled"
    phone.press(card, "▶️ Go on")
    assert desk.status == "done"


def test_the_outline_and_the_file_can_be_fetched_again(desk, author, phone):
    author.answers |= {"writing_brief": brief(560), "split": parts(2)}
    file = desk.write()
    [card] = phone.say("/projects")
    phone.press(card, "1. The Keeper")

    assert phone.press(card, "📄 Send the file")[0].file.data.decode() == file
    assert "2 Part 2" in phone.press(card, "🧭 Outline")[0].text


def test_cancelling_hands_over_what_is_written(desk, phone, author):
    desk.start()
    desk.do("approve_project")
    desk.take_steps(2)

    desk.do("cancel_project")
    phone.wait(hours=1)

    assert (desk.file.count("Text of"), author.asked[-1].step) == (1, "draft")


def test_deleting_asks_first_and_removes_the_tree_the_memory_and_the_file(desk, author, phone, user):
    author.answers["writing_brief"] = brief(100)
    desk.write()
    [card] = phone.say("/projects")
    phone.press(card, "1. The Keeper")
    phone.press(card, "🗑 Delete project")
    assert Note.objects.exists()

    phone.press(card, "🗑 Delete for good")

    assert (Node.objects.count(), Note.objects.count(), list((user.folder / "projects").iterdir())) == (0, 0, [])
    assert card.text.startswith("No projects yet")


def test_the_model_cannot_delete_a_project_without_a_tap(desk, phone, model):
    outline = desk.start()
    model.queue(call("delete_project", project_id=desk.id), "Please confirm.")

    [question] = [message for message in phone.say("delete that story") if "✅ Confirm" in message.buttons]

    assert Project.objects.exists()
    phone.press(question, "✅ Confirm")
    assert (Project.objects.count(), outline.buttons) == (0, {})


def test_the_model_can_read_the_outline_on_offer_and_then_a_section(desk, tool):
    desk.start()
    assert "A light fails." in desk.do("get_project")["outline"]

    desk.do("approve_project")
    desk.work()

    assert "Text of Part 2." in desk.do("get_project", section="2")["text"]
    assert desk.do("get_project")["outline"] == "1 Part 1\n2 Part 2\n3 Part 3"
    assert [one["project_id"] for one in tool("list_projects")["projects"]] == [desk.id]


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        ({"goal": " \x00"}, "Say what is wanted."),
        ({"goal": "x" * 6001}, "6000 characters at most"),
        ({"kind": "poem"}, "'plan' or 'write'"),
        ({"deadline": "2031-03-02"}, "already passed"),
        ({"deadline": "2131-03-02"}, "five years ahead at most"),
    ],
)
def test_a_bad_request_starts_nothing(desk, tool, arguments, refusal):
    assert refusal in tool.error("start_project", **{"goal": "Move", "kind": "plan"} | arguments)
    assert not Project.objects.exists()


def test_a_project_needs_a_model(tool):
    assert "needs a model" in tool.error("start_project", goal="Move", kind="plan")


def test_the_same_goal_is_not_started_twice(desk, tool):
    desk.begin("Move", kind="plan")

    assert desk.id in tool.error("start_project", goal="Move", kind="plan")


def test_actions_that_do_not_apply_are_refused(desk, author, tool):
    author.answers["writing_brief"] = brief(100)
    desk.write()

    for name in ("pause_project", "resume_project", "cancel_project"):
        assert tool.error(name, project_id=desk.id) == "That cannot be done to this project now: Done."
    assert "approved already" in tool.error("revise_project", project_id=desk.id, change="Shorter")
    assert "no such project" in tool.error("get_project", project_id="nope")


def test_a_chinese_user_reads_chinese(desk, author, phone, user):
    user.language = "zh-hans"
    user.save()
    author.answers |= {"writing_brief": brief(100, title="守塔人"), "draft": lambda asked: "灯" * asked.words}

    desk.begin("写一个灯塔的故事")
    [sent] = phone.press(phone.wait()[-1], "✅ 开始写")

    assert (sent.file.name, sent.text.splitlines()[1]) == ("守塔人.md", "已完成 · 约 100 字")
