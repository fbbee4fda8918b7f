"""Carries a deletion to the other side. An edit there outweighs it, and many at once are put to the user first."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.transfer.models import SyncedItem
from agent_app.transfer.sync import local
from agent_app.transfer.sync.dav import Outdated, Refused
from agent_app.transfer.sync.server_copy import read_entry
from agent_app.transfer.sync.session import Round
from amaya_site.accounts.batches import chunked, in_brief_batches
from amaya_site.accounts.scope import user_atomic
from schedule_app.channels.base import Button
from tasks_app import services
from tasks_app.models import Task

MOST_UNASKED = 10
_MOST_UNDONE = 100  # Storing more for an Undo, or bringing them back at once, would keep reminders waiting.
_FEWEST_ASKED = 3  # From this many, it is enough that they are most of the calendar.


def mark_missing(sync: Round, etags: dict[str, str]) -> bool:
    """A listing may be partial, so each absence is checked by itself. Returns whether the listing was whole."""
    items = sync.calendar.items.exclude(etag="").only("calendar", "path", "is_gone")
    returned = [item for item in items if item.is_gone and item.path in etags]
    _rows(returned).update(is_gone=False, deletion="")
    missing = [item for item in items if not item.is_gone and item.path not in etags]
    gone = [item for item in missing if sync.server.lacks(item.path)]
    _rows(gone).update(is_gone=True)  # All at once, or a crash would let a mass deletion through in small parts.
    return len(gone) == len(missing)


def delete_here(sync: Round) -> None:
    tasks = local.tasks_of(sync.calendar)
    doomed = []
    for item in sync.calendar.items.filter(is_gone=True):
        if item.deletion == SyncedItem.Deletion.ASKED:
            doomed.append(item)
        elif not (task := tasks.filter(pk=item.subject_id).first()):
            item.delete()
        elif sync.is_two_way and local.edits(item.local, local.parts_of(task, sync.now)):
            with user_atomic():
                item.store(etag="", is_gone=False, is_unread=False, deletion="")
                sync.tell(
                    _("“%(title)s” was deleted on the server but changed here, so I kept it.") % {"title": task.title}
                )
        else:
            doomed.append(item)
    is_emptied = not sync.calendar.items.filter(is_gone=False).exclude(etag="").exists()
    question = _("Entries gone from the server: %(count)d. Delete them here too? Until you say, they still ring.")
    allowed = _allowed(sync, doomed, question, side="here", is_suspect=is_emptied)
    _delete_tasks(sync, allowed)


def delete_there(sync: Round) -> bool:
    """For tasks that were deleted, or moved to another list. Returns False if something must be read again first."""
    present = local.tasks_of(sync.calendar).values("pk")
    items = sync.calendar.items.filter(is_gone=False).exclude(subject_id="")
    items.filter(subject_id__in=present).exclude(deletion="").update(deletion="")
    doomed = list(items.exclude(subject_id__in=present))
    question = _("Entries gone from this list: %(count)d. Delete them on the server too?")
    results = [remove(sync, item) for item in _allowed(sync, doomed, question, side="there")]
    return all(results)


def remove(sync: Round, item: SyncedItem) -> bool:
    try:
        if item.etag:
            sync.server.delete(item.path, etag=item.etag)
            sync.sent += 1
    except Outdated:
        return False
    except Refused as refusal:
        if item.last_error != str(refusal):
            sync.report.skip(
                _title(item, sync), _("It could not be deleted on the server. %(cause)s") % {"cause": refusal}
            )
        item.store(last_error=str(refusal))
    else:
        item.delete()
    return True


def _allowed(
    sync: Round, items: list[SyncedItem], question: str, *, side: str, is_suspect: bool = False
) -> list[SyncedItem]:
    fresh = [item for item in items if not item.deletion]
    is_most = len(fresh) >= _FEWEST_ASKED and 2 * len(fresh) > sync.calendar.items.count()
    if fresh and (is_suspect or is_most or len(fresh) > MOST_UNASKED):
        buttons = (
            Button(_("Delete them"), f"sync_delete:{sync.calendar.pk}:{side}"),
            Button(_("Keep them"), f"sync_keep:{sync.calendar.pk}:{side}"),
        )
        waiting = [item for item in items if item.deletion != SyncedItem.Deletion.AGREED]
        titles = [f"· {_title(item, sync)}" for item in waiting[:MOST_UNASKED]]
        with user_atomic():
            _rows(fresh).update(deletion=SyncedItem.Deletion.ASKED)
            sync.tell(question % {"count": len(waiting)}, *titles, buttons=buttons)
        return [item for item in items if item.deletion == SyncedItem.Deletion.AGREED]
    return [item for item in items if item.deletion != SyncedItem.Deletion.ASKED]


def _title(item: SyncedItem, sync: Round) -> str:
    entry = read_entry(item.remote, sync.now)
    return entry.fields["title"] if entry else item.uid


def _rows(items: list[SyncedItem]) -> QuerySet[SyncedItem]:
    return SyncedItem.objects.filter(pk__in=[item.pk for item in items])


def _delete_tasks(sync: Round, items: list[SyncedItem]) -> None:
    """One receipt for all, with the last of them. Those that need no asking are few, and share its transaction."""
    changes: list[services.Change] = []
    lines: list[str] = []

    def delete(chunk: list[SyncedItem]) -> None:
        ids = [item.subject_id for item in chunk]
        tasks = list(Task.objects.filter(pk__in=ids))
        with services.recording() as change:
            for survivor in Task.objects.filter(parent_task__in=ids).exclude(pk__in=ids):
                services.task_update(task=survivor, now=sync.now, parent_task=None)
            services.tasks_delete(tasks=tasks, now=sync.now)
        _rows(chunk).delete()
        changes.append(change)
        lines.extend(f"· {task.title}" for task in tasks)
        sync.report.removed += len(tasks)
        if lines and chunk[-1] is items[-1]:
            undoable = changes if len(lines) <= _MOST_UNDONE else []
            sync.receipt(_("Deleted here, as on the server:"), *lines, changes=undoable)

    in_brief_batches(chunked(items, MOST_UNASKED), delete)
