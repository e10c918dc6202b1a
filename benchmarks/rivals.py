"""How many pairs of lessons are called rivals, rightly and wrongly: python -m benchmarks.rivals FILE...

A file holds {"request", "app", "group"} lines, or {"session", "group"} lines of real runs. Each line becomes
an approved lesson of its own, with no folding. A pair is false if its lessons are of two groups.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from benchmarks import scratch
from benchmarks.plans.common import Row, print_miss, read_rows, share

MOST_LESSONS = 600


def approve_each(rows: list[Row]) -> dict[int, Row]:
    """The row behind each experience."""
    from django.db import transaction

    from experiences.models import Experience
    from experiences.services import accounts
    from experiences.services.desk import changes, review

    scratch.empty()
    reviewer, behind = accounts.add_user("reviewer", "reviewer"), {}
    with transaction.atomic():
        for row in rows:
            item: Experience = changes.create(*text_of(row))
            behind[review.approve(item, by=reviewer, seen=item.version).pk] = row
    return behind


def text_of(row: Row) -> tuple:
    from experiences.lesson import Lesson
    from experiences.likeness.sketches import Sketch
    from experiences.models import Revision
    from experiences.readers import Limits, plain
    from experiences.services import configuration
    from experiences.services.desk import changes, run_values

    if "session" not in row:
        lesson = Lesson(request=row["request"], applications=[row["app"]], plan=[row["request"]])
        return lesson, changes.Authorship(Revision.Origin.IMPORT)
    episode = plain.read_session(row["session"], Limits()).episodes[0]
    sketch = Sketch.of(run_values.for_drafting(episode, configuration.current().masker))
    lesson = sketch.lesson if sketch.lesson.plan else sketch.lesson.changed(plan=["Do it"])
    return lesson, changes.Authorship(Revision.Origin.BUILTIN, route=sketch.route)


def measure(path: Path, show_misses: bool) -> None:
    from experiences.models import Concern
    from experiences.services.desk import watching
    from experiences.services.retrieval import review_index

    rows = [row for row in read_rows(path, "group") if row.get("session", {}).get("outcome") != "failure"]
    random.Random(1).shuffle(rows)
    behind = approve_each(rows[:MOST_LESSONS])
    review_index.embed_missing()
    started = time.process_time()
    watching.catch_up()
    each = 1000 * (time.process_time() - started) / len(behind)
    pairs = list(Concern.objects.open().select_related("revision", "other_revision"))
    false = [pair for pair in pairs if behind[pair.experience_id]["group"] != behind[pair.other_id]["group"]]
    sizes = Counter(row["group"] for row in behind.values())
    paired = {pk for pair in pairs if pair not in false for pk in (pair.experience_id, pair.other_id)}
    found = share(len(paired), sum(sizes[row["group"]] > 1 for row in behind.values()))
    print(
        f"| {path.name} | {len(behind)} | {found} | {share(len(false), len(pairs))} | {each:.0f} |",
        flush=True,
    )
    for pair in false if show_misses else []:
        print_miss("false pair", pair.revision.request, [pair.other_revision.request])


def main(files: list[Path], show_misses: bool) -> None:
    scratch.set_up()
    print("| Set | Lessons | Paired, of those that share a task | False pairs | CPU ms a lesson |")
    print("|---|---|---|---|---|")
    for path in files:
        measure(path, show_misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rivals", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show-misses", action="store_true", help="print each false pair")
    main(**vars(parser.parse_args()))
