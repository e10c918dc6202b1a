"""Filling an empty installation from a backup: all of it, or nothing."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import yaml
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from experiences import config
from experiences.home import FIRST_CONFIG
from experiences.lib.atomic import replacing
from experiences.services import configuration
from experiences.services.errors import Refused
from experiences.services.operations.backups import archive, rows

# Merely starting the server makes rows in these.
MADE_BY_STARTING = ("experiences.library", "experiences.loginlink")
# They say where the old installation's data is, which is not where the restored data is.
PLACE_SETTINGS = (
    "DATABASE_URL",
    "EXPERIENCE_S3_",
    "EXPERIENCE_SAVED_PATH",
    "EXPERIENCE_VECTOR_INDEX",
    "UFO_CONFIG",
)
OLD_CONFIG = "config.from-backup.yaml"
UNFINISHED = "restore.unfinished"


@dataclass
class Restored:
    made_at: str
    rows: int = 0
    files: int = 0
    notes: list[str] = field(default_factory=list)


def restore(path: Path) -> Restored:
    with archive.reading(path) as reader, FileLock(settings.HOME / "prepare.lock"):
        _unused_tables()  # Refuse before the long read.
        header = reader.check()
        tables = rows.tables_at(header.migrations, str(path))
        restored = Restored(header.made_at)
        with _all_or_nothing() as written:
            _drop(_unused_tables())
            _migrate_to(header.migrations)
            home_files = {}
            try:
                for name, data in reader.members():
                    kind, _, rest = name.partition("/")
                    if kind == "home":
                        home_files[rest] = data
                    elif kind == "rows":
                        restored.rows += rows.load(tables[rest.partition("/")[0]], data)
                    elif kind == "files":
                        _store(rest, data, written)
                        restored.files += 1
                name = "a row"
                connection.check_constraints()
            except (DataError, IntegrityError, ValidationError, ValueError, KeyError, zlib.error) as error:
                cause = " ".join(str(error).split())
                raise Refused(f"Nothing was restored, because {name} cannot be loaded: {cause}") from error
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                    cursor.execute(statement)
            restored.notes = _fill_home(home_files)
        call_command("migrate", verbosity=0, interactive=False)
    return restored


def _unused_tables() -> list[str]:
    """The tables that `setup` may have made. Refuses if they, or the home folder, hold any data."""
    recorder = MigrationRecorder(connection)
    tables = rows.tables_at(recorder.applied_migrations(), "The database")
    for label, table in tables.items():
        if (
            label.startswith("experiences.")
            and label not in MADE_BY_STARTING
            and table._base_manager.exists()
        ):
            raise _already_holds_data(
                "The database that DATABASE_URL names"
                if configuration.current().DATABASE_URL
                else settings.HOME
            )
    has_other_database = (
        configuration.current().DATABASE_URL and (settings.HOME / "experience.sqlite3").exists()
    )
    has_files = any(path.is_file() for path in Path(settings.MEDIA_ROOT).rglob("*"))
    if has_other_database or (has_files and not (settings.HOME / UNFINISHED).exists()):
        raise _already_holds_data(settings.HOME)
    ours = [table._meta.db_table for table in tables.values()]
    return [*ours, recorder.Migration._meta.db_table] if ours else []


def _already_holds_data(place: object) -> Refused:
    return Refused(
        f"{place} already holds data. Restore needs an empty EXPERIENCE_HOME and an empty database."
    )


@contextmanager
def _all_or_nothing() -> Iterator[IO[str]]:
    """One transaction that includes the schema. Yields a journal of the files to delete if it fails."""
    journal = settings.HOME / UNFINISHED
    with journal.open("a+", encoding="utf-8", buffering=1) as written:
        start = written.tell()
        try:
            # SQLite changes a schema inside a transaction only if its checks were switched off before.
            with connection.constraint_checks_disabled(), transaction.atomic():
                yield written
        except BaseException:
            with suppress(OSError):  # If this fails the journal stays, which allows another attempt.
                written.seek(start)
                for name in written:
                    default_storage.delete(name.strip())
                written.close()
                if not start:
                    journal.unlink()
            raise
    journal.unlink()


def _drop(tables: list[str]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cascade = " CASCADE" if connection.vendor == "postgresql" else ""
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _migrate_to(migrations: list[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    in_order = dict.fromkeys(node for target in migrations for node in graph.forwards_plan(target))
    executor.migrate(migrations, plan=[(graph.nodes[node], False) for node in in_order])
    if connection.vendor == "postgresql":
        # Migrating made some constraints immediate, but experiences and revisions point at each other.
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def _store(name: str, data: bytes, written: IO[str]) -> None:
    # A bucket may be the one that the old installation used.
    if not default_storage.exists(name):
        written.write(f"{name}\n")
        default_storage.save(name, ContentFile(data))


def _fill_home(files: dict[str, bytes]) -> list[str]:
    notes = []
    secret = files.pop("secret", settings.SECRET_KEY.encode())
    if configuration.current().EXPERIENCE_SECRET not in ("", secret.decode()):
        notes.append("EXPERIENCE_SECRET differs from the backup's secret, so people must log in again.")
    if "config.yaml" in files:
        notes += _restore_config(files.pop("config.yaml"))
    for name, data in files.items():
        if not (settings.HOME / name).exists():
            _write(name, data)
    _write("secret", secret)
    return notes


def _restore_config(data: bytes) -> list[str]:
    own, old = settings.HOME / "config.yaml", settings.HOME / OLD_CONFIG
    is_edited = own.exists() and own.read_bytes().replace(b"\r\n", b"\n") != FIRST_CONFIG.encode()
    _write(OLD_CONFIG, data)
    if is_edited and own.read_bytes() != data:
        return [f"Your config.yaml was kept. The backup's is beside it, as {OLD_CONFIG}."]
    values = config.read_yaml_settings(old)
    places = [name for name in values if name.startswith(PLACE_SETTINGS)]
    if is_edited or not places:
        old.replace(own)
        return []
    others = {name: value for name, value in values.items() if name not in places}
    _write("config.yaml", yaml.safe_dump(others, allow_unicode=True, sort_keys=False).encode())
    return [
        f"config.yaml was restored without the old {', '.join(places)}. The whole of it is in {OLD_CONFIG}."
    ]


def _write(name: str, data: bytes) -> None:
    with replacing(settings.HOME / name, mode=0o600) as file:
        file.write(data)
