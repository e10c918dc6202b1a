"""Time and memory of a retrieval at several library sizes, beside the peers. See docs/benchmarks.md.

Every request is a stored task with other values, so ours fills blanks as it answers.
All systems are up at once and take turns, so that a busy machine slows them alike.
"""

import argparse
import multiprocessing
import random
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import search_common as common
from benchmarks import speed_systems, speed_tasks
from benchmarks.search_common import CHROMA, PRODUCT, UFO
from benchmarks.speed_systems import APPLICATIONS, Bulk
from benchmarks.speed_tasks import Task

WITH_TRIALS = "With groups and trials"
SYSTEMS = {
    PRODUCT: speed_systems.Product,
    UFO: speed_systems.Ufo,
    CHROMA: speed_systems.Chroma,
    WITH_TRIALS: speed_systems.ProductWithTrials,
}
NEW, REPEATED, UNFILTERED = KINDS = ["New", "Repeated", "New, no application"]
SEEDS, WARM_UP = 500, 20
# Torch's threads spin for a moment after their work, which would slow whoever is next.
PAUSE_SECONDS = 0.015
APPROVED = [
    "Tune the harp",
    "Feed the llamas at noon",
    "Polish the telescope",
    "Fold a paper crane",
    "Wax the skis",
]

Key = tuple[str, int]
# A request, and the application of the task that it asks for.
Question = tuple[str, str]
_system: Any = None


def _make(name: str, seeds: list[Task], size: int, folder: Path) -> None:
    global _system
    _system = SYSTEMS[name](Bulk(seeds, size), folder)


def _call(method: str, *arguments: Any) -> Any:
    return getattr(_system, method)(*arguments)


class Remote:
    """A system in a process of its own."""

    def __init__(self, stack: ExitStack, name: str, seeds: list[Task], size: int, folder: Path) -> None:
        print(f"Filling {name} with {size:,} experiences", file=sys.stderr)
        self._process = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        self._process.submit(_make, name, seeds, size, folder).result()
        stack.callback(self.call, "close")

    def call(self, method: str, *arguments: Any) -> Any:
        return self._process.submit(_call, method, *arguments).result()


def take_turns(systems: dict[Key, Remote], questions: list[Question]) -> dict[tuple[Key, str], list[Any]]:
    results, order, shuffler = defaultdict(list), list(systems), random.Random(0)
    for number, (first, (second, _)) in enumerate(zip(questions[::2], questions[1::2], strict=False)):
        shuffler.shuffle(order)
        for key in order:
            for kind, question in [(NEW, first), (REPEATED, first), (UNFILTERED, (second, ""))]:
                result = systems[key].call("timed", *question)
                if number >= WARM_UP:
                    results[key, kind].append(result)
            time.sleep(PAUSE_SECONDS)
    return results


def report(systems: dict[Key, Remote], questions: list[Question], plot: Path | None) -> None:
    results = take_turns(systems, questions)
    times = {key: np.percentile([ms for ms, _ in found], [50, 95]) for key, found in results.items()}
    rows = []
    for key, system in systems.items():
        cells = ["{:.1f} / {:.1f}".format(*times[key, kind]) for kind in KINDS]
        answered = np.mean([count > 0 for kind in KINDS for _, count in results[key, kind]])
        rows.append([f"{key[1]:,}", key[0], *cells, f"{answered:.0%}", f"{system.call('megabytes'):,.0f}"])
    print("\nMilliseconds: median / 95th percentile.")
    common.print_table(["Experiences", "System", *KINDS, "Answered", "Memory, MB"], rows)

    rows = []
    for (name, size), system in systems.items():
        if name == PRODUCT:
            peer = (UFO, size)
            ratios = [
                f"{times[peer, kind][0] / times[(name, size), kind][0]:.1f}×" if peer in systems else "-"
                for kind in (NEW, REPEATED)
            ]
            agreement = system.call("agreement", [request for request, _ in questions])
            filled = system.call("share_filled")
            status = np.median([system.call("seconds_for_status") for _ in range(3)])
            approval = max(system.call("seconds_to_searchable", request) for request in APPROVED)
            others = [f"{filled:.0%}", f"{agreement:.1f}%", f"{approval:.2f} s", f"{status:.1f} s"]
            rows.append([f"{size:,}", *ratios, *others])
    header = [
        "New, against UFO",
        "Repeated, against UFO",
        "With values filled",
        "First result exact",
        "Approval to served",
        "`status`",
    ]
    common.print_table(["Experiences", *header], rows)
    if plot:
        draw(times, plot)


def draw(times: dict[tuple[Key, str], Any], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(KINDS), sharey=True)
    for panel, kind in zip(panels, KINDS, strict=True):
        for name, marker in zip(SYSTEMS, "os^d", strict=True):
            own = {
                size: found
                for ((system, size), k), found in sorted(times.items())
                if (system, k) == (name, kind)
            }
            if own:
                medians, slow = zip(*own.values(), strict=True)
                panel.plot(list(own), medians, marker=marker, label=name)
                panel.fill_between(list(own), medians, slow, alpha=0.15)
        panel.set(title=kind, xscale="log", yscale="log", xlabel="Experiences")
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_major_formatter("{x:g}")
        panel.minorticks_off()
        panel.grid(alpha=0.25, axis="y")
    panels[0].set_ylabel("ms: median, shaded to 95%")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of *.jsonl request sets")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--requests", type=int, default=150, help="of each kind")
    parser.add_argument("--values", type=Path, help='JSON lines of {"request", "values"}: their blanks')
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--trials", action="store_true", help="also time a library with groups and trials")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    texts = sorted({r.text for requests in common.read_sets(options.folders).values() for r in requests})
    if len(texts) < 6 * WARM_UP:
        parser.error(f"the sets hold {len(texts)} requests; at least {6 * WARM_UP} are needed")
    random.Random(0).shuffle(texts)
    tasks = speed_tasks.tasks_of(texts, options.values)
    seeds = tasks[: min(SEEDS, *options.sizes)]
    with_blanks = [place for place, seed in enumerate(seeds) if seed.values]
    asked = speed_tasks.variations(tasks, with_blanks, 2 * (options.requests + WARM_UP))
    questions = [(text, APPLICATIONS[place % len(APPLICATIONS)]) for place, text in asked]
    print(f"{len(with_blanks)} of the {len(seeds)} real lessons have blanks.", file=sys.stderr)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        names = [PRODUCT, *([] if options.no_peers else [UFO, CHROMA]), *[WITH_TRIALS] * options.trials]
        keys = [(name, size) for size in options.sizes for name in names]
        systems = {key: Remote(stack, key[0], seeds, key[1], folder / str(n)) for n, key in enumerate(keys)}
        report(systems, questions, options.plot)


if __name__ == "__main__":
    main()
