import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, mode: int = 0o666, prefix: str = ".") -> Iterator[IO[bytes]]:
    """Replace `path`, so that a reader or a crash finds the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{prefix}{uuid.uuid4().hex}.tmp")
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        retry_while_locked(lambda: temporary.replace(path))
        _sync_folder(path.parent)
    finally:
        temporary.unlink(missing_ok=True)


def retry_while_locked(change: Callable[[], object]) -> None:
    """Windows refuses to replace or delete a file while a reader or a virus scanner has it open."""
    for pause in (0.05, 0.2, 0.5, 1, 2):
        try:
            change()
            return
        except PermissionError:
            time.sleep(pause)
    change()


patiently = retry_while_locked  # The name that it was released under.


def _sync_folder(folder: Path) -> None:
    """Without this, a power cut could lose a file that a database row points to. Windows cannot do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
