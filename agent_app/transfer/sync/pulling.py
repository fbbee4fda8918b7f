"""Reads what has changed on the server. A task and the record of its sync are written in one transaction."""

from contextlib import suppress
from functools import partial

from django.utils.translation import gettext as _

from agent_app.transfer.models import SyncedItem
from agent_app.transfer.report import Report
from agent_app.transfer.storing import CALENDAR_FILE
from agent_app.transfer.sync import applying, local, repeating_todos
from agent_app.transfer.sync.calendars import SOURCE
from agent_app.transfer.sync.dav import UNKNOWN_ETAG
from agent_app.transfer.sync.merging import merge
from agent_app.transfer.sync.server_copy import Copy, read_entry, read_plainly
from agent_app.transfer.sync.session import Round, server_of
from amaya_site.accounts.batches import chunked, in_brief_batches
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import shorten
from tasks_app import services
from tasks_app.models import Task, TaskList, TaskStatus

_READ_AT_ONCE = 250
_ADDED_AT_ONCE = 8


def pull(sync: Round, etags: dict[str, str], task_list: TaskList) -> bool:
    """Returns whether the server gave all that it listed."""
    known = dict(sync.calendar.items.values_list("path", "etag"))
    paths = [path for path, etag in etags.items() if known.get(path) != etag]
    copies = _fetch(sync, paths)
    arrivals = [copy for copy in copies if copy.path not in known]
    _claim_moved(sync, arrivals, etags, task_list)
    ended = _pair_successors(sync, [copy for copy in copies if copy.path in known], arrivals)
    added = _add_plain_ones(sync, arrivals, task_list)
    waiting = _parents_first([copy for copy in copies if copy.path not in ended and copy.path not in added])
    in_brief_batches(waiting, partial(_try, sync, task_list))
    if known and arrivals:
        _adopt_orphans(sync)
    return len(copies) == len(paths)


def _fetch(sync: Round, paths: list[str]) -> list[Copy]:
    copies = []
    for chunk in chunked(paths, _READ_AT_ONCE):
        for found in sync.server.read(chunk):
            copies.append(Copy(found.path, found.text("d:getetag"), found.text("c:calendar-data"), sync.now))
    return copies


def _claim_moved(sync: Round, arrivals: list[Copy], etags: dict[str, str], task_list: TaskList) -> None:
    """One that was saved under a new name, or moved from another calendar, keeps its task."""
    linked = SyncedItem.objects.exclude(subject_id="").exclude(calendar__task_list_id="")
    if not (arrivals and linked.exists()):
        return
    by_uid = {copy.uid: copy for copy in arrivals if copy.uid}
    for pk, uid in list(linked.values_list("pk", "uid")):
        if uid not in by_uid:
            continue
        item = SyncedItem.objects.get(pk=pk)
        is_from_elsewhere = item.calendar_id != sync.calendar.pk
        if not (_has_left(item) if is_from_elsewhere else item.path not in etags):
            continue
        with user_atomic():
            item.store(calendar=sync.calendar, path=by_uid.pop(uid).path, etag=UNKNOWN_ETAG, is_gone=False, deletion="")
            task = Task.objects.filter(pk=item.subject_id).exclude(task_list=task_list).first()
            if is_from_elsewhere and task:
                services.task_update(task=task, now=sync.now, task_list=task_list)


def _has_left(item: SyncedItem) -> bool:
    with suppress(AmayaError):  # The other calendar's trouble is not this one's.
        return item.is_gone or bool(item.etag and server_of(item.calendar).lacks(item.path))
    return False


def _pair_successors(sync: Round, changed: list[Copy], arrivals: list[Copy]) -> set[str]:
    """Returns the paths of the completed entries whose series a new entry carries on."""
    ended = set()
    for copy in changed if arrivals else ():
        if not (copy.entry and copy.entry.status == TaskStatus.DONE):
            continue
        item = sync.calendar.items.filter(path=copy.path).first()
        old = item and read_plainly(_last_synced(item, copy), sync.now)
        if old and repeating_todos.is_ended(old, copy.entry):
            unpaired = (one for one in arrivals if not one.follows)
            fitting = (one for one in unpaired if one.entry and repeating_todos.is_successor(old, one.entry))
            if successor := next(fitting, None):
                successor.follows = copy
                ended.add(copy.path)
    return ended


def _add_plain_ones(sync: Round, arrivals: list[Copy], task_list: TaskList) -> set[str]:
    """A short cut for the bulk of a first sync: entries that relate to nothing here. Returns the paths that it took."""
    if not arrivals:
        return set()
    seen = {*Task.objects.values_list("external_key", flat=True), *SyncedItem.objects.values_list("uid", flat=True)}
    added: set[str] = set()

    def add(chunk: list[Copy]) -> None:
        made = {}
        for copy in chunk:
            entry = copy.entry
            if not entry or entry.parent_key or entry.own_id or copy.follows or {entry.key, copy.uid} & seen:
                continue
            if copy.report.notes or copy.report.skipped:
                continue
            with suppress(AmayaError), user_atomic():  # The long way then reports it.
                task = applying.task_from(entry, task_list=task_list, parent=None, has_twin=False, now=sync.now)
                made[task.pk] = copy
        items = []
        for task in local.with_details().filter(pk__in=made):
            copy = made[task.pk]
            item = SyncedItem(calendar=sync.calendar, path=copy.path, uid=copy.uid, etag=copy.etag, remote=copy.text)
            _link(sync, item, task)
            items.append(item)
        added.update(item.path for item in SyncedItem.objects.bulk_create(items))

    reading_ahead = ((copy.entry, copy.uid) for copy in arrivals)
    in_brief_batches(chunked(arrivals, _ADDED_AT_ONCE), add, meanwhile=reading_ahead)
    return added


