"""A short conversation, what Amaya remembers, and what the model cost."""

import json
import random
from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from agent_app.demo.tasks import at, day
from agent_app.memory import working
from agent_app.memory.facts import fact_remember
from agent_app.models import ConversationMessage, ModelCall, Turn

Role = ConversationMessage.Role


def talk_create(now: datetime) -> None:
    _turn(
        now - timedelta(hours=3),
        asked=_("Dentist tomorrow at half past ten. Remind me two hours before."),
        tool="create_task",
        arguments={"title": _("Dentist"), "start_at": f"{day(1, now)}T10:30", "remind_at": [f"{day(1, now)}T08:30"]},
        answer=_("Done. I will remind you at 08:30."),
    )
    _turn(
        now - timedelta(hours=1),
        asked=_("By the way, I am allergic to peanuts."),
        tool="remember_fact",
        arguments={"text": _("Allergic to peanuts")},
        answer=_("I will keep that in mind whenever food comes up."),
    )


def _turn(when: datetime, *, asked: str, tool: str, arguments: dict[str, Any], answer: str) -> None:
    turn = Turn.objects.create(started_at_utc=when, finished_at_utc=when)
    call = {"id": turn.pk, "name": tool, "arguments": json.dumps(arguments, ensure_ascii=False)}
    result = json.dumps({"ok": True, "result": arguments}, ensure_ascii=False)
    turn.messages.create(role=Role.USER, content=asked, at_utc=when)
    turn.messages.create(role=Role.ASSISTANT, calls=[call], at_utc=when)
    turn.messages.create(role=Role.TOOL, content=result, call_id=turn.pk, at_utc=when)
    turn.messages.create(role=Role.ASSISTANT, content=answer, at_utc=when)


def memories_create(now: datetime) -> None:
    fact_remember(text=_("Allergic to peanuts"), is_standing=True, now=now)
    runs = fact_remember(text=_("Goes running twice a week"), now=now - timedelta(days=200))
    fact_remember(text=_("Swims on Tuesdays and Thursdays"), replaces=runs, now=now - timedelta(days=14))
    memory = working.WorkingMemory()
    memory.save(working.CONTEXT, _("- Busy with the spring launch until the end of the month."))
    memory.append(working.CONTEXT, _("- Prefers meetings in the afternoon."))


def usage_create(now: datetime) -> None:
    dice = random.Random(2)
    ModelCall.objects.bulk_create(
        ModelCall(
            at_utc=min(at(offset, f"{dice.randint(8, 21):02}:00", now), now),
            day=day(offset, now),
            purpose=dice.choice(["chat", "chat", "wording"]),
            model="sample-model",
            input_tokens=dice.randint(1500, 4000),
            output_tokens=dice.randint(100, 600),
            duration_ms=dice.randint(600, 2500),
        )
        for offset in range(-13, 1)
        for _call in range(dice.randint(3, 14))
    )
