"""Reads the JSON of TickTick's APIs as the rows of its backup. Only the JSON says what repeats from completion."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from agent_app.transfer.readers.chat_log import is_chat_log
from agent_app.transfer.readers.table import Row
from agent_app.transfer.report import Report, place
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line, storable

_Object = dict[str, Any]

_PROJECT_ID = re.compile(r'"projectId"\s*:')
_OWN_KEY = re.compile(r'"(?:syncTaskBean|repeatFlag|isAllDay|timeZone)"\s*:')
_ID = re.compile(r'"id"\s*:\s*"(\w+)"')
_SAME_AS_COLUMNS = (
    *("title", "kind", "startDate", "dueDate", "priority", "status", "createdTime", "completedTime"),
    *("timeZone", "isAllDay", "isFloating", "columnName", "parentId", "repeatFrom"),
)


def is_ticktick_json(text: str) -> bool:
    is_json = text.lstrip().startswith(("{", "["))
    return bool(is_json and _PROJECT_ID.search(text) and _OWN_KEY.search(text)) and not is_chat_log(text)


def read_json_rows(text: str, report: Report) -> list[Row]:
    """From the web app's whole account, the Open API's data of a list, or bare tasks. Each may be one of an array."""
    parts, lines, rows = _parse(text), _lines_by_id(text), []
    for part in parts:
        names = {_text(one.get("id")): one for one in _named_things(part)}
        for task in _tasks_of(part):
            line = lines.get(_text(task.get("id")), 1)
            if _text(task.get("deleted")) not in ("", "0", "False"):
                continue
            if task.get("exDate") and task.get("repeatFlag"):
                report.note(place(line, _text(task.get("title"))), _("The dates that its repeats skip were left out."))
            rows.append(Row(line, _cells(task, names)))
    if not rows:
        raise InvalidInput(_("No TickTick tasks were found in this JSON."))
    return rows


def _parse(text: str) -> list[_Object]:
    try:
        return _objects(json.loads(text))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InvalidInput(_("The JSON is broken or cut short at line %(number)d.") % {"number": line}) from None


def _lines_by_id(text: str) -> dict[str, int]:
    lines, line, position = {}, 1, 0
    for found in _ID.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        lines[found[1]] = line
    return lines


def _tasks_of(part: _Object) -> list[_Object]:
    if synced := _objects(part.get("syncTaskBean")):
        return _objects(synced[0].get("update"))
    return [part] if "projectId" in part else _objects(part.get("tasks"))


def _named_things(part: _Object) -> Iterator[_Object]:
    """Its lists, folders and columns, whose ids never clash."""
    for key in ("projectProfiles", "project", "projectGroups", "columns"):
        yield from (one for one in _objects(part.get(key)) if one.get("id"))


def _cells(task: _Object, names: dict[str, _Object]) -> dict[str, str]:
    cells = {key.lower(): _text(task.get(key)) for key in _SAME_AS_COLUMNS}
    project, column = (names.get(_text(task.get(key)), {}) for key in ("projectId", "columnId"))
    is_in_inbox = _text(task.get("projectId")).startswith("inbox")
    items = sorted(_objects(task.get("items")), key=_sort_order)
    checklist = [("▫" if _text(one.get("status")) in ("", "0") else "▪") + _title(one) for one in items]
    # The web app gives each reminder as an object, and the Open API only its trigger.
    triggers = (one.get("trigger") if isinstance(one, dict) else one for one in _array(task.get("reminders")))
    return cells | {
        "taskid": _text(task.get("id")),
        "listname": _text(project.get("name")) or ("Inbox" if is_in_inbox else ""),
        "foldername": _text(names.get(_text(project.get("groupId")), {}).get("name")),
        "columnname": cells["columnname"] or _text(column.get("name")),
        "content": "\n".join(filter(None, [_text(task.get("content")) or _text(task.get("desc")), *checklist])),
        "ischecklist": str(bool(items)),
        "tags": ", ".join(map(_text, _array(task.get("tags")))),
        "reminder": " ".join(map(_text, triggers)),
        "repeat": _text(task.get("repeatFlag")),
    }


def _sort_order(item: _Object) -> int:
    return order if isinstance(order := item.get("sortOrder"), int) else 0


def _title(item: _Object) -> str:
    return one_line(_text(item.get("title")))


def _array(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(value: object) -> list[_Object]:
    return [one for one in _array(value) if isinstance(one, dict)]


def _text(value: object) -> str:
    return "" if value is None else unicodedata.normalize("NFC", storable(str(value))).strip()
