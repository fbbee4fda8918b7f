import pytest

from agent_app.memory.working import VERSIONS_KEPT, WorkingMemory
from amaya_site.errors import InvalidInput
from tests.agent_app.memory.helpers import as_text

pytestmark = pytest.mark.usefixtures("clock", "user")
memory = WorkingMemory()


def test_a_plan_that_lost_half_can_be_restored(tool):
    tool("update_memory_plan", content="- Learn Polish\n- Paint the shed")
    tool("update_memory_plan", content="- Learn Polish")
    tool("restore_memory_file", file="plan.md")
    assert memory.load("plan.md") == "- Learn Polish\n- Paint the shed"


def test_a_write_over_the_limit_is_refused_whole(tool):
    tool("update_memory_context", content="Packing")
    assert "the most is 4000" in tool.error("update_memory_context", content="长" * 1400, append=True)
    assert memory.load("context.md") == "Packing"


def test_only_the_three_files_exist():
    with pytest.raises(InvalidInput):
        memory.save("../amaya.sqlite3", "x")


def test_an_edit_by_hand_reaches_the_prompt_and_survives_a_rewrite(phone, model, tool):
    tool("update_memory_plan", content="Old")
    memory.path("plan.md").write_bytes(b"\xef\xbb\xbfSail to Gotland\r\n\xff")
    phone.say("hello")
    assert "## plan.md\nSail to Gotland\n" in model.requests[0]["messages"][-1]["content"]
    tool("update_memory_plan", content="New")
    tool("undo")
    assert memory.load("plan.md").startswith("Sail to Gotland")


def test_a_huge_edit_by_hand_does_not_swell_the_prompt(phone, model):
    memory.save("conversation.md", "x")
    memory.path("conversation.md").write_text("old line\n" * 20_000 + "the newest line")
    phone.say("hello")
    assert model.requests[0]["messages"][0]["content"].endswith("the newest line")
    assert len(as_text(model.requests[0])) < 30_000


def test_versions_are_bounded():
    for number in range(VERSIONS_KEPT + 5):
        memory.save("plan.md", f"plan {number}")
    assert memory.versions("plan.md").count() == VERSIONS_KEPT


def test_the_oldest_summary_lines_move_on_to_l3_with_their_date(tool, clock, recall):
    tool("update_conversation_summary", summary="Ann chose the teal kayak.")
    clock.shift(86400)
    for number in range(7):
        tool("update_conversation_summary", summary=f"{number} " + "filler " * 150)
    assert "kayak" not in memory.load("conversation.md")
    [found] = tool("query_l4_memory", query="kayak")["memories"]
    assert (found["text"], found["at"][:10]) == ("Ann chose the teal kayak.", "2031-03-03")


@pytest.mark.parametrize(
    ("name", "argument", "file"),
    [
        ("update_conversation_summary", "content", "conversation.md"),
        ("update_memory_plan", "plan", "plan.md"),
        ("update_memory_context", "context", "context.md"),
    ],
)
def test_a_likely_guess_at_an_arguments_name_works(tool, name, argument, file):
    tool(name, **{argument: "Learn Welsh"})
    assert tool("read_memory_file", file=file)["content"].endswith("Learn Welsh")


def test_a_file_made_too_long_by_hand_is_read_in_full(tool):
    WorkingMemory().overwrite("plan.md", "a line\n" * 700 + "the end")
    assert tool("read_memory_file", file="plan.md")["content"].endswith("the end")
