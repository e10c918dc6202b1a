"""Sends the new and changed runs under a folder."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from experience_client import claims, files, logs, outbox, rights
from experience_client.client import Client
from experience_client.errors import ClientError, say


def push(client: Client, root: Path, quiet_seconds: float = 0) -> bool:
    """Says whether the server took everything. Folders written in the last `quiet_seconds` are left."""
    if not root.is_dir():
        raise ClientError(f"{root} is not a folder. Name UFO's logs folder, or one task's folder in it.")
    # `--watch` comes here every few seconds, and asks only while there is something new to learn.
    if not quiet_seconds or rights.is_retrieve_only(client):
        with suppress(ClientError):
            rights.status(client)
    outbox.pack_ended_runs(with_logs=not rights.is_retrieve_only(client))
    if rights.is_retrieve_only(client):
        return _send(client)
    all_read = True
    for log in sorted(root.resolve().rglob("response.log")):
        try:
            if not quiet_seconds or all(age >= quiet_seconds for age in _ages(log.parent)):
                _queue_changes(client, log.parent)
        except (OSError, ClientError) as error:
            say(f"{log.parent} cannot be read: {error}")
            all_read = False
    return _send(client) and all_read


def _send(client: Client) -> bool:
    """With a retrieve-only key it sends the outcomes that wait, and then raises ClientError."""
    try:
        all_taken = outbox.send(client)
    except ClientError as error:
        raise ClientError(f"{error} {outbox.waiting_note()}") from error
    if rights.is_retrieve_only(client):
        held = f" {outbox.held_note()}" if outbox.held() else ""
        raise ClientError(f"The key is retrieve-only, so no logs were sent. {rights.HOW_TO_CHANGE}{held}")
    return all_taken


def _ages(folder: Path) -> Iterator[float]:
    paths = (folder / f"{name}.log" for name in logs.LOGS)
    return (abs(time.time() - path.stat().st_mtime) for path in paths if path.exists())


def _queue_changes(client: Client, folder: Path) -> None:
    for stretch in claims.unclaimed(folder):
        receipt = files.home() / "pushed" / files.name_for(client.url, folder, stretch.start.response)
        if not stretch.is_empty and files.read_json(receipt) != asdict(stretch.end):
            with outbox.new_entry(folder) as entry:
                entry.pack(stretch)
            files.write_json(receipt, asdict(stretch.end))
