"""One sender who stalls, floods or sends too much, while another agent retrieves."""

import base64
import http.client
import io
import json
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import Any

from PIL import Image

from benchmarks.faults.ledger import text_of
from benchmarks.faults.trial import Trial, look
from benchmarks.faults.watch import prepare, watched
from experience_site.server.pace import PATIENCE_SECONDS
from experiences.models import Experience
from experiences.services import configuration
from experiences.views.strangers import MOST_A_MINUTE
from tests.site.helpers import form_data

UPLOAD = "/api/v1/sessions"
MEGABYTE = 2**20
UPLOAD_PEAK_MB = 600
CACHES_PEAK_MB = 25
MEMBERS = 13


def stalls(trial: Trial) -> None:
    """200 connections stall until the server closes them, beside an upload that takes longer than that."""
    prepare(trial)
    key = f"Authorization: Bearer {trial.traffic.key}\r\n"
    beginnings = [
        b"",
        b"POST /login/ HTTP/1.1\r\nHost: loc",
        _head("/login/", 1000) + b"username=",
        _head("/login/", MEGABYTE) + b"username=",
        _head(UPLOAD, 100 * MEGABYTE) + b"{",
        _head(UPLOAD, 100 * MEGABYTE, key) + bytes(MEGABYTE),
        _head("/api/v1/retrieve", 1000, key) + b"{",
        b"GET /static/django_htmx/htmx-2.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50,
    ]
    body = _session("Arrive slowly", [{"action": "click"}]).ljust(100_000)
    with watched(trial, "stalls") as figures, ExitStack() as held:
        stalled = [held.enter_context(_begin(trial, data)) for data in beginnings * 25]
        slow = held.enter_context(_begin(trial, _head(UPLOAD, len(body), key)))
        for start in range(0, len(body), 1000):
            time.sleep((PATIENCE_SECONDS + 10) / 100)
            slow.sendall(body[start : start + 1000])
        if not slow.recv(1000).startswith(b"HTTP/1.1 200"):
            trial.ledger.note("stalls", "The slow upload did not arrive.")
        figures["closed"] = sum(map(_is_closed, stalled))
    if figures["closed"] < len(stalled):
        trial.ledger.note("stalls", "Some stalled connections were left open.")


def flood(trial: Trial) -> None:
    """32 connections send wrong keys, and then wrong logins, as fast as they are answered."""
    prepare(trial)
    token = "x" * 32
    form = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": f"csrftoken={token}"}

    def keep_sending(path: str, until: float) -> Counter[int]:
        statuses: Counter[int] = Counter()
        with closing(http.client.HTTPConnection(trial.server.address, timeout=120)) as sender:
            while time.monotonic() < until:
                guess = time.monotonic_ns()
                body = f"username={guess}&password={guess}&csrfmiddlewaretoken={token}"
                sender.request("POST", path, body, form | {"Authorization": f"Bearer eb_{guess}"})
                response = sender.getresponse()
                response.read()
                statuses[response.status] += 1
        return statuses

    for name, path in {"wrong keys": "/api/v1/retrieve", "wrong logins": "/login/"}.items():
        with watched(trial, name) as figures, ThreadPoolExecutor(32) as pool:
            counts = pool.map(keep_sending, [path] * 32, [time.monotonic() + 20] * 32)
            if not trial.traffic.send("/library/", "GET"):
                trial.ledger.note("flood", f"A person was shut out by {name}.")
            figures["statuses"] = sum(counts, Counter())
        refused = figures["statuses"][429]
        # The flood may span two minutes of the clock.
        if figures["statuses"].total() - refused > 2 * MOST_A_MINUTE:
            trial.ledger.note("flood", f"No limit was put on {name}.")
        elif not refused:
            trial.ledger.note("harness", f"The machine was too busy for {name} to reach the limit.")


def observation(trial: Trial) -> None:
    """A session with a 5 MB observation is sent, drafted, opened and approved."""
    prepare(trial)
    words = " ".join(f"row {number} is paid." for number in range(300_000))[: 5 * MEGABYTE]
    steps = [
        {"action": "click", "control": "Ledger", "observation": words},
        {"action": "click", "control": "Match"},
    ]
    with watched(trial, "observation") as figures:
        _upload(trial, figures, _session("Reconcile the supplier ledger", steps))
        trial.wait_for_drafts()
        item = look(Experience.objects.in_queue().order_by("pk").last)
        page = trial.traffic.send(item.get_absolute_url(), "GET")
        figures["page KB"] = len(page.content) // 1024
        form = look(lambda: form_data(item, action="approve"))
        text = look(lambda: text_of(item.current))
        trial.ledger.deciding(item.pk, "approved", text)
        if trial.traffic.send(item.get_absolute_url(), data=form).status_code == 302:
            trial.ledger.decided(item.pk, "approved", text)
        else:
            trial.ledger.note("errors", "The draft could not be approved.")


