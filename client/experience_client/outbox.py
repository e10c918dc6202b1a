"""Runs on their way to the server. Each is a folder here until the server has acknowledged it.

Whoever works on an entry holds its lock, and UFO holds it while the run lasts. So an entry that is not
packed and not locked is a run that is over, however it ended.

Logs that were packed before the key became retrieve-only are held in another folder until it may send again.
"""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from experience_client import claims, files, packing, rights
from experience_client.client import Client
from experience_client.errors import ClientError, ServerError, say
from experience_client.logs import Stretch
from experience_client.results import Outcome, Source


def folder() -> Path:
    return files.home() / "outbox"


def held_folder() -> Path:
    return files.home() / "held"


@dataclass
class Entry:
    name: str
    log_folder: str
    # Only runs that the launcher started have one, and an outcome to report.
    run_id: str | None = None
    save: bool | None = None
    must_ask: bool = False
    packed: bool = False
    request: str = ""
    outcome: Outcome = "unknown"
    source: Source = "agent"
    steps: int = 0
    # The run ended without contact, so the launcher does not wait for the server a second time.
    offline: bool = False

    @property
    def path(self) -> Path:
        return folder() / self.name

    @property
    def archive(self) -> Path:
        return self.path / "logs.zip"

    def write(self) -> None:
        files.write_json(self.path / "entry.json", asdict(self))

    def pack(self, stretch: Stretch, *, with_logs: bool = True) -> None:
        with_logs = with_logs and not stretch.is_empty
        if with_logs:
            with self.archive.open("wb") as file:
                packing.pack_stretch(stretch, file)
                file.flush()
                os.fsync(file.fileno())
        self.request, self.steps = stretch.request(), stretch.steps()
        self.outcome, self.source = stretch.outcome()
        self.must_ask = self.must_ask and with_logs
        self.packed = True
        self.write()


@contextmanager
def new_entry(log_folder: Path) -> Iterator[Entry]:
    entry = Entry(f"{time.time_ns()}-{uuid.uuid4().hex[:8]}", str(log_folder))
    with files.try_lock(entry.path / "lock"):
        yield entry


def _read(path: Path) -> Entry | None:
    data = files.read_json(path)
    return Entry(**data) if data else None


def entries() -> list[Entry]:
    """The entries, oldest first. They are not locked, so do not change them."""
    return list(filter(None, map(_read, sorted(folder().glob("*/entry.json")))))


def free_entries() -> Iterator[Entry]:
    """Yields the entries that nobody else holds. Each stays locked until the next is requested."""
    for path in sorted(folder().glob("*/entry.json")):
        with files.try_lock(path.with_name("lock")) as taken:
            if taken and (entry := _read(path)):
                yield entry
        if taken and not path.exists():
            shutil.rmtree(path.parent, ignore_errors=True)


def pack_ended_runs(*, with_logs: bool = True) -> list[Entry]:
    packed = []
    for entry in free_entries():
        if entry.run_id and not entry.packed:
            try:
                entry.pack(claims.close(Path(entry.log_folder), entry.run_id), with_logs=with_logs)
                packed.append(entry)
            except (OSError, ClientError) as error:
                say(f"{entry.log_folder} could not be packed, and will be tried again: {error}")
    return packed


def send(client: Client) -> bool:
    """Returns whether the server accepted every ready run. Raises ClientError if it cannot be reached."""
    all_taken, in_contact = True, False
    release_held(client)
    for entry in free_entries():
        if not entry.packed or (entry.must_ask and not rights.is_retrieve_only(client)):
            continue
        if not in_contact:
            rights.status(client)  # An upload would wait minutes for a server that hangs.
            in_contact = True
        try:
            if rights.is_retrieve_only(client):
                _hold(entry)
            elif entry.must_ask:
                continue
            else:
                all_taken &= _upload(client, entry)
            if entry.run_id:
                client.report_outcome(entry.run_id, entry.outcome, steps=entry.steps, source=entry.source)
        except ClientError as error:
            # If the server is still there, this entry must not hold up the others.
            say(f"{entry.log_folder} is kept for another try. {error}")
            all_taken = in_contact = False
        else:
            (entry.path / "entry.json").unlink()
    return all_taken


def _upload(client: Client, entry: Entry) -> bool:
    if not entry.archive.exists():
        return True
    try:
        report = client.upload(entry.archive, run_id=entry.run_id, save=entry.save)
    except ServerError as error:
        if not error.blames_content:
            raise
        say(f"The server refused {entry.log_folder}; a copy is kept as {_set_aside(entry)}. {error}")
        return False
    for session in report.imported + report.updated:
        say(f"Sent {entry.log_folder} as session {session.id}.")
    for failure in report.failed:
        say(f"The server could not read {failure.path}: {failure.reason}")
    if report.failed:
        say(f"A copy is kept as {_set_aside(entry)}.")
    else:
        entry.archive.unlink()
    return not report.failed


def _hold(entry: Entry) -> None:
    if entry.archive.exists():
        kept = held_folder() / entry.name
        files.write_json(kept / "entry.json", asdict(entry))
        files.move(entry.archive, kept / entry.archive.name)
        say(f"The key is retrieve-only, so the logs of {entry.log_folder} are held in {kept}.")


def held() -> list[Path]:
    return sorted(held_folder().glob("*/entry.json"))


def release_held(client: Client) -> None:
    """Put the held runs back, if the server last said that the key may send them."""
    for path in [] if rights.is_retrieve_only(client) else held():
        target = folder() / path.parent.name
        with files.try_lock(target / "lock") as taken:
            if taken and path.exists():
                # The entry goes last, so that a move which is cut short is taken up again.
                for file in (*path.parent.glob("logs.zip"), path):
                    files.move(file, target / file.name)
                shutil.rmtree(path.parent, ignore_errors=True)


def held_note() -> str:
    return (
        f"Runs from before the key was retrieve-only, held in {held_folder()}: {len(held())}. "
        "They are sent once it may send again. To drop them, delete that folder."
    )


def _set_aside(entry: Entry) -> Path:
    kept = files.home() / "refused" / f"{entry.name}.zip"
    kept.parent.mkdir(exist_ok=True)
    files.move(entry.archive, kept)
    return kept


def waiting_note() -> str:
    return f"Runs waiting in {folder()}: {len(entries())}. The next 'ufo' or 'push' sends them."
