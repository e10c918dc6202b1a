"""Plans followed to the letter on MiniWoB++ in Chromium, and scored by each page's own checker."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.plans import common, library, pages, steps, teacher
from benchmarks.plans.library import PRODUCT, SYSTEMS, Library, Plan, Session
from benchmarks.search_common import print_table

APPLICATION = "browser"
SOLVED, WRONG, UNSOLVED = RESULTS = "solved", "wrong", "unsolved"
# For an untaught request: any steps at all, even in a plan that says it is not complete.
PLANNED = "planned"
LEAST_SOLVED, MOST_WRONG, MOST_UNTAUGHT_PLANNED = 0.90, 0.05, 0.20
ALL = "All"


@dataclass(frozen=True)
class Instance:
    task: str
    seed: str
    request: str


@dataclass(frozen=True)
class Attempt:
    instance: Instance
    system: str
    is_taught: bool
    plan: Plan
    explanation: list[str]


# By system, whether the task was taught, and task.
Counts = dict[tuple[str, bool, str], Counter[str]]


def measure(package: Path, instances: int, seed: int, check: bool, show_misses: bool) -> None:
    # Django refuses to work while Playwright's event loop runs, so the two take turns.
    with pages.opened(package) as browser:
        sessions = {task: list(_teach(browser, task, seed)) for task in teacher.RUNS}
        seeds = [(task, f"ask {seed} {task} {n}") for task in teacher.RUNS for n in range(instances)]
        asked = [Instance(task, own, browser.start(task, own)) for task, own in seeds]
    library.start()
    attempts = list(_ask(sessions, asked, show_misses, without=""))
    for task in teacher.RUNS:
        attempts += _ask(sessions, [one for one in asked if one.task == task], show_misses, without=task)
    counts: Counts = defaultdict(Counter)
    with pages.opened(package) as browser:
        for attempt in attempts:
            result = _follow(browser, attempt, show_misses)
            for task in (attempt.instance.task, ALL):
                count = counts[attempt.system, attempt.is_taught, task]
                count.update({result: 1, PLANNED: int(bool(attempt.plan.steps))})
    _report(counts)
    if check and (missed := missed_targets(counts[PRODUCT, True, ALL], counts[PRODUCT, False, ALL])):
        sys.exit(" ".join(missed))


def missed_targets(taught: Counter[str], untaught: Counter[str]) -> list[str]:
    solved, wrong, planned = _part(taught, SOLVED), _part(taught, WRONG), _part(untaught, PLANNED)
    missed = []
    if solved < LEAST_SOLVED:
        missed.append(f"{solved:.1%} were solved; the least is {LEAST_SOLVED:.0%}.")
    if wrong > MOST_WRONG:
        missed.append(f"{wrong:.1%} got a wrong plan; the most is {MOST_WRONG:.0%}.")
    if planned > MOST_UNTAUGHT_PLANNED:
        missed.append(f"{planned:.1%} of the untaught got a plan; the most is {MOST_UNTAUGHT_PLANNED:.0%}.")
    return missed


def _teach(browser: pages.Pages, task: str, seed: int) -> Iterator[Session]:
    for number in range(teacher.RUNS[task]):
        request = browser.start(task, f"teach {seed} {task} {number}")
        route = teacher.steps_for(request)
        if problem := browser.follow(route):
            raise RuntimeError(f"The teacher failed at {request!r}: {problem}")
        yield {
            "request": request,
            "app": APPLICATION,
            "outcome": "success",
            "run_id": f"{task}-{number}",
            "steps": [step.as_logged() for step in route],
        }


def _ask(
    sessions: dict[str, list[Session]], asked: list[Instance], explain: bool, without: str
) -> Iterator[Attempt]:
    taught = [session for task, own in sessions.items() if task != without for session in own]
    lessons = Library(taught).approve_all()
    if not without:
        print(f"{len(taught)} runs were taught, and made {lessons.decisions} drafts. {len(asked)} asked.")
    for instance in asked:
        for system, plan in lessons.plans(instance.request, APPLICATION).items():
            lines = lessons.explain(instance.request, APPLICATION, plan) if explain else []
            yield Attempt(instance, system, not without, plan, lines)


def _follow(browser: pages.Pages, attempt: Attempt, show_misses: bool) -> str:
    instance, result, problem = attempt.instance, UNSOLVED, "not followed"
    if attempt.plan.can_be_followed:
        if browser.start(instance.task, instance.seed) != instance.request:
            raise RuntimeError(f"The seed {instance.seed!r} gave another instance the second time.")
        problem = browser.follow(steps.read(attempt.plan.steps))
        result = WRONG if problem else SOLVED
    is_miss = result != SOLVED if attempt.is_taught else bool(attempt.plan.steps)
    if show_misses and is_miss and attempt.system == PRODUCT:
        route = " · ".join(map(str, teacher.steps_for(instance.request)))
        expected = route if attempt.is_taught else "no plan"
        lines = [*attempt.explanation, f"expected:  {expected}", f"result:    {problem or SOLVED}"]
        common.print_miss(result if attempt.is_taught else "untaught", instance.request, lines)
    return result


def _part(count: Counter[str], name: str) -> float:
    return count[name] / sum(count[result] for result in RESULTS)


def _report(counts: Counts) -> None:
    for is_taught, names, title in [
        (True, RESULTS, "Taught tasks"),
        (False, (PLANNED, SOLVED, WRONG), "Each task asked of a library that was taught the other seven"),
    ]:
        rows = []
        for task in [*teacher.RUNS, ALL]:
            own = [counts[system, is_taught, task] for system in SYSTEMS]
            rows.append([task, *(" / ".join(f"{100 * _part(c, name):.0f}" for name in names) for c in own)])
        print(f"\n{title}: {' / '.join(names)}, in percent.")
        print_table(["Task", *SYSTEMS], rows)
