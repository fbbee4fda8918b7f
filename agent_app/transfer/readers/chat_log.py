"""A chat log: one JSON object a line, with `at`, `speaker` and `text`."""

import json
from typing import Any

from django.utils.translation import gettext as _

from agent_app.memory.chat_log import ChatEntry
from agent_app.transfer.readers.dates import date_order_of, require_date
from agent_app.transfer.readers.source import Source
from agent_app.transfer.report import Report, place
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line, storable
from amaya_site.times import instant

_LINES_TO_RECOGNISE = 20


def is_chat_log(text: str) -> bool:
    lines = text.lstrip().split("\n", _LINES_TO_RECOGNISE)[:_LINES_TO_RECOGNISE]
    return any({"at", "text"} <= _record(line).keys() for line in lines)


def read_chat_log(source: Source, report: Report) -> list[ChatEntry]:
    records = {number: _record(line) for number, line in enumerate(source.text.split("\n"), start=1) if line.strip()}
    order = date_order_of(((line, str(one.get("at"))) for line, one in records.items()), given=source.date_order)
    messages = []
    for line, record in records.items():
        try:
            messages.append(_entry(record, order))
        except InvalidInput as error:
            report.skip(place(line), error)
    return messages


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line.strip().removesuffix(","))
    except (ValueError, RecursionError):
        return {}
    return {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}


def _entry(record: dict[str, Any], order: str) -> ChatEntry:
    text = record.get("text")
    at = require_date(str(record.get("at") or ""), order)
    if not (at and isinstance(text, str) and storable(text).strip()):
        raise InvalidInput(_("It is not a JSON object with “at” and “text”."))
    return ChatEntry(instant(at, current_user().zone), one_line(str(record.get("speaker") or "")), storable(text))
