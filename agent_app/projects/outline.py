"""A project's parts as lines of plain text, for the user and for the model."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.projects.models import Kind, Node
from agent_app.projects.plans import Timetable, due_day, timetable
from agent_app.projects.tree import Tree
from amaya_site.text import shorten, when_text

_INDENT = "    "
_SUMMARY_CHARS = 1000
_GOAL_CHARS = 240


def outline_lines(tree: Tree, *, now: datetime) -> list[str]:
    return _plan_lines(tree, now) if tree.project.kind == Kind.PLAN else _writing_lines(tree)


def lateness_lines(table: Timetable) -> list[str]:
    return [
        _("⚠️ “%(title)s” does not fit into your free time by %(day)s.") % {"title": n.title, "day": when_text(n.due)}
        for n in table.late
        if n.due
    ]


def effort_text(minutes: int) -> str:
    if minutes < 60:
        return _("%(minutes)d min of work") % {"minutes": minutes}
    return _("%(hours)g h of work") % {"hours": round(minutes / 60, 1)}


def words_text(count: int) -> str:
    return _("about %(count)d words") % {"count": count}


def _writing_lines(tree: Tree) -> list[str]:
    lines = [shorten(tree.root.goal, _SUMMARY_CHARS), words_text(tree.root.words_wanted)]
    for part in tree.parts(tree.root):
        lines += ["", f"{tree.label(part)} · {words_text(part.words_wanted)}", shorten(part.goal, _GOAL_CHARS)]
    return lines


def _plan_lines(tree: Tree, now: datetime) -> list[str]:
    table = timetable(tree, now=now)
    lines = [
        shorten(tree.root.goal, _SUMMARY_CHARS),
        " · ".join(_task_facts(tree, tree.root, table, now)),
        *lateness_lines(table),
    ]
    lines.append("")
    for node in tree.all_parts():
        depth = len(tree.ancestors(node)) - 1
        lines.append(_INDENT * depth + " · ".join([tree.label(node), *_task_facts(tree, node, table, now)]))
    return lines


def _task_facts(tree: Tree, node: Node, table: Timetable, now: datetime) -> list[str]:
    facts = [effort_text(table.minutes[node.pk])]
    day = due_day(tree, node, table, now=now)
    if day and day == node.not_before:
        facts.append(when_text(day))
    elif day and node.not_before:
        facts.append(f"{when_text(node.not_before)} – {when_text(day)}")
    elif day:
        facts.append(_("by %(day)s") % {"day": when_text(day)})
    if after := tree.dependencies(node):
        facts.append(_("after %(numbers)s") % {"numbers": ", ".join(map(tree.number, after))})
    return facts
