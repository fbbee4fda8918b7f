"""Setting push up, trying every channel, and telling the user of one that keeps failing."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from ulid import ULID

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import InvalidInput
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.logs import preview, redact
from schedule_app import outbox
from schedule_app.channels.base import ChannelError, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.channels.sender import Note, Sender, all_senders
from schedule_app.models import ChannelState
from schedule_app.reminders.steps import CHAT, PUSH, Stage, ladder_lines, senders_for, stages
from tasks_app.models import Priority

_FAILURES_TO_REPORT = 3
_REPORT_AFTER = timedelta(minutes=5)


def push_setup() -> Outgoing:
    """It holds the user's topic, so it goes only to the outbox, never into a receipt or a tool's result."""
    installed = [sender for sender in all_senders().values() if sender.is_push and sender.is_installed()]
    parts = [f"{bold(sender.label)}\n{text}" for sender in installed if (text := sender.instructions())]
    if not parts and not senders_for(PUSH):
        return Outgoing.plain(_("Push cannot reach you yet. The owner must set NTFY_URL or PUSHOVER_TOKEN."))
    return Outgoing("\n\n".join([bold(_("📲 Push is on")), *parts, escape(_("Send /test to hear it ring."))]))


def address_clean(sender: Sender, address: str, *, by_owner: bool) -> str:
    if sender.owner_only and not by_owner:
        raise InvalidInput(_("Only the owner can enter an address that the server will call."))
    return address and sender.clean_address(address)


@user_transaction
def address_set(sender: Sender, address: str, *, by_owner: bool, now: datetime) -> None:
    """An empty address removes it."""
    sender.store_address(address_clean(sender, address, by_owner=by_owner))
    event_record("channel_address_changed", at=now, channel=sender.name)


def cause_of(error: ChannelError, sender: Sender) -> str:
    """Fit to log and to show, even if the service has quoted the user's address."""
    return preview(redact(redact(str(error), [sender.address])))


def failure_note(sender: Sender, error: ChannelError, *, now: datetime) -> None:
    """Tells the user once in each spell of failures."""
    state, _created = ChannelState.objects.get_or_create(channel=sender.name)
    since = state.failing_since_utc or now
    state.store(failures=state.failures + 1, failing_since_utc=since)
    keeps_failing = state.failures >= _FAILURES_TO_REPORT and (error.permanent or now - since >= _REPORT_AFTER)
    if keeps_failing and not state.failure_is_reported:
        state.store(failure_is_reported=True)
        text = _("⚠️ %(channel)s keeps failing, so do not count on it for now. Send /test to try it again.\n%(cause)s")
        outbox.post(Outgoing.plain(text % {"channel": sender.label, "cause": cause_of(error, sender)}))


def success_note(sender: Sender) -> None:
    if state := ChannelState.objects.filter(pk=sender.name, failures__gt=0).first():
        if state.failure_is_reported:
            outbox.post(Outgoing.plain(_("✅ %(channel)s works again.") % {"channel": sender.label}))
        state.store(failures=0, failing_since_utc=None, failure_is_reported=False)


@user_transaction
def trial_start(*, now: datetime) -> None:
    """Each channel's own job sends its trial, so one that hangs holds up nothing. The report fills in as they do."""
    key = str(ULID())
    ChannelState.objects.update(trial_due_at_utc=None)
    for name in filter(senders_for, all_senders()):
        trial = {"trial_key": key, "trial_due_at_utc": now, "trial_error": ""}
        ChannelState.objects.update_or_create(channel=name, defaults=trial)
        wake(name)
    _report_trial(key)


def trial_due(sender: Sender) -> datetime | None:
    return ChannelState.objects.filter(pk=sender.name).values_list("trial_due_at_utc", flat=True).first()


def trial_send(sender: Sender) -> None:
    if (state := ChannelState.objects.filter(pk=sender.name, trial_due_at_utc__isnull=False).first()) is None:
        return
    try:
        for note in _trial_notes(sender, state.trial_key):
            sender.send(note)
    except ChannelError as error:
        _trial_finish(sender, state.trial_key, cause_of(error, sender))
    except Exception as error:  # Left due, it would be tried for ever.
        _trial_finish(sender, state.trial_key, f"Internal error: {type(error).__name__}")
    else:
        _trial_finish(sender, state.trial_key, "")


def _carriers(stage: Stage) -> list[Sender]:
    return list(dict.fromkeys(sender for medium in stage.media for sender in senders_for(medium)))


def _trial_notes(sender: Sender, key: str) -> list[Note]:
    """One for each priority that uses the channel, as loud as the real one. If none does, it may still stand in."""
    used: dict[str, list[str]] = {}
    for stage in stages():
        if sender in _carriers(stage):
            used.setdefault(stage.priority, []).append(stage.label)
    bodies = {
        priority: _("This is how a reminder reaches you here: %(steps)s") % {"steps": " / ".join(labels)}
        for priority, labels in used.items()
    } or {Priority.HIGH: _("This is how a High reminder reaches you here.")}
    return [
        Note(_("A test from Amaya"), body, priority, f"{key}.{priority}", is_trial=True)
        for priority, body in bodies.items()
    ]


def _stage_line(stage: Stage, states: dict[str, ChannelState]) -> str:
    marks = []
    for sender in _carriers(stage):
        state = states.get(sender.name)
        mark = "➖" if state is None else "⏳" if state.trial_due_at_utc else "❌" if state.trial_error else "✅"
        marks.append(f"{mark} {sender.label}")
    if CHAT in stage.media or not marks:
        marks.insert(0, f"✅ {pgettext('channel', 'Chat')}")
    return f"{stage.label}{_(': ')}{'  '.join(marks)}"


@user_transaction
def _trial_finish(sender: Sender, key: str, error: str) -> None:
    if ChannelState.objects.filter(pk=sender.name, trial_key=key).update(trial_due_at_utc=None, trial_error=error):
        _report_trial(key)
    if not error:
        success_note(sender)


def _report_trial(key: str) -> None:
    states = {state.channel: state for state in ChannelState.objects.filter(trial_key=key)}
    lines = [_("✅ Chat: this message arrived.")]
    for name, sender in all_senders().items():
        if (state := states.get(name)) is None:
            if name == "email" or (current_user().push and sender.is_installed() and not sender.owner_only):
                lines.append(_("➖ %(channel)s: not set up.") % {"channel": sender.label})
        elif state.trial_due_at_utc:
            lines.append(_("⏳ %(channel)s: sending…") % {"channel": sender.label})
        elif state.trial_error:
            values = {"channel": sender.label, "cause": state.trial_error}
            lines.append(_("❌ %(channel)s: did not go through. %(cause)s") % values)
        else:
            lines.append(_("✅ %(channel)s: the service took it. Check that it came.") % {"channel": sender.label})
    if not current_user().push:
        lines.append(_("➖ Push is off. Send /push to turn it on."))
    lines += ["", *(_stage_line(stage, states) for stage in stages())]
    parts = [bold(_("A test from Amaya")), *map(escape, lines), "", *map(escape, ladder_lines())]
    outbox.post(Outgoing("\n".join(parts)), key=f"trial:{key}")
