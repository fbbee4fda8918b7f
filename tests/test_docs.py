import re

import pytest

from agent_app.bot.registry import all_commands
from agent_app.toolkit import registry
from agent_app.tools.settings import SETTING_NAMES
from tests.support.runbot import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_heading_finds_it(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text()):
        headings = re.findall(r"^#+ (.+)", (page.parent / (target or page.name)).read_text(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_tool_is_listed_in_its_group():
    rows = re.findall(r"^\| (?:`(\w+)`|None: .+?) \| (.+) \|$", (ROOT / "docs" / "tools.md").read_text(), re.MULTILINE)
    listed = {name: group for group, names in rows for name in re.findall(r"`(\w+)`", names)}
    assert listed == {name: tool.group.name if tool.group else "" for name, tool in registry.all_tools().items()}


def test_every_setting_is_documented():
    source = "".join(file.read_text() for file in (ROOT / "amaya_site" / "settings").glob("*.py"))
    names = [*re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', source), *SETTING_NAMES]
    page = (ROOT / "docs" / "settings.md").read_text()
    assert len(names) > 50
    assert [name for name in names if f"`{name}`" not in page] == []


def test_every_chat_command_is_documented():
    page = (ROOT / "docs" / "using.md").read_text()
    assert [name for name in all_commands() if f"`/{name}" not in page] == []


def test_the_example_tool_works(tool, clock, monkeypatch):
    monkeypatch.setattr(registry, "_tools", dict(registry.all_tools()))
    example, *_ = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "extending.md").read_text(), re.DOTALL)
    exec(example, {"__name__": __name__})
    assert tool("count_days", until="2031-03-10") == {"days": 7}
