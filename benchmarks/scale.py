"""Every page at 100,000 experiences and 300,000 sessions: python -m benchmarks.scale

The baseline is the same pages at a hundredth of that. One made-up session goes through the real importer,
drafter and review; SQL then copies its rows with other words, applications, states and times.
"""

import hashlib
import statistics
import subprocess
import sys
import time
from typing import Any

import numpy as np

from benchmarks import scratch

EXPERIENCES = 100_000
REPEATS = 20
PAGES = """/ /review/ /review/?page=20 /review/folded/ /review/wordings/ /review/activity/
/review/activity/?actor=admin&verb=approved /review/activity/?q=task+777 /experiences/20/ /experiences/21/
/experiences/2/ /experiences/2/runs/ /experiences/new/ /library/ /library/?page=15 /library/?app=app3&state=approved
/library/?kind=pitfall /library/?q=freeze /library/?q=nowhere /library/suspend/?app=app3
/library/suspend/?approver=admin /library/export/ /sessions/ /sessions/?page=50 /sessions/?app=app3&outcome=failure
/sessions/?show=waiting /sessions/?q=freeze /sessions/?q=nowhere /sessions/40/ /try/?q=freeze+the+top+row /agents/
/settings/ /settings/people/""".split()


def copy(model: Any, count: int, **changed: str) -> None:
    """Add rows 2 to `count` like the table's first. In `changed`, SQL may use their number, n."""
    from django.db import connection

    table = model._meta.db_table
    columns = (
        {field.column: f't."{field.column}"' for field in model._meta.concrete_fields} | {"id": "n"} | changed
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
            f"INSERT OR REPLACE INTO {table} ({', '.join(f'[{name}]' for name in columns)}) "
            f"SELECT {', '.join(columns.values())} FROM numbers, {table} t WHERE t.id = 1"
        )


def teach_one() -> Any:
    from experiences import models as m
    from experiences.readers import Limits
    from experiences.readers.plain import read_session
    from experiences.services import accounts
    from experiences.services.desk import drafting, review
    from experiences.services.intake import ingest
    from experiences.services.retrieval import serving

    admin = accounts.add_user("admin", "admin")
    keys = [accounts.add_key(f"pc-{number}")[0] for number in range(20)]
    m.Application.objects.named([f"app{number}" for number in range(20)])
    said = "The ribbon is open and the sheet is in view. " * 3
    steps = [
        {"action": "click", "control": f"Button {n}", "thought": said, "observation": said} for n in range(8)
    ]
    session = {"request": "Freeze the top row", "app": "app0", "steps": steps, "outcome": "success"}
    ingest.import_records([read_session(session, Limits())], ingest.Delivery(key=keys[0], run_id="run 1"))
    drafting.summarise_next()
    draft = m.Experience.objects.get()
    review.approve(draft, by=admin, seen=draft.version)
    serving.retrieve("Freeze the top row", key=keys[0], run_id="run 1")
    return admin


