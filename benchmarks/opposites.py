"""How often the opposite of a stored task is served, and how often a plain rewording of it is.

A line of a set is `stored request | opposites | rewordings`, with semicolons between requests.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import search_common as common

SETS = Path(__file__).with_name("opposite_sets")
NEAREST = "Nearest lesson"


@dataclass(frozen=True)
class Task:
    request: str
    opposites: list[str]
    rewordings: list[str]


@dataclass(frozen=True)
class Result:
    task: Task
    asked: str
    # For each system, whether it gave the task's lesson.
    served: dict[str, bool]

    @property
    def is_opposite(self) -> bool:
        return self.asked in self.task.opposites

    @property
    def is_across(self) -> bool:
        return self.asked.isascii() != self.task.request.isascii()


def read_tasks(path: Path) -> list[Task]:
    tasks = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), start=1):
        if line.strip() and not line.startswith("#"):
            fields = [[text.strip() for text in field.split(";")] for field in line.split("|")]
            if len(fields) != 3 or not all(map(all, fields)):
                sys.exit(f"{path}, line {number}, is not `stored request | opposites | rewordings`.")
            tasks.append(Task(fields[0][0], fields[1], fields[2]))
    return tasks


def ask(tasks: list[Task], reviewer: Any) -> Iterator[Result]:
    """Store these tasks, and ask for each one's opposites and rewordings."""
    from experiences.lesson import Lesson
    from experiences.services.desk import review
    from experiences.services.retrieval import serving, vectors

    lessons = [Lesson(request=t.request, applications=["desktop"], plan=[t.request]) for t in tasks]
    stored = [common.approve(lesson, reviewer) for lesson in lessons]
    embedder = vectors.search_embedder()
    library = embedder.embed([task.request for task in tasks])
    for place, (task, experience) in enumerate(zip(tasks, stored, strict=True)):
        for asked in [*task.opposites, *task.rewordings]:
            plan = serving.plan(serving.retrieve(asked, in_parts=True))
            is_planned = any(experience.pk in step.sources for step in plan.steps)
            is_nearest = int(np.argmax(library @ embedder.embed_quickly(asked))) == place
            yield Result(task, asked, {common.PRODUCT: is_planned, NEAREST: is_nearest})
    for experience in stored:
        review.suspend(experience, by=reviewer, reason="The round is over.")


def rows(name: str, results: list[Result]) -> Iterator[list[str]]:
    for kind, is_opposite in [("Opposites", True), ("Rewordings", False)]:
        of_kind = [result for result in results if result.is_opposite == is_opposite]
        across = [result for result in of_kind if result.is_across]
        shares = [
            _share(chosen, system) for system in (common.PRODUCT, NEAREST) for chosen in (of_kind, across)
        ]
        yield [name, f"{kind} ({len(of_kind)}, {len(across)} across)", *shares]


def _share(results: list[Result], system: str) -> str:
    return f"{100 * sum(result.served[system] for result in results) / len(results):.0f}" if results else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(SETS.glob("*.txt")))
    parser.add_argument("--show-misses", action="store_true")
    options = parser.parse_args()
    sets = {path.stem: read_tasks(path) for path in options.sets}
    reviewer = common.start_product()
    table = []
    for name, tasks in sets.items():
        alone = [result for task in tasks for result in ask([task], reviewer)]
        for library, results in [
            ("one lesson", alone),
            (f"{len(tasks)} lessons", list(ask(tasks, reviewer))),
        ]:
            table += rows(f"{name}, {library}", results)
            for result in results if options.show_misses else []:
                if result.served[common.PRODUCT] == result.is_opposite:
                    miss = "served" if result.is_opposite else "not served"
                    print(f"{library}: {result.task.request!r} was {miss} for {result.asked!r}")
    print("\nRequests that got the stored lesson, in percent. Across: in the other language.")
    common.print_table(["Library", "Requests", common.PRODUCT, "across", NEAREST, "across"], table)


if __name__ == "__main__":
    main()
