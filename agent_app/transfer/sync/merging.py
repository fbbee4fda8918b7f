"""Merges the server's copy into its task, part by part, against the copy that was last synced."""

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry
from agent_app.transfer.models import SyncedItem
from agent_app.transfer.sync import local, repeating_todos
from agent_app.transfer.sync.applying import apply_changes
from agent_app.transfer.sync.conflicts import conflict_lines
from agent_app.transfer.sync.resources import OCCURRENCE, Parts, differing
from agent_app.transfer.sync.server_copy import Copy, read_plainly, rezoned, zone_left
from agent_app.transfer.sync.session import Round
from tasks_app import services
from tasks_app.models import Task, TaskStatus

_MOVED_BY_A_TICK = {"times", "reminders", "has_default_reminder"}


def merge(
    sync: Round, item: SyncedItem, mine: Task, *, copy: Copy, old: Entry | None, new: Entry, parent: Task | None
) -> None:
    """Updates `item`, and leaves saving it to the caller."""
    left = zone_left(mine, old) if old else ""
    if left:  # Or a tick would read as a move, and tie it to that zone.
        old = read_plainly(rezoned(item.remote, old=left, new=mine.timezone), sync.now)
        new = read_plainly(rezoned(copy.text, old=left, new=mine.timezone), sync.now) or new
    before = local.parts_of(mine, sync.now)
    owed = "".join(item.local.get(local.OWED, []))
    is_marked = bool(old and repeating_todos.is_marked(mine, old, new))
    is_stale = bool(old and is_marked and repeating_todos.is_stale(mine, old, new))
    shown = repeating_todos.key_shown(mine, new if is_stale else old, owed=owed) if old and sync.is_two_way else ""
    moved_past = ""
    if old and "\nX-AMAYA-RRULE" not in copy.text:  # No app can follow such a rule, so a new date is a move.
        moved_past = repeating_todos.key_moved_past(mine, old, new, owed=owed, now=sync.now)
    ignored = {"status"} if is_marked else set()
    if moved_past or copy.follows or is_stale:
        ignored |= _MOVED_BY_A_TICK

    with services.recording() as change:
        apply_changes(Task.objects.get(pk=mine.pk), old, new, parent=parent, ignored=ignored, now=sync.now)
    task = local.with_details().get(pk=mine.pk)
    after = local.parts_of(task, sync.now)
    if lines := conflict_lines(mine, _overruled(item.local, before, after)):
        sync.receipt(*lines, changes=[change], is_quiet=False)
    elif mine.is_open and task.status == TaskStatus.CANCELLED:
        sync.receipt(_("Cancelled here, as on the server:"), f"· {task.title}", changes=[change])
    if old and old.status != new.status == TaskStatus.CANCELLED and task.status == TaskStatus.DONE:
        sync.tell(_("“%(title)s” was cancelled on the server, but is done here, and stays so.") % {"title": task.title})

    unsent = differing(item.local, before)
    if not old:  # It was here before it was synced, and the server lacks only what became of it.
        unsent = {part for part in unsent if part == "status" or part.startswith(OCCURRENCE)}
    elif local.SCHEDULE in differing(before, after):  # The server's times are now the task's.
        unsent -= {local.SCHEDULE, local.OWED, "times"}
    # What is still to be sent keeps its old value, by which the push will know it.
    kept = {part: lines for part, lines in item.local.items() if part in unsent}
    item.local = {part: lines for part, lines in after.items() if part not in unsent} | kept
    item.subject_id, item.stamp = task.pk, ""
    if left and sync.is_two_way:
        item.local["times"] = []  # The server has yet to hear of the new zone.

    is_ticked = bool(is_marked or moved_past or copy.follows)
    if is_ticked:
        repeating_todos.finish_one(sync, task, key=moved_past or shown, done_at=new.completed_at if is_marked else None)
    if is_ticked and sync.is_two_way:
        item.local |= {"status": [], "times": []}  # The server must show it open, at the turn that is owed now.
    sync.report.updated += is_ticked or before != after


def _overruled(synced: Parts, before: Parts, after: Parts) -> set[str]:
    changed = local.edits(before, after)
    if "times" in changed and len(before.get("alarms", [])) == len(after.get("alarms", [])):
        changed.discard("alarms")  # They only followed the times.
    return local.edits(synced, before) & changed
