"""Writing a backup while the server runs."""

import re
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connections, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from experiences.lib.atomic import replacing
from experiences.models import OriginalLog, Screenshot
from experiences.services import configuration
from experiences.services.errors import Refused
from experiences.services.operations.backups import archive, rows

SNAPSHOT = "snapshot"
PARTIAL = ".experience-backup-"
ABANDONED_AFTER_SECONDS = 6 * 3600


@dataclass
class Made:
    path: Path
    rows: int = 0
    files: int = 0
    missing: int = 0
    first_missing: str = ""


def into_folder(folder: Path, keep: int | None = None) -> Made:
    """Write a backup under a dated name. Older ones are deleted only after this one is complete."""
    if folder.is_file():
        raise Refused(f"{folder} is a file, and dated backups need a folder.")
    stem = "experience-demo" if settings.DEMO else "experience"
    made = to_file(folder / f"{stem}-{timezone.now():%Y%m%d-%H%M%S}.tar")
    if keep:
        dated = [
            path for path in folder.iterdir() if re.fullmatch(rf"{stem}-\d{{8}}-\d{{6}}\.tar", path.name)
        ]
        for path in sorted(set(dated) - {made.path}, reverse=True)[keep - 1 :]:
            path.unlink(missing_ok=True)
    return made


def to_file(path: Path) -> Made:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or archive.is_backup(path))):
        raise Refused(f"{path} exists and is not a backup, so it was left alone.")
    _remove_abandoned(path.parent)
    _remove_abandoned(settings.HOME)
    made = Made(path)
    with (
        replacing(path, mode=0o600, prefix=PARTIAL) as file,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as names,
    ):
        writer = archive.Writer(file)
        with _snapshot():
            header = _header()
            tables = rows.tables_at(header.migrations, "The database")
            writer.add(archive.HEADER, header.model_dump_json(indent=1).encode())
            for name, data in _home_files():
                writer.add(f"home/{name}", data)
            for label, table in tables.items():
                for number, (part, count) in enumerate(rows.dump(table, SNAPSHOT)):
                    writer.add(f"rows/{label}/{number}.jsonl.gz", part)
                    made.rows += count
            names.writelines(f"{name}\n" for name in _file_names(tables))
        # Stored files never change, so the slow part needs no snapshot.
        names.seek(0)
        for name in map(str.strip, names):
            try:
                with default_storage.open(name) as stored:
                    data = stored.read()
            except FileNotFoundError:
                made.missing += 1
                made.first_missing = made.first_missing or name
            else:
                writer.add(f"files/{name}", data)
                made.files += 1
        writer.finish()
    return made


def _remove_abandoned(folder: Path) -> None:
    """Delete the partial files of backups that were killed."""
    for path in folder.glob(f"{PARTIAL}*.tmp"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                path.unlink()


@contextmanager
def _snapshot() -> Iterator[None]:
    """A second connection, which sees the database as it was at one moment and holds up no writer."""
    live = connections["default"]
    options = live.settings_dict | {"DISABLE_SERVER_SIDE_CURSORS": False}
    with ExitStack() as stack:
        if live.vendor == "sqlite":
            options["OPTIONS"] = {"timeout": 20}
            if configuration.current().EXPERIENCE_SQLITE_JOURNAL != "wal":
                # In this mode a reader does hold up writers, so read from a quick copy.
                options["NAME"] = copy = settings.HOME / f"{PARTIAL}{time.time_ns()}.tmp"
                stack.callback(copy.unlink, missing_ok=True)
                live.ensure_connection()
                with closing(sqlite3.connect(copy)) as target:
                    live.connection.backup(target)
        connections[SNAPSHOT] = snapshot = type(live)(options, SNAPSHOT)
        stack.callback(connections.__delitem__, SNAPSHOT)
        stack.callback(snapshot.close)
        stack.enter_context(transaction.atomic(SNAPSHOT))
        if live.vendor == "postgresql":
            with snapshot.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _header() -> archive.Header:
    applied = sorted(MigrationRecorder(connections[SNAPSHOT]).applied_migrations())
    if not any(app == "experiences" for app, _ in applied):
        # Otherwise a nightly job with the wrong settings would replace good backups with empty ones.
        raise Refused(
            f"There is nothing to back up in {settings.HOME}. Check EXPERIENCE_HOME and DATABASE_URL."
        )
    try:
        release = metadata.version("experience-base")
    except metadata.PackageNotFoundError:
        release = "unknown"
    return archive.Header(
        release=release, made_at=f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC", migrations=applied
    )


def _home_files() -> Iterator[tuple[str, bytes]]:
    yield "secret", settings.SECRET_KEY.encode()
    config = configuration.current()
    prompts = (config.EXPERIENCE_PROMPT, config.EXPERIENCE_EXAMPLE_PROMPT, config.API_PROMPT)
    names = {name.replace("{mode}", mode) for name in prompts for mode in ("visual", "nonvisual")}
    for name in sorted({"config.yaml", *names}):
        path = settings.HOME / name
        if path.is_file() and path.is_relative_to(settings.HOME):
            inside = path.relative_to(settings.HOME).as_posix()
            if archive.is_allowed(f"home/{inside}"):
                yield inside, path.read_bytes()


def _file_names(tables: rows.Tables) -> Iterator[str]:
    screenshots = tables["experiences.screenshot"]._base_manager.using(SNAPSHOT)
    for digest, extension in screenshots.values_list("digest", "extension").iterator():
        yield Screenshot(digest=digest, extension=extension).file_name
    originals = tables["experiences.originallog"]._base_manager.using(SNAPSHOT)
    for digest in originals.order_by("digest").values_list("digest", flat=True).distinct().iterator():
        yield OriginalLog(digest=digest).file_name
