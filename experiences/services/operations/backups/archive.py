"""The backup file: a plain tar, written and read one member at a time.

    backup.json                    the format, the release and the applied migrations
    home/secret, home/config.yaml  and any prompt templates kept in the home folder
    rows/APP.MODEL/N.jsonl.gz      a line of column names, then a line for each row
    files/...                      screenshots and original logs, under their names in storage
    sha256                         of every name and byte before it

Every later release must read what an earlier one wrote; test_backup_fixture.py checks that.
"""

import hashlib
import io
import json
import re
import tarfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from pydantic import BaseModel, ValidationError

from experiences.services.errors import Refused

FORMAT = 1
HEADER = "backup.json"
CHECKSUM = "sha256"
_MEMBER = re.compile(
    r"backup\.json|sha256|home/secret|home/.+\.ya?ml|rows/\w+\.\w+/\d+\.jsonl\.gz"
    r"|files/(screenshots|originals)/[0-9a-f]{2}/[0-9a-f]{64}\.[a-z0-9]+",
    re.ASCII,
)


class Header(BaseModel):
    format: int = FORMAT
    release: str
    made_at: str
    migrations: list[tuple[str, str]]


def is_allowed(name: str) -> bool:
    """Whether a backup may hold this name. It must not lead outside its folder on any system."""
    odd_part = any(not part.strip(". ") or PureWindowsPath(part).is_reserved() for part in name.split("/"))
    return bool(_MEMBER.fullmatch(name)) and not odd_part and not re.search(r"[\\:\x00]", name)


def _checksum_input(name: str, data: bytes) -> bytes:
    return name.encode() + hashlib.sha256(data).digest()


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.checksum = hashlib.sha256()

    def add(self, name: str, data: bytes) -> None:
        # The header is written directly, because TarFile would keep every member in memory.
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
        self.file.writelines([member.tobuf(encoding="utf-8"), data, bytes(-len(data) % tarfile.BLOCKSIZE)])
        self.checksum.update(_checksum_input(name, data))

    def finish(self) -> None:
        self.add(CHECKSUM, self.checksum.hexdigest().encode())
        self.file.write(bytes(2 * tarfile.BLOCKSIZE))


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return _starts_with_header(file)


def _starts_with_header(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(len(HEADER) + 1) == HEADER.encode() + b"\0"


class Reader:
    def __init__(self, file: io.BufferedReader) -> None:
        self.file = file

    def check(self) -> Header:
        """Read it to the end, so that damage is found before anything is changed."""
        if not _starts_with_header(self.file):
            raise Refused(f"{self.file.name} is not a backup of Experience Base.")
        members = self.members()
        try:
            described = json.loads(next(members)[1])
            if described["format"] > FORMAT:
                raise Refused(f"{self.file.name} is from a newer release. Upgrade, then restore it.")
            header = Header.model_validate(described)
        except (ValueError, ValidationError, KeyError, TypeError):
            raise self._damaged(f"{HEADER} cannot be read") from None
        for _ in members:
            pass
        return header

    def members(self) -> Iterator[tuple[str, bytes]]:
        checksum = hashlib.sha256()
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        try:
            with tarfile.open(fileobj=self.file, mode="r:", encoding="utf-8", errors="replace") as tar:
                while member := tar.next():
                    tar.members.clear()  # type: ignore[attr-defined]
                    if member.type != tarfile.REGTYPE or not is_allowed(member.name):
                        raise self._damaged(f"{member.name!r} does not belong in a backup")
                    if not 0 <= member.size <= size - member.offset_data:
                        break
                    self.file.seek(member.offset_data)
                    data = self.file.read(member.size)
                    if member.name == CHECKSUM:
                        if data != checksum.hexdigest().encode():
                            raise self._damaged("its checksum does not match")
                        return
                    checksum.update(_checksum_input(member.name, data))
                    yield member.name, data
        except tarfile.TarError:
            pass
        raise self._damaged("it breaks off before its end")

    def _damaged(self, how: str) -> Refused:
        return Refused(f"{self.file.name} is damaged: {how}. Nothing was restored.")


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    if not path.is_file():
        raise Refused(
            f"{path} is a folder. Name a backup in it." if path.is_dir() else f"There is no file {path}."
        )
    with path.open("rb") as file:
        yield Reader(file)
