"""Clients that stall, against the real web servers of Linux and Windows."""

import http.client
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import pytest

from experience_site.server import pace
from experiences.management.processes import web_command
from experiences.views.strangers import MOST_A_MINUTE
from tests.servers import MANAGE, PATIENCE, free_address, own_environment, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses several loopback addresses")

UPLOAD = "/api/v1/sessions"
CONNECTIONS = 230
MEGABYTE = 2**20
PREPARE = """
from django.core.management import call_command
from django.test import Client
from experiences.services import accounts
call_command("migrate", verbosity=0)
browser = Client()
browser.force_login(accounts.add_user("ann", "admin"), "django.contrib.auth.backends.ModelBackend")
print(accounts.add_key("a")[1], accounts.add_key("b")[1], browser.cookies["experience_login"].value)
"""
# The real server, with fewer connections, waits that files set, and one route with a long answer.
LAUNCH = f"""
import os, runpy, sys, time
from pathlib import Path
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponse
from experience_site.server import pace

class Patience:
    def __radd__(self, now):
        return now + (1 if Path(os.environ["IMPATIENT"]).exists() else 600)

pace.PATIENCE_SECONDS = Patience()
take = pace.refusals.take
pace.refusals.take = lambda: time.monotonic() + 600 if Path(os.environ["SLOW_REFUSALS"]).exists() else take()
long, respond = bytes(24 * 2**20), WSGIHandler.get_response
WSGIHandler.get_response = lambda self, r: HttpResponse(long) if r.path == "/long" else respond(self, r)
sys.argv = sys.argv[1:]
if sys.argv[0] == "gunicorn":
    sys.argv.append("--worker-connections={CONNECTIONS}")
    runpy.run_module("gunicorn", run_name="__main__")
else:
    __import__(sys.argv[0], fromlist=["serve"]).serve(sys.argv[1], {CONNECTIONS})
"""


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stalls")
    environment = own_environment(
        EXPERIENCE_HOME=str(folder / "home"),
        EXPERIENCE_EMBEDDING_MODEL=str(folder / "no-model"),
        EXPERIENCE_MAX_UPLOAD_MB="4",
        HF_HUB_OFFLINE="1",
        IMPATIENT=str(folder / "impatient"),
        SLOW_REFUSALS=str(folder / "slow-refusals"),
    )
    (folder / "home").mkdir()
    script = "from experience_site import home; home.prepare(); import django; django.setup()" + PREPARE
    settings = {"DJANGO_SETTINGS_MODULE": "experience_site.settings"}
    printed = subprocess.check_output([MANAGE[0], "-c", script], env=environment | settings, text=True)
    return folder, environment, printed.split()[-3:]


@pytest.fixture(scope="module", params=["linux", "win32"])
def started(request, installation):
    folder, environment, (key, other_key, login) = installation
    address, log = free_address(), folder / f"{request.param}.log"
    command = [sys.executable, "-c", LAUNCH, *web_command(address, request.param)]
    with running(command, environment, log) as (_, wait_for):
        wait_for(address.answers)
        yield SimpleNamespace(
            place=(address.host, address.port),
            key={"Authorization": f"Bearer {key}"},
            other_key={"Authorization": f"Bearer {other_key}"},
            login={"Cookie": f"experience_login={login}"},
            impatient=folder / "impatient",
            slow_refusals=folder / "slow-refusals",
            wait_for=wait_for,
        )
    assert "Traceback" not in log.read_text()


@pytest.fixture
def server(started):
    with ExitStack() as started.open:
        yield started
    started.impatient.unlink(missing_ok=True)
    started.slow_refusals.unlink(missing_ok=True)


def head(path, length, headers=None, method="POST"):
    fields = {"Host": "localhost", "Content-Type": "application/json", "Content-Length": length}
    lines = [f"{name}: {value}" for name, value in (fields | (headers or {})).items()]
    return "\r\n".join([f"{method} {path} HTTP/1.1", *lines, "", ""]).encode()


def begin(server, data, source="127.0.0.1"):
    client = server.open.enter_context(socket.create_connection(server.place, PATIENCE, (source, 0)))
    client.sendall(data)
    return client


def answer(client):
    with closing(http.client.HTTPResponse(client)) as response:
        response.begin()
        response.text = response.read()
        return response


def send(server, path, body, headers=None):
    with begin(server, head(path, len(body), headers) + body) as client:
        return answer(client)


def retrieve(server):
    return send(server, "/api/v1/retrieve", b'{"request": "Open the budget"}', server.key).status


def session(request, size):
    return json.dumps({"request": request, "steps": [{"action": "click"}]}).encode().ljust(size)


def read_to_end(client):
    count = 0
    with suppress(ConnectionResetError):
        while piece := client.recv(MEGABYTE):
            count += len(piece)
    return count


def is_gone(client):
    try:
        client.sendall(b"x" * 10)
    except OSError:
        return True
    return False


def stalls(server):
    return [
        b"",
        b"POST /login/ HTTP/1.1\r\nHost: loc",
        head("/login/", 1000, {"Content-Type": "application/x-www-form-urlencoded"}) + b"username=",
        head("/login/", MEGABYTE) + b"username=",
        head("/api/v1/retrieve", 1000, server.key) + b"{",
        head(UPLOAD, MEGABYTE, server.key) + b"{",
        head(UPLOAD, MEGABYTE) + b"{",
        head("/sessions/import/", MEGABYTE, server.login) + b"--",
        head("/healthz", 0, {"Connection": "close"}, "GET"),
        head("/healthz", 1000, method="GET"),
    ]


