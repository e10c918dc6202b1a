"""Builds a session from requests, thoughts, calls and screenshots, which a reader adds in order."""

import io
import math
import re
from collections.abc import Iterable
from functools import partial

from experiences.readers.calls import action_of, failure_in
from experiences.readers.files import File, Folder, path_parts
from experiences.readers.images import inline_image
from experiences.readers.json_writing import json_bytes
from experiences.readers.jsontext import as_number, as_text, row_hash
from experiences.readers.logs import Log
from experiences.readers.originals import bytes_less_images, less_inline_images, without_inline_images
from experiences.readers.records import (
    Action,
    Attachment,
    EpisodeRecord,
    Limits,
    Outcome,
    OutcomeSource,
    ReadError,
    SessionRecord,
    StepRecord,
)

# A longer result is cut. The stored original log still has all of it.
_LONGEST_RESULT = 4_000
# What agent programs add to a user's message, and what they wrap the user's own words in.
_ADDED_TAGS = ("system-reminder", "environment_context", "user_instructions", "local-command-stdout")
_REQUEST_TAGS = ("user_request", "user_query", "pr_description")
_SILENT_ROLES = ("system", "developer", "exit")
_NOT_A_THOUGHT = re.compile(r"</?think(?:ing)?>|^\[tool call\]$|^Tool calls: \[.*", re.MULTILINE)


