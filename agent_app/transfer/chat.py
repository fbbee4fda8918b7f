"""Importing a file that was sent to the bot. No model takes part.

A short list of tasks or events goes in at once. For anything else a worker makes a dry run first, and the user decides.
"""

import json
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue
from agent_app.memory.notices import notice_record
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from agent_app.transfer import chat_files
from agent_app.transfer.actions import take_back_import
from agent_app.transfer.entries import digest
from agent_app.transfer.importing import MAX_BYTES, Format, UnknownFormat, count_writes, import_file, recognise
from agent_app.transfer.models import Parcel
from agent_app.transfer.readers.dates import AmbiguousDate, DateOrder
from agent_app.transfer.readers.source import Source
from agent_app.transfer.report import Progress, Report
from agent_app.transfer.undoing import import_undo
from amaya_site.accounts.scope import user_atomic, user_transaction
from amaya_site.errors import AmayaError, Conflict
from amaya_site.jobs.wakeups import wake
from amaya_site.text import one_line, shorten
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, plain_text

# What is imported at once is one transaction, so it has to be brief.
MOST_AT_ONCE = 30
_MOST_CHARS_AT_ONCE = 50_000
_MOST_REMARKS = 10
_MOST_ATTEMPTS = 3
_PROGRESS_EVERY_SECONDS = 5


def offer_import(action: Action, *, path: Path, name: str) -> bool:
    """Whether the file is one to import, in which case the user has been answered. Call it outside any transaction."""
    if path.stat().st_size > MAX_BYTES:
        return False
    content = path.read_bytes()
    try:
        format, text, _guess = recognise(content)
    except UnknownFormat:
        return False
    parcel_id = digest(action.sheet or action.now, text)[:26]  # The same again when a turn is resumed.
    if any((Parcel.objects.filter(pk=parcel_id).exists(), Receipt.objects.filter(subject_id=parcel_id).exists())):
        return True
    try:
        if _is_brief(format, Source(text, name, action.now)):
            _import_at_once(action, content, name, subject_id=parcel_id)
            return True
    except AmbiguousDate:
        pass  # The worker's dry run meets it again, and asks.
    except AmayaError as error:
        _tell(parcel_id, _refusal(name, error), now=action.now)
        return True
    chat_files.parcel_create(
        content=content, name=name, state=Parcel.State.TO_PREVIEW, now=action.now, parcel_id=parcel_id
    )
    _post(parcel_id, _about(name, _("Checking what it holds…")))
    return True


@user_transaction
def import_accept(*, parcel_id: str, date_order: str) -> None:
    parcel = _offered(parcel_id)
    parcel.store(state=Parcel.State.TO_IMPORT, date_order=date_order, attempts=0)
    _post(parcel.pk, _about(parcel.name, _("Importing…")))
    wake(chat_files.JOB)


@user_transaction
def import_decline(*, parcel_id: str, now: datetime) -> None:
    parcel = _offered(parcel_id)
    _finish(parcel, _about(parcel.name, _("Nothing was imported.")), now=now)


def work_on_parcels(now: datetime) -> None:
    chat_files.parcels_expire(now=now)
    if (parcel := chat_files.waiting_parcel()) is None:
        return
    if parcel.state == Parcel.State.TO_UNDO:
        _take_back(parcel, now)
        return
    # Counted beforehand, since a file that kills its worker leaves no chance to count afterwards.
    parcel.store(attempts=parcel.attempts + 1)
    try:
        if parcel.attempts > _MOST_ATTEMPTS:
            raise Conflict(
                _("It failed several times, and part of it may be in. Sending it again makes no duplicates.")
            )
        _preview_or_import(parcel, now)
    except AmbiguousDate as error:
        choices = [Button(str(order.label), f"import:{parcel.pk}:{order.value}") for order in DateOrder]
        _offer(parcel, _about(parcel.name, str(error)), choices, now=now)
    except AmayaError as error:
        _finish(parcel, _refusal(parcel.name, error), now=now)


def _take_back(parcel: Parcel, now: datetime) -> None:
    parcel.store(attempts=parcel.attempts + 1)
    if parcel.attempts > _MOST_ATTEMPTS:
        lines = [_("Undo failed several times, and part of the import is still there. The log has the details.")]
    else:
        kept = import_undo(json.loads(chat_files.parcel_path(parcel).read_bytes()), now)
        lines = [_("↩️ Taken back"), *filter(None, [kept])]
    _finish(parcel, _about(parcel.name, *lines), now=now)


