"""Fuzzes the readers: any files must give sessions that can be stored and drafted, or a refusal.

python tools/fuzz/fuzz_readers.py CORPUS_FOLDER -max_total_time=600

An input's first byte picks one file of one sample run, and the rest replaces that file.
"""

import io
import json
import random
import sys
import tempfile
import zipfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import atheris  # type: ignore[import-untyped]

with atheris.instrument_imports(include=["experiences"]):
    from experiences.readers import ReadError, SessionRecord, read_path
    from experiences.summarizing.builtin import draft_builtin

# Imported by name, as mypy would otherwise ask for annotations in the tests.
samples, ufo_logs = import_module("tests.readers.samples"), import_module("tests.ufo_logs")

ODD_VALUES: list[Any] = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    " ",
    "{",
    "user",
    "\ud800",
    "../x",
    [],
    {},
    [[]],
    [None],
    [{}],
]
targets: list[tuple[Path, Path, bytes]] = []


def prepare(scratch: Path, corpus: Path) -> None:
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, content in samples.SAMPLES["osworld"].items():
            archive.writestr(name, samples.as_bytes(content))
    runs = [samples.write(scratch / name, files) for name, files in samples.SAMPLES.items()]
    runs += [
        ufo_logs.write_run(scratch / "ufo"),
        samples.write(scratch / "zip", {"run.zip": zipped.getvalue()}),
    ]
    corpus.mkdir(parents=True, exist_ok=True)
    for run in runs:
        for file in sorted(run.rglob("*")):
            if file.is_file() and file.suffix != ".png":
                (corpus / f"seed-{len(targets)}").write_bytes(bytes([len(targets)]) + file.read_bytes())
                targets.append((run, file, file.read_bytes()))


def check(data: bytes) -> None:
    run, file, clean = targets[data[0] % len(targets) if data else 0]
    file.write_bytes(data[1:])
    found = 0
    for item in read_path(run):
        found += 1
        if isinstance(item, SessionRecord):
            check_session(item)
        else:
            assert item.reason.encode()
    assert found
    file.write_bytes(clean)


def check_session(session: SessionRecord) -> None:
    assert session.request and session.row_hashes
    json.dumps(session, default=plain_fields, ensure_ascii=False, allow_nan=False).encode()
    attachments = [*session.originals]
    for episode in session.episodes:
        draft_builtin(episode)
        attachments += filter(None, [episode.final_screenshot, *(step.screenshot for step in episode.steps)])
    for attachment in attachments:
        with suppress(ReadError):
            attachment.read()


def plain_fields(record: object) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if not callable(value)}


def mutate(data: bytes, most_bytes: int, seed: int) -> bytes:
    """Changed bytes seldom parse, so half of the changes are made to the parsed values."""
    dice = random.Random(seed)
    rows = parsed_rows(data[1:]) if dice.random() < 0.5 else []
    if not rows:
        return bytes(atheris.Mutate(data, most_bytes))
    places = list(places_in(rows))
    (holder, key), (other, other_key) = dice.choice(places), dice.choice(places)
    holder[key] = json.loads(json.dumps(dice.choice([other[other_key], dice.choice(ODD_VALUES)])))
    return (data[:1] + "\n".join(map(json.dumps, rows)).encode())[:most_bytes]


def parsed_rows(data: bytes) -> list[Any]:
    for parts in ([data], data.splitlines()):
        with suppress(ValueError, RecursionError):
            return [json.loads(part) for part in parts] if data.count(b"[") < 300 else []
    return []


def places_in(value: Any) -> Any:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


if __name__ == "__main__":
    prepare(Path(tempfile.mkdtemp(prefix="fuzz-readers-")), Path(sys.argv[1]))
    atheris.Setup(sys.argv, check, custom_mutator=mutate)
    atheris.Fuzz()
