"""How often a real run is wrongly said to have followed a plan, or to have gone another way.

    python -m benchmarks.following RUNS.jsonl.gz

Each line has a `group` (one task) and a `session` in plain JSON. A plan is drafted from each success.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from benchmarks.plans import common
from benchmarks.search_common import print_table
from experiences.lesson import Lesson
from experiences.likeness.following import verdict_on
from experiences.likeness.sketches import Sketch
from experiences.readers import read_path
from experiences.readers.records import EpisodeRecord, Limits, SessionRecord
from experiences.summarizing.marking import mark_values

OTHER_TASKS_A_PLAN = 5
# A click on one of these can be renamed without changing the run's values.
_COMMAND = re.compile(r"[A-Za-z ]{3,25}")


@dataclass(frozen=True)
class Run:
    group: object
    episode: EpisodeRecord
    sketch: Sketch

    @property
    def commands(self) -> list[str]:
        """What it clicked by name, straight from its log, less what its request names."""
        clicks = [a.control for s in self.episode.steps for a in s.actions if a.function == "click"]
        asked = self.episode.request.casefold()
        return [name for name in clicks if _COMMAND.fullmatch(name) and name.casefold() not in asked]

    @property
    def planned(self) -> list[str]:
        return [name for name in self.commands if f"Click '{name}'" in self.sketch.lesson.plan]


def read(path: Path) -> list[Run]:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "session.json")
        for row in common.read_rows(path, "group", "session"):
            file.write_text(json.dumps(row["session"]), encoding="utf-8")
            for record in read_path(file, Limits()):
                if isinstance(record, SessionRecord) and record.episodes:
                    episode = record.episodes[0]
                    runs.append(Run(row["group"], episode, Sketch.of(mark_values(episode))))
    return runs


def _actions(episode: EpisodeRecord) -> list[tuple[str, str]]:
    """A control that the request names is one of its values."""
    asked = episode.request.casefold()
    return [
        (action.function, "" if action.control.casefold() in asked else action.control)
        for step in episode.steps
        for action in step.actions
        if action.function in ("click", "type", "select_option")
    ]


def _renamed(episode: EpisodeRecord, name: str) -> EpisodeRecord:
    steps = [
        replace(
            step, actions=[replace(a, control="Overflow") if a.control == name else a for a in step.actions]
        )
        for step in episode.steps
    ]
    return replace(episode, steps=steps)


def _broken_at(episode: EpisodeRecord, name: str) -> EpisodeRecord:
    place = next(i for i, step in enumerate(episode.steps) if any(a.control == name for a in step.actions))
    broken = replace(episode.steps[place], error="The control was not found.")
    broken.actions = [replace(action, error=broken.error) for action in broken.actions]
    return replace(episode, steps=[*episode.steps[:place], broken], outcome="failure")


def cases(runs: list[Run]) -> Iterator[tuple[str, bool, Run, EpisodeRecord]]:
    """The kind of case, whether the plan was followed, the run that it is drafted from, and the other run."""
    rng = random.Random(0)
    taught = [run for run in runs if run.episode.outcome == "success" and run.sketch.shows_a_way]
    groups = defaultdict(list)
    for run in taught:
        groups[run.group].append(run)
    for group in groups.values():
        for run, other in permutations(group, 2):
            ours, theirs = _actions(run.episode), iter(_actions(other.episode))
            if ours and all(action in theirs for action in ours):
                yield "Same task, with all the same actions", True, run, other.episode
            elif run.planned and 2 * sum(name in other.commands for name in run.planned) < len(run.planned):
                yield "Same task, with under half of its commands", False, run, other.episode
    for run in taught:
        if run.planned:
            name = rng.choice(run.planned)
            yield "Its own run, with its detours", True, run, run.episode
            yield "Its own run, broken off by an error", True, run, _broken_at(run.episode, name)
            yield "Its own run, with one control renamed", False, run, _renamed(run.episode, name)
        others = [
            other
            for other in taught
            if other.group != run.group and other.episode.applications == run.episode.applications
        ]
        for other in rng.sample(others, min(OTHER_TASKS_A_PLAN, len(others))):
            yield "Another task in the same application", False, run, other.episode


def _ours(run: Run, episode: EpisodeRecord, lesson: Lesson | None = None) -> bool | None:
    return verdict_on(lesson or run.sketch.lesson, [episode]).was_followed


def _unquoted(run: Run, episode: EpisodeRecord) -> bool | None:
    lesson = run.sketch.lesson
    return _ours(run, episode, lesson.changed(plan=[step.replace("'", "") for step in lesson.plan]))


def _by_routes(run: Run, episode: EpisodeRecord) -> bool | None:
    """The test by which repeats are folded, whatever the outcome."""
    route = Sketch.of(mark_values(episode)).route
    return run.sketch.route.resembles(route.model_copy(update={"outcome": "success"}))


SYSTEMS: dict[str, Callable[[Run, EpisodeRecord], bool | None]] = {
    "Ours": _ours,
    "Ours, plan without quotes": _unquoted,
    "Routes resemble": _by_routes,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runs", type=Path)
    parser.add_argument("--half", choices=common.HALVES, help="Only the tasks whose CRC-32 is even, or odd.")
    parser.add_argument("--misses", action="store_true", help="Print each case that we get wrong.")
    options = parser.parse_args()
    runs = [run for run in read(options.runs) if options.half in (None, common.half_of(run.group))]
    counts: dict[tuple[bool, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for kind, truth, run, episode in cases(runs):
        for system, judge in SYSTEMS.items():
            found = judge(run, episode)
            result = "unknown" if found is None else "right" if found == truth else "wrong"
            counts[truth, kind][system, result] += 1
            if options.misses and system == "Ours" and result != "right":
                did = [
                    f"{a.function} {a.control}{'!' * bool(s.failed)}"
                    for s in episode.steps
                    for a in s.actions
                ]
                common.print_miss(
                    f"{result}: {kind}", episode.request, [str(run.sketch.lesson.plan), str(did)]
                )
    rows = []
    for (truth, kind), count in sorted(counts.items(), reverse=True):
        total = count.total() // len(SYSTEMS)
        shares = [f"{count[s, 'wrong'] / total:.1%} ({count[s, 'unknown'] / total:.1%})" for s in SYSTEMS]
        rows.append([kind, "followed" if truth else "another way", str(total), *shares])
    print("\nThe share that is wrong, and in brackets the share that is left unknown.")
    print_table(["Case", "Right answer", "Pairs", *SYSTEMS], rows)


if __name__ == "__main__":
    main()
