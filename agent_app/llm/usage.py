"""Books each model call to the user in scope, and reads the totals back."""

import logging
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy

from agent_app.llm.base import LLMRequest, LLMResponse, Message
from agent_app.models import ModelCall
from amaya_site.accounts.scope import user_database, without_waiting_for_disk
from amaya_site.prepared import prepared

logger = logging.getLogger(__name__)

_BYTES_PER_TOKEN = 3  # About right for Chinese, and on the safe side for English.
_PURPOSES = {
    "chat": gettext_lazy("Chat"),
    "wording": gettext_lazy("Wording reminders"),
    "transcription": gettext_lazy("Transcription"),
    "memory": gettext_lazy("Memory"),
    "tidying": gettext_lazy("Tidying memory"),
    "project": gettext_lazy("Projects"),
    "proactive": gettext_lazy("Greetings and reviews"),
}


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int
    output_tokens: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def usage_record(*, response: LLMResponse, purpose: str, seconds: float, now: datetime) -> None:
    """Never raises: the answer is already paid for, and matters more than the note of it."""
    try:
        with without_waiting_for_disk(user_database()):  # It reaches the disk when the answer is stored.
            ModelCall.objects.create(
                at_utc=now,
                day=timezone.localdate(now),
                purpose=purpose,
                model=response.model,
                input_tokens=response.input_tokens,
                output_tokens=response.output_tokens,
                duration_ms=round(seconds * 1000),
            )
    except DatabaseError as error:
        logger.error("A model call could not be booked: %s", error)


def tokens_today(*, now: datetime) -> int:
    return sum(_tokens_on(timezone.localdate(now)))


@prepared
def _tokens_on(day: date) -> QuerySet[ModelCall, int]:
    calls = ModelCall.objects.filter(day=day).order_by().values("day")
    return calls.annotate(tokens=Sum("input_tokens") + Sum("output_tokens")).values_list("tokens", flat=True)


def over_daily_limit(*, now: datetime) -> bool:
    return bool(settings.DAILY_TOKEN_LIMIT) and tokens_today(now=now) >= settings.DAILY_TOKEN_LIMIT


def usage_by_day(*, now: datetime, days: int = 7) -> dict[date, Usage]:
    """Each of the user's last `days` days, today first, the idle ones included."""
    span = [timezone.localdate(now) - timedelta(days=age) for age in range(days)]
    totals = _totals("day", now, days)
    return {day: totals.get(day, Usage(0, 0, 0)) for day in span}


def purpose_in_words(purpose: str) -> str:
    return str(_PURPOSES.get(purpose, purpose))


def usage_by_purpose(*, now: datetime, days: int = 1) -> dict[str, Usage]:
    """The costliest first."""
    return dict(sorted(_totals("purpose", now, days).items(), key=lambda entry: -entry[1].tokens))


def with_estimated_tokens(response: LLMResponse, request: LLMRequest) -> LLMResponse:
    """Some servers report no usage, and the limits must hold for them too."""
    if response.input_tokens:
        return response
    asked = [request.system, *map(str, request.tools), *map(_text, request.messages)]
    answered = response.message.reasoning + _text(response.message)
    return replace(response, input_tokens=_estimate("".join(asked)), output_tokens=_estimate(answered))


def _totals(field: str, now: datetime, days: int) -> dict:
    recent = ModelCall.objects.filter(day__gt=timezone.localdate(now) - timedelta(days=days)).order_by()
    rows = recent.values_list(field).annotate(Count("pk"), Sum("input_tokens"), Sum("output_tokens"))
    return {key: Usage(*sums) for key, *sums in rows}


def _text(message: Message) -> str:
    return message.content + "".join(call.name + call.arguments for call in message.calls)


def _estimate(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN
