"""The argument types that tools share."""

from datetime import date, datetime, time
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema

from amaya_site.accounts.scope import current_user
from amaya_site.times import as_instant, instant, local_day

_AS_STRING = WithJsonSchema({"type": "string"})


def doc(description: str, **limits: Any) -> Any:
    """Describes an argument to the model: `Annotated[int, doc("…", ge=1)]`."""
    return Field(description=description, **limits)


def lowercase(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def parse_moment(value: object) -> date | datetime:
    """ISO 8601, in the user's zone unless it has an offset. A bare date stays a date."""
    try:
        text = str(value).strip().upper()
        parsed = date.fromisoformat(text) if len(text) <= len("2031-03-08") else datetime.fromisoformat(text)
        if not isinstance(value, str) or not 1900 <= parsed.year <= 2999:
            raise ValueError
    except ValueError:
        raise ValueError("use an ISO 8601 date or time that exists, such as 2031-03-08 or 2031-03-08T15:00") from None
    return instant(parsed) if isinstance(parsed, datetime) else parsed


def _parse_task_moment(value: object) -> date | datetime:
    """Like `parse_moment`, but a time with no offset stays naive, since the task may be pinned to another zone."""
    moment = parse_moment(value)
    if isinstance(moment, datetime) and (written := datetime.fromisoformat(str(value).strip().upper())).tzinfo is None:
        return written
    return moment


def _parse_day(value: object) -> date:
    return local_day(parse_moment(value), current_user().zone)


def _parse_clock(value: object) -> time:
    try:
        return time.fromisoformat(str(value).strip().replace("：", ":").zfill(5)).replace(tzinfo=None)
    except ValueError:
        raise ValueError("use a time such as 08:30") from None


Moment = Annotated[date | datetime, PlainValidator(parse_moment), _AS_STRING]
TaskMoment = Annotated[date | datetime, PlainValidator(_parse_task_moment), _AS_STRING]
# A bare date means the user's default hour on that day.
Instant = Annotated[datetime, PlainValidator(lambda value: as_instant(parse_moment(value))), _AS_STRING]
Day = Annotated[date, PlainValidator(_parse_day), _AS_STRING]
Clock = Annotated[time, PlainValidator(_parse_clock), _AS_STRING]
# Read by the tool, so that a refusal is a sentence for the user rather than a schema error.
Hours = Annotated[
    Any, WithJsonSchema({"type": "string", "description": "Like mon-fri 09:00-12:00, 13:00-17:00; sat 10:00-14:00"})
]
PriorityName = Annotated[Literal["high", "medium", "low", "none"], BeforeValidator(lowercase)]
