from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):
    """Files in S3 that fail as local ones do, with an OSError."""

    max_memory_size = 8 * 1024**2

    def __init__(self, **options: Any) -> None:
        client_config = Config(
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard", "total_max_attempts": 3},
            # django-storages ignores its own option once it is given a client_config.
            s3={"addressing_style": style} if (style := options.get("addressing_style")) else None,
            # Many S3-compatible stores refuse the checksums that boto3 would add.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(
            client_config=client_config, transfer_config=TransferConfig(use_threads=False), **options
        )

    @contextmanager
    def _errors_as_os_errors(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise OSError(f"The S3 bucket {self.bucket_name} failed: {error}") from error

    def _open(self, name: str, mode: str = "rb") -> File:
        with self._errors_as_os_errors():
            file = super()._open(name, mode)
            file.seek(0)  # Downloads it, which would otherwise happen once a response has begun.
            return file

    def _save(self, name: str, content: IO[bytes]) -> str:
        with self._errors_as_os_errors():
            return super()._save(name, content)

    def exists(self, name: str) -> bool:
        with self._errors_as_os_errors():
            return super().exists(name)

    def delete(self, name: str) -> None:
        with self._errors_as_os_errors():
            super().delete(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._errors_as_os_errors():
            return super().listdir(name)
