"""The settings for a database, a bucket and a proxy, with good values and bad."""

import pytest
from django.core.files.base import ContentFile
from django.test import RequestFactory
from django.utils.module_loading import import_string

from experience_site import backends
from experience_site.proxy import believe_trusted_proxies
from experiences.config import Config, ConfigError


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"DATABASE_URL": "mysql://ada:hunter2@db/x"}, "postgres://"),
        ({"DATABASE_URL": "postgres://ada:hunter2#@db/x"}, "Percent-encode"),
        ({"DATABASE_URL": "hunter2"}, "DATABASE_URL"),
        ({"EXPERIENCE_VECTOR_INDEX": "pgvector"}, "must name PostgreSQL"),
        ({"EXPERIENCE_S3_BUCKET": "b", "EXPERIENCE_S3_SECRET_KEY": "hunter2"}, "both"),
    ],
)
def test_a_bad_value_is_named_without_its_password(values, cause, tmp_path):
    with pytest.raises(ConfigError, match=cause) as raised:
        backends.database(Config(**values), tmp_path)
        backends.file_storage(Config(**values))
    assert "hunter2" not in str(raised.value)


def storage_for(values):
    chosen = backends.file_storage(Config(**values))
    return import_string(chosen["BACKEND"])(**chosen["OPTIONS"])


def test_a_bucket_behaves_and_fails_as_a_folder_does(bucket):
    storage, name = storage_for(bucket), "截图/a.png"
    assert not storage.exists(name)
    assert [storage.save(name, ContentFile(b"image")) for _ in range(2)] == [name, name]
    with storage.open(name) as file:
        assert (file.read(), storage.exists(name)) == (b"image", True)

    refused = storage_for(bucket | {"EXPERIENCE_S3_SECRET_KEY": "wrong"})
    for action in (refused.exists, refused.open, refused.delete, lambda n: refused.save(n, ContentFile(b""))):
        with pytest.raises(OSError, match="The S3 bucket test-"):
            action(name)

    storage.delete(name)
    with pytest.raises(FileNotFoundError):
        storage.open(name)


@pytest.mark.parametrize(
    ("peer", "forwarded", "client", "secure"),
    [
        ("192.0.2.7", "198.51.100.1", "192.0.2.7", False),
        ("10.0.0.1", "198.51.100.1, 192.0.2.7", "192.0.2.7", True),
        ("::ffff:10.0.0.1", "192.0.2.7:5123, 10.0.0.2", "192.0.2.7", True),
        ("10.0.0.1", "[2001:db8::7]:5123", "2001:db8::7", True),
        ("10.0.0.1", "unknown", "10.0.0.1", True),
    ],
)
def test_only_a_trusted_proxy_is_believed(settings, peer, forwarded, client, secure):
    settings.CONFIG = Config(EXPERIENCE_TRUSTED_PROXIES="10.0.0.0/24")
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = RequestFactory().get("/", REMOTE_ADDR=peer, headers=headers)
    seen = believe_trusted_proxies(lambda request: (request.META["REMOTE_ADDR"], request.is_secure()))
    assert seen(request) == (client, secure)
