"""A ladder as data: the presets, the user's own steps, and both in plain words.

A ladder is written `0 chat, 5 chat+email, 3 chat+push x3`: minutes since the step before, channels, and how often.
"""

import re
from dataclasses import astuple, dataclass, replace
from itertools import groupby
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from amaya_site.accounts.models import LadderPreset
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from schedule_app.channels.sender import Sender, all_senders
from schedule_app.models import Channel, ScheduleItem
from schedule_app.states import LADDER
from tasks_app.models import Priority

CHAT, EMAIL, PUSH = "chat", "email", "push"
OWN_STEPS: dict[str, str] = {Priority.HIGH: "ladder_high", Priority.MEDIUM: "ladder_medium", Priority.LOW: "ladder_low"}
_MOST_STEPS = 30
_LONGEST_WAIT_MINUTES = 240
_STEP = re.compile(
    r"(\d{1,4})\s*(?:min(?:ute)?s?\b|分钟后?)?\s*([^\W\d]\w*(?:\s*\+\s*\w+)*)(?:(?:\s+x|\s*×)([1-9]\d?))?"
)
_OTHER_NAMES = {"telegram": CHAT, "聊天": CHAT, "聊天消息": CHAT, "邮件": EMAIL, "推送": PUSH, "手机推送": PUSH}
_PRESETS: dict[str, dict[str, str]] = {
    LadderPreset.GENTLE: {
        Priority.HIGH: "0 chat, 15 chat+email",
        Priority.MEDIUM: "0 chat, 30 chat",
        Priority.LOW: "0 chat",
    },
    LadderPreset.MUST_WAKE: {
        Priority.HIGH: "0 chat+push, 2 chat+email+push, 2 chat+push x13",
        Priority.MEDIUM: "0 chat+push, 5 chat+email+push, 5 chat+push x2",
        Priority.LOW: "0 chat, 5 chat",
    },
}


@dataclass(frozen=True)
class Step:
    after_seconds: float  # Counted from the delivery of the step before.
    media: tuple[str, ...]  # CHAT, PUSH, or the name of a sender.


@dataclass(frozen=True)
class Stage:
    """Steps in a row that use the same channels."""

    priority: str
    label: str
    media: tuple[str, ...]


def read_steps(text: str) -> list[Step]:
    steps: list[Step] = []
    for part in re.split("[,，;；]", text.lower()):
        if not (found := _STEP.fullmatch(part.strip())):
            raise InvalidInput(_("Write each step as minutes and channels, like this: 0 chat, 5 chat+email, 3 push x3"))
        media = tuple(dict.fromkeys(_OTHER_NAMES.get(name, name) for name in re.findall(r"\w+", found[2])))
        known = [CHAT, PUSH, *all_senders()]
        if not set(media) <= set(known):
            raise InvalidInput(_("A step can use these channels: %(names)s.") % {"names": ", ".join(known)})
        steps += [Step(int(found[1]) * 60, media)] * int(found[3] or 1)
    first, *later = (step.after_seconds / 60 for step in steps)
    if first or len(steps) > _MOST_STEPS or not all(0 < wait <= _LONGEST_WAIT_MINUTES for wait in later):
        problem = _("A ladder has up to %(steps)d steps. The first waits 0 minutes, and the others 1 to %(minutes)d.")
        raise InvalidInput(problem % {"steps": _MOST_STEPS, "minutes": _LONGEST_WAIT_MINUTES})
    return steps


def steps_for(priority: str) -> list[Step]:
    """The current user's ladder as it is set now, beginning with the first send."""
    user, priority = current_user(), Priority.LOW if priority == Priority.NONE else priority
    try:
        return read_steps(getattr(user, OWN_STEPS[priority]))
    except InvalidInput:  # They have none, or it names a channel that is gone.
        preset = _PRESETS.get(user.ladder)
    steps = read_steps(preset[priority]) if preset else _standard(priority)
    return [_with_push(step) for step in steps]


def _standard(priority: str) -> list[Step]:
    later = [tuple(sorted(medium.name.lower() for medium in media)) for media in LADDER[Priority(priority)]]
    return [Step(0, (CHAT,)), *(Step(_usual_wait(number), media) for number, media in enumerate(later))]


def _usual_wait(step: int) -> float:
    return settings.REPEAT_EVERY_SECONDS if step else settings.ESCALATE_AFTER_SECONDS


def _with_push(step: Step) -> Step:
    joins = current_user().push and EMAIL in step.media and PUSH not in step.media
    return replace(step, media=(*step.media, PUSH)) if joins else step


def ladder_to_keep(item: ScheduleItem) -> dict[str, Any]:
    """What a reminder stores as it begins to ring, so that a change of settings leaves it alone."""
    first, *later = steps_for(item.priority)
    if item.channel == Channel.EMAIL:
        first = _with_push(Step(0, tuple(dict.fromkeys(EMAIL if name == CHAT else name for name in first.media))))
    return {item.priority: [astuple(step) for step in (first, *later)]}


def steps_of(item: ScheduleItem) -> list[Step]:
    """The ladder that it began with, unless it has since been given another priority."""
    kept = item.ladder.get(item.priority) or ladder_to_keep(item)[item.priority]
    return [Step(seconds, tuple(media)) for seconds, media in kept]


def next_step(item: ScheduleItem) -> Step | None:
    return next(iter(steps_of(item)[item.step + 1 :]), None)


def seconds_to_answer(item: ScheduleItem) -> float:
    step = next_step(item)
    return step.after_seconds if step else _usual_wait(item.step)


def senders_for(medium: str) -> list[Sender]:
    """Those that can carry it to the current user now."""
    named = (one for one in all_senders().values() if one.name == medium or (medium == PUSH and one.is_push))
    return [one for one in named if (current_user().push or not one.is_push) and one.is_set_up()]


def stages() -> list[Stage]:
    """Those of all the current user's ladders."""
    found = []
    for priority in OWN_STEPS:
        for media, same in groupby(enumerate(steps_for(priority), start=1), key=lambda numbered: numbered[1].media):
            first, *later = (number for number, _step in same)
            values = {"priority": Priority(priority).label, "first": first, "last": max(later, default=first)}
            label = _("%(priority)s, steps %(first)d–%(last)d") if later else _("%(priority)s, step %(first)d")
            found.append(Stage(priority, label % values, media))
    return found


def ladder_lines() -> list[str]:
    """One sentence for each priority."""
    return [f"{Priority(priority).label}{_(': ')}{_in_words(steps_for(priority))}" for priority in OWN_STEPS]


def _in_words(steps: list[Step]) -> str:
    parts = []
    for step, same in groupby(steps):
        values = {
            "channels": " + ".join(map(_medium_name, step.media)),
            "minutes": f"{step.after_seconds / 60:.3g}",
            "times": len(list(same)),
        }
        if not step.after_seconds:
            parts.append(_("%(channels)s at once") % values)
        elif values["times"] == 1:
            parts.append(_("%(channels)s %(minutes)s min later") % values)
        else:
            parts.append(_("%(channels)s every %(minutes)s min, %(times)d times") % values)
    return " → ".join(parts)


def _medium_name(medium: str) -> str:
    if medium == CHAT:
        return pgettext("channel", "Chat")
    name = _("Push") if medium == PUSH else str(all_senders()[medium].label)
    return name if senders_for(medium) else _("%(channel)s (not set up)") % {"channel": name}
