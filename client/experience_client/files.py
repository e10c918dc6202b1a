"""The client's own folder, and small files that survive a crash."""

import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


def home() -> Path:
    if chosen := os.environ.get("EXPERIENCE_CLIENT_HOME"):
        return Path(chosen).absolute()
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    return Path(base or Path.home() / ".config") / "experience-client"


def name_for(*parts: object) -> str:
    """A file name that stands for `parts`."""
    return hashlib.sha256(json.dumps([str(part) for part in parts]).encode()).hexdigest()[:32]


def read_json(path: Path) -> Any:
    """None when the file is missing or is not JSON."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def write_json(path: Path, value: object) -> None:
    """Write the file atomically, so that only this user can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    with os.fdopen(handle, "w", encoding="ascii") as file:
        json.dump(value, file, indent=1)
        file.flush()
        os.fsync(handle)
    move(Path(temporary), path)


def move(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either open, so wait a little."""
    for _ in range(20):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(0.1)
    source.replace(target)


@contextmanager
def try_lock(path: Path) -> Iterator[bool]:
    """Says whether the lock was free. The system releases it when its holder dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        try:
            if sys.platform == "win32":
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            taken = True
        except (BlockingIOError, PermissionError):
            taken = False
        try:
            yield taken
        finally:
            if sys.platform == "win32" and taken:
                msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
