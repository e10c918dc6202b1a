"""Says whether this machine will really get experiences, and what to change."""

import time
from collections.abc import Iterator
from pathlib import Path

from experience_client import installation, outbox, pull, rights, transport
from experience_client.client import Client
from experience_client.errors import ClientError
from experience_client.hooks import DEADLINE_SECONDS
from experience_client.installation import Installation
from experience_client.results import Status

OK, NOTE, FIX = "ok", "note", "FIX"
Findings = Iterator[tuple[str, str]]
_VERSIONS = {1: "v0.2.1 to v1.2.0", 2: "v1.2.1 or v2", 3: "v3"}


def check(folder: Path) -> bool:
    passed = True
    for level, text in _findings(folder):
        print(f"{level:5} {text}")
        passed = passed and level != FIX
    if not passed:
        print("This machine will not get experiences until the lines marked FIX are fixed.")
    elif installation.is_ufo(folder):
        print("This machine will get experiences. Start UFO with 'experience-client ufo'.")
    else:
        print("The server will give this machine experiences. UFO's own settings were not checked.")
    return passed


def _findings(folder: Path) -> Findings:
    status = None
    try:
        client = Client(timeout=10)
        status = rights.status(client)
        yield from _server(client, status)
    except ClientError as error:
        yield FIX, str(error)
    try:
        yield from _ufo(installation.inspect(folder), status)
    except ClientError as error:
        yield FIX if installation.is_ufo(folder) else NOTE, str(error)
    if outbox.entries():
        yield NOTE, outbox.waiting_note()
    if outbox.held():
        yield NOTE, outbox.held_note()


def _server(client: Client, status: Status) -> Findings:
    route = ", through the system's proxy" if transport.proxy_for(client.url) else ""
    yield OK, f"{client.url} knows this machine as '{status.key}'{route}."
    if status.groups:
        yield OK, f"It gets what is for everyone, and what is for: {', '.join(status.groups)}."
    if status.retrieve_only:
        yield NOTE, f"Its key is retrieve-only: it sends outcomes, and no logs. {rights.HOW_TO_CHANGE}"
    if not status.rag_experience:
        yield FIX, "The server gives agents no experiences. Turn RAG_EXPERIENCE on in its settings."
    if status.approved:
        yield OK, f"Approved experiences: {status.approved}. An answer holds at most {status.top_k}."
    elif status.retrieve_only:
        yield FIX, f"Nothing is approved for this key yet. Approve something for it at {client.url}."
    else:
        yield FIX, f"Nothing is approved yet for this key. Send some runs, then review them at {client.url}."
    if status.rag_experience and status.approved:
        if not status.search_ready:
            yield NOTE, "The server is still loading its search model."
        started = time.monotonic()
        client.status(search=True)
        seconds = time.monotonic() - started
        if seconds < DEADLINE_SECONDS:
            yield OK, f"A search took {seconds:.2f} s."
        else:
            yield FIX, f"A search took {seconds:.1f} s, and UFO waits {DEADLINE_SECONDS} s. Check again soon."


def _ufo(ufo: Installation, status: Status | None) -> Findings:
    yield OK, f"UFO in {ufo.folder} is {_VERSIONS[ufo.version]}."
    reason = ufo.why_no_retrieval()
    yield (FIX, reason) if reason else (OK, "RAG_EXPERIENCE is on in UFO.")
    if ufo.version == 2 and ufo.settings.get("RAG_DEMONSTRATION"):
        yield NOTE, f"Demonstrations break every step in v2.0.0. {ufo.advice('RAG_DEMONSTRATION', False)}"
    if status and status.retrieve_only:
        yield OK, "Only each run's outcome and number of steps are sent."
    elif ufo.save_experience == "ask" or (ufo.version == 1 and not ufo.save_experience):
        yield OK, "You are asked before a run is sent."
    else:
        yield OK, "Every run is sent, with its screenshots. SAVE_EXPERIENCE: ask in UFO asks you first."
    yield from _store(ufo, status)


def _store(ufo: Installation, status: Status | None) -> Findings:
    """What plain `python -m ufo` would get."""
    manifest = pull.read_manifest(ufo.store)
    if ufo.version == 1:
        yield NOTE, "'python -m ufo' gets nothing: this version cannot load a store."
    elif pull.foreign_files(ufo.store):
        yield NOTE, f"'python -m ufo' reads {ufo.store}, which is not the reviewed library."
    elif not pull.is_whole(ufo.store):
        yield NOTE, f"""'python -m ufo' gets nothing until you run: experience-client pull "{ufo.store}\""""
    elif manifest.get("ufo_version") != ufo.version:
        yield NOTE, f"{ufo.store} is for another UFO. Pull it with --ufo-version {ufo.version}."
    elif status and manifest.get("library_version") != status.library_version:
        yield NOTE, f"The library has changed since {ufo.store} was pulled. Pull it again, or with --watch."
    else:
        yield OK, f"'python -m ufo' reads the pulled store. Experiences in it: {manifest.get('count')}."
    if manifest and ufo.save_experience not in ("", "always_not"):
        yield NOTE, f"UFO would save into the pulled store. {ufo.advice('SAVE_EXPERIENCE', 'always_not')}"
    if manifest and not str(ufo.settings.get("EXPERIENCE_SAVED_PATH", "")).isascii():
        yield NOTE, "On Windows, UFO can open a store only if EXPERIENCE_SAVED_PATH is plain ASCII."
