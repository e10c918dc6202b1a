"""Pairs each session that is found in a log today with the runs that release 0.1.0 found in it."""

from collections.abc import Iterator
from contextlib import suppress

from experiences.readers.files import File, Folder
from experiences.readers.ids import is_unique, requests_agree
from experiences.readers.records import Limits, ReadError, ReleasedRun, SessionRecord
from experiences.readers.released import chats, folders

_FORMATS = (folders.atif, folders.cua, chats.anthropic, chats.openai, chats.browser_use, folders.osworld)


def runs_in(file: File, folder: Folder, limits: Limits) -> list[ReleasedRun]:
    runs: list[ReleasedRun] = []
    with suppress(ReadError):  # That release kept the runs that came before a fault.
        for read in _FORMATS:
            runs.extend(hasher.run for hasher in read(file, folder, limits) if hasher.steps)
            if runs:
                break
    return runs


class Pairing:
    """For the sessions of one file, which must be asked about in their order. Nothing is read until then."""

    def __init__(self, file: File, folder: Folder, limits: Limits) -> None:
        self._file, self._folder, self._limits = file, folder, limits
        self._logs: list[list[ReleasedRun]] | None = None
        self._taken: set[int] = set()

    def runs_of(self, session: SessionRecord) -> list[ReleasedRun]:
        if self._logs is None:
            self._logs = [runs_in(self._file, self._folder, self._limits)]
            self._logs += self._other_logs_of_trial(session)
        paired = [run for runs in self._logs for run in self._among(runs, session)]
        self._taken.update(map(id, paired))
        return paired

    def _other_logs_of_trial(self, session: SessionRecord) -> Iterator[list[ReleasedRun]]:
        """That release took every log in a Harbor trial with several steps for a run of its own."""
        trial: Folder | None = self._folder
        while trial and not (trial.name == session.name and trial.find("result.json")):
            trial = trial.parent
        waiting = [each for each in trial.entries() if each.name.lower() == "steps"] if trial else []
        while waiting:
            if isinstance(folder := waiting.pop(), Folder):
                waiting += folder.entries()
                for file in folder.entries():
                    if isinstance(file, File) and file.path != self._file.path:
                        yield runs_in(file, folder, self._limits)

    def _among(self, runs: list[ReleasedRun], session: SessionRecord) -> list[ReleasedRun]:
        if len(runs) == 1 and not self._taken:
            return runs
        ids = set(session.call_ids)
        unique = set(filter(is_unique, ids))
        alike = [run for run in runs if not (ids and run.call_ids) or not ids.isdisjoint(run.call_ids)]
        alike = [run for run in alike if requests_agree(run.request, session.request)] or alike
        free = [run for run in alike if id(run) not in self._taken]
        if not free:
            return alike[-1:]
        # Several runs are parts of one session only until one of them reaches the session's last call.
        for count, run in enumerate(free, 1):
            if ids <= set(run.call_ids) and len(run.call_ids) >= len(session.call_ids):
                return free[:count]
        return free if unique else free[:1]
