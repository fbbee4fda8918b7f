"""What the archive holds, and how a value is written in it."""

import base64
import hashlib
from datetime import date, time, timedelta
from pathlib import PurePosixPath
from typing import Any

from django.apps import apps
from django.db.models import Field, ForeignKey, Model
from django.utils.duration import duration_iso_string

from agent_app.memory.models import DERIVED_MODELS
from agent_app.models import AnsweredCall, ApiToken, InboxEntry
from agent_app.transfer.models import PARCELS_FOLDER, Feed, Parcel, SyncedCalendar, SyncedItem
from amaya_site.accounts.databases import CACHE_FOLDER, DATABASE_FILE
from amaya_site.accounts.models import User
from amaya_site.accounts.router import user_app_labels
from schedule_app.models import ChannelState, OutboxMessage, Proposal, RingCursor

FORMAT = "amaya"
# Raise it when an older Amaya would misread the file. A new table or column does not call for that.
VERSION = 2

# Messages under way, which would be handled or sent again; what is rebuilt; and secrets.
LEFT_OUT: tuple[type[Model], ...] = (
    InboxEntry,
    OutboxMessage,
    ChannelState,
    Parcel,
    Proposal,
    RingCursor,
    *DERIVED_MODELS,
    Feed,
    ApiToken,
    AnsweredCall,
    SyncedCalendar,
    SyncedItem,
)
_FOLDERS_LEFT_OUT = ("spool", CACHE_FOLDER, PARCELS_FOLDER)
# Who the user is and what they may do are this installation's to say.
_NOT_SETTINGS = ("user_id", "telegram_user_id", "login", "is_owner", "is_suspended", "created_at_utc", "updated_at_utc")


def archived_models() -> list[type[Model]]:
    """Each after those that it points at. Where optional links form a circle, one of them points ahead."""
    every = apps.get_models(include_auto_created=True)
    models = [one for one in every if one._meta.app_label in user_app_labels() and one not in LEFT_OUT]
    ordered: list[type[Model]] = []
    while waiting := [model for model in models if model not in ordered]:
        ordered.append(min(waiting, key=lambda model: _links_into(waiting, model)))
    return ordered


def _links_into(waiting: list[type[Model]], model: type[Model]) -> tuple[bool, bool]:
    """Whether it has a required link, and any link, to another of them."""
    links = [link for link in links_of(model) if link.related_model in waiting and link.related_model is not model]
    return any(not link.null for link in links), bool(links)


def columns_of(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.concrete_fields if not field.generated}


def links_of(model: type[Model]) -> list[ForeignKey]:
    return [field for field in model._meta.concrete_fields if isinstance(field, ForeignKey)]


def setting_fields() -> list[Field]:
    return [field for field in User._meta.concrete_fields if field.name not in _NOT_SETTINGS]


def is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and "\x00" not in name


def is_archived_file(name: str) -> bool:
    """`name` is relative to the user's folder."""
    parts = PurePosixPath(name.lower()).parts
    is_amayas_own = not parts or parts[0].startswith((DATABASE_FILE, ".")) or parts[0] in _FOLDERS_LEFT_OUT
    return is_inside(name) and not is_amayas_own


def file_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def to_json(value: Any) -> str:
    """For what JSON has no type for, in the form that the field's `to_python` reads."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)
