"""Which parts of a log folder the launcher has dealt with, so that `push` leaves them alone.

The note lies in the folder itself, so that it holds when the logs are moved or pushed by someone else.
"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from experience_client import files, logs
from experience_client.errors import ClientError
from experience_client.logs import Mark, Stretch

NOTE = ".experience-client"


class _Claim(TypedDict, total=False):
    """The fields of two `Mark`s. There is no `end` until the run is over."""

    start: dict[str, int]
    end: dict[str, int]


def _read(folder: Path) -> dict[str, _Claim]:
    """The claims by `run_id`, oldest first."""
    if not (folder / NOTE).exists():
        return {}
    claims = files.read_json(folder / NOTE)
    if not isinstance(claims, dict):
        raise ClientError(f"{folder / NOTE} is damaged. Delete it to have every run in that folder sent.")
    return claims


def begin(folder: Path, run_id: str) -> None:
    start = logs.mark(folder)
    # Claims that reach past the end are about logs that have since been deleted.
    kept = {
        name: claim
        for name, claim in _read(folder).items()
        if claim.get("end", claim["start"])["response"] <= start.response
    }
    files.write_json(folder / NOTE, kept | {run_id: {"start": asdict(start)}})


def close(folder: Path, run_id: str) -> Stretch:
    """What the run wrote. Empty if its logs are gone."""
    claims = _read(folder)
    if run_id not in claims or not (folder / "response.log").is_file():
        return Stretch(folder, Mark(), Mark())
    claim = claims[run_id]
    start = Mark(**claim["start"])
    if "end" not in claim:
        later = list(claims.values())[list(claims).index(run_id) + 1 :]
        limit = Mark(**later[0]["start"]) if later else logs.mark(folder)
        claim["end"] = asdict(Stretch(folder, start, limit).first_run().end)
        files.write_json(folder / NOTE, claims)
    return Stretch(folder, start, Mark(**claim["end"]))


def unclaimed(folder: Path) -> Iterator[Stretch]:
    # Measure the logs before reading the claims. A run claims before it writes, so no claim is missed.
    now = logs.mark(folder)
    start: Mark | None = Mark()
    for claim in _read(folder).values():
        if start:
            yield Stretch(folder, start, Mark(**claim["start"]))
        start = Mark(**claim["end"]) if "end" in claim else None
    if start:
        yield Stretch(folder, start, now)
