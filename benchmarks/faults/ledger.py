"""What the server acknowledged, kept outside it, and the checks against its database and files."""

import hashlib
import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from experiences.models import Decision, Episode, Experience, Revision, Session, Step
from experiences.services.intake import files

# A request, a plan and tips.
Text = tuple[str, tuple[str, ...], tuple[str, ...]]


def text_of(revision: Revision) -> Text:
    lesson = revision.lesson
    return lesson.request, tuple(lesson.plan), tuple(lesson.tip_texts)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Upload:
    request: str
    # The digest of each step's screenshot, and of response.log.
    screenshots: list[str]
    log: str


@dataclass
class Permit:
    """A text may be served from when its approval is sent until something that ends it is acknowledged."""

    text: Text
    until: float = math.inf


class Ledger:
    def __init__(self) -> None:
        self.uploads: list[Upload] = []
        self.decisions: list[tuple[int, str, Text]] = []
        self.permits: dict[int, list[Permit]] = defaultdict(list)
        # What each experience must be serving. Absent while its last decision went unanswered.
        self.serving: dict[int, Text | None] = {}
        self.served = 0
        self.problems: dict[str, list[str]] = defaultdict(list)

    def note(self, check: str, problem: str) -> None:
        self.problems[check].append(problem)

    def deciding(self, pk: int, verdict: str, text: Text) -> None:
        if verdict != "rejected":
            self.serving.pop(pk, None)
        if verdict == "approved":
            self.permits[pk].append(Permit(text))

    def decided(self, pk: int, verdict: str, text: Text) -> None:
        self.decisions.append((pk, verdict, text))
        if verdict != "rejected":
            self.serving[pk] = text if verdict == "approved" else None
            for permit in self.permits[pk][: -1 if verdict == "approved" else None]:
                permit.until = min(permit.until, time.monotonic())

    def refused(self, pk: int, verdict: str) -> None:
        if verdict == "approved":
            self.permits[pk].pop()

    def check_served(self, found: dict[str, Any], asked_at: float) -> None:
        self.served += 1
        text = (found["request"], tuple(found["plan"]), tuple(found["tips"]))
        if not any(p.text == text and p.until >= asked_at for p in list(self.permits[found["id"]])):
            self.note("unapproved", f"Experience {found['id']}, revision {found['revision']}, was served.")

    def check_uploads(self) -> None:
        for upload in self.uploads:
            if problem := _problem_with(upload):
                self.note("uploads", f"{upload.request}: {problem}")

    def check_decisions(self) -> None:
        rows = Decision.objects.select_related("revision")
        kept = Counter((d.revision.experience_id, d.verdict, text_of(d.revision)) for d in rows)
        for pk, verdict, _ in Counter(self.decisions) - kept:
            self.note("decisions", f"That experience {pk} was {verdict} is lost.")
        live = {revision.experience_id: text_of(revision) for revision in Revision.objects.servable()}
        for pk, text in self.serving.items():
            if live.get(pk) != text:
                self.note("decisions", f"Experience {pk} is not as it was last decided.")

    def check_drafts(self) -> None:
        for episode in Episode.objects.all():
            if episode.state == Episode.State.SKIPPED:
                if not episode.skip_reason or episode.evidence.exists():
                    self.note("drafts", f"Episode {episode.pk} was only half set aside.")
            elif episode.state != Episode.State.SUMMARISED or not episode.evidence.exists():
                self.note("drafts", f"Episode {episode.pk} has no draft: {episode.state}. {episode.error}")
            elif Experience.objects.filter(revisions__number=1, revisions__episode=episode)[1:]:
                self.note("drafts", f"Episode {episode.pk} was drafted twice.")


def _problem_with(upload: Upload) -> str:
    sessions = Session.objects.filter(request=upload.request)
    if len(sessions) != 1:
        return f"stored {len(sessions)} times"
    steps = Step.objects.filter(episode__session=sessions[0]).select_related("screenshot")
    try:
        if [step.screenshot and digest(step.screenshot.read()) for step in steps] != upload.screenshots:
            return "its steps or screenshots differ"
        if upload.log not in [digest(files.read_original(log)) for log in sessions[0].originals.all()]:
            return "its log differs"
    except (OSError, EOFError) as error:
        return str(error)
    return ""
