"""Are a request's own values typed? The first request of each group is taught, and the others ask."""

from collections import Counter
from pathlib import Path

from benchmarks.plans import common, library, steps
from benchmarks.plans.library import PRODUCT, SYSTEMS, Library, Session
from benchmarks.plans.steps import Step
from benchmarks.search_common import print_table

COLUMNS = PLANNED, COMPLETE, RIGHT, ANOTHERS = "Planned", "Complete", "All right", "Another request's value"


def typing_of(row: common.Row) -> list[Step]:
    """Each value goes into a field of its own name."""
    return [Step("type", name, value) for name, value in row["values"].items()]


def session_of(row: common.Row) -> Session:
    logged = [step.as_logged() for step in typing_of(row)]
    return {"request": row["request"], "app": row["app"], "outcome": "success", "steps": logged}


def judge(plan: library.Plan, row: common.Row, taught_values: set[str]) -> dict[str, bool]:
    typed = steps.typed_in(plan.steps)
    others = {step.value for step in typed} & taught_values - set(row["values"].values())
    return {
        PLANNED: bool(plan.steps),
        COMPLETE: plan.can_be_followed,
        RIGHT: Counter(typed) == Counter(typing_of(row)),
        ANOTHERS: any(not common.stands_in(value, row["request"]) for value in others),
    }


def measure(path: Path, show_misses: bool) -> None:
    taught, asking = common.split(common.read_rows(path, "request", "app", "values", "group"), 1)
    taught_values = {value for row in taught for value in row["values"].values()}
    library.start()
    lessons = Library(map(session_of, taught)).approve_all()
    counts = {system: Counter[str]() for system in SYSTEMS}
    for row in asking:
        for system, plan in lessons.plans(row["request"], row["app"]).items():
            verdict = judge(plan, row, taught_values)
            counts[system].update(verdict)
            if show_misses and system == PRODUCT and not verdict[RIGHT]:
                kind = ANOTHERS if verdict[ANOTHERS] else "not right" if plan.steps else "no plan"
                first = next(other["request"] for other in taught if other["group"] == row["group"])
                lines = [f"taught:    {first}", *lessons.explain(row["request"], row["app"], plan)]
                common.print_miss(kind, row["request"], [*lines, f"expected:  {row['values']}"])
    print(f"\n{len(taught)} requests were taught, and made {lessons.decisions} drafts. {len(asking)} asked.")
    rows = [[name, *(common.share(counts[name][c], len(asking)) for c in COLUMNS)] for name in SYSTEMS]
    print_table(["System", *COLUMNS], rows)