def test_others_are_served_beside_200_stalled_connections_and_a_paused_upload_arrives(server):
    body = session(f"Pause on {server.place}", 300_000)
    paused = begin(server, head(UPLOAD, len(body), server.key) + body[:200_000])
    for data in stalls(server) * 20:
        begin(server, data)
    assert retrieve(server) == 200
    paused.sendall(body[200_000:])
    assert answer(paused).status == 200


def test_a_sender_who_takes_every_connection_pushes_out_only_its_own(server):
    body = session("Come from another machine", 1000)
    oldest = begin(server, head(UPLOAD, len(body), server.key) + body[:10], source="127.0.0.2")
    for _ in range(CONNECTIONS + 50):
        begin(server, b"GET /")
    assert retrieve(server) == 200
    oldest.sendall(body[10:])
    assert answer(oldest).status == 200


def test_stalled_clients_are_closed_while_a_moving_upload_outlasts_the_patience(server):
    server.impatient.touch()
    stalled = [begin(server, data) for data in stalls(server)]
    not_reading = begin(server, head("/long", 0, method="GET"))
    trickling = begin(server, b"GET / HTTP/1.1\r\nX: ")
    body = session("Arrive slowly", 3000)
    moving = begin(server, head(UPLOAD, len(body), server.key))
    for start in range(0, len(body), 100):
        time.sleep(0.1)
        moving.sendall(body[start : start + 100])
        is_gone(trickling)
    assert answer(moving).status == 200
    for client in stalled:
        read_to_end(client)
    server.wait_for(lambda: is_gone(trickling) and is_gone(not_reading))


def test_clients_that_read_nothing_hold_no_thread(server):
    for _ in range(17):
        assert begin(server, head("/long", 0, method="GET") * 2).recv(1)
    assert retrieve(server) == 200


@pytest.mark.parametrize("sent", [0, 3 * MEGABYTE], ids=["unsent", "sent whole"])
def test_a_body_that_nobody_may_send_is_refused_from_its_headers(server, sent):
    form = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": f"csrftoken={'x' * 32}"}
    cases = [
        (UPLOAD, 3, {}, 401),
        (UPLOAD, 3, {"Authorization": "Bearer eb_wrong"}, 401),
        (UPLOAD, 3, server.login, 401),
        (UPLOAD, 5, server.key, 413),
        ("/api/v1/retrieve", 3, server.key, 413),
        ("/sessions/import/", 3, server.key, 302),
        ("/login/", 1, form, 400),
    ]
    for path, megabytes, headers, status in cases:
        client = begin(server, head(path, megabytes * MEGABYTE, headers) + bytes(sent))
        response = answer(client)
        assert (path, response.status, response.will_close) == (path, status, True)


def test_a_person_who_is_logged_in_can_send_a_large_form(server):
    token = "x" * 32
    headers = {
        "Cookie": f"{server.login['Cookie']}; csrftoken={token}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    body = f"padding={'x' * 200_000}&csrfmiddlewaretoken={token}".encode()
    assert send(server, "/review/retry/", body, headers).status == 302


def test_stalled_bodies_fill_only_their_senders_room_and_give_it_back(server):
    body = session("Fit in", 3 * MEGABYTE)

    def upload(key):
        return send(server, UPLOAD, body, key)

    def is_full():
        # One more stalls at each try, because the upload may win the room from one that is still arriving.
        stalled.append(begin(server, head(UPLOAD, 4 * MEGABYTE, server.key) + body))
        return upload(server.key).status == 503

    stalled = []
    server.wait_for(is_full)
    assert upload(server.other_key).status == 200
    for client in stalled:
        client.close()
    server.wait_for(lambda: upload(server.key).status == 200)


def test_headers_without_an_end_are_cut_off(server):
    client = begin(server, b"GET / HTTP/1.1\r\n")
    with suppress(OSError):
        client.sendall(b"".join(b"X%d: %s\r\n" % (number, b"x" * 4000) for number in range(40)))
    assert read_to_end(client) < 1000


def test_a_flood_with_no_key_is_told_to_wait_and_a_good_key_goes_on(server):
    flood = [begin(server, head("/api/v1/retrieve", 0), source="127.0.0.3") for _ in range(125)]
    body = b'{"request": "Open the budget"}'
    good = begin(server, head("/api/v1/retrieve", len(body), server.key) + body, source="127.0.0.3")
    assert answer(good).status == 200
    answers = {(response.status, "Retry-After" in response.headers) for response in map(answer, flood)}
    assert answers == {(401, False), (429, True)}


def test_refusals_that_wait_their_turn_give_way_when_the_server_is_full(server):
    server.slow_refusals.touch()
    body = session(f"Outlast a flood on {server.place}", 1000)
    oldest = begin(server, head(UPLOAD, len(body), server.key) + body[:10], source="127.0.0.4")
    for _ in range(CONNECTIONS + 2 * MOST_A_MINUTE + 20):
        begin(server, head("/api/v1/retrieve", 0, {"Connection": "close"}), source="127.0.0.5")
    assert retrieve(server) == 200
    oldest.sendall(body[10:])
    assert answer(oldest).status == 200


def test_refusals_take_turns_but_never_for_long(monkeypatch):
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: 100))
    turns = pace.Turns()
    taken = [turns.take() for _ in range(1000)]
    assert taken[:3] == pytest.approx([100, 100.02, 100.04]) and taken[-1] == 110


def test_bytes_earn_time_but_cannot_be_saved_up(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    moving = pace.Pace()
    clock.now = 20
    moving.moved(50)
    assert moving.seconds_left == 15
    moving.moved(10**9)
    assert moving.seconds_left == 30
