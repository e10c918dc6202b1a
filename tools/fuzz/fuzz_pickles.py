"""Fuzzes the reader of index.pkl: any bytes must give documents or a ReadError.

python tools/fuzz/fuzz_pickles.py CORPUS_FOLDER -max_total_time=600
"""

import json
import pickle
import sys
from pathlib import Path

import atheris  # type: ignore[import-untyped]

with atheris.instrument_imports(include=["experiences"]):
    from experiences.readers.records import Limits, ReadError
    from experiences.ufo.pickles import Document, dump_documents, load_documents


def check(data: bytes) -> None:
    try:
        documents = load_documents(data, Limits())
    except ReadError:
        return
    for document in documents:
        if isinstance(document, Document):
            json.dumps(vars(document), ensure_ascii=False, allow_nan=False).encode()


def write_seeds(corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    metadata = {"example": {"Plan": ["保存", 1.5, None, True, 2**70, b"x"]}, "app_list": ("WINWORD.EXE",)}
    (corpus / "ours").write_bytes(dump_documents([Document("Save the report", metadata)] * 2))
    for protocol in (2, 3, 4, 5):
        shared = Document("Save", metadata)
        store = Document("", {})
        vars(store)["_dict"] = {"a": shared, "b": shared}
        (corpus / f"protocol-{protocol}").write_bytes(pickle.dumps((store, {0: "a", 1: "b"}), protocol))


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
