"""Puts the record for a doctor in the chat."""

from django.utils import translation
from django.utils.translation import gettext as _

from agent_app.transfer.chat_files import parcel_create
from agent_app.transfer.models import Parcel
from agent_app.transfer.writers.dose_record import DoseRecord, outcome_word
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.planning.messages import short


def record_message(record: DoseRecord, *, format: str = "html", language: str = "", task_id: str = "") -> Outgoing:
    """The file, with its totals and buttons for its other forms. `task_id` is given if the record is of one task."""
    language = language or translation.get_language()
    content, name = record.file(format, language), record.file_name(format)
    parcel = parcel_create(content=content, name=name, state=Parcel.State.OUTGOING, now=record.made_at)
    lines = [bold(f"{_('Medication record')} {record.first} – {record.last}")]
    for task in record.tasks:
        counts = (f"{outcome_word(outcome)} {count}" for outcome, count in record.totals(task).items() if count)
        lines.append(escape(f"{short(task.title)}: {' · '.join(counts) or _('Nothing has been recorded.')}"))
    if format == "html":
        lines.append(escape(_("Open the file in a browser to print it.")))
    forms = {"en": "English", "zh-hans": "中文", "csv": "CSV"}
    buttons = [
        Button(label, f"record:{form}:{record.first:%Y%m%d}:{record.last:%Y%m%d}:{task_id}")
        for form, label in forms.items()
        if form != (language if format == "html" else format)
    ]
    return Outgoing("\n".join(lines), [buttons], file=parcel.file, file_name=parcel.name)
