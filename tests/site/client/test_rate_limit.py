import socket
import sys
from threading import Thread
from types import SimpleNamespace

import pytest
from experience_client import Client, ServerError, client


@pytest.fixture
def slept(monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=lambda: sum(pauses), sleep=pauses.append))
    return pauses


@pytest.fixture
def limited(fake_server):
    """A server that refuses once for each of `waits`, then answers."""

    def start(*waits):
        refusals = [(429, b'{"detail": "Over the limit."}', [("Retry-After", wait)]) for wait in waits]
        answer = (200, b'{"imported": [], "updated": [], "unchanged": ["a"], "failed": []}')
        return fake_server(lambda handler: handler.reply(*(refusals.pop(0) if refusals else answer)))

    return start


def test_a_short_wait_is_sat_out_and_the_whole_upload_sent_again(limited, slept):
    url, seen = limited(3, 4)
    assert Client(url, "eb_key").upload([{"role": "user", "content": "Save"}]).unchanged == ["a"]
    assert (slept, len(seen)) == ([3, 4], 3)


def test_a_long_wait_holds_no_agent_up_and_nothing_is_sent_until_it_is_over(limited, slept):
    url, seen = limited(40)
    api = Client(url, "eb_key", timeout=2)
    for _ in range(3):
        with pytest.raises(ServerError, match="Over the limit") as refusal:
            api.retrieve("Save")
        assert (refusal.value.retry_after, refusal.value.blames_content) == (40, False)
    assert (slept, len(seen)) == ([], 1)
    slept.append(40)
    api.upload({"request": "Save"})
    assert len(seen) == 2


def test_a_server_that_always_refuses_is_not_asked_for_ever(limited, slept):
    url, seen = limited(*[0] * 100)
    with pytest.raises(ServerError):
        Client(url, "eb_key", patience=5).report_outcome("run", "success")
    assert (sum(slept), len(seen)) == (5, 6)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows drops what a reset connection had received")
def test_a_refusal_is_heard_though_it_comes_before_the_upload_has_ended(slept):
    def refuse_and_hang_up(listener):
        with listener.accept()[0] as caller:
            caller.recv(1024)
            caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            caller.sendall(b"HTTP/1.1 429 Too Many\r\nRetry-After: 40\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=refuse_and_hang_up, args=[listener], daemon=True).start()
        with pytest.raises(ServerError) as refusal:
            Client(f"http://127.0.0.1:{listener.getsockname()[1]}", "eb_key").upload(["x" * 30_000_000])
    assert refusal.value.retry_after == 40
