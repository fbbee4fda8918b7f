"""The ids of rows. Migrations name this module, so it cannot move."""

from django.db import models
from ulid import ULID


def new_id() -> str:
    return str(ULID())


def ulid_primary_key() -> "models.CharField[str, str]":
    return models.CharField(primary_key=True, max_length=26, default=new_id, editable=False)
