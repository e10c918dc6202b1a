"""Tables to and from JSON lines, using the models as they were when the backup was made."""

import base64
import gzip
import json
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, JSONField, Model

from experiences.services.errors import Refused

PART_BYTES = 2 * 1024**2

Tables = dict[str, type[Model]]


def tables_at(migrations: Iterable[tuple[str, str]], what: str) -> Tables:
    loader, nodes = MigrationLoader(None), sorted(migrations)
    if unknown := [node for node in nodes if node not in loader.graph.nodes]:
        raise Refused(
            f"{what} is from a newer release: it has migration {'.'.join(unknown[0])}. Upgrade first."
        )
    models = loader.graph.make_state(nodes, real_apps=set()).apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in models if m._meta.managed and not m._meta.proxy}


def _fields(table: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in table._meta.concrete_fields}


def _plain(value: object) -> str:
    """What the field's `to_python` reads back. Django's own encoder drops microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, date | time | UUID | Decimal):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def dump(table: type[Model], using: str) -> Iterator[tuple[bytes, int]]:
    """Its rows in parts of a bounded size, each with its count."""
    columns = list(_fields(table))
    lines: list[str] = []
    size = 0

    def part() -> tuple[bytes, int]:
        return gzip.compress("\n".join([json.dumps(columns), *lines]).encode(), 3), len(lines)

    for row in table._base_manager.using(using).order_by("pk").values_list(*columns).iterator(200):
        lines.append(json.dumps(row, default=_plain, separators=(",", ":")))
        size += len(lines[-1])
        if size > PART_BYTES:
            yield part()
            lines, size = [], 0
    if lines:
        yield part()


def load(table: type[Model], part: bytes) -> int:
    columns, *rows = map(json.loads, gzip.decompress(part).splitlines())
    known = _fields(table)
    if differing := set(columns) ^ set(known):
        raise ValueError(f"its columns do not match its migrations ({', '.join(sorted(differing))})")
    fields, quote = [known[name] for name in columns], connection.ops.quote_name
    # Plain SQL, since `bulk_create` would stamp `auto_now` fields anew.
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        values = [[_stored(*pair, cursor.db) for pair in zip(fields, row, strict=True)] for row in rows]
        cursor.executemany(insert, values)
    return len(rows)


def _stored(field: Field, value: Any, database: Any) -> Any:
    if isinstance(field, JSONField) and not field.null:
        return field.get_db_prep_value(value, database)  # Here None is JSON's null.
    return field.get_db_prep_save(field.to_python(value), database)
