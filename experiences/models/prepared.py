"""Queries whose SQL is written once.

Django takes longer to build a small query than the database takes to answer it, and every request from
an agent makes the same few queries.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


class Prepared(Generic[M]):
    """`build` makes the queryset from numbers and texts, which it must pass to its filters unchanged."""

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self._build = build
        self._written: dict[tuple[type, ...], tuple[type[M], str, tuple[Any, ...], list[Any]]] = {}

    def __call__(self, *values: int | str) -> list[M]:
        kinds = tuple(map(type, values))
        if kinds not in self._written:
            stand_ins = [kind(-(10**9) - place) for place, kind in enumerate(kinds)]
            queryset = self._build(*stand_ins)
            self._written[kinds] = queryset.model, *queryset.query.sql_with_params(), stand_ins
        model, sql, parameters, stand_ins = self._written[kinds]
        own = dict(zip(stand_ins, values, strict=True))
        return list(model._default_manager.raw(sql, [own.get(each, each) for each in parameters]))