class Transcript:
    def __init__(self, format: str, log: Log, folder: Folder, limits: Limits) -> None:
        self.session = SessionRecord(log.file.path, log.file.name, format, request="", row_hashes=[])
        self.steps: list[StepRecord] = []
        # The application or site that the next step acts on.
        self.application = ""
        self._folder, self._limits = folder, limits
        self._open_step: StepRecord | None = None
        self._thoughts: list[str] = []
        self._follow_ups: list[str] = []
        self._unanswered: list[tuple[str, StepRecord, Action]] = []
        self._screen: Attachment | None = None
        self._lost_screens = 0
        if log.is_excerpt:
            self.session.originals.append(Attachment(log.file.name, partial(_excerpt, log)))
        else:
            self.keep(log.file)
        self.session.warnings += log.warnings

    def keep(self, file: File) -> None:
        self.session.originals.append(Attachment(file.name, partial(_original, file, self._limits)))

    def identify(self, *values: object) -> None:
        """Add to the session's identity. A log that has grown adds the same values, then more."""
        self.session.row_hashes.append(row_hash({"values": list(values)}))

    def ask(self, text: str) -> None:
        """The first thing a user says is the request; the rest is seen by the next step."""
        self.next_turn()
        text = _own_words(text)
        if text and not self.session.request:
            self.session.request = text
            self.identify(text)
        elif text and text != self.session.request:
            self._follow_ups.append(text[:_LONGEST_RESULT])

    def pass_over(self, role: object) -> None:
        """Leave out a message that is neither the user's nor the agent's, warning if its role is odd."""
        warning = f"Messages with the unknown role {as_text(role)[:40]!r} were skipped."
        warnings = self.session.warnings
        if role and role not in _SILENT_ROLES and len(warnings) < 20 and warning not in warnings:
            warnings.append(warning)

    def next_turn(self) -> None:
        self._open_step = None

    def think(self, text: str) -> None:
        if text := _NOT_A_THOUGHT.sub("", text.strip()).strip():
            self._thoughts.append(text)
            self.identify(text)

    def step(self) -> StepRecord:
        """This turn's step, which takes the latest screen and what was said since the last action."""
        if not self._open_step:
            if len(self.steps) == self._limits.steps:
                raise ReadError(f"{self.session.name} has too many steps; the limit is {len(self.steps):,}.")
            self._open_step = StepRecord(application=self.application, screenshot=self._screen)
            self._open_step.observation = "\n\n".join(self._follow_ups)
            self.steps.append(self._open_step)
            self._screen, self._follow_ups, self._unanswered = None, [], self._unanswered[-100:]
        step = self._open_step
        if self._thoughts:
            step.thought, self._thoughts = "\n\n".join([step.thought, *self._thoughts]).strip(), []
        return step

    def call(self, name: object, arguments: object, call_id: object = None) -> Action:
        action = action_of(as_text(name), arguments, self._limits)
        self.step().actions.append(action)
        self._unanswered.append((as_text(call_id), self.steps[-1], action))
        self.identify(action.function, action.arguments, as_text(call_id))
        self.session.call_ids += filter(None, [as_text(call_id)])
        return action

    def answer(self, call_id: object, text: str, failed: bool = False) -> None:
        """A result with no id belongs to the earliest call of the last step that has none yet."""
        wanted, text = as_text(call_id), without_inline_images(text).strip()
        for index, (known, step, action) in enumerate(self._unanswered):
            if known == wanted if wanted and known else step is self.steps[-1]:
                del self._unanswered[index]
                action.result = text[:_LONGEST_RESULT]
                action.error = failure_in(text) or (failed and (action.result or "The action failed.")) or ""
                self.identify(action.result)
                return

    def see(self, image: object) -> None:
        """The screen as it is now: base64, a data: URL or a file's path. Addresses are never fetched."""
        text = as_text(image)
        if not text:
            return
        if found := inline_image(text) or self._image_file(text):
            self._screen = found
        else:
            self._screen = None
            self._lost_screens += 1

    def _image_file(self, path: str) -> Attachment | None:
        """A path from another machine is matched by its last parts."""
        parts = path_parts(path)[-8:]
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        tails += [f"screenshots/{name}" for name in parts[-1:]]
        file = None if "://" in path else next(filter(None, map(self._folder.find, tails)), None)
        return file.attachment(self._limits) if file else None

    def judge(self, outcome: Outcome, source: OutcomeSource, reason: str = "") -> None:
        session = self.session
        session.outcome, session.outcome_source, session.outcome_reason = outcome, source, reason

    def note_unfinished(self) -> None:
        """The log stops where the agent meant to go on."""
        if self.steps and not self.steps[-1].status:
            self.steps[-1].status = "CONTINUE"

    @property
    def awaits_result(self) -> bool:
        """Whether the log ends with a call that got no result, though the calls before it got theirs."""
        waiting = {id(step) for _, step, _ in self._unanswered}
        return len(self.steps) > 1 and waiting == {id(self.steps[-1])} and not self._thoughts

    def score(self, score: float) -> None:
        """Record a checker's score. Only full marks count as a success."""
        self.judge("success" if score >= 1 else "failure", "checker", f"The checker's score was {score:g}.")

    def finish(self) -> SessionRecord:
        session = self.session
        if not self.steps:
            reason = f"{session.name} records no action, so there is nothing to learn from it."
            raise ReadError(" ".join([reason, *session.warnings[:3]]))
        if self._thoughts:
            self.steps[-1].comment = "\n\n".join(self._thoughts)
        if self._lost_screens:
            session.warnings.append(f"Screenshots that are not among the files: {self._lost_screens}.")
        verdict = (session.outcome, session.outcome_source, session.outcome_reason)
        session.episodes = [EpisodeRecord(session.request, "", self.steps, *verdict, self._screen)]
        return session


def total_cost(costs: Iterable[object]) -> float | None:
    """Agents write 0 when they do not know the price."""
    total = sum(max(as_number(cost) or 0, 0) for cost in costs)
    return total if total and math.isfinite(total) else None


def between_tags(text: str, tag: str) -> str:
    inside, closed, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return inside.strip() if closed else ""


def _own_words(text: str) -> str:
    for tag in _ADDED_TAGS:
        first, *rest = text.split(f"<{tag}>")
        text = first + "".join(
            part.partition(f"</{tag}>")[2] if f"</{tag}>" in part else part for part in rest
        )
    text = without_inline_images(text).replace("\r\n", "\n").strip()
    return next(filter(None, (between_tags(text, tag) for tag in _REQUEST_TAGS)), text)


def _excerpt(log: Log) -> bytes:
    return less_inline_images(io.BytesIO(json_bytes(log.rows)))


def _original(file: File, limits: Limits) -> bytes:
    return bytes_less_images(file, limits.file_bytes)
