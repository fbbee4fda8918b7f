"""Crashes, caps, outages and useless models."""

import re
from collections import Counter

import pytest
from django_q.models import Schedule

from agent_app.llm import gateway
from agent_app.memory.models import Note
from agent_app.projects import engine
from agent_app.projects.levels import count_words
from agent_app.projects.models import Node, Project, Step
from agent_app.projects.selectors import projects_in_line
from agent_app.projects.steps import STEPS
from agent_app.projects.tree import Tree
from tasks_app.models import Task
from tests.agent_app.projects.author import at_root, brief, parts, question, text
from tests.support.http import HANG
from tests.support.model import error


class Killed(BaseException):
    """Like a signal, it passes every `except Exception`, and the open transaction is lost."""


def during_next_call(monkeypatch, act):
    """The user acts while the model is thinking."""
    ask = gateway.ask

    def interrupted(request):
        monkeypatch.setattr(gateway, "ask", ask)
        act()
        return ask(request)

    monkeypatch.setattr(gateway, "ask", interrupted)


def test_three_levels_arrive_whole_and_in_order_through_a_kill_at_each_kind_of_step(
    desk, author, phone, tool, monkeypatch
):
    tool("create_task", title="Visit a lighthouse")
    author.answers |= {
        "writing_brief": brief(6000),
        "prepare": at_root(question("search", "Lights"), question("design", "The cast")),
        "route": lambda asked: {"specialist": "split" if asked.title == "The cast" else "character"},
        "split": parts(2),
    }
    killed, stored, store = [], Counter(), engine.outcome_store

    def store_then_die(tree, node, outcome, *, now):
        step = node.step
        store(tree, node, outcome, now=now)
        if step not in killed:
            killed.append(step)
            raise Killed
        stored[node.pk, step] += 1

    def run_to_rest():
        while projects_in_line().exists():
            try:
                desk.take_steps(1)
            except Killed:
                continue

    monkeypatch.setattr(engine, "outcome_store", store_then_die)
    for kind in ("plan", "write"):
        desk.begin(kind=kind)
        run_to_rest()
        desk.do("approve_project")
        run_to_rest()
    phone.wait()

    assert {*killed} == {*Step} - {Step.DONE}
    assert {*stored.values()} == {1}
    order = [f"Part {chapter}-{scene}-{beat}" for chapter in "12" for scene in "12" for beat in "12"]
    assert re.findall(r"Text of (.*?)\.", desk.file) == order
    assert [asked.title for asked in author.at("draft")] == [order[0], *order]
    headings = re.findall(r"^[#*].*", desk.file, re.MULTILINE)
    assert headings == ["# The Keeper", "## Part 1", "* * *", "## Part 2", "* * *"]
    assert desk.project.global_state == "State after Part 2-2-2."
    assert count_words(desk.file) == pytest.approx(6000, rel=0.01)
    assert (desk.project.sources.count(), Task.objects.filter(title="Pack").count()) == (3, 1)


def test_the_prompt_for_part_200_is_no_longer_than_for_part_20(desk, author):
    """The parts in between are filled in directly. benchmarks/projects.py takes every step of such a work."""
    author.answers |= {"writing_brief": brief(45_000), "split": parts(6)}
    desk.start()
    desk.do("approve_project")
    for level in ("chapter", "scene"):
        fields = {"project": desk.project, "kind": "write", "step": Step.AGGREGATE, "level": level, "words_wanted": 200}
        above = Tree(desk.project).leaves()
        Node.objects.bulk_create(
            Node(parent=one, position=n, title="Part", **fields) for one in above for n in range(6)
        )
    tree = Tree(desk.project)
    order, leaves = [node.pk for node in tree.walk()], tree.leaves()

    for leaf in (leaves[19], leaves[199]):
        before = order[: order.index(leaf.pk)]
        written = {"output": "word " * 200, "summary": "Much happens. " * 70, "state": "A thread. " * 20 * len(before)}
        Node.objects.filter(pk__in=before).update(step=Step.DONE, words_written=200, **written)
        Node.objects.filter(pk__in=[one.pk for one in tree.ancestors(leaf)]).update(step=Step.AGGREGATE)
        leaf.store(step=Step.DRAFT)
        desk.take_steps(1)

    early, late = (len(asked.prompt) for asked in author.at("draft"))
    assert late <= early * 1.05 < 8000


def test_nonsense_ends_in_failure_with_the_reason_and_no_more_calls(desk, author, phone, model):
    author.answers["writing_brief"] = "Sure thing!"

    said = desk.start()
    phone.wait(days=1)

    assert "cannot use (Working out the brief: Write a story about a lighthouse): it holds no JSON" in said.text
    assert (desk.status, len(model.requests)) == ("failed", 2)


def test_a_failure_hands_over_what_is_written_and_can_be_retried(desk, author, phone):
    author.answers |= {"writing_brief": brief(560), "split": parts(2)}
    author.once("draft", text, "", "No.")

    assert desk.write().endswith("*Unfinished: the rest has not been written.*\n")
    assert (desk.status, "Part 2" in desk.file) == ("failed", False)
    phone.press(phone.messages[-1], "▶️ Go on")
    assert (desk.status, desk.file.count("Text of")) == ("done", 2)


def test_json_in_a_fence_with_remarks_needs_no_repair(desk, author):
    author.once("judge", 'Here you are:\n```json\n{"atomic": false, "why": "two\nlines"}\n```\nEnjoy {it}.')

    assert "Part 3" in desk.start().text
    assert len(author.at("judge")) == 1


