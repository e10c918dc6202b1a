"""Screenshots and original logs, named by content. A file is written before any row points at it."""

import gzip
import hashlib
import tempfile
from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from experiences.models import Library, OriginalLog, Screenshot
from experiences.readers.images import inspect_image, scaled_jpeg
from experiences.readers.records import Attachment, Limits

THUMBNAIL_SIDE = 320


def store_screenshot(attachment: Attachment, limits: Limits) -> Screenshot:
    data = attachment.read()
    digest = hashlib.sha256(data).hexdigest()
    screenshot = Screenshot.objects.filter(pk=digest).first()
    if screenshot is None:
        image = inspect_image(data, limits)
        extension = image.extension.lstrip(".")
        screenshot = Screenshot(digest=digest, extension=extension, width=image.width, height=image.height)
    if not default_storage.exists(screenshot.file_name):
        default_storage.save(screenshot.file_name, ContentFile(data))
    if screenshot._state.adding:
        Screenshot.objects.bulk_create([screenshot], ignore_conflicts=True)
    return screenshot


def thumbnail_of(screenshot: Screenshot) -> str:
    """The name of its thumbnail in storage, made if it is missing."""
    if not default_storage.exists(screenshot.thumbnail_name):
        default_storage.save(
            screenshot.thumbnail_name, ContentFile(scaled_jpeg(screenshot.read(), THUMBNAIL_SIDE))
        )
    return screenshot.thumbnail_name


def store_original(attachment: Attachment) -> OriginalLog:
    """Writes the file, and returns its row unsaved."""
    data = attachment.read()
    original = OriginalLog(name=attachment.name[-255:], digest=hashlib.sha256(data).hexdigest())
    if not default_storage.exists(original.file_name):
        default_storage.save(original.file_name, ContentFile(gzip.compress(data, compresslevel=6)))
    return original


def read_original(original: OriginalLog) -> bytes:
    with default_storage.open(original.file_name) as file:
        return gzip.decompress(file.read())


def unused_screenshots() -> QuerySet[Screenshot]:
    """Those that no step or episode shows, and that no session keeps as a spare."""
    return Screenshot.objects.unused().filter(spares=None)


def discard_screenshots(digests: Iterable[str]) -> None:
    """Delete those that are unused. The row is deleted last, so an interrupted deletion is retried."""
    for digest in digests:
        with transaction.atomic():
            Library.lock()  # An import takes this lock too, so it cannot start using the screenshot now.
            if screenshot := unused_screenshots().filter(pk=digest).first():
                default_storage.delete(screenshot.file_name)
                default_storage.delete(screenshot.thumbnail_name)
                screenshot.delete()


def note_other_copies(session_id: int, digests: Iterable[str]) -> None:
    """Record logs that no row points at, such as older copies of a session, so that erasing finds them."""
    for digest in digests:
        default_storage.save(f"{_other_copies(session_id)}/{digest}", ContentFile(b""))


def discard_originals(session_id: int, digests: Iterable[str]) -> None:
    """Delete an erased session's logs, unless another has the same. Call it under the library's lock."""
    folder, others = _other_copies(session_id), []
    with suppress(FileNotFoundError):
        others = default_storage.listdir(folder)[1]
    discard_unused_originals({*digests, *others})
    for digest in others:
        default_storage.delete(f"{folder}/{digest}")


def discard_unused_originals(digests: set[str]) -> None:
    for digest in digests - set(
        OriginalLog.objects.filter(digest__in=digests).values_list("digest", flat=True)
    ):
        default_storage.delete(OriginalLog(digest=digest).file_name)


def _other_copies(session_id: int) -> str:
    return f"originals/other-copies/{session_id}"


def on_disk(uploads: Iterable[UploadedFile]) -> Generator[tuple[Path, str], None, None]:
    """Each upload as a temporary file, with the name that it was sent under."""
    for upload in uploads:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            with path.open("wb") as file:
                file.writelines(upload.chunks())
            yield path, upload.name or "upload"
