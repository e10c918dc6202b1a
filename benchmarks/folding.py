"""How many decisions a stream of requests needs: python -m benchmarks.folding FOLDER

FOLDER holds sets of {"request", "app", "group"} lines. Each request goes through the product's importer and
worker as an episode of one click that names no control. The baseline folds identical requests only.
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

from benchmarks import scratch
from benchmarks.plans.common import half_of, print_miss

STREAM = 600
# This set shares its templates with the real runs, on whose even half the rules were developed.
HALVED = "webarena"


def main_drafts_of(rows: list[dict[str, Any]]) -> list[int]:
    """For each row, the row whose draft stands for it in the queue."""
    from experiences.models import Evidence
    from experiences.readers.records import Action, EpisodeRecord, SessionRecord, StepRecord
    from experiences.services.desk import drafting
    from experiences.services.intake import ingest

    scratch.empty()
    for number, row in enumerate(rows):
        # A run with no action would have nothing to teach. This one says nothing about the task.
        step = StepRecord([Action("click")], row["app"])
        episode = EpisodeRecord(row["request"], steps=[step], outcome="success")
        record = SessionRecord("", str(number), "plain", row["request"], [f"{number:016}"], [episode])
        ingest.import_records([record], ingest.Delivery(save=True))
        drafting.summarise_next()
    links = Evidence.objects.filter(experience__folded_into=None)
    pairs = links.values_list("episode__session__name", "experience__head__episode__session__name")
    mains = {int(row): int(main) for row, main in pairs}
    return [mains[number] for number in range(len(rows))]


def report(name: str, rows: list[dict[str, Any]], mains: list[int], among: list[int]) -> None:
    repeats = len(among) - len({rows[n]["group"] for n in among})
    folded = [n for n in among if mains[n] != n]
    wrong = sum(rows[n]["group"] != rows[mains[n]]["group"] for n in folded)
    baseline = len({(rows[n]["request"], rows[n]["app"]) for n in among})
    share = f"{(len(folded) - wrong) / repeats:.0%}" if repeats else "no repeats"
    print(
        f"| {name} | {len(among)} | {len(among) - repeats} | {baseline} | {len(among) - len(folded)} "
        f"| {share} | {wrong} of {len(folded)} ({wrong / max(len(folded), 1):.1%}) |",
        flush=True,
    )


def main(folder: Path, show_misses: bool) -> None:
    scratch.set_up()
    print("| Set | Requests | Tasks | Decisions, baseline | Decisions | Repeats folded | Wrong folds |")
    print("|---|---|---|---|---|---|---|")
    wrong = []
    for path in sorted(folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
        random.Random(1).shuffle(rows)
        rows = rows[:STREAM]
        mains = main_drafts_of(rows)
        report(path.stem, rows, mains, list(range(len(rows))))
        if path.stem == HALVED:
            unseen = [n for n, row in enumerate(rows) if half_of(row["group"]) == "odd"]
            report(f"{path.stem}, odd half", rows, mains, unseen)
        pairs = ((row, rows[head]) for row, head in zip(rows, mains, strict=True))
        wrong += [(path.stem, row, into) for row, into in pairs if row["group"] != into["group"]]
    if show_misses:
        for name, row, into in wrong:
            print_miss(f"wrong fold in {name}", row["request"], [f"into: {into['request']}"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.folding", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show-misses", action="store_true", help="print each wrong fold")
    main(**vars(parser.parse_args()))
