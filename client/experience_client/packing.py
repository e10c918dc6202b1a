"""Zips of log folders that hold only what the server reads."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from experience_client import logs
from experience_client.logs import Mark, Stretch

CHUNK_BYTES = 256 * 1024
# Marks an OSWorld or WindowsAgentArena result folder.
RESULT_LOG = "traj.jsonl"
_OTHER_LOG = re.compile(r".*\.jsonl?|result\.txt|traj\.html", re.IGNORECASE)
_OTHER_PART = re.compile(r"(?!action_|desktop_).*\.(png|jpe?g|webp|gif|txt)", re.IGNORECASE)
_VIDEO = re.compile(r".*\.(mp4|webm|mkv|mov|avi)", re.IGNORECASE)
_IMAGE_START = re.compile(rb"data:image/[\w.+-]{1,30};base64,")
_LONGEST_START = 64
_IMAGE_END = re.compile(rb"[^A-Za-z0-9+/=]")
# For each step, the server takes the first of these that exists.
_STEP_IMAGE_KINDS = ("", "_selected_controls", "_annotated")


def pack_stretch(stretch: Stretch, target: IO[bytes]) -> None:
    with _new_zip(target) as archive:
        _add_stretch(archive, stretch, stretch.folder.name)


def pack_tree(root: Path, target: IO[bytes]) -> None:
    """Folders that are not UFO's are packed whole, except videos, since the server reads other formats."""
    # The name of the folder above a result folder is its application.
    base = root.parent.parent if (root / RESULT_LOG).is_file() else root.parent
    with _new_zip(target) as archive:
        for top, subfolders, names in os.walk(root):
            folder = Path(top)
            inside = folder.relative_to(base).as_posix()
            if "response.log" in names:
                _add_stretch(archive, Stretch(folder, Mark(), logs.mark(folder)), inside)
                subfolders[:] = [name for name in subfolders if name not in ("xml", "ui_trees")]
                names = _of_other_formats(names)
            for name in names:
                if (folder / name).is_file() and not _VIDEO.fullmatch(name):
                    _add_log_or_file(archive, folder / name, f"{inside}/{name}")


def _of_other_formats(names: list[str]) -> list[str]:
    """What another format keeps in a folder that it shares with UFO."""
    found = list(filter(_OTHER_LOG.fullmatch, names))
    return sorted({*found, *filter(_OTHER_PART.fullmatch, names)}) if found else []


def _new_zip(target: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False)


def _add_log_or_file(
    archive: zipfile.ZipFile, path: Path, name: str, span: tuple[int, int] | None = None
) -> None:
    with path.open("rb") as file, archive.open(name, "w", force_zip64=True) as member:
        content = chunks(file, *span or (0, path.stat().st_size))
        member.writelines(without_images(content) if path.name == "request.log" else content)


def _add_stretch(archive: zipfile.ZipFile, stretch: Stretch, inside: str) -> None:
    for log in logs.LOGS:
        path = stretch.folder / f"{log}.log"
        if path.is_file():
            _add_log_or_file(archive, path, f"{inside}/{path.name}", stretch.span(log))
    for image in _screenshots(stretch):
        archive.write(image, f"{inside}/{image.name}", zipfile.ZIP_STORED)


def _screenshots(stretch: Stretch) -> Iterator[Path]:
    """The application's window at each step and at each end. Host steps show the whole desktop."""

    def belongs(image: Path) -> bool:
        if not image.is_file() or not image.stat().st_size:
            return False
        return stretch.start.image_time < image.stat().st_mtime_ns <= stretch.end.image_time

    rows = [(logs.is_host(row), logs.step_number(row)) for _, row in stretch.rows()]
    numbers = {number for is_host, number in rows if not is_host}
    if not rows or None in numbers:  # An edited log, which the server may read better than we do.
        found = (re.match(r"action_step(\d+)", image.name) for image in stretch.folder.glob("*.png"))
        numbers = {int(match[1]) for match in found if match}
    for number in numbers:
        images = (stretch.folder / f"action_step{number}{kind}.png" for kind in _STEP_IMAGE_KINDS)
        if image := next(filter(belongs, images), None):
            yield image
    yield from filter(belongs, stretch.folder.glob("action_*_final.png"))


def chunks(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    while start < end and (chunk := file.read(min(CHUNK_BYTES, end - start))):
        start += len(chunk)
        yield chunk


def without_images(content: Iterable[bytes]) -> Iterator[bytes]:
    """One line can hold many megabytes of images, so this never waits for a line's end."""
    held, in_image = b"", False
    for chunk in content:
        held += chunk
        while found := (_IMAGE_END if in_image else _IMAGE_START).search(held):
            if in_image:
                held = held[found.start() :]
            else:
                yield held[: found.start()] + b"[image removed]"
                held = held[found.end() :]
            in_image = not in_image
        if in_image:
            held = b""
        else:
            yield held[:-_LONGEST_START]
            held = held[-_LONGEST_START:]
    yield held
