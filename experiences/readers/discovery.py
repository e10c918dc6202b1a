"""Finds the sessions under a path and hands each to the reader of its format."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from experiences.readers import plain, ufo
from experiences.readers.files import (
    File,
    Folder,
    check_contents,
    check_size,
    disk_file,
    disk_folder,
    path_parts,
    readable,
    reading,
)
from experiences.readers.jsontext import row_hash
from experiences.readers.records import Limits, ReadError, SessionRecord, Unreadable
from experiences.readers.zips import Unpacked, is_zip, open_zip
from experiences.textfiles import storable

Found = Iterator[SessionRecord | Unreadable]


class Reader(Protocol):
    """A module that reads one format."""

    @property
    def DESCRIPTION(self) -> str:
        """Completes "Expected ..."."""

    @property
    def FILE_PATTERNS(self) -> tuple[str, ...]:
        """The lower-case names worth a look inside a tree. A file given by itself is always offered."""

    def read(self, file: File, folder: Folder, limits: Limits) -> Found:
        """Yield nothing if the content is of another format; raise ReadError if it is ours but bad."""


READERS: tuple[Reader, ...] = (ufo, plain)

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
_DEFAULT_LIMITS = Limits()


def read_path(
    path: Path, limits: Limits = _DEFAULT_LIMITS, *, name: str | None = None, request: str = ""
) -> Found:
    """Yield every session in a folder, tree, zip or file, and an Unreadable for each that is bad.

    An item's attachments can be read until the next item is asked for. `name` marks an upload: it is
    shown in place of `path`, the upload limits apply, and files beside `path` are not looked at.
    `request` is for sessions whose files store none; it never replaces one that is stored.
    """
    shown = readable(str(path) if name is None else name) or "upload"
    try:
        for item in _or_nothing_found(_read_location(path, shown, limits, is_upload=name is not None), shown):
            yield _with_request(item, storable(request).strip()) if isinstance(item, SessionRecord) else item
    except ReadError as error:
        yield Unreadable(shown, str(error))


def _with_request(session: SessionRecord, request: str) -> SessionRecord | Unreadable:
    if session.request:
        return session
    if not request:
        return Unreadable(
            session.path,
            f"{session.name} does not say what the agent was asked to do. "
            "Give --request, or fill in the request on the upload form.",
        )
    session.request = request
    session.row_hashes.insert(0, row_hash({"request": request}))
    for episode in session.episodes:
        episode.round_request = episode.round_request or request
    return session


def _or_nothing_found(items: Found, path: str) -> Found:
    empty = True
    for item in items:
        empty = False
        yield item
    if empty:
        known = "; ".join(reader.DESCRIPTION for reader in READERS)
        yield Unreadable(path, f"No session found. Expected {known}; or a folder or zip that holds these.")


def _read_location(path: Path, shown: str, limits: Limits, is_upload: bool) -> Found:
    with reading(shown):
        real = Path(os.path.realpath(path, strict=True))
    parts = path_parts(shown) if is_upload else [readable(part) for part in real.parts]
    name = parts[-1] if parts else shown
    if real.is_dir():
        folder = disk_folder(real, name, shown, real)
        if is_upload:
            with reading(name):
                sizes = [Path(top, file).lstat().st_size for top, _, files in os.walk(real) for file in files]
            check_contents(name, len(sizes), sum(sizes), limits)
        return _read_tree(folder, limits, None)
    if not real.is_file():
        raise ReadError(f"{name} is neither a file nor a folder.")

    with reading(name):
        file = disk_file(real, name, shown)
    parent_name = parts[-2] if len(parts) > 1 else name
    if is_upload:
        check_size(name, file.size, limits.upload_bytes, "an upload")
        folder = Folder(parent_name, shown, lambda: [file])
    else:
        folder = disk_folder(real.parent, parent_name, str(Path(shown).parent), real.parent)
    if not file.size:
        raise ReadError(f"{name} is empty.")
    if is_zip(file):
        return _read_zip(file, limits, None)
    return _read_file(file, folder, limits, list(READERS))


def _read_tree(root: Folder, limits: Limits, unpacked: Unpacked | None) -> Found:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        try:
            entries = folder.entries()
        except ReadError as error:
            yield Unreadable(folder.path, str(error))
            continue
        waiting.extend(entry for entry in reversed(entries) if isinstance(entry, Folder))
        for entry in entries:
            if isinstance(entry, File):
                try:
                    yield from _read_tree_file(entry, folder, limits, unpacked)
                except ReadError as error:
                    yield Unreadable(entry.path, str(error))


def _read_tree_file(file: File, folder: Folder, limits: Limits, unpacked: Unpacked | None) -> Found:
    name = file.name.lower()
    readers = [reader for reader in READERS if any(fnmatchcase(name, p) for p in reader.FILE_PATTERNS)]
    if readers:
        yield from _read_file(file, folder, limits, readers)
    elif name.endswith(".zip"):
        yield from _or_nothing_found(_read_zip(file, limits, unpacked), file.path)
    elif not name.endswith(_IMAGE_SUFFIXES):
        try:
            if is_zip(file):
                yield from _read_zip(file, limits, unpacked)
        except ReadError:
            return  # Office documents are zips too, and nothing says that this file was meant for us


def _read_zip(file: File, limits: Limits, unpacked: Unpacked | None) -> Found:
    unpacked = unpacked or Unpacked()
    with open_zip(file, limits, unpacked) as folder:
        yield from _read_tree(folder, limits, unpacked)


def _read_file(file: File, folder: Folder, limits: Limits, readers: list[Reader]) -> Found:
    for reader in readers:
        recognised = False
        for item in reader.read(file, folder, limits):
            recognised = True
            yield item
        if recognised:
            return
