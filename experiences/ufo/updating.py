"""Adds summaries to a store of the caller's own, keeping everything that is in it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from experiences.lib.atomic import write_atomically
from experiences.lib.textfiles import decode, storable
from experiences.lib.yamltext import TooMuchYaml, load_yaml
from experiences.readers.records import ReadError
from experiences.ufo.index_files import DOCUMENTS, VECTORS, index_files, read_index, stage, swap_index
from experiences.ufo.pickles import Document
from experiences.ufo.records import bulleted
from experiences.ufo.retriever import embed
from experiences.ufo.store import dump_yaml, lock

Summaries = Sequence[Mapping[str, Any]]
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def add_to_yaml(summaries: Summaries, path: Path) -> None:
    records = list(map(_safe, summaries))
    path.parent.mkdir(parents=True, exist_ok=True)
    with lock(path.parent):
        text = decode(path.read_bytes()) if path.exists() else ""
        old = _entries(text, path)
        if old is None:
            raise ReadError(f"{path} is not valid YAML with one record under each key. Nothing was added.")
        numbers = [int(found[1]) for key in old if (found := re.fullmatch(r"example(\d+)", str(key)))]
        first = max(len(old), max(numbers, default=-1) + 1)
        new = {f"example{number}": record for number, record in enumerate(records, first)}
        if old and not new:
            return
        # Appending keeps comments and repeated keys, but not every layout allows it.
        appended = text + ("\n" if text and not text.endswith("\n") else "") + dump_yaml(new)
        # UFO reads in the system's code page, so only ASCII, with escapes, is right everywhere.
        fits = appended.isascii() and list(_entries(appended, path) or {}) == [*old, *new]
        write_atomically(path, (appended if fits and new else dump_yaml(old | new)).encode("utf-8"))


def _entries(text: str, path: Path) -> dict[Any, Any] | None:
    try:
        entries = load_yaml(text, _LOADER) or {}
    except TooMuchYaml as error:
        raise ReadError(f"{path}: {error.problem}. Nothing was added.") from None
    except (yaml.YAMLError, ValueError):
        return None
    return entries if isinstance(entries, dict) else None


def add_to_index(summaries: Summaries, folder: Path) -> None:
    documents = [Document(record["request"], record) for record in map(_safe, summaries)]
    if not documents:
        return
    vectors = embed([document.page_content for document in documents])
    folder.mkdir(parents=True, exist_ok=True)
    with lock(folder.parent):
        swap_index(folder)
        if (folder / VECTORS).exists() or (folder / DOCUMENTS).exists():
            try:
                old_documents, old_vectors = read_index(folder)
            except ReadError as error:
                raise ReadError(f"Nothing was added to {folder}. {error}") from error
            documents, vectors = old_documents + documents, np.vstack([old_vectors, vectors])
        files = index_files(documents, vectors)
        for name in (DOCUMENTS, VECTORS):
            stage(folder / name, files[name])
        swap_index(folder)


def _safe(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Tips that are not a string, or a missing app_list, would crash an agent that retrieves them."""
    record = storable(summary)
    if not isinstance(record.get("request"), str) or not record["request"].strip():
        raise ValueError("A summary has no request. Nothing was added.")
    tips, names = record.get("Tips") or "", record.get("app_list") or []
    return record | {
        "Tips": bulleted(list(map(str, tips))) if isinstance(tips, list) else str(tips),
        "app_list": [names] if isinstance(names, str) else [name for name in names if isinstance(name, str)],
    }
