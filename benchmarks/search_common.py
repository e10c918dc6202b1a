"""What the quality and speed benchmarks share: request sets and the peers."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import scratch

os.environ |= {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "LANGSMITH_TRACING": "false"}

PRODUCT, UFO, CHROMA = "Experience Base", "UFO's method", "Chroma"
UFO_MODEL = "sentence-transformers/all-mpnet-base-v2"
CHROMA_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOP_K = 5


@dataclass(frozen=True)
class Request:
    text: str
    app: str
    group: str
    lang: str


def read_sets(folders: list[Path]) -> dict[str, list[Request]]:
    """Each `*.jsonl` by name, without repeated requests."""
    sets = {}
    for folder in folders:
        paths = sorted(folder.glob("*.jsonl"))
        if not paths:
            sys.exit(f"{folder} holds no *.jsonl file.")
        for path in paths:
            sets[path.stem] = list({request.text: request for request in _read(path)}.values())
    return sets


def _read(path: Path) -> list[Request]:
    requests = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), start=1):
        if line.strip():
            try:
                row = json.loads(line)
                text, group = row["request"].strip(), str(row["group"])
                requests.append(Request(text, row.get("app") or "", group, row.get("lang") or ""))
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                sys.exit(f'{path}, line {number}, is not JSON with "request" and "group": {error!r}')
    return requests


def start_product() -> Any:
    """Set the product up in a throwaway home folder. Returns a reviewer."""
    scratch.set_up()
    from experiences.services import accounts

    return accounts.add_user("benchmark", "reviewer")


def approve(lesson: Any, reviewer: Any) -> Any:
    from experiences.models import Revision
    from experiences.services.desk import changes, review

    draft = changes.create(lesson, changes.Authorship(Revision.Origin.IMPORT))
    return review.approve(draft, by=reviewer, seen=draft.version)


def ufo_embeddings() -> Any:
    from langchain_huggingface import HuggingFaceEmbeddings

    return HuggingFaceEmbeddings(model_name=UFO_MODEL)


def ufo_store(texts: list[str], vectors: Any, metadata: list[dict[str, Any]], embeddings: Any) -> Any:
    from langchain_community.vectorstores import FAISS

    return FAISS.from_embeddings(zip(texts, vectors, strict=True), embeddings, metadata)


def chroma_embedder() -> Any:
    """Chroma's default model on ONNX Runtime, as Chroma runs it, but fetched from the model hub."""
    from experiences.search import embedder_named

    return embedder_named(CHROMA_MODEL)


def chroma_collection(folder: Path, texts: list[str], vectors: Any, metadata: list[dict[str, Any]]) -> Any:
    import chromadb

    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    collection = client.create_collection(f"set-{client.count_collections()}", embedding_function=None)
    ids, size = [str(number) for number in range(len(texts))], client.get_max_batch_size()
    for start in range(0, len(texts), size):
        part = slice(start, start + size)
        collection.add(ids[part], vectors[part], metadata[part], texts[part])
    return collection


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print(
        "",
        *(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]),
        sep="\n",
        flush=True,
    )
