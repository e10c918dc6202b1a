"""How often the right experience comes first, and nothing comes when none is stored.

Each line of a set is {"request", "group", "app"?, "lang"?}; one group is one task. See docs/benchmarks.md.
"""

import argparse
import math
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks import search_common as common
from benchmarks.search_common import TOP_K, Request

MOST_SPLITS = 10

# The groups that a system returned, best first: as it ranks them, and as it would serve them.
Reply = tuple[list[str], list[str]]
Stored = dict[str, list[Request]]


@dataclass(frozen=True)
class Trial:
    name: str
    may_store: list[Request]
    may_ask: list[Request]

    def split(self, wordings: int, seed: int) -> tuple[Stored, list[Request]]:
        """Store that many requests of three groups in four. All other requests ask."""
        shuffler, groups = random.Random(seed), defaultdict(list)
        for request in self.may_store:
            groups[request.group].append(request)
        kept = shuffler.sample(sorted(groups), len(groups) - len(groups) // 4)
        stored = {group: shuffler.sample(groups[group], min(wordings, len(groups[group]))) for group in kept}
        taken = {request for requests in stored.values() for request in requests}
        return stored, [request for request in self.may_ask if request not in taken]

    def has_enough_for(self, wordings: int) -> bool:
        return wordings == 1 or len(self.may_store) > wordings * len({r.group for r in self.may_store})


def trials(sets: dict[str, list[Request]]) -> Iterator[Trial]:
    for name, requests in sets.items():
        by_language = {
            lang: [r for r in requests if r.lang == lang] for lang in sorted({r.lang for r in requests})
        }
        english = by_language.get("en", [])
        for lang, own in by_language.items():
            translated = lang != "en" and {r.group for r in own} & {r.group for r in english}
            if not translated or len(own) > len({r.group for r in own}):
                yield Trial(f"{name} {lang}".strip(), own, own)
            if translated:
                yield Trial(f"{name} {lang} asks for en", english, own)


class Product:
    def __init__(self, relevance: str) -> None:
        self.reviewer, self.relevance = common.start_product(), relevance

    def answer(self, stored: Stored, asked: list[Request]) -> list[Reply]:
        from experiences.lesson import Lesson
        from experiences.models import Setting
        from experiences.services.desk import review
        from experiences.services.retrieval import serving

        group_of = {}
        for group, (first, *others) in stored.items():
            wordings = [request.text for request in others]
            lesson = Lesson(
                request=first.text, wordings=wordings, applications=[first.app], plan=[first.text]
            )
            group_of[common.approve(lesson, self.reviewer)] = group
        by_id = {experience.pk: group for experience, group in group_of.items()}

        def ask(relevance: str) -> list[list[str]]:
            Setting.objects.update_or_create(name="EXPERIENCE_RELEVANCE", defaults={"value": relevance})
            answers = (serving.retrieve(request.text, top_k=TOP_K) for request in asked)
            return [[by_id[match.revision.experience_id] for match in answer.matches] for answer in answers]

        replies = list(zip(ask("off"), ask(self.relevance), strict=True))
        for experience in group_of:
            review.suspend(experience, by=self.reviewer, reason="The split is over.")
        return replies


class Peer:
    """Keeps each wording as a document and, having no floor, always answers."""

    def __init__(self, texts: list[str], vectors: Any) -> None:
        self.vector_of = dict(zip(texts, np.asarray(vectors, np.float32), strict=True))

    def answer(self, stored: Stored, asked: list[Request]) -> list[Reply]:
        kept = [request for requests in stored.values() for request in requests]
        found = self.search(
            [request.text for request in kept],
            np.stack([self.vector_of[request.text] for request in kept]),
            [{"group": request.group} for request in kept],
            np.stack([self.vector_of[request.text] for request in asked]),
            TOP_K * max(map(len, stored.values())),
        )
        groups = [list(dict.fromkeys(hit["group"] for hit in hits))[:TOP_K] for hits in found]
        return list(zip(groups, groups, strict=True))

    def search(self, texts: list[str], vectors: Any, metadata: list[Any], queries: Any, count: int) -> Any:
        raise NotImplementedError


class Ufo(Peer):
    def __init__(self, texts: list[str]) -> None:
        self.embeddings = common.ufo_embeddings()
        super().__init__(texts, self.embeddings.embed_documents(texts))

    def search(self, texts: list[str], vectors: Any, metadata: list[Any], queries: Any, count: int) -> Any:
        store = common.ufo_store(texts, vectors, metadata, self.embeddings)
        return [[hit.metadata for hit in store.similarity_search_by_vector(q, count)] for q in queries]


class Chroma(Peer):
    def __init__(self, texts: list[str], folder: Path) -> None:
        self.folder = folder
        super().__init__(texts, common.chroma_embedder().embed(texts))

    def search(self, texts: list[str], vectors: Any, metadata: list[Any], queries: Any, count: int) -> Any:
        collection = common.chroma_collection(self.folder, texts, vectors, metadata)
        parts = (queries[start : start + 200] for start in range(0, len(queries), 200))
        return [hits for part in parts for hits in collection.query(part, n_results=count)["metadatas"]]


def measure(system: Product | Peer, splits: list[tuple[Stored, list[Request]]]) -> dict[str, float]:
    marks = defaultdict(list)
    for stored, asked in splits:
        for request, (ranked, served) in zip(asked, system.answer(stored, asked), strict=True):
            right = [request.group] if request.group in stored else []
            marks["right"].append(served[:1] == right)
            marks["wrong"].append(bool(served) and served[:1] != right)
            if right:
                marks["top-1"].append(ranked[:1] == right)
                marks["top-5"].append(request.group in ranked)
    return {name: 100 * mean(values) for name, values in marks.items()}


def report(systems: dict[str, Any], all_trials: list[Trial], wordings: int, asks: int) -> None:
    columns = ["top-1", "top-5", "right", "wrong"]

    def row(name: str, results: list[dict[str, float]]) -> list[str]:
        return [name, *(" / ".join(f"{r[c]:.0f}" if c in r else "-" for c in columns) for r in results)]

    results = {}
    for trial in all_trials:
        # One split of a small set says little, so it gets more.
        count = min(MOST_SPLITS, math.ceil(asks / len(trial.may_ask)))
        splits = [trial.split(wordings, seed) for seed in range(count)]
        if trial.has_enough_for(wordings) and all(asked for _, asked in splits):
            results[trial.name] = [measure(system, splits) for system in systems.values()]
    rows = [row(name, found) for name, found in results.items()]
    # A set in which no task comes twice tests only the floor, and would flatter the mean.
    if whole := [found for found in results.values() if "top-1" in found[0]]:
        by_system = zip(*whole, strict=True)
        rows.append(row("Mean", [{c: mean(r[c] for r in own) for c in columns} for own in by_system]))
    print(f"\nWordings stored: {wordings}. In percent: top-1 / top-5 / right decisions / wrong answers.")
    common.print_table(["Set", *systems], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of *.jsonl request sets")
    parser.add_argument("--asks", type=int, default=1500, help="split each set until this many have asked")
    parser.add_argument("--wordings", type=int, nargs="+", default=[1, 5])
    parser.add_argument("--relevance", default="normal", choices=["loose", "normal", "strict"])
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    sets = common.read_sets(options.folders)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        systems: dict[str, Any] = {common.PRODUCT: Product(options.relevance)}
        from experiences.services.retrieval import vectors

        vectors.search_embedder().embed(["Ready"])  # Fail now, or words alone would be measured.
        if not options.no_peers:
            texts = sorted({request.text for requests in sets.values() for request in requests}, key=len)
            systems |= {common.UFO: Ufo(texts), common.CHROMA: Chroma(texts, Path(folder, "chroma"))}
        for wordings in options.wordings:
            report(systems, list(trials(sets)), wordings, options.asks)


if __name__ == "__main__":
    main()
