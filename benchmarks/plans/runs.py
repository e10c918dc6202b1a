"""Real runs of an agent: how many decisions they need, and what plans from two runs of a task type."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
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


def decisions_row(groups: Sequence[object], items: Mapping[int, int | None]) -> list[str]:
    """`items` is as `Library.items` gives it. A task counts only if one of its runs was drafted."""
    drafted = {place: item for place, item in items.items() if item is not None}
    tasks = len({groups[place] for place in drafted})
    folded = [place for place, item in drafted.items() if item != place]
    wrong = sum(groups[place] != groups[drafted[place]] for place in folded)
    # An item that a wrong fold shares between two halves is a decision in each.
    decisions = len(set(drafted.values()))
    counts = [len(items), len(items) - len(drafted), tasks, decisions]
    return [*map(str, counts), f"{decisions / tasks:.2f}" if tasks else "-", common.share(wrong, len(folded))]


def stream(name: str, rows: list[common.Row], show_misses: bool) -> list[list[str]]:
    """The figures for all groups, and for those whose CRC-32 is even and odd."""
    items = Library(row["session"] for row in rows).items()
    groups = [row["group"] for row in rows]
    for place, item in items.items():
        if show_misses and item is not None and groups[place] != groups[item]:
            into = rows[item]["session"]["request"]
            common.print_miss("wrong fold", rows[place]["session"]["request"], [f"into: {into}"])
    table = [[name, "all", *decisions_row(groups, items)]]
    for half in common.HALVES:
        own = {p: item for p, item in items.items() if common.half_of(groups[p]) == half}
        table.append([name, half, *decisions_row(groups, own)])
    return table


def measure(path: Path, show_misses: bool) -> None:
    rows = common.read_rows(path, "group", "session")
    successes = [row for row in rows if row["session"].get("outcome") == "success"]
    taught, asking = common.split(successes, TAUGHT_OF_A_TASK)
    tasks = len({row["group"] for row in successes})
    library.start()
    streams = [*stream("Successes", successes, show_misses), *stream("All runs", rows, show_misses)]
    lessons = Library(row["session"] for row in taught).approve_all()
    counts = {(system, half): Counter[str]() for system in SYSTEMS for half in ("all", *common.HALVES)}
    for row in asking:
        session = row["session"]
        request, app, values = session["request"], session.get("app", ""), values_of(session)
        for system, plan in lessons.plans(request, app).items():
            dropped = [value for value in values if value not in planned_texts(plan)]
            foreign = foreign_texts(plan, session)
            for half in ("all", common.half_of(row["group"])):
                counts[system, half].update(
                    asked=1,
                    planned=int(bool(plan.steps)),
                    complete=int(plan.can_be_followed),
                    values=len(values),
                    carried=len(values) - len(dropped),
                    foreign=int(bool(foreign)),
                )
            faults = {"no plan": not plan.steps, "not carried": dropped, "foreign": foreign}
            if show_misses and system == PRODUCT and any(faults.values()):
                lines = [*lessons.explain(request, app, plan), f"run typed: {typed_by(session)}"]
                lines += [f"{name}: {faults[name]}" for name in ("not carried", "foreign") if faults[name]]
                common.print_miss(", ".join(name for name in faults if faults[name]), request, lines)
    print(f"\n{len(successes)} successes of {tasks} tasks: {len(successes) / tasks:.2f} runs a task.")
    print_table(
        ["Stream", "Groups", "Runs", "Set aside", "Tasks drafted", "Decisions", "A task", "Wrong folds"],
        streams,
    )
    print(f"\n{len(taught)} were taught, and made {lessons.decisions} drafts. {len(asking)} asked.")
    print_table(
        ["System", "Groups", "Planned", "Complete", "Carried", "Foreign"],
        [
            [
                system,
                half,
                common.share(count["planned"], count["asked"]),
                common.share(count["complete"], count["asked"]),
                common.share(count["carried"], count["values"]),
                common.share(count["foreign"], count["asked"]),
            ]
            for (system, half), count in counts.items()
        ],
    )
