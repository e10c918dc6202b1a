"""An agent that uploads, a reviewer who decides and an agent that asks, all over HTTP."""

import io
import itertools
import random
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
from django.conf import settings
from django.test import Client
from PIL import Image

from benchmarks.faults.ledger import Ledger, Upload, digest, text_of
from experiences.models import Episode, Experience
from experiences.services import accounts
from tests.site.helpers import form_data, zipped
from tests.ufo_logs import Step, Subtask, write_run

VERBS = "Archive Print Rename Translate Sort Merge Sign Crop Export Protect Compare Shorten".split()
THINGS = "invoice budget poster contract timetable recipe survey letter map payslip menu diagram".split()
OWNERS = "bakery school harbour clinic museum garage orchestra farm library airline hotel zoo".split()
MOST_WAITING = 30
CSRF = "x" * 32


class Phase:
    """Lets a fault be aimed at some kind of work."""

    def __init__(self) -> None:
        self.began = threading.Event()
        self.is_under_way = False

    @contextmanager
    def under_way(self) -> Iterator[None]:
        self.is_under_way = True
        self.began.set()
        try:
            yield
        finally:
            self.is_under_way = False


class Traffic:
    def __init__(self, address: str, ledger: Ledger, seed: int) -> None:
        self.url, self.ledger = f"http://{address}", ledger
        self.phases: dict[str, Phase] = defaultdict(Phase)
        self.statuses: Counter[str] = Counter()
        # Error statuses that the fault at hand may cause, with a word that their message must hold.
        self.expected: dict[int, str] = {}
        self.unsent: tuple[Upload, bytes] | None = None
        self._agent, self._reviewer, self._asker = (random.Random(f"{seed} {n}") for n in range(3))
        tasks = [f"{v} the {t} of the {o}" for v, t, o in itertools.product(VERBS, THINGS, OWNERS)]
        self._agent.shuffle(tasks)
        self._tasks = (task + " again" * turn for turn in itertools.count() for task in tasks)
        self.key = accounts.add_key("faults")[1]
        browser = Client()
        browser.force_login(accounts.add_user("reviewer", "reviewer"), settings.AUTHENTICATION_BACKENDS[-1])
        self._cookies = {name: cookie.value for name, cookie in browser.cookies.items()} | {"csrftoken": CSRF}

    def send(self, path: str, method: str = "POST", **body: Any) -> requests.Response | None:
        headers = {"Authorization": f"Bearer {self.key}", "X-CSRFToken": CSRF}
        with requests.Session() as http:
            http.trust_env = False
            http.cookies.update(self._cookies)
            try:
                response = http.request(
                    method, self.url + path, headers=headers, allow_redirects=False, timeout=120, **body
                )
            except requests.RequestException:
                self.statuses["no answer"] += 1
                return None
        status = response.status_code
        self.statuses[str(status)] += 1
        if status >= 500 and not (status in self.expected and self.expected[status] in response.text):
            self.ledger.note("errors", f"{status} from {path}: {response.text[-200:]}")
        return response

    def upload(self) -> None:
        """As the client's outbox does, it sends a run until that is acknowledged."""
        if self.unsent is None:
            if Episode.objects.awaiting_summary().count() >= MOST_WAITING:
                return
            self.unsent = self._new_run()
        upload, archive = self.unsent
        with self.phases["upload"].under_way():
            response = self.send("/api/v1/sessions", files={"file": ("logs.zip", archive)})
        if response is not None and response.status_code < 500:
            self.unsent = None
            if response.status_code == 200 and not response.json()["failed"]:
                self.ledger.uploads.append(upload)
            else:
                self.ledger.note("errors", f"A sound upload was refused: {response.text[:200]}")

    def review(self) -> None:
        """Decides a draft, or else edits or suspends something approved. An edit must not be served."""
        chance = self._reviewer
        waiting, approved = Experience.objects.in_queue(), Experience.objects.approved()
        if chance.random() < 0.8 and (items := list(waiting[:5])):
            action = chance.choices(["approve", "reject"], [5, 1])[0]
        elif len(items := list(approved.filter(waiting_since=None))) > 3:
            action = chance.choices(["save", "suspend"], [8, 1])[0]
        else:
            return
        item = chance.choice(items)
        form = form_data(item, action=action, reason="Wrong", suspend_reason="Wrong")
        if action == "save":
            self.send(item.get_absolute_url(), data=form | {"tip": [f"Wait {chance.random()} seconds."]})
            return
        verdict = {"approve": "approved", "reject": "rejected", "suspend": "suspended"}[action]
        text = text_of(item.current)
        self.ledger.deciding(item.pk, verdict, text)
        with self.phases["decision"].under_way():
            response = self.send(item.get_absolute_url(), data=form)
        if response is not None and response.status_code == 302:
            self.ledger.decided(item.pk, verdict, text)
        elif response is not None and response.status_code < 500:
            self.ledger.refused(item.pk, verdict)

    def ask(self) -> None:
        """For the very words of something that was sent lately, whatever has become of it."""
        if self.ledger.uploads:
            self.retrieve(self._asker.choice(self.ledger.uploads[-60:]).request)

    def retrieve(self, request: str) -> list[dict[str, Any]]:
        asked_at = time.monotonic()
        response = self.send("/api/v1/retrieve", json={"request": request})
        found = response.json()["experiences"] if response else []
        for experience in found:
            self.ledger.check_served(experience, asked_at)
        return found

    def _new_run(self) -> tuple[Upload, bytes]:
        chance, request = self._agent, next(self._tasks)
        steps = [Step(control=f"Button {chance.randrange(10**6)}") for _ in range(chance.randint(2, 6))]
        # In memory, since the temporary folder may be the disk that is full.
        with tempfile.TemporaryDirectory(dir="/dev/shm") as temporary:
            folder = write_run(Path(temporary, "task"), "B", request, [Subtask(request, steps=steps)])
            screenshots = []
            for number in range(1, len(steps) + 1):
                image = io.BytesIO()
                Image.frombytes("L", (160, 100), chance.randbytes(16_000)).save(image, "PNG")
                (folder / f"action_step{number}.png").write_bytes(image.getvalue())
                screenshots.append(digest(image.getvalue()))
            return Upload(
                request, screenshots, digest((folder / "response.log").read_text("utf-8").encode())
            ), zipped(folder)
