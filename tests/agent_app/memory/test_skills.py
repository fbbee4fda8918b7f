import re
import shutil

import pytest

from agent_app.memory.skills import all_skills
from agent_app.toolkit.registry import all_groups, all_tools
from tests.agent_app.memory.helpers import as_text, tool_names
from tests.support.model import call


@pytest.fixture
def folder(user):
    path = user.folder / "skills" / "packing"
    path.mkdir(parents=True)
    (path / "SKILL.md").write_text("---\ndescription: Pack for a trip\n---\nStart with {{ socks }}.")
    return path


def test_a_skill_is_listed_and_brings_its_tools_only_when_loaded(phone, model):
    model.queue(call("load_skill", name="weekly-review"), "What is on your mind?")
    phone.say("weekly review please")
    before, after = model.requests
    assert "- weekly-review: Lead a GTD" in before["messages"][0]["content"]
    assert ["Get clear" in as_text(request) for request in (before, after)] == [False, True]
    assert ["promote_task_to_l2" in tool_names(request) for request in (before, after)] == [False, True]


def test_built_in_skills_name_only_tools_and_groups_that_exist(user):
    for skill in all_skills().values():
        assert set(skill.tool_groups) <= all_groups().keys()
        assert set(re.findall(r"`([a-z]+_\w+)`", skill.instructions)) <= all_tools().keys()


@pytest.mark.usefixtures("folder")
def test_a_users_own_skill_is_read_as_written(tool):
    assert tool("load_skill", name="Packing")["instructions"] == "Start with {{ socks }}."


def test_a_built_in_skill_that_is_deleted_while_amaya_runs_is_left_out(user, settings, tmp_path):
    shutil.copytree(settings.TEMPLATE_DIR / "skills", tmp_path / "skills")
    settings.TEMPLATE_DIR = tmp_path
    assert list(all_skills()) == ["memory-upkeep", "weekly-review"]
    shutil.rmtree(tmp_path / "skills" / "memory-upkeep")
    assert list(all_skills()) == ["weekly-review"]


def test_only_markdown_inside_the_folder_can_be_read(folder, user, tool):
    (folder / "winter.md").write_text("Gloves")
    (folder / "run.sh").write_text("true")
    (user.folder / "other.md").write_text("Private")
    (folder / "link.md").symlink_to(user.folder / "other.md")
    assert tool("load_skill", name="packing", page="winter.md")["instructions"] == "Gloves"
    for page in ("run.sh", "link.md", "../../other.md"):
        assert "It has: winter.md." in tool.error("load_skill", name="packing", page=page)


@pytest.mark.parametrize("text", ["no front matter", "---\n[\n---\nx", "---\n- a list\n---\nx", "x" * 20_000])
def test_a_broken_skill_is_left_out_and_the_others_work(folder, tool, text):
    (folder / "SKILL.md").write_text(text)
    assert tool.error("load_skill", name="packing").endswith("Choose from memory-upkeep, weekly-review.")
