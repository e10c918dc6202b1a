"""Installations as separate processes, each with a home folder of its own. `.ci/services` has the servers."""

import os
import subprocess
import uuid
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from django.conf import settings

from tests.servers import MANAGE, free_address, own_environment, running
from tests.site.conftest import embedder  # noqa: F401  A fixture.

HOW = 'Run eval "$(bash .ci/services start)" first.'


class Host:
    def __init__(self, home, values, processes):
        self.environment = own_environment(EXPERIENCE_HOME=str(home), **values)
        self.environment.setdefault("EXPERIENCE_EMBEDDING_MODEL", settings.CONFIG.EXPERIENCE_EMBEDDING_MODEL)
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.home, self.log, self.address = home, home.with_suffix(".log"), free_address()
        self._processes = processes

    def run(self, *arguments, input=None):
        command = [*MANAGE, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, input=input, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def serve(self):
        """Starts its web process and its worker, and does not wait for them."""
        command = [*MANAGE, "serve", "--bind", str(self.address)]
        _, self.wait_for = self._processes.enter_context(running(command, self.environment, self.log))


@pytest.fixture
def processes():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def host(tmp_path, processes):
    return lambda name, **values: Host(tmp_path / name, values, processes)


@pytest.fixture
def postgresql(missing):
    """The settings for an empty database, with the index that the suite runs on."""
    server = os.environ.get("EXPERIENCE_TEST_POSTGRES_URL") or missing(f"No PostgreSQL. {HOW}")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield {
            "DATABASE_URL": urlsplit(server)._replace(path=f"/{name}").geturl(),
            "EXPERIENCE_VECTOR_INDEX": settings.CONFIG.EXPERIENCE_VECTOR_INDEX,
        }
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def bucket(missing):
    """The settings for an empty bucket."""
    server = urlsplit(os.environ.get("EXPERIENCE_TEST_S3_URL") or missing(f"No S3 server. {HOW}"))
    import boto3

    url, name = f"{server.scheme}://{server.hostname}:{server.port}", f"test-{uuid.uuid4().hex}"
    keys = {"aws_access_key_id": server.username, "aws_secret_access_key": server.password}
    made = boto3.resource("s3", endpoint_url=url, region_name="us-east-1", **keys).create_bucket(Bucket=name)
    yield {
        "EXPERIENCE_S3_BUCKET": f"{name}/team",
        "EXPERIENCE_S3_URL": url,
        "EXPERIENCE_S3_REGION": "us-east-1",
        "EXPERIENCE_S3_ACCESS_KEY": server.username,
        "EXPERIENCE_S3_SECRET_KEY": server.password,
    }
    made.objects.delete()
    made.delete()
