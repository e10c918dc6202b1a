"""Keeps a UFO store up to date with the library.

A new store is unpacked in a folder beside the old one, its manifest last. From then on `_finish` can
complete the swap from wherever a crash left it.
"""

import hashlib
import io
import json
import os
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import TypedDict, cast

from experience_client import files
from experience_client.client import Client
from experience_client.errors import ClientError

MANIFEST = "experience-base.json"
INDEX = "experience_db"
RECORDS = "experience.yaml"
STORE_FILES = (RECORDS, f"{INDEX}/index.faiss", f"{INDEX}/index.pkl")
INCOMING = ".experience-client-incoming"


class Manifest(TypedDict, total=False):
    ufo_version: int
    library: str
    library_version: int
    count: int
    etag: str
    # The SHA-256 of each file, by name.
    files: dict[str, str]


def read_manifest(folder: Path) -> Manifest:
    """Empty when there is none."""
    manifest = files.read_json(folder / MANIFEST)
    is_valid = isinstance(manifest, dict) and isinstance(manifest.get("files"), dict)
    return cast(Manifest, manifest) if is_valid else {}


def is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() for name in STORE_FILES)


def foreign_files(folder: Path) -> list[str]:
    """Store files that are not as we wrote them."""
    known = [read_manifest(place).get("files", {}) for place in (folder, folder / INCOMING)]
    return [
        name
        for name in STORE_FILES
        if (folder / name).exists()
        and _digest((folder / name).read_bytes()) not in [hashes.get(name) for hashes in known]
    ]


def pull(client: Client, folder: Path, ufo_version: int) -> bool:
    """Says whether the store changed."""
    with files.try_lock(files.home() / "locks" / files.name_for(folder.resolve())) as taken:
        if not taken:
            raise ClientError(f"Another 'pull' is writing to {folder}.")
        _refuse_foreign(folder)
        _finish(folder)
        manifest = read_manifest(folder)
        is_usable = is_whole(folder) and manifest.get("ufo_version") == ufo_version
        etag = str(manifest.get("etag", "")).strip('"') if is_usable else ""
        zipped = client.ufo_store(ufo_version, f'"{etag}"' if etag else None)
        if zipped is None:
            return False
        content = _verified(zipped)
        _refuse_foreign(folder)  # UFO may have saved into it during the download.
        _stage(folder / INCOMING, content)
        _finish(folder)
        return True


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _refuse_foreign(folder: Path) -> None:
    if any(path.exists() and not path.is_dir() for path in (folder, folder / INDEX)):
        raise ClientError(f"{folder} cannot hold a store: it, or {INDEX} in it, is a file.")
    if foreign := foreign_files(folder):
        raise ClientError(
            f"{folder} holds a store that something else wrote or changed ({', '.join(foreign)}), so it "
            "was left alone. Pull into another folder, and set SAVE_EXPERIENCE: always_not in UFO."
        )


def _verified(zipped: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            content = {name: archive.read(name) for name in (*STORE_FILES, MANIFEST)}
        hashes = json.loads(content[MANIFEST])["files"]
        for name in STORE_FILES:
            if hashes[name] != _digest(content[name]):
                raise ValueError(f"{name} does not match its hash")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise ClientError(f"The download is not a whole store, so nothing was changed: {error}.") from error
    return content


def _stage(incoming: Path, content: dict[str, bytes]) -> None:
    (incoming / INDEX).mkdir(parents=True)
    for name, data in content.items():
        with (incoming / ("manifest.tmp" if name == MANIFEST else name)).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    files.move(incoming / "manifest.tmp", incoming / MANIFEST)


def _finish(folder: Path) -> None:
    incoming = folder / INCOMING
    old = incoming / "old"
    if read_manifest(incoming):
        # The two index files move as one folder, so UFO never finds one new and one old.
        if (incoming / INDEX).exists():
            if (folder / INDEX).exists():
                files.move(folder / INDEX, old)
            files.move(incoming / INDEX, folder / INDEX)
        for other in list(old.iterdir()) if old.is_dir() else []:
            if f"{INDEX}/{other.name}" not in STORE_FILES:
                files.move(other, folder / INDEX / other.name)
        for name in (RECORDS, MANIFEST):
            if (incoming / name).exists():
                files.move(incoming / name, folder / name)
    if incoming.exists():
        shutil.rmtree(incoming)
