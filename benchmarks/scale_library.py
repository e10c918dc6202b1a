"""A large made-up library, for benchmarks.

One made-up session goes through the real importer, drafter and review; SQL then copies its rows with other
words, applications, states and times. Groups, trials, merges and concerns are added to those.
"""

import hashlib
from datetime import timedelta
from typing import Any

import numpy as np

EXPERIENCES = 100_000
GROUPS = ["Finance", "Sales", "Support", "Legal", "研发"]
# One of the most served, which is given a trial.
ON_TRIAL = 3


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
    from django.db import connection, transaction

    from experiences import models as m
    from experiences.services.feedback import tallies
    from experiences.services.retrieval import approved_index, vectors

    sessions = 3 * experiences
    text = "'Task ' || n || IIF(n % 10, ': tidy the sheet and print it', ': freeze the top row')"
    owner = f"(n - 1) % {experiences} + 1"
    # Three sessions in ten reach the same 20 experiences, and 600 arrive a day.
    # The others reach two thirds of the library, so that some experiences were never served.
    popular = f"IIF(n % 10 < 3, n / 10 % 20 + 1, n * 7919 % {2 * experiences // 3} + 1)"
    when = {"created_at": f"datetime('now', ((n - {sessions}) * 144) || ' seconds')"}
    app = {"application_id": "n % 20 + 1"}
    outcome = {"outcome": "IIF(n * 31 % 97 % 4, 'success', 'failure')", "key_id": "n % 20 + 1", **when}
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
        followed = {"was_followed": "n % 11 > 0", "compared_at": when["created_at"]}
        copy(m.Exposure, sessions, run_id="n", revision_id=popular, experience_id=popular, **when, **followed)
        copy(m.Retrieval, sessions, run_id="n", request=text, result="IIF(n % 5, 'hit', 'miss')", **when)
        copy(m.Served, sessions, retrieval_id="n", revision_id=popular)
        verb = {"verb": "IIF(n % 2, 'approved', 'drafted')", "actor": "IIF(n % 2, 'admin', 'worker')"}
        copy(m.Event, 2 * sessions, experience_id=owner, detail="'Revision 1.'", **verb)
        m.Library.objects.update(version=experiences, served_version=experiences)
        _add_groups()
        _add_trials(experiences)
        _add_merges(experiences)
        _add_concerns()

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
    tallies.count_all()
    approved_index.sync_index()
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _every(step: int, rest: int) -> Any:
    """The approved experiences whose ids leave that remainder, without the 20 most served."""
    from django.db.models import F

    from experiences import models as m

    return m.Experience.objects.approved().alias(rest=F("pk") % step).filter(rest=rest, pk__gt=21)


def _add_groups() -> None:
    """Every key is in a group, and about a quarter of the library is for one or two groups."""
    from experiences import models as m
    from experiences.services import groups

    made = groups.named(GROUPS)
    for key in m.AgentKey.objects.all():
        key.groups.add(made[key.pk % len(made)])
    m.AgentKey.objects.update(pulled_version=1, pulled_groups=[])
    for rest, chosen in enumerate([*([group] for group in made), made[:2]]):
        _every(23, rest).update(reach=m.Reach.objects.of(chosen))


def _add_trials(experiences: int) -> None:
    """One in 500 is on trial. The runs that got it are one side, and as many others are the comparison."""
    from experiences import models as m

    admin = m.User.objects.get()
    for pk in [ON_TRIAL, *_every(500, 33).values_list("pk", flat=True)]:
        trial = m.Trial.objects.create(experience_id=pk, revision_id=pk, percent=50, started_by=admin)
        m.Experience.objects.filter(pk=pk).update(trial=trial)
        m.Decision.objects.filter(revision=pk).update(trial=trial)
        got = set(m.Exposure.objects.filter(experience=pk).values_list("run", flat=True))
        others = {(run + 4) % (3 * experiences) + 1 for run in got} - got
        m.TrialRun.objects.bulk_create(
            m.TrialRun(trial=trial, run_id=run, has_new_text=run in got) for run in got | others
        )


def _add_merges(experiences: int) -> None:
    """One in 200 is merged into the one before it."""
    from django.db.models import F

    from experiences import models as m

    merged = list(_every(200, 57).values_list("pk", flat=True))
    m.Experience.objects.filter(pk__in=merged).update(state="merged", folded_into=F("pk") - 1)
    admin, before = m.User.objects.get(), m.Decision.objects.get(pk=1).before
    m.Decision.objects.bulk_create(
        m.Decision(revision_id=pk, verdict="merged", by=admin, version=experiences, before=before)
        for pk in merged
    )


def _add_concerns() -> None:
    """One in 50 needs a look, half of them as rivals."""
    from django.utils import timezone

    from experiences import models as m

    admin, then = m.User.objects.get(), timezone.now() - timedelta(days=1)
    for rest, kind in ((11, m.Concern.Kind.RIVALS), (71, m.Concern.Kind.SENT_BACK)):
        is_pair = kind == m.Concern.Kind.RIVALS
        m.Concern.objects.bulk_create(
            m.Concern(
                kind=kind,
                experience_id=pk,
                revision_id=pk,
                other_id=pk + 1 if is_pair else None,
                raised_by=None if is_pair else admin,
                created_at=then,
            )
            for pk in _every(100, rest).values_list("pk", flat=True)
        )
