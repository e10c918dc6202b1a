from pathlib import Path
from typing import IO

from django.core.files.storage import FileSystemStorage

from experiences.lib.atomic import write_atomically


class AtomicStorage(FileSystemStorage):
    """Local files that are whole or absent. They are named by content, so writing one again is harmless."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: IO[bytes]) -> str:
        write_atomically(Path(self.path(name)), content.read())
        return name
