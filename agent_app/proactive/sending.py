"""Starts a conversation, in two steps, so that the slow queue is woken only when there is something to say."""

import logging
from dataclasses import astuple, replace
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.llm import gateway
from agent_app.llm.base import LLMError, LLMRequest, Message
from agent_app.memory.notices import notice_record
from agent_app.proactive import JOB
from agent_app.proactive.active_hours import times_learn
from agent_app.proactive.backoff import MOST_IGNORED, SENT, Attention
from agent_app.proactive.briefings import Brief, brief_for
from agent_app.proactive.kinds import Kind
from agent_app.proactive.misses import Misses, draw, has_new_miss, subject_id_of
from agent_app.proactive.redrawing import outbox_key
from agent_app.proactive.timing import STALE_AFTER, Slot, next_slot, slot_close
from agent_app.weather.forecast import SOURCE, day_text, forecast_for
from agent_app.weather.places import has_home, home_place
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import AmayaError
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.text import one_line, render_text, shorten, when_text, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape, italic, plain_text
from schedule_app.channels.routing import home_channel
from schedule_app.channels.terminal import terminal_is_open
from schedule_app.history import misses_mark_raised
from schedule_app.models import Channel

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 20
MAX_OPENING_CHARS = 300
_PENDING_SLOT = "proactive_wanted"  # A bookmark: the time of the slot that has something to say.


def next_check(now: datetime) -> datetime | None:
    """A slot that waits for the slow queue is looked at again only when it has gone stale."""
    if (slot := next_slot(now)) is None:
        return None
    return slot.stale_at if bookmark_get(_PENDING_SLOT) == slot.at else slot.at


def check_slot(now: datetime) -> None:
    """Decides, with no network, whether the slot that has come is worth a message."""
    if (slot := next_slot(now)) is None or slot.at > now:
        return
    attention = Attention.read()
    if _may_send(slot, attention, now) and _has_news(slot.kind, brief_for(slot.kind, attention, now=now)):
        bookmark_set(_PENDING_SLOT, at=slot.at)
    else:
        _close(slot, now)
    wake(JOB)


def next_briefing(now: datetime) -> datetime | None:
    wanted = bookmark_get(_PENDING_SLOT)
    slot = next_slot(now) if wanted and wanted + STALE_AFTER > now else None
    return wanted if slot and slot.at == wanted else None


def send_briefing(now: datetime) -> None:
    if (slot := next_slot(now)) is None or slot.at != bookmark_get(_PENDING_SLOT):
        return
    _close(slot, now)  # First, so that a fault further on costs one greeting, not a model call at every retry.
    attention = Attention.read()
    brief = brief_for(slot.kind, attention, now=now)
    if not _may_send(slot, attention, now) or not _has_news(slot.kind, brief):
        return
    if slot.kind == Kind.MORNING:
        brief = replace(brief, lines=[*_weather_lines(), *brief.lines])
    if not (brief.lines or brief.misses):
        return
    # A model's cheerful opening could make light of a miss.
    if not brief.misses and attention.deserves_the_model(now):
        brief = replace(brief, opening=_opening_by_model(slot.kind, brief, now) or brief.opening)
    slot = replace(slot, is_extra=slot.is_extra or not attention.has_room_for(slot.kind, now))
    _send(slot, brief, is_last=attention.ignored + 1 == MOST_IGNORED)


def _may_send(slot: Slot, attention: Attention, now: datetime) -> bool:
    if home_channel() != Channel.TELEGRAM and not terminal_is_open():
        return False
    if not slot.is_extra and attention.has_room_for(slot.kind, now):
        return True
    return attention.has_room_for_a_miss(slot.kind, now) and has_new_miss(now)


def _has_news(kind: Kind, brief: Brief) -> bool:
    """The weather alone is news only to someone who has asked for a greeting at a set time."""
    return bool(brief.lines or brief.misses) or (kind == Kind.MORNING and bool(kind.chosen_time) and has_home())


def _close(slot: Slot, now: datetime) -> None:
    slot_close(slot)
    times_learn(now=now)
    wake(JOB)


def _weather_lines() -> list[str]:
    if not has_home():
        return []
    try:
        forecast = forecast_for(home_place(), days=1)
    except AmayaError as error:
        logger.warning("The greeting goes out without the weather: %s", type(error).__name__)
        return []
    text = day_text(forecast.days[0])
    return [escape(f"🌡 {forecast.place}: {text} ({SOURCE})")] if text else []


def _opening_by_model(kind: Kind, brief: Brief, now: datetime) -> str:
    """The request offers no tools, so a title that reads like an order can do nothing."""
    if not gateway.model_is_configured():
        return ""
    request = LLMRequest(
        system=render_text("prompts/proactive.txt", user=current_user(), kind=kind.value, clock=when_text(now)),
        messages=[Message("user", plain_text("\n".join(brief.lines)).strip())],
        purpose="proactive",
        timeout_seconds=TIMEOUT_SECONDS,
    )
    try:
        return shorten(one_line(gateway.ask(request).message.content), MAX_OPENING_CHARS)
    except LLMError as error:
        logger.warning("The %s message goes out with its plain opening: %s", kind, error)
        return ""


@user_transaction
def _send(slot: Slot, brief: Brief, *, is_last: bool) -> None:
    now, raised = timezone.now(), [Misses.of(entries) for entries in brief.misses]
    miss_lines, rows = draw(raised, now)
    lines = [escape(brief.opening), *(["", *miss_lines] if raised else []), *brief.lines]
    if is_last:
        lines += ["", italic(_("I will stop checking in until I hear from you. Your reminders carry on."))]
    html, mute = "\n".join(lines), Button(_("🔕 No more of these"), f"mute:{slot.kind}")
    rows += [[button] for button in [*brief.buttons, mute]]
    details: dict[str, Any] = {"misses": [astuple(one) for one in raised], "extra": slot.is_extra} if raised else {}
    sent = event_record(SENT, at=now, kind=slot.kind.value, about=list(brief.about), **details)
    if raised:  # It waits out an outage, since the miss now counts as raised. So it keeps its dates.
        outbox.post(Outgoing(with_near_days(html, keeps_dates=True), rows), key=outbox_key(sent))
    else:
        outbox.post(Outgoing(with_near_days(html), rows), expires_at=slot.stale_at)
    misses_mark_raised((entry for entries in brief.misses for entry in entries), now=now)
    about = {subject_id_of(entries[0]): entries[0].title for entries in brief.misses} | brief.about
    ids = "".join(f"; “{shorten(title, 30)}” has the id {subject_id}" for subject_id, title in about.items())
    notice_record(f"{plain_text(html)}\n(sent unasked; {slot.kind.setting_name} controls it{ids})", now=now)
