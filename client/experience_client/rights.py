"""Whether this machine's key is retrieve-only, remembered for the runs that end without contact."""

from pathlib import Path

from experience_client import files
from experience_client.client import Client
from experience_client.results import Status

HOW_TO_CHANGE = "An admin can change that on the server's Agents page."


def status(client: Client) -> Status:
    """Asks the server, and remembers the answer."""
    answer = client.status()
    if not answer.retrieve_only:
        _note(client).unlink(missing_ok=True)
    elif not is_retrieve_only(client):
        files.write_json(_note(client), True)
    return answer


def is_retrieve_only(client: Client) -> bool:
    """What the server said last."""
    return _note(client).exists()


def _note(client: Client) -> Path:
    return files.home() / "retrieve-only" / files.name_for(client.url, client.key)