def test_at_its_cap_of_tokens_it_stops(desk, model, settings):
    settings.PROJECT_MAX_TOKENS = 200

    assert "It has used 2 model calls and 220 tokens." in desk.start().text
    assert (desk.project.hold, len(model.requests)) == ("cap", 2)


def test_at_its_cap_of_calls_it_stops_hands_over_and_offers_to_go_on(desk, phone, model, settings):
    settings.PROJECT_MAX_CALLS = 8

    file = desk.write()
    phone.wait(days=1)

    assert (desk.status, len(model.requests), file.count("Text of")) == ("waiting", 8, 2)
    assert "It has used 8 model calls and 880 tokens. Shall I go on?" in phone.messages[-1].text
    phone.press(phone.messages[-1], "▶️ Go on")
    assert (desk.status, desk.file.count("Text of")) == ("done", 3)


def test_a_model_that_is_down_is_waited_for_less_and_less_often(desk, phone, model):
    model.status = 401
    desk.begin()

    phone.wait(hours=1)

    assert (desk.status, desk.project.calls_used, desk.project.setbacks) == ("running", 0, 7)
    assert "out of reach" in phone.messages[0].text
    model.status = 200
    assert "Approve this outline" in phone.wait(minutes=30)[-1].text


def test_after_half_a_day_without_a_model_it_pauses_and_says_so(desk, phone, model):
    model.status = 401
    desk.begin()
    desk.project.store(setbacks=engine.MOST_SETBACKS - 2)

    said = phone.wait(hours=2)[-1]

    assert ("out of reach for hours" in said.text, desk.project.hold) == (True, "pause")
    assert not Schedule.objects.filter(name__startswith="projects").exists()


def test_it_leaves_some_of_the_days_tokens_for_chat_and_goes_on_tomorrow(desk, phone, model, settings):
    settings.DAILY_TOKEN_LIMIT = 400
    desk.begin()

    phone.wait(hours=13)

    assert (desk.status, len(model.requests)) == ("running", 3)
    assert phone.say("hello")[-1].text == "OK."
    assert "Approve this outline" in phone.wait(hours=2)[-1].text


def test_a_model_with_a_small_context_gets_a_shorter_prompt(desk, author):
    author.once(
        "writing_brief", error(400, "This model's maximum context length is 4096.", code="context_length_exceeded")
    )

    desk.start("A lighthouse. " * 400)

    refused, taken = author.at("writing_brief")
    assert len(taken.prompt) < len(refused.prompt) * 0.6
    assert desk.status == "waiting"


def test_a_bug_in_a_step_fails_the_project_rather_than_repeat(desk, monkeypatch):
    monkeypatch.setitem(STEPS, Step.SPLIT, lambda work: 1 / 0)

    assert "Something went wrong on my side (Outlining: The Keeper)" in desk.start().text
    assert desk.status == "failed"


def test_a_pause_during_a_step_keeps_its_result(desk, author, phone, monkeypatch):
    during_next_call(monkeypatch, lambda: desk.do("pause_project"))

    desk.start()

    assert (desk.status, desk.project.title, len(author.asked)) == ("waiting", "The Keeper", 1)
    desk.do("resume_project")
    assert "Approve this outline" in phone.wait()[-1].text
    assert len(author.at("writing_brief")) == 1


@pytest.mark.parametrize("action", ["pause_project", "cancel_project", "delete_project"])
def test_a_project_stopped_in_mid_step_makes_no_further_call(desk, author, monkeypatch, action):
    author.answers["writing_brief"] = "Something to be repaired."
    during_next_call(monkeypatch, lambda: desk.do(action))

    desk.start()

    assert len(author.asked) == 1
    assert not Project.objects.filter(status__in=["running", "failed"]).exists()


def test_a_model_that_hangs_is_given_up_on_and_asked_again(desk, author, phone, settings):
    settings.LLM_TIMEOUT_SECONDS = 0.1
    author.once("writing_brief", HANG)

    assert "out of reach" in desk.start().text
    settings.LLM_TIMEOUT_SECONDS = 60
    assert "Approve this outline" in phone.wait(minutes=1)[-1].text


def test_a_change_during_a_step_voids_its_result(desk, author, monkeypatch):
    author.once("writing_brief", brief(title="Stale"))
    during_next_call(monkeypatch, lambda: desk.do("revise_project", change="Make it a comedy"))

    assert "The Keeper" in desk.start().text
    assert "Make it a comedy" in author.at("writing_brief")[1].prompt


def test_deleting_during_a_step_leaves_nothing_behind(desk, author, phone, monkeypatch):
    author.answers["prepare"] = at_root(question("design", "The cast"))
    desk.begin()
    desk.take_steps(3)
    during_next_call(monkeypatch, lambda: desk.do("delete_project"))

    phone.wait()

    assert (author.asked[-1].step, Note.objects.count()) == ("design", 0)
    assert phone.messages[-1].text == "🗑 The Keeper\nProject deleted"


def test_two_projects_take_turns(desk, author, clock):
    for kind in ("write", "plan"):
        desk.begin(kind=kind)

    for _ in range(2):
        clock.shift(1)
        desk.take_steps(1)

    assert {asked.step for asked in author.asked} == {"writing_brief", "plan_brief"}
