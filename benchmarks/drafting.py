"""What drafting one episode costs as the queue grows: python -m benchmarks.drafting

Made-up runs go through the real importer and worker, with no model. The queue and the backlog are SQL copies
of one real draft, with other requests. Times are processor time, without the embedding of the request, which
is the same at any size and would hide the growth.
"""

import hashlib
import statistics
import time
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from benchmarks import scratch
from benchmarks.scale_library import copy
from benchmarks.search_common import print_table

# The drafts in the queue, and the episodes that wait behind the measured ones.
SIZES = [(1_000, 0), (10_000, 0), (1_000, 1_000), (10_000, 10_000)]
WARM_UP, MEASURED = 4, 60
VERBS = "Rename Print Export Share Archive Copy".split()
THINGS = "chart table picture comment slide sheet".split()
APP = "office"


def session(verb: str, thing: str, name: str) -> dict[str, Any]:
    steps = [
        {"action": "type", "control": "Search", "arguments": {"text": name}},
        *({"action": "click", "control": control} for control in ("Go", "More", f"{verb} item", "OK")),
    ]
    request = f'{verb} the {thing} in the file "{name}"'
    return {"request": request, "app": APP, "steps": steps, "outcome": "success"}


def send(sessions: list[dict[str, Any]]) -> None:
    from experiences.readers import Limits
    from experiences.readers.plain import read_session
    from experiences.services.intake import ingest
    from experiences.services.retrieval import vectors

    ingest.import_records([read_session(each, Limits()) for each in sessions], ingest.Delivery(save=True))
    vectors.for_texts([each["request"] for each in sessions], vectors.search_embedder())


def fill(drafts: int, backlog: int) -> None:
    from django.db import transaction

    from experiences import models as m
    from experiences.services.desk import drafting
    from experiences.services.retrieval import vectors

    scratch.empty()
    send([session("Sign", "form", "first")])
    drafting.summarise_next()
    text = "'Check the form number ' || n || ' of the ledger'"
    with transaction.atomic():
        copy(m.Run, drafts + backlog, name="'run ' || n")
        copy(m.Session, drafts + backlog, digest="n", run_id="n", request=text)
        # The backlog is due, but after the episodes that are measured.
        waiting = {"state": f"IIF(n > {drafts}, 'waiting', t.state)", "run_after": "'2001-01-01 00:00:00'"}
        copy(m.Episode, drafts + backlog, session_id="n", round_request=text, **waiting)
        copy(m.Step, drafts + backlog, episode_id="n")
        own = {"experience_id": "n", "episode_id": "n"}
        content = f"json_set(t.content, '$.request', {text})"
        copy(m.Revision, drafts, content=content, request=text, request_start=text, digest="n", **own)
        copy(m.Experience, drafts, head_id="n", version="n")
        copy(m.Experience.applications.through, drafts, experience_id="n")
        copy(m.Evidence, drafts, **own)
        copy(m.Event, drafts, experience_id="n")
        sketch = m.EpisodeSketch.objects.values("content", "way", "risks", "has_failed").get()
        m.EpisodeSketch.objects.bulk_create(m.EpisodeSketch(n, **sketch) for n in range(2, drafts + 1))
        m.Library.objects.update(version=drafts)

    embedder, chance = vectors.search_embedder(), np.random.default_rng(0)
    centre = embedder.embed(["Check the form of the ledger"])[0]
    rows = []
    for request in m.Revision.objects.values_list("request", flat=True):
        vector = centre + 0.03 * chance.standard_normal(len(centre), np.float32)
        digest, data = hashlib.sha256(request.encode()).hexdigest(), vector / np.linalg.norm(vector)
        rows.append(m.Vector(model=embedder.identity, text_digest=digest, data=data.tobytes()))
    m.Vector.objects.bulk_create(rows, batch_size=2000, ignore_conflicts=True)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(drafts: int, backlog: int, number: int) -> list[float]:
    """The mean cost of drafting and of ordering the queue, and the cost of one count of demand."""
    from experiences.models import Episode, Library
    from experiences.services import worker
    from experiences.services.desk import drafting, queue

    fill(drafts, backlog)
    # Every second run repeats the task before it. Each size has its own values, so no cache favours one.
    tasks = [task for task in product(VERBS, THINGS) for _ in range(2)][: WARM_UP + MEASURED]
    send([session(*task, f"report {number}-{place}") for place, task in enumerate(tasks)])
    measured = Episode.objects.filter(pk__gt=drafts + backlog)
    measured.update(run_after="2000-01-01T00:00Z")
    order: Any = worker.jobs()["order queue"]
    order.version = Library.get().version
    times = [(milliseconds(drafting.summarise_next), milliseconds(order)) for _ in tasks][WARM_UP:]
    if left := measured.exclude(state=Episode.State.SUMMARISED).first():
        raise RuntimeError(f"No draft was made of {left.request!r}: {left.error or left.state}")
    return [*map(statistics.mean, zip(*times, strict=True)), milliseconds(queue.count_demand)]


def main() -> None:
    scratch.set_up()
    from experiences.services.retrieval import vectors

    vectors.search_embedder().is_ready(wait_for_download=True)
    rows, smallest = [], {}
    for number, (drafts, backlog) in enumerate(SIZES):
        drafting, ordering, demand = measure(drafts, backlog, number)
        ratio = (drafting + ordering) / smallest.setdefault(bool(backlog), drafting + ordering)
        costs = [f"{cost:.1f} ms" for cost in (drafting, ordering)]
        rows.append([f"{drafts:,}", f"{backlog:,}", *costs, f"{ratio:.2f}", f"{demand:.1f} ms"])
    header = ["Drafts", "Waiting episodes", "Drafting", "Ordering", "Against 1,000", "Counting demand"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
