"""The systems that `speed.py` times. Each is made in a process of its own, so its memory can be told."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks import scratch
from benchmarks import search_common as common
from benchmarks.search_common import TOP_K
from benchmarks.speed_tasks import Task

APPLICATIONS = [f"app{number}" for number in range(20)]
PLAN = ["Click the 'View' tab", "Open the menu", "Choose the entry", "Type the value", "Click 'OK'"]
BATCH = 5000


@dataclass
class Bulk:
    """A library of any size. The seeds are real; each other entry is one seed with some of another."""

    seeds: list[Task]
    size: int

    def __post_init__(self) -> None:
        self.pairs = np.random.default_rng(0).integers(len(self.seeds), size=(self.size, 2))
        self.apps = [APPLICATIONS[number % len(APPLICATIONS)] for number in range(self.size)]
        mixed = [self._mixed(n, a, b) for n, (a, b) in enumerate(self.pairs)]
        self.tasks = (self.seeds + mixed[len(self.seeds) :])[: self.size]
        self.texts = [task.text for task in self.tasks]

    def _mixed(self, number: int, first: int, second: int) -> Task:
        seed, more = self.seeds[first], f" {self.seeds[second].text[:20]} {number}"
        return Task(seed.text + more, seed.template + more, seed.values)

    def vectors(self, embed: Callable[[list[str]], Any], kept_at: Path) -> Any:
        if not kept_at.exists():
            np.save(kept_at, np.asarray(embed([seed.text for seed in self.seeds]), np.float32))
        seeds = np.load(kept_at)
        noise = np.random.default_rng(1).standard_normal((self.size, seeds.shape[1]), np.float32)
        vectors = seeds[self.pairs[:, 0]] + 0.5 * (seeds - seeds.mean(axis=0))[self.pairs[:, 1]]
        vectors += 0.3 * seeds.std(axis=0) * noise
        vectors[: len(seeds)] = seeds[: self.size]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class InProcess:
    def ask(self, request: str, app: str) -> int:
        """How many experiences came back."""
        raise NotImplementedError

    def timed(self, request: str, app: str) -> tuple[float, int]:
        start = time.perf_counter()
        count = self.ask(request, app)
        return 1000 * (time.perf_counter() - start), count

    def megabytes(self) -> float:
        return psutil.Process().memory_info().rss / 1e6

    def close(self) -> None:
        pass


class Ufo(InProcess):
    def __init__(self, bulk: Bulk, folder: Path) -> None:
        embeddings = common.ufo_embeddings()
        vectors = bulk.vectors(embeddings.embed_documents, folder.with_name("ufo.npy"))
        self.store = common.ufo_store(bulk.texts, vectors, [{"app_list": [a]} for a in bulk.apps], embeddings)

    def ask(self, request: str, app: str) -> int:
        only = (lambda record: app in record["app_list"]) if app else None
        return len(self.store.similarity_search(request, TOP_K, filter=only))


class Chroma(InProcess):
    def __init__(self, bulk: Bulk, folder: Path) -> None:
        self.embedder = common.chroma_embedder()
        vectors = bulk.vectors(self.embedder.embed, folder.with_name("chroma.npy"))
        self.collection = common.chroma_collection(
            folder, bulk.texts, vectors, [{"app": a} for a in bulk.apps]
        )

    def ask(self, request: str, app: str) -> int:
        only = {"app": app} if app else None
        return len(
            self.collection.query(self.embedder.embed([request]), n_results=TOP_K, where=only)["ids"][0]
        )


class Product(InProcess):
    """`serve` as users run it, worker included, asked over HTTP with an agent key."""

    def __init__(self, bulk: Bulk, folder: Path) -> None:
        self.reviewer, self.bulk = common.start_product(), bulk
        self.filled: list[bool] = []
        from experiences.services.retrieval import approved_index, vectors

        self.vectors = bulk.vectors(vectors.search_embedder().embed, folder.with_name("product.npy"))
        self._fill()
        approved_index.sync_index()
        self.headers = {"Authorization": f"Bearer {self._secret()}"}
        self.port = scratch.free_port()
        command = [*self._manage, "serve", "--bind", f"127.0.0.1:{self.port}"]
        self.server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while self.server.poll() is None:
            try:
                self._retrieve("Are you up?", "")
                return
            except ConnectionError:
                time.sleep(0.1)
        raise RuntimeError("The server stopped while starting.")

    _manage = (sys.executable, str(scratch.ROOT / "manage.py"))

    def _secret(self) -> str:
        from experiences.services import accounts

        return accounts.add_key("benchmark")[1]

    def _fill(self) -> None:
        from django.db import transaction

        from experiences.lesson import Blank, FirstStep, Lesson, Tip
        from experiences.models import Experience, Library, Revision, Vector
        from experiences.services.retrieval import vectors

        step = FirstStep(observation="The window is open. " * 8, thought="I need the menu. " * 8)
        shape = Lesson(
            request="", first_step=step, plan=PLAN, tips=[Tip(text="Wait for the dialog. " * 4)] * 3
        )
        content, model = shape.model_dump(), vectors.search_embedder().identity
        for start in range(0, self.bulk.size, BATCH):
            experiences, revisions, embedded = [], [], []
            for n in range(start, min(start + BATCH, self.bulk.size)):
                task, text, pk = self.bulk.tasks[n], self.bulk.texts[n], n + 1
                typing = [f"Type '{{{name}}}' into '{name}'" for name in task.values]
                own = content | {
                    "request": task.template,
                    "applications": [self.bulk.apps[n]],
                    "plan": [task.template, *typing, *PLAN],
                    "blanks": [Blank(name=name, example=v).model_dump() for name, v in task.values.items()],
                }
                experiences.append(Experience(pk=pk, state="approved", head_id=pk, live_id=pk, version=1))
                about = {
                    "request": text,
                    "search_text": text.casefold(),
                    "kind": "procedure",
                    "origin": "import",
                }
                revisions.append(Revision(pk=pk, experience_id=pk, number=1, content=own, **about))
                data = self.vectors[n].tobytes()
                embedded.append(Vector(model=model, text_digest=vectors._digest(text), data=data))
            with transaction.atomic():
                Experience.objects.bulk_create(experiences)
                Revision.objects.bulk_create(revisions)
                Vector.objects.bulk_create(embedded)
        Library.objects.filter(pk=Library.get().pk).update(version=1, served_version=1)

    def _retrieve(self, request: str, app: str) -> list[dict[str, Any]]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        body = json.dumps({"request": request, "app": app, "run_id": request[:100]}).encode()
        connection.request(
            "POST", "/api/v1/retrieve", body, self.headers | {"Content-Type": "application/json"}
        )
        answer = json.load(connection.getresponse())
        connection.close()
        if not answer.get("retrieval_id"):
            raise RuntimeError(f"No retrieval was recorded: {answer}")
        return answer["experiences"]

    def ask(self, request: str, app: str) -> int:
        found = self._retrieve(request, app)
        self.filled.append(any(experience.get("values") for experience in found))
        return len(found)

    def share_filled(self) -> float:
        """Of the timed requests, those whose answer had a blank filled."""
        return float(np.mean(self.filled))

    def _web(self) -> psutil.Process:
        children = psutil.Process(self.server.pid).children(recursive=True)
        web = [child for child in children if "experience_site.wsgi:application" in child.cmdline()]
        return max(web, key=lambda child: child.memory_info().rss)

    def megabytes(self) -> float:
        return self._web().memory_info().rss / 1e6

    def agreement(self, requests: list[str]) -> float:
        """How often, in percent, the index's first result is that of an exact search, with no filter."""
        from experiences.services.retrieval import approved_index, serving

        approved_index.catch_up()
        queries = [serving.query_vector(request) for request in requests]
        found = [next(iter(approved_index.neighbours(query, 1, "").values())) @ query for query in queries]
        return 100 * np.isclose(found, (np.stack(queries) @ self.vectors.T).max(axis=1), atol=1e-6).mean()

    def seconds_to_searchable(self, request: str) -> float:
        """From before the approval of a text that was never embedded until an agent gets it."""
        from experiences.lesson import Lesson

        start = time.perf_counter()
        experience = common.approve(Lesson(request=request, applications=["app0"], plan=PLAN), self.reviewer)
        while experience.pk not in [found["id"] for found in self._retrieve(request, "app0")]:
            if time.perf_counter() - start > 60:
                raise RuntimeError(f"{request!r} was approved a minute ago and is still not served.")
        return time.perf_counter() - start

    def seconds_for_status(self) -> float:
        start = time.perf_counter()
        subprocess.run([*self._manage, "status", "--json"], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def close(self) -> None:
        self.server.terminate()
        self.server.wait()


class ProductWithTrials(Product):
    """Half of the library is shared out among five groups, and the key is in one. Twenty are on trial."""

    GROUPS, TRIALS = ["Finance", "Legal", "Sales", "Support", "Plant"], 20

    def _secret(self) -> str:
        from experiences.services import accounts

        return accounts.add_key("benchmark", groups=self.GROUPS[:1])[1]

    def _fill(self) -> None:
        from experiences.lesson import Tip
        from experiences.models import Experience, Reach
        from experiences.services import groups
        from experiences.services.desk import review

        super()._fill()
        chance, seeds = np.random.default_rng(2), self.bulk.seeds
        # The seeds stay for everyone, since the requests ask for them.
        others = chance.permutation(range(len(seeds) + 1, self.bulk.size + 1))[: self.bulk.size // 2]
        for group, ids in zip(
            groups.named(self.GROUPS), np.array_split(others, len(self.GROUPS)), strict=True
        ):
            Experience.objects.filter(pk__in=ids.tolist()).update(reach=Reach.objects.of([group]))
        asked_for = [pk for pk, seed in enumerate(seeds, 1) if seed.values]
        for item in Experience.objects.filter(pk__in=chance.permutation(asked_for)[: self.TRIALS].tolist()):
            edited = item.current.lesson.changed(tips=[Tip(text="Close the dialog first.")])
            review.approve(item, by=self.reviewer, seen=item.version, edited=edited, trial_percent=50)
