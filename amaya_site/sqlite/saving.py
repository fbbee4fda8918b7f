"""The INSERT or UPDATE of one row, without the query compiler, which is most of what `save()` costs.

Fields still prepare their own values, and signals are still sent.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connections
from django.db.models import Field, Model


def row_insert(row: Model, fields: Sequence[Field], *, using: str, raw: bool) -> int:
    """Returns the id that SQLite gave it."""
    connection = connections[using]
    values = [
        field.get_db_prep_save(getattr(row, field.attname) if raw else field.pre_save(row, add=True), connection)
        for field in fields
    ]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{row._meta.db_table}" ({columns}) VALUES ({places})', values)
        return cursor.lastrowid


def row_update(row: Model, changes: dict[Field, Any], *, using: str) -> bool:
    """False if the row is not there."""
    connection, key = connections[using], row._meta.pk
    values = [field.get_db_prep_save(value, connection) for field, value in [*changes.items(), (key, row.pk)]]
    columns = ", ".join(f'"{field.column}" = %s' for field in changes)
    with connection.cursor() as cursor:
        cursor.execute(f'UPDATE "{row._meta.db_table}" SET {columns} WHERE "{key.column}" = %s', values)
        return cursor.rowcount > 0
