"""Real runs of an agent: how many decisions they need, and what plans from two runs of a task type."""

import re
from collections import Counter
from pathlib import Path

from benchmarks.plans import common, library, steps
from benchmarks.plans.library import PRODUCT, SYSTEMS, Library, Plan, Session
from benchmarks.search_common import print_table

TAUGHT_OF_A_TASK = 2


def typed_by(session: Session) -> list[str]:
    texts = (step.get("arguments", {}).get("text") for step in session["steps"] if step["action"] == "type")
    return list(dict.fromkeys(common.plain(text) for text in texts if text and text.strip()))


def values_of(session: Session) -> list[str]:
    """What the run typed that stands in its request."""
    return [text for text in typed_by(session) if common.stands_in(text, session["request"])]


def planned_texts(plan: Plan) -> list[str]:
    return [common.plain(step.value.replace("\\n", " ")) for step in steps.typed_in(plan.steps)]


def foreign_texts(plan: Plan, session: Session) -> list[str]:
    """An open blank types nothing, but the words around it do. A long text is cut with an ellipsis."""
    gaps = "|".join(["…", *(re.escape(common.plain(f"{{{name}}}")) for name in plan.open)])
    known = [common.plain(session["request"]), *typed_by(session)]
    return [
        text
        for text in planned_texts(plan)
        if not all(any(part.strip() in source for source in known) for part in re.split(gaps, text))
    ]


def measure(path: Path, show_misses: bool) -> None:
    rows = common.read_rows(path, "group", "session")
    successes = [row for row in rows if row["session"].get("outcome") == "success"]
    taught, asking = common.split(successes, TAUGHT_OF_A_TASK)
    tasks = len({row["group"] for row in successes})
    library.start()
    decisions = Library(row["session"] for row in successes).decisions
    lessons = Library(row["session"] for row in taught).approve_all()
    counts = {system: Counter[str]() for system in SYSTEMS}
    for session in (row["session"] for row in asking):
        request, app, values = session["request"], session.get("app", ""), values_of(session)
        for system, plan in lessons.plans(request, app).items():
            dropped = [value for value in values if value not in planned_texts(plan)]
            foreign = foreign_texts(plan, session)
            counts[system].update(
                planned=bool(plan.steps),
                complete=plan.can_be_followed,
                values=len(values),
                carried=len(values) - len(dropped),
                foreign=bool(foreign),
            )
            faults = {"no plan": not plan.steps, "not carried": dropped, "foreign": foreign}
            if show_misses and system == PRODUCT and any(faults.values()):
                lines = [*lessons.explain(request, app, plan), f"run typed: {typed_by(session)}"]
                lines += [f"{name}: {faults[name]}" for name in ("not carried", "foreign") if faults[name]]
                common.print_miss(", ".join(name for name in faults if faults[name]), request, lines)
    print(
        f"\n{len(successes)} successes of {tasks} tasks need {decisions} decisions: "
        f"{decisions / tasks:.2f} a task, against {len(successes) / tasks:.2f} with a draft for each run."
        f"\n{len(taught)} were taught, and made {lessons.decisions} drafts. {len(asking)} asked."
    )
    print_table(
        ["System", "Planned", "Complete", "Carried", "Foreign"],
        [
            [
                system,
                common.share(count["planned"], len(asking)),
                common.share(count["complete"], len(asking)),
                common.share(count["carried"], count["values"]),
                common.share(count["foreign"], len(asking)),
            ]
            for system, count in counts.items()
        ],
    )
