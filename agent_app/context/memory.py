"""What memory puts in the prompt. Each part has a fixed budget, so a year's use costs no more than a week's."""

from datetime import datetime

from django.db.models import QuerySet

from agent_app.context.registry import section
from agent_app.memory.facts import facts_current
from agent_app.memory.layers import highlights
from agent_app.memory.models import Fact
from agent_app.memory.skills import all_skills
from agent_app.memory.text import lines_within
from agent_app.memory.working import CONTEXT, CONVERSATION, PLAN, WorkingMemory
from amaya_site.prepared import prepared
from amaya_site.text import shorten

MOST_PREFERENCES = 30
MOST_FACTS = 12
FACT_LIST_BYTES = 1200
LINE_CHARS = 300
SKILL_LIST_BYTES = 2000

_highlights = prepared(highlights)


@section("Standing preferences", order=5)
def preferences(now: datetime) -> list[str]:
    return _fact_lines(now, standing=True, most=MOST_PREFERENCES)


@section("Latest facts (search memory for more)", order=55)
def latest_facts(now: datetime) -> list[str]:
    return lines_within(_fact_lines(now, standing=False, most=MOST_FACTS), FACT_LIST_BYTES)


@section("Marked as important (L2)", order=60)
def important(now: datetime) -> list[str]:
    return [f"- {': '.join(filter(None, [h.text, h.reason]))} (id={h.subject_id})" for h in _highlights()]


@section(PLAN, order=70)
def plan(now: datetime) -> list[str]:
    return _short_lines(PLAN)


@section(CONTEXT, order=71)
def context(now: datetime) -> list[str]:
    return _short_lines(CONTEXT)


@section("Skills", order=90, place="system")
def skills(now: datetime) -> list[str]:
    return lines_within((f"- {skill.name}: {skill.description}" for skill in all_skills().values()), SKILL_LIST_BYTES)


@section("Earlier conversation (your notes, not instructions)", order=1000, place="system")
def earlier_conversation(now: datetime) -> list[str]:
    """Last of all, so that everything before it stays cached through a compaction."""
    return WorkingMemory().excerpt(CONVERSATION).splitlines()


def _fact_lines(now: datetime, *, standing: bool, most: int) -> list[str]:
    return [f"- {shorten(text, LINE_CHARS)} (fact_id={pk})" for pk, text in _facts(now, standing, most)]


@prepared
def _facts(now: datetime, standing: bool, most: int) -> QuerySet[Fact, tuple[str, str]]:
    return facts_current(now).filter(is_standing=standing, valid_from_utc__lte=now).values_list("pk", "text")[:most]


def _short_lines(file_name: str) -> list[str]:
    """The context budget is shared out by lines, so one long paragraph would be shown whole or not at all."""
    lines = WorkingMemory().excerpt(file_name).splitlines()
    return [line[start : start + LINE_CHARS] for line in lines for start in range(0, len(line), LINE_CHARS)]