def members(trial: Trial) -> None:
    """A draft whose 13 members have 100 steps each is opened, after one whose members have 10."""
    prepare(trial)
    seconds = {}
    for length, request in {10: "Label the parcels for the courier", 100: "Fill in the tax return"}.items():
        for run in range(MEMBERS + 1):
            steps = [
                {"action": "click", "control": f"Box {trial.chance.randrange(10**6)} on sheet {run}"}
                for _ in range(length)
            ]
            _upload(trial, {}, _session(request, steps))
        trial.wait_for_drafts()
        item = look(Experience.objects.in_queue().order_by("pk").last)
        with watched(trial, f"{length} steps") as figures:
            started = time.monotonic()
            for _ in range(5):
                if not trial.traffic.send(item.get_absolute_url(), "GET"):
                    trial.ledger.note("errors", "The draft did not open.")
            seconds[length] = figures["page seconds"] = round((time.monotonic() - started) / 5, 2)
        figures["members"] = look(item.members.count)
        if figures["members"] != MEMBERS:
            trial.ledger.note("harness", f"The draft has {figures['members']} members, not {MEMBERS}.")
    # Twice what is in proportion leaves room for noise.
    if seconds[100] > 20 * seconds[10]:
        trial.ledger.note("pages", "Ten times the steps took over twenty times as long to open.")


def caches(trial: Trial) -> None:
    """300 different requests of the greatest length allowed, which no cache may keep all of."""
    prepare(trial)
    longest = configuration.current().EXPERIENCE_MAX_QUERY_CHARACTERS

    def ask(count: int) -> None:
        for _ in range(count):
            words = " ".join(f"row{trial.chance.randrange(10**6):06}" for _ in range(longest // 10))
            if not trial.traffic.send("/api/v1/retrieve", json={"request": f"Sort {words}"[:longest]}):
                trial.ledger.note("errors", "A long request was refused.")

    # The first ones fill the caches, and make each thread take the memory that it embeds in.
    with watched(trial, "first 100") as first:
        ask(100)
    with watched(trial, "caches") as figures:
        ask(200)
    added = figures["MB added"] = figures["peak MB"]["web"] - first["peak MB"]["web"]
    if added >= CACHES_PEAK_MB:
        trial.ledger.note("memory", f"Long requests took {added} MB; the limit is {CACHES_PEAK_MB}.")


def emoji(trial: Trial) -> None:
    """200 MB of screenshots in JSON. One emoji makes Python hold a text at four bytes a character."""
    steps = []
    for number in range(100):
        image = io.BytesIO()
        Image.frombytes("L", (1500, 1000), trial.chance.randbytes(1_500_000)).save(image, "PNG")
        shot = base64.b64encode(image.getvalue()).decode()
        steps.append({"action": "click", "control": f"Button {number}", "screenshot": shot})
    _large_upload(trial, "emoji", _session("Send the team a 🎉", steps))


def chinese(trial: Trial) -> None:
    """200 MB of Chinese observations in JSON."""
    text = "表格里的这一行已经付款。" * 5555
    steps = [{"action": "click", "control": f"按钮{n}", "observation": f"{n}{text}"} for n in range(1000)]
    _large_upload(trial, "chinese", _session("核对供应商的账目", steps))


def _large_upload(trial: Trial, name: str, body: bytes) -> None:
    prepare(trial)
    with watched(trial, name) as figures:
        _upload(trial, figures, body)
        trial.wait_for_drafts()
    # The idle process holds the embedding model, whose size is not the upload's doing.
    added = figures["MB over idle"] = figures["peak MB"]["web"] - trial.figures["baseline"]["peak MB"]["web"]
    if added >= UPLOAD_PEAK_MB:
        trial.ledger.note("memory", f"The upload took {added} MB; the limit is {UPLOAD_PEAK_MB}.")


def _upload(trial: Trial, figures: dict[str, Any], body: bytes) -> None:
    started = time.monotonic()
    response = trial.traffic.send(UPLOAD, data=body)
    figures |= {"body MB": round(len(body) / 10**6), "upload seconds": round(time.monotonic() - started, 1)}
    if not response:
        trial.ledger.note("errors", f"The upload failed: {response is not None and response.text[:200]}")


def _session(request: str, steps: list[dict[str, str]]) -> bytes:
    session = {"request": request, "steps": steps, "outcome": "success", "save": True}
    return json.dumps(session, ensure_ascii=False).encode()


def _head(path: str, length: int, more: str = "") -> bytes:
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def _begin(trial: Trial, data: bytes) -> socket.socket:
    host, port = trial.server.address.split(":")
    client = socket.create_connection((host, int(port)), timeout=60)
    client.sendall(data)
    return client


def _is_closed(client: socket.socket) -> bool:
    client.settimeout(0.2)
    try:
        with suppress(ConnectionResetError):
            while client.recv(MEGABYTE):
                pass
    except TimeoutError:
        return False
    return True
