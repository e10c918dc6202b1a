from ipaddress import ip_network
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiences.services import accounts
from experiences.views import strangers

pytestmark = pytest.mark.django_db
STATUS = "/api/v1/status"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=6015)
    monkeypatch.setattr(strangers, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(strangers, "MOST_A_MINUTE", 2)
    return clock


def statuses(client, count=3, path=STATUS, **extra):
    return [client.get(path, **extra).status_code for _ in range(count)]


@pytest.mark.parametrize("path", [STATUS, "/metrics"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer eb_wrong"}])
def test_a_flood_is_told_to_wait_out_the_minute_and_writes_nothing(client, clock, path, headers):
    with CaptureQueriesContext(connection) as queries:
        assert statuses(client, path=path, headers=headers) == [401, 401, 429]
    assert all(query["sql"].startswith("SELECT") for query in queries)
    refusal = client.get(path, headers=headers)
    assert refusal["Retry-After"] == "45" and b"missing, wrong or revoked" in refusal.content
    clock.now += 45
    assert statuses(client, 1, path) == [401]


def test_good_keys_and_people_at_the_same_address_go_on(client, admin):
    assert statuses(client)[-1] == 429
    assert statuses(client, headers={"Authorization": f"Bearer {accounts.add_key('pc')[1]}"}) == [200] * 3
    assert statuses(client, path="/healthz") == statuses(client, path="/login/") == [200] * 3
    assert client.post("/login/").status_code == 200
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    assert statuses(client, 1, "/library/") == statuses(client, 1, "/metrics") == [200]


def test_each_address_has_its_own_count_and_an_ipv6_network_has_one(client):
    assert statuses(client, REMOTE_ADDR="2001:db8::1")[-1] == 429
    assert statuses(client, 1, REMOTE_ADDR="2001:db8::2") == [429]
    assert statuses(client, 1, REMOTE_ADDR="2001:db8:0:1::1") == [401]
    assert statuses(client, REMOTE_ADDR="::ffff:192.0.2.1")[-1] == 429
    assert statuses(client, 1, REMOTE_ADDR="::ffff:192.0.2.2") == [401]


def test_only_a_trusted_proxy_names_the_sender(client, settings):
    def from_three():
        return [statuses(client, 1, HTTP_X_FORWARDED_FOR=f"192.0.2.{n}")[0] for n in range(3)]

    assert from_three() == [401, 401, 429]
    proxies = {"EXPERIENCE_TRUSTED_PROXIES": [ip_network("127.0.0.1")]}
    settings.CONFIG = settings.CONFIG.model_copy(update=proxies)
    assert from_three() == [401] * 3


def test_endless_addresses_share_one_count(client, monkeypatch):
    monkeypatch.setattr(strangers, "MOST_ADDRESSES", 1)
    assert [statuses(client, 1, REMOTE_ADDR=f"192.0.2.{n}")[0] for n in range(4)] == [401, 401, 401, 429]


def test_guessing_under_many_names_is_stopped_before_the_database(client):
    def guess(name):
        return client.post("/login/", {"username": name, "password": "guess"}).status_code

    assert [guess("a"), guess("b")] == [200, 200]
    with CaptureQueriesContext(connection) as queries:
        assert guess("c") == 429
    assert len(queries) == 0
