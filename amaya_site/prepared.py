"""Queries whose SQL is built once, for the few that run at every message or ring.

The ORM takes several times longer to build a query than SQLite takes to run it.
"""

import json
from collections.abc import Callable, Sequence
from contextvars import Context
from datetime import date, datetime, timedelta
from functools import lru_cache, wraps
from inspect import signature
from itertools import product
from typing import Any, ParamSpec, TypeVar, get_origin

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import CharField, DateField, DateTimeField, Expression, QuerySet
from django.db.models.expressions import RawSQL

P = ParamSpec("P")
Row = TypeVar("Row")
T = TypeVar("T")

_FIELDS = {str: CharField, datetime: DateTimeField, date: DateField, list: CharField}
_declared: list[tuple[Callable[..., object], Callable[..., object]]] = []


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Makes a function that builds a queryset into one that returns its rows.

    `build` gets a placeholder for each text, date, time or list of texts, which it may only hand to a lookup,
    with or without a `timedelta` added. Numbers, booleans and None come as they are: each value has its own SQL.
    It must depend on nothing but its arguments: not on the clock, a setting or the user.
    """

    @lru_cache(maxsize=16)
    def statement(names: tuple[str, ...], shapes: tuple[Any, ...]) -> _Statement:
        values = [_Placeholder(n, shape) if shape in _FIELDS else shape for n, shape in enumerate(shapes)]
        unnamed = len(values) - len(names)
        by_name = dict(zip(names, values[unnamed:], strict=True))
        # In an empty context no user is in scope, so nothing of one user's can end up in everyone's SQL.
        return Context().run(lambda: _Statement(build(*values[:unnamed], **by_name)))  # type: ignore[arg-type]

    @wraps(build)
    def fetch(*args: P.args, **kwargs: P.kwargs) -> list[Row]:
        values = [*args, *kwargs.values()]
        return statement(tuple(kwargs), tuple(map(_shape, values))).fetch(values)

    _declared.append((build, statement))
    return fetch


def prepare_all() -> None:
    """Builds now the SQL of every query that takes only placeholders and booleans, so that forked workers have it."""
    for build, statement in _declared:
        parameters = signature(build).parameters.values()
        kinds = [get_origin(one.annotation) or one.annotation for one in parameters]
        names = tuple(one.name for one in parameters if one.kind is one.KEYWORD_ONLY)
        if all(kind in _FIELDS or kind is bool for kind in kinds):
            for shapes in product(*((False, True) if kind is bool else (kind,) for kind in kinds)):
                statement(names, shapes)


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def among(texts: Sequence[str]) -> RawSQL:
    """For an `__in` lookup of any length. The ORM is slow to take thousands of values one by one."""
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(texts)])


def _shape(value: object) -> object:
    if value is None or isinstance(value, int):
        return value
    for kind in _FIELDS:
        if isinstance(value, kind):
            return kind
    raise TypeError(f"A prepared query cannot take a {type(value).__name__}.")


class _Placeholder(Expression):
    def __init__(self, position: int, kind: type, offset: timedelta = timedelta(0)) -> None:
        super().__init__(output_field=_FIELDS[kind]())
        self.position, self.kind, self.offset = position, kind, offset

    def __add__(self, span: Any) -> Any:
        return _Placeholder(self.position, self.kind, self.offset + span)

    def __sub__(self, span: Any) -> Any:
        return self + -span

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "(SELECT value FROM json_each(%s))" if self.kind is list else "%s", [self]

    def parameter(self, values: list[Any], connection: BaseDatabaseWrapper) -> Any:
        value = values[self.position]
        if self.kind is list:
            return json.dumps(value)
        return self.output_field.get_db_prep_value(value + self.offset if self.offset else value, connection)


class _Statement:
    def __init__(self, queryset: QuerySet) -> None:
        self._queryset = queryset
        self._compiler = queryset.query.chain().get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()
        columns = [expression for expression, *_ in self._compiler.select[: self._compiler.col_count]]
        converters = self._compiler.get_converters(columns)
        vars(self._compiler)["get_converters"] = lambda columns: converters

    def fetch(self, values: list[Any]) -> list[Any]:
        connection = connections[self._queryset.db]
        parameters = [
            one.parameter(values, connection) if isinstance(one, _Placeholder) else one for one in self._parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            rows = cursor.fetchall()
        return self._converted(rows, connection) if rows else []

    def _converted(self, rows: list[Any], connection: BaseDatabaseWrapper) -> list[Any]:
        """The ORM turns them into instances or values as usual, by a copy of the compiler that has them ready."""

        def fetched(*_: Any, **__: Any) -> list[list[Any]]:
            return [rows]

        compiler = _copy(self._compiler, using=connection.alias, connection=connection, execute_sql=fetched)
        query = _copy(self._queryset.query, get_compiler=lambda *_, **__: compiler)
        return list(_copy(self._queryset, _db=connection.alias, _query=query))


def _copy(original: T, **changes: Any) -> T:
    """Shallow. A queryset's own ways of copying itself either clone its whole query or run it."""
    duplicate = object.__new__(type(original))
    vars(duplicate).update(vars(original), **changes)
    return duplicate