def multiply(experiences: int) -> None:
    from django.db import transaction

    from experiences import models as m
    from experiences.services.retrieval import approved_index, vectors

    sessions = 3 * experiences
    text = "'Task ' || n || IIF(n % 10, ': tidy the sheet and print it', ': freeze the top row')"
    owner = f"(n - 1) % {experiences} + 1"
    # Three sessions in ten reach the same 20 experiences, and 600 arrive a day.
    popular = f"IIF(n % 10 < 3, n / 10 % 20 + 1, {owner})"
    when = {"created_at": f"datetime('now', ((n - {sessions}) * 144) || ' seconds')"}
    app = {"application_id": "n % 20 + 1"}
    outcome = {"outcome": "IIF(n % 4, 'success', 'failure')", "key_id": "n % 20 + 1", **when}
    is_draft = "n % 20 = 0"
    with transaction.atomic():
        copy(m.Run, sessions, name="'run ' || n", judged_at=when["created_at"], **outcome)
        copy(m.Run.applications.through, sessions, run_id="n", **app)
        copy(m.Session, sessions, run_id="n", digest="n", name="'task-' || n", request=text, **outcome)
        copy(m.Session.applications.through, sessions, session_id="n", **app)
        copy(
            m.Episode,
            sessions,
            session_id="n",
            round_request=text,
            state="IIF(n % 40, 'summarised', 'unsaved')",
        )
        copy(m.Step, sessions, episode_id="n")
        copy(
            m.Evidence,
            sessions,
            episode_id="n",
            experience_id=owner,
            how=f"IIF(n > {experiences}, 'repeat', 'origin')",
        )
        searched = {
            "search_text": f"lower({text}) || substr(t.search_text, 19)",
            "kind": "IIF(n % 9, 'procedure', 'pitfall')",
        }
        content = f"json_set(t.content, '$.request', {text}, '$.applications', json_array('app' || (n % 20)))"
        copy(
            m.Revision,
            experiences,
            experience_id="n",
            episode_id="n",
            digest="n",
            content=content,
            request=text,
            request_start=text,
            **searched,
        )
        state = {
            "state": f"IIF({is_draft}, 'pending', 'approved')",
            "waiting_since": f"IIF({is_draft}, t.created_at, NULL)",
        }
        copy(
            m.Experience,
            experiences,
            head_id="n",
            live_id=f"IIF({is_draft}, NULL, n)",
            version="n",
            **state,
            **searched,
        )
        copy(m.Experience.applications.through, experiences, experience_id="n", **app)
        copy(
            m.Decision,
            experiences,
            revision_id="n",
            version="n",
            created_at=when["created_at"].replace("(n -", "(3 * n -"),
        )
        copy(m.Exposure, sessions, run_id="n", revision_id=popular, experience_id=popular, **when)
        copy(m.Retrieval, sessions, run_id="n", request=text, result="IIF(n % 5, 'hit', 'miss')", **when)
        copy(m.Served, sessions, retrieval_id="n", revision_id=popular)
        verb = {"verb": "IIF(n % 2, 'approved', 'drafted')", "actor": "IIF(n % 2, 'admin', 'worker')"}
        copy(m.Event, 2 * sessions, experience_id=owner, detail="'Revision 1.'", **verb)
        m.Library.objects.update(version=experiences, served_version=experiences)

        embedder, chance = vectors.search_embedder(), np.random.default_rng(0)
        centre = embedder.embed(["Tidy the sheet"])[0]
        made = []
        for request in m.Revision.objects.values_list("request", flat=True):
            vector = centre + 0.05 * chance.standard_normal(len(centre), np.float32)
            digest = hashlib.sha256(request.encode()).hexdigest()
            made.append(
                m.Vector(
                    model=embedder.identity,
                    text_digest=digest,
                    data=(vector / np.linalg.norm(vector)).tobytes(),
                )
            )
        m.Vector.objects.bulk_create(made, batch_size=2000, ignore_conflicts=True)
    approved_index.sync_index()


def time_pages(admin: Any, repeats: int = REPEATS) -> None:
    from django.db import connection, reset_queries
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    started = time.perf_counter()
    from experience_site import wsgi

    for thread in wsgi.warming:
        thread.join()
    print(f"The server warmed up in {time.perf_counter() - started:.0f} s.", file=sys.stderr)
    client = Client(headers={"Host": "localhost"})
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    for page in PAGES:
        times = []
        for _ in range(repeats + 1):
            reset_queries()
            start = time.perf_counter()
            with CaptureQueriesContext(connection) as queries:
                status = client.get(page).status_code
            times.append(1000 * (time.perf_counter() - start))
            if status != 200:
                sys.exit(f"{page} answered {status}.")
        slow = statistics.quantiles(times[1:], n=20, method="inclusive")[-1]
        print(page, f"{times[0]:.0f}", f"{slow:.0f}", len(queries), flush=True)


def main() -> None:
    if sys.argv[1:]:
        scratch.set_up()
        admin = teach_one()
        multiply(int(sys.argv[1]))
        time_pages(admin)
        return
    command = [sys.executable, "-m", "benchmarks.scale"]
    small, large = (
        subprocess.check_output([*command, str(n)], text=True) for n in (EXPERIENCES // 100, EXPERIENCES)
    )
    print(
        "| Page | p95, small | p95, large | First view, large | Queries, small and large |\n|---|---|---|---|---|"
    )
    for before, after in zip(small.splitlines(), large.splitlines(), strict=True):
        (page, _, usual, few), (_, first, slow, many) = before.split(), after.split()
        print(f"| `{page}` | {usual} ms | {slow} ms | {first} ms | {few}, {many} |")


if __name__ == "__main__":
    main()
