"""Adds an archive's rows to what the user has. A row that is here already is never changed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import CASCADE, DO_NOTHING, AutoField, Field, ForeignKey, Model, Q, UniqueConstraint
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.transfer.archive import model_rules
from agent_app.transfer.archive.layout import columns_of, links_of, to_json
from agent_app.transfer.entries import digest
from agent_app.transfer.report import Report
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import shorten

# A model, and one of its primary keys.
Reference = tuple[type[Model], Any]

_UNFIT = (AmayaError, IntegrityError, ValidationError, ValueError, TypeError, LookupError, OverflowError, OSError)


@dataclass
class Loader:
    report: Report
    now: datetime
    here: dict[Reference, Any] = field(default_factory=dict)  # The key here, for each key in the archive.
    # Links to rows that come later in the archive: whose link it is, and the target's key in the archive.
    pending_links: list[tuple[Reference, ForeignKey, Any]] = field(default_factory=list)
    _outdated: set[Reference] = field(default_factory=set)  # Here, but changed since the export.
    _by_content: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    added: list[Reference] = field(default_factory=list)  # By their keys here.

    def prepare(self, model: type[Model]) -> None:
        """Rows that are merely numbered can be told only by their content. Call it outside any transaction."""
        if _is_numbered(model):
            for row in model._base_manager.order_by("-pk").iterator():
                self._by_content[row_digest(row)].append(row.pk)

    def load(self, model: type[Model], record: Any) -> None:
        try:
            with user_atomic():
                self._load(_build(model, record))
        except _UNFIT as error:
            name = record.get("title") or record.get(model._meta.pk.attname) if isinstance(record, dict) else ""
            cause = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
            self.report.skip(shorten(f"{model._meta.label_lower} {name or ''}".strip(), 100), shorten(cause, 200))

    def link(self, pending: tuple[Reference, ForeignKey, Any]) -> None:
        (model, pk), link, target = pending
        if (target := self._resolve(link, target)) is not None:
            model._base_manager.filter(pk=pk).update(**{link.attname: target})

    def _load(self, row: Model) -> None:
        model, reference = type(row), (type(row), row.pk)
        if self._belongs_to_outdated(row):
            self._outdated.add(reference)
            self.report.unchanged += 1
            return
        later = self._point_links_here(row)
        changes = model_rules.settled(row, self.now)
        if twin := self._twin(row):
            self.here[reference] = twin.pk
            ignored = {*changes, *(link.attname for link, _target in later)}
            if row_digest(twin, without=ignored) != row_digest(row, without=ignored):
                self._outdated.add(reference)
            self.report.unchanged += 1
            return
        model_rules.check(row)
        self._insert(row, changes)
        self.here[reference] = row.pk
        self.added.append((model, row.pk))
        self.pending_links += [((model, row.pk), link, target) for link, target in later]

    def _insert(self, row: Model, changes: dict[str, Any]) -> None:
        warning = model_rules.warning(row, changes)
        for name, value in changes.items():
            setattr(row, name, value)
        if _is_numbered(type(row)):
            row.pk = None
        row.save_base(raw=True, force_insert=True)
        self.report.added += 1
        if warning:
            self.report.notes.append(warning)

    def _belongs_to_outdated(self, row: Model) -> bool:
        """The old reminders of a task that has been moved since, say, must not come back."""
        owners = (link for link in links_of(type(row)) if link.remote_field.on_delete in (CASCADE, DO_NOTHING))
        is_part = type(row) not in model_rules.INDEPENDENT
        return is_part and any((link.related_model, getattr(row, link.attname)) in self._outdated for link in owners)

    def _point_links_here(self, row: Model) -> list[tuple[ForeignKey, Any]]:
        """Returns the optional links whose targets have not come yet, and leaves those empty."""
        later = []
        for link in links_of(type(row)):
            if (target := getattr(row, link.attname)) is None:
                continue
            setattr(row, link.attname, found := self._resolve(link, target))
            if found is None and not link.null:
                raise InvalidInput(_("What it belongs to is missing."))
            if found is None:
                later.append((link, target))
        return later

    def _resolve(self, link: ForeignKey, target: Any) -> Any:
        model = link.related_model
        assert isinstance(model, type)
        if (model, target) in self.here or _is_numbered(model):
            return self.here.get((model, target))
        return target if model._base_manager.filter(pk=target).exists() else None

    def _twin(self, row: Model) -> Model | None:
        model = type(row)
        if _is_numbered(model) and (alike := self._by_content[row_digest(row)]):
            return model._base_manager.filter(pk=alike.pop()).first()
        found = (model._base_manager.filter(lookup).first() for lookup in _lookups(row))
        return next(filter(None, found), None)


def _build(model: type[Model], record: Any) -> Model:
    """A column that the archive lacks takes its default, and one that this version lacks is left out."""
    if not isinstance(record, dict) or model._meta.pk.attname not in record:
        raise InvalidInput(_("It has no id."))
    columns = columns_of(model)
    return model(**{name: _value(columns[name], raw) for name, raw in record.items() if name in columns})


def _value(column: Field, raw: Any) -> Any:
    value = column.to_python(raw)
    if column.choices and value not in (None, "", *dict(column.flatchoices)):
        raise InvalidInput(_("“%(value)s” is not a valid %(name)s.") % {"value": value, "name": column.name})
    if isinstance(value, datetime):
        return (value if timezone.is_aware(value) else timezone.make_aware(value)).astimezone(UTC)
    return value


def _is_numbered(model: type[Model]) -> bool:
    return isinstance(model._meta.pk, AutoField)


def _lookups(row: Model) -> Iterator[Q]:
    """The ways in which a row that is here could be this one: by each set of columns that no two rows share."""
    for names, condition in _keys(type(row)):
        values = {name: row.serializable_value(name) for name in names}
        if None not in values.values():
            yield Q(**values) & condition


@cache
def _keys(model: type[Model]) -> list[tuple[Sequence[str], Q]]:
    meta = model._meta
    single = [(column.name,) for column in meta.concrete_fields if column.unique and not isinstance(column, AutoField)]
    constraints = [*meta.constraints, *model_rules.UNDECLARED_KEYS.get(model, ())]
    unique = [one for one in constraints if isinstance(one, UniqueConstraint) and one.fields]
    return [
        *((names, Q()) for names in (*single, *meta.unique_together)),
        *((one.fields, one.condition or Q()) for one in unique),
    ]


def row_digest(row: Model, without: Set[str] = frozenset()) -> str:
    names = columns_of(type(row)).keys() - {row._meta.pk.attname} - without
    return digest(
        row._meta.label, json.dumps({name: getattr(row, name) for name in names}, default=to_json, sort_keys=True)
    )
