"""Screenshots and original logs, named by content. A file is written before any row points at it."""

import gzip
import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from experiences.models import OriginalLog, Screenshot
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


def on_disk(uploads: Iterable[UploadedFile]) -> Iterator[tuple[Path, str]]:
    """Each upload as a temporary file, with the name that it was sent under."""
    for upload in uploads:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            with path.open("wb") as file:
                file.writelines(upload.chunks())
            yield path, upload.name or "upload"