def _link(sync: Round, item: SyncedItem, task: Task) -> None:
    item.subject_id, item.local, item.stamp = task.pk, local.parts_of(task, sync.now), local.stamp_of(task, sync.now)
    sync.report.added += 1


def _parents_first(copies: list[Copy]) -> list[Copy]:
    parents = {copy.uid: copy.entry.parent_key for copy in copies if copy.entry}

    def depth(copy: Copy) -> int:
        lineage = [copy.uid]
        while (parent := parents.get(lineage[-1])) and parent not in lineage:
            lineage.append(parent)
        return len(lineage)

    return sorted(copies, key=depth)


def _try(sync: Round, task_list: TaskList, copy: Copy) -> None:
    try:
        with user_atomic():
            _take(sync, _item_for(sync, copy), copy, task_list)
    except AmayaError as error:
        # The last good copy stays, so that the next one is compared with it.
        item = _item_for(sync, copy)
        item.etag, item.is_unread, item.last_error = copy.etag, True, shorten(str(error), 400)
        item.save()
        if "BEGIN:VJOURNAL" not in copy.text:
            sync.report.skip(copy.entry.fields["title"] if copy.entry else "", error)


def _item_for(sync: Round, copy: Copy) -> SyncedItem:
    ended = copy.follows
    item = sync.calendar.items.filter(path=(ended or copy).path).first() or SyncedItem(calendar=sync.calendar)
    item.path, item.uid = copy.path, copy.uid
    if ended:  # It stays on the server as that app's record of one occurrence, and has no task.
        item.save()
        sync.calendar.items.create(path=ended.path, uid=ended.uid, etag=ended.etag, remote=ended.text)
    return item


def _has_arrived(item: SyncedItem, copy: Copy) -> bool:
    """Whether a write that was never confirmed reached the server."""
    return bool(item.sending and (not item.remote or item.sending["mark"] in (copy.follows or copy).text))


def _last_synced(item: SyncedItem, copy: Copy) -> str:
    return item.sending["remote"] if item.sending and _has_arrived(item, copy) else item.remote


def _take(sync: Round, item: SyncedItem, copy: Copy, task_list: TaskList) -> None:
    if not (entry := copy.entry):
        raise InvalidInput(" ".join(map(str, copy.report.skipped)) or _("It is not an event or a to-do."))
    if item.sending and _has_arrived(item, copy):
        item.remote, item.local = item.sending["remote"], item.sending["local"]
    old, new, before, report = None, entry, Report(""), copy.report
    if item.remote:
        old, report = read_plainly(item.remote, sync.now, before), Report("")
        new = read_plainly(copy.text, sync.now, report) or entry
    parent = _task_with(sync, entry.parent_key)
    if task := local.with_details().filter(pk=item.subject_id).first() if item.subject_id else _unlinked(copy):
        if not item.subject_id and task.task_list != task_list:
            services.task_update(task=task, now=sync.now, task_list=task_list, parent_task=parent)
        merge(sync, item, task, copy=copy, old=old, new=new, parent=parent)
    elif not old or (sync.is_two_way and old.fingerprint != new.fingerprint):
        has_twin = Task.objects.filter(external_source=SOURCE, external_key=entry.key).exists()
        task = applying.task_from(entry, task_list=task_list, parent=parent, has_twin=has_twin, now=sync.now)
        if old and item.subject_id:
            text = _("“%(title)s” was deleted here but changed on the server, so it is back.")
            sync.tell(text % {"title": task.title})
        _link(sync, item, local.with_details().get(pk=task.pk))
    told = {remark.reason for remark in (*before.skipped, *before.notes)}
    for remark in (*report.skipped, *report.notes):
        if remark.reason not in told:
            sync.report.note(entry.fields["title"], remark.reason)
    item.etag, item.remote, item.sending = copy.etag, copy.text, None
    item.is_gone, item.is_unread, item.deletion, item.last_error = False, False, "", ""
    item.save(force_insert=item._state.adding)


def _adopt_orphans(sync: Round) -> None:
    """A subtask may reach the server before its parent does."""
    loose = Task.objects.filter(task_list=sync.calendar.task_list_id, parent_task=None).values("pk")
    items = sync.calendar.items.filter(remote__contains="RELATED-TO", subject_id__in=loose)
    for item in list(items.exclude(local__has_key="parent")):
        entry = read_entry(item.remote, sync.now)
        if entry and (parent := _task_with(sync, entry.parent_key)):
            with suppress(AmayaError, Task.DoesNotExist), user_atomic():  # It still works as a task of its own.
                services.task_update(task=Task.objects.get(pk=item.subject_id), now=sync.now, parent_task=parent)
                item.store(local=item.local | {"parent": [f"RELATED-TO:{entry.parent_key}"]})


def _task_with(sync: Round, uid: str) -> Task | None:
    if not uid:
        return None
    return Task.objects.filter(pk__in=sync.calendar.items.filter(uid=uid).values("subject_id")).first()


def _unlinked(copy: Copy) -> Task | None:
    """Its task, if that came from a file or an earlier sync."""
    assert copy.entry
    if copy.entry.own_id and Task.objects.filter(pk=copy.entry.own_id).exists():
        found = Task.objects.filter(pk=copy.entry.own_id)
    else:
        found = Task.objects.filter(external_key=copy.entry.key, external_source__in=(SOURCE, CALENDAR_FILE))
    free = (pk for pk in found.values_list("pk", flat=True) if not SyncedItem.objects.filter(subject_id=pk).exists())
    return next((local.with_details().get(pk=pk) for pk in free), None)
