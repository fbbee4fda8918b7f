"""Writes Amaya's changes into the server's copy, on condition that nobody else has written it since."""

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from icalendar.prop import vText
from ulid import ULID

from agent_app.transfer.models import SyncedCalendar, SyncedItem
from agent_app.transfer.sync import local
from agent_app.transfer.sync.dav import Outdated, Refused
from agent_app.transfer.sync.resources import EMPTY, Parts, Resource, differing
from agent_app.transfer.sync.server_copy import read_entry
from agent_app.transfer.sync.session import Round
from amaya_site.accounts.batches import in_brief_batches
from tasks_app.models import Task, TaskKind


def push(sync: Round) -> bool:
    """Returns False if something must be read again first."""
    calendar = SyncedCalendar.objects.filter(pk=sync.calendar.pk)
    changes = calendar.get().unsent_changes
    taken = set(SyncedItem.objects.values_list("subject_id", flat=True))
    tasks = list(_worth_a_look(sync, has_changes=bool(changes)).order_by("pk"))
    fresh = [task.pk for task in tasks if task.pk not in taken and task.is_open and _kind(task) in sync.calendar.kinds]
    # All are named first, since a subtask refers to its parent by that name.
    in_brief_batches(fresh, lambda task_id: new_item(sync, task_id))
    items = {item.subject_id: item for item in sync.calendar.items.defer("remote", "local")}
    results = [_push_task(sync, items[task.pk], task) for task in tasks if task.pk in items]
    if changes and all(results):
        calendar.update(unsent_changes=F("unsent_changes") - changes)  # Those made meanwhile still count.
    return all(results)


def _worth_a_look(sync: Round, *, has_changes: bool) -> QuerySet[Task]:
    """Series move on by themselves. Once a day all are looked at, in case a change went unannounced."""
    tasks, last = local.tasks_of(sync.calendar), sync.calendar.synced_at_utc
    if has_changes or not last or last.date() != sync.now.date():
        return tasks
    unsettled = sync.calendar.items.filter(Q(stamp="") | Q(etag="")).values("subject_id")
    return tasks.filter(Q(series_start__gt="") | Q(pk__in=unsettled))


def new_item(sync: Round, subject_id: str) -> SyncedItem:
    """Stored before it is sent, so that sending it twice makes no second copy."""
    name = subject_id
    if SyncedItem.objects.filter(uid=f"{name}@amaya").exists():  # By an app's record of a finished occurrence.
        name = str(ULID())
    return sync.calendar.items.create(path=sync.server.path_for(name), uid=f"{name}@amaya", subject_id=subject_id)


def send(sync: Round, item: SyncedItem, parts: Parts, *, title: str, stamp: str = "") -> bool:
    names = differing(item.local if item.remote else {}, parts)
    if "times" in names:
        names.add("alarms")  # The record of its exact times vouches for them.
    changes = {name: parts.get(name, []) for name in names}
    if item.remote and changes.get("notes"):
        changes["notes"] = _description(changes["notes"][0], item, sync)
    mark = str(ULID())
    text = Resource(item.remote or EMPTY, sync.now).patched(changes, uid=item.uid, mark=mark)
    item.store(sending={"mark": mark, "remote": text, "local": parts})
    try:
        etag = sync.server.write(item.path, text, etag=item.etag)
    except Outdated:
        return False
    except Refused as refusal:
        if item.last_error != str(refusal):
            sync.report.skip(title, _("It could not be sent. %(cause)s") % {"cause": refusal})
        item.store(sending=None, last_error=str(refusal))
        return True
    item.store(etag=etag, remote=text, local=parts, stamp=stamp, sending=None, last_error="")
    sync.sent += 1
    return True


def _push_task(sync: Round, item: SyncedItem, task: Task) -> bool:
    stamp = local.stamp_of(task, sync.now)
    if item.is_gone or item.is_unread or (item.etag and item.stamp == stamp):
        return True
    parts = local.parts_of(task, sync.now)
    if item.etag and not differing(item.local, parts) - {local.OWED, local.SCHEDULE}:
        item.store(local=parts, stamp=stamp)
        return True
    return send(sync, item, parts, title=task.title, stamp=stamp)


def _kind(task: Task) -> str:
    return "VEVENT" if task.kind == TaskKind.EVENT else "VTODO"


def _description(line: str, item: SyncedItem, sync: Round) -> list[str]:
    """Notes also show the entry's place, link and tags, which must not be written a second time."""
    bare = read_entry(Resource(item.remote, sync.now).patched({"notes": []}, uid=item.uid, mark=""), sync.now)
    shown = bare.fields["content"].split("\n\n") if bare and bare.fields["content"] else []
    escaped = {vText(paragraph).to_ical().decode() for paragraph in shown}
    own = [paragraph for paragraph in line.partition(":")[2].split(r"\n\n") if paragraph not in escaped]
    return ["DESCRIPTION:" + r"\n\n".join(own)] if own else []