def _is_brief(format: Format, source: Source) -> bool:
    """Reading it here also loads the reader's libraries before the lock is taken."""
    if format in (Format.AMAYA, Format.CHAT_LOG) or len(source.text) > _MOST_CHARS_AT_ONCE:
        return False
    return count_writes(format, source) <= MOST_AT_ONCE


def _import_at_once(action: Action, content: bytes, name: str, *, subject_id: str) -> None:
    with user_atomic():
        report = import_file(content=content, name=name, now=action.now, with_receipt=False)
        html, undo = _reported(name, report), take_back_import if report.can_undo else None
        receipt_issue(action, html, undo=undo, undo_data=report.undo_data, subject_id=subject_id)
        notice_record(plain_text(html), now=action.now)
    _send_all_remarks(report, now=action.now)


def _preview_or_import(parcel: Parcel, now: datetime) -> None:
    report = import_file(
        content=chat_files.parcel_path(parcel).read_bytes(),
        name=parcel.name,
        now=now,
        dry_run=parcel.state == Parcel.State.TO_PREVIEW,
        date_order=parcel.date_order,
        progress=_progress_in_chat(parcel),
        with_receipt=False,
    )
    html = _reported(parcel.name, report)
    if report.dry_run and (report.added or report.updated):
        _offer(parcel, html, [Button(_("Import"), f"import:{parcel.pk}:")], now=now)
        return
    with user_atomic():
        _finish(parcel, html, now=now)
        if report.can_undo:
            html = _about(parcel.name, _("Imported."))
            action = Action(now, sheet=f"import:{parcel.pk}")
            receipt_issue(action, html, undo=take_back_import, undo_data=report.undo_data, subject_id=parcel.pk)
    _send_all_remarks(report, now=now)


def _progress_in_chat(parcel: Parcel) -> Progress:
    doing = _("Importing…") if parcel.state == Parcel.State.TO_IMPORT else _("Checking what it holds…")
    shown_at = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > _PROGRESS_EVERY_SECONDS:
            shown_at = time.monotonic()
            _post(parcel.pk, _about(parcel.name, f"{doing} {done}/{total}"))

    return show


def _offered(parcel_id: str) -> Parcel:
    if parcel := Parcel.objects.filter(pk=parcel_id, state=Parcel.State.OFFERED).first():
        return parcel
    raise Conflict(_("That file is no longer waiting. If it has not been imported, send it again."))


@user_transaction
def _offer(parcel: Parcel, html: str, choices: list[Button], *, now: datetime) -> None:
    parcel.store(state=Parcel.State.OFFERED)
    _tell(parcel.pk, html, [*choices, Button(_("Do not import"), f"import_no:{parcel.pk}")], now=now)


@user_transaction
def _finish(parcel: Parcel, html: str, *, now: datetime) -> None:
    _tell(parcel.pk, html, now=now)
    chat_files.parcel_discard(parcel)


@user_transaction
def _tell(parcel_id: str, html: str, buttons: Sequence[Button] = (), *, now: datetime) -> None:
    _post(parcel_id, html, buttons)
    notice_record(plain_text(html), now=now)


def _post(parcel_id: str, html: str, buttons: Sequence[Button] = ()) -> None:
    outbox.post(Outgoing(html, [buttons] if buttons else []), key=f"import:{parcel_id}")


def _send_all_remarks(report: Report, *, now: datetime) -> None:
    if len(lines := report.lines()) > 1 + _MOST_REMARKS:
        content = "\n".join(lines).encode("utf-8-sig")
        parcel = chat_files.parcel_create(content=content, name="import.txt", state=Parcel.State.OUTGOING, now=now)
        outbox.post(Outgoing(escape(_("The full report")), file=parcel.file, file_name=parcel.name))


def _reported(name: str, report: Report) -> str:
    summary, *remarks = report.lines()
    if (more := len(remarks) - _MOST_REMARKS) > 0:
        remarks[_MOST_REMARKS:] = [_("…and %(count)s more") % {"count": more}]
    return _about(name, summary, *(shorten(remark, 300) for remark in remarks))


def _refusal(name: str, error: AmayaError) -> str:
    return _about(name, _("I could not import it. %(cause)s") % {"cause": error})


def _about(name: str, *lines: str) -> str:
    return "\n".join([f"📥 {bold(shorten(one_line(name), 100))}", *map(escape, lines)])
