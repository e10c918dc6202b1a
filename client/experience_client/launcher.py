"""Runs UFO in a process of its own, so that uploads never delay it and still happen if it crashes."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

from experience_client import installation, outbox, rights
from experience_client.client import Client
from experience_client.errors import ClientError, say
from experience_client.hooks import DEADLINE_SECONDS

POLL_SECONDS = 2
RETRY_SECONDS = 60


def launch(arguments: list[str]) -> int:
    """Returns UFO's exit code."""
    client = Client(timeout=DEADLINE_SECONDS)
    if reason := installation.inspect(Path.cwd()).why_no_retrieval():
        say(reason)
    _pack(client)  # Before a new run can overwrite the screenshots of one that was killed.
    Thread(target=_learn_rights, args=[client], daemon=True).start()

    process = subprocess.Popen([sys.executable, "-m", "experience_client.hooks", *arguments])
    # Ctrl+C reaches UFO too. It stops, and then its run is sent.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        offline = _send_while_running(process, client)
    finally:
        signal.signal(signal.SIGINT, handler)

    if rights.is_retrieve_only(client):
        say("The key is retrieve-only, so only outcomes are sent. The logs stay on this machine.")
    else:
        outbox.release_held(client)
        _ask_about_runs()
    if offline or not _send(client):
        say(outbox.waiting_note())
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _learn_rights(client: Client) -> None:
    """It runs beside UFO, which must not wait for it. An outage is reported by whatever needs the server."""
    with suppress(ClientError, OSError):
        rights.status(client)


def _pack(client: Client) -> list[outbox.Entry]:
    return outbox.pack_ended_runs(with_logs=not rights.is_retrieve_only(client))


def _send_while_running(process: "subprocess.Popen[bytes]", client: Client) -> bool:
    """Returns True if the server could not be reached at the last try."""
    failed_at: float | None = None
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        ended = _pack(client)
        if ended and ended[-1].offline:
            failed_at = time.monotonic()
        offline = failed_at is not None and time.monotonic() - failed_at < RETRY_SECONDS
        if process.returncode is not None:
            return offline
        if ended and not offline and not _send(client):
            failed_at = time.monotonic()


def _send(client: Client) -> bool:
    """Returns whether the server could be reached."""
    try:
        outbox.send(client)
    except (ClientError, OSError) as error:
        say(error)
        return False
    return True


def _ask_about_runs() -> None:
    for entry in outbox.free_entries():
        if entry.packed and entry.must_ask:
            entry.save = _ask(f'Send "{entry.request}" to the team\'s library for review? [y/N] ')
            if entry.save is False:
                entry.archive.unlink(missing_ok=True)
                say("Only the outcome is sent.")
            entry.must_ask = False
            entry.write()


def _ask(question: str) -> bool | None:
    """None when there is nobody to ask."""
    try:
        return input(question).strip().lower() in ("y", "yes", "ｙ", "是") if sys.stdin else None
    except EOFError:
        print()
        return None
