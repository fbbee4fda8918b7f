"""Results and stored settings as JSON. Every process loads this, so it does without pydantic."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time
from typing import Any

from django.utils import timezone
from django.utils.functional import Promise


def jsonable(value: Any) -> Any:
    """Plain JSON, with every instant in the user's zone."""
    match value:
        case str() | int() | None:
            return value
        case datetime():
            return timezone.localtime(value).isoformat(timespec="seconds")
        case date():
            return value.isoformat()
        case time():
            return value.isoformat(timespec="minutes")
        case Promise():
            return str(value)
        case _ if isinstance(value, Mapping) or hasattr(value, "model_dump"):
            return {key: jsonable(item) for key, item in dict(value).items()}
        case list() | tuple():
            return [jsonable(item) for item in value]
    return {f.name: jsonable(getattr(value, f.name)) for f in fields(value)} if is_dataclass(value) else value
