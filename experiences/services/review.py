"""Every change to an experience.

`seen` is the version that the person had on screen: a decision binds to that text and no other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from experiences.lesson import Lesson
from experiences.models import Application, Decision, Episode, Experience, Library, Revision, User
from experiences.services.errors import Conflict, Refused

State = Experience.State


@dataclass(frozen=True)
class Authorship:
    origin: Revision.Origin
    author: User | None = None
    model: str = ""
    note: str = ""
    repaired_reply: str = ""
    episode: Episode | None = None


@transaction.atomic
def create(lesson: Lesson, authorship: Authorship) -> Experience:
    experience = Experience.objects.create(version=_next_version(), waiting_since=timezone.now())
    _add_revision(experience, lesson, authorship)
    experience.save()
    return experience


def propose(experience: Experience, lesson: Lesson, authorship: Authorship, *, seen: int) -> Experience:
    """Add a revision. Agents keep getting the live one until a person approves this."""
    with _changing(experience, seen) as experience:
        if lesson != experience.current.lesson:
            _add_revision(experience, lesson, authorship)
            experience.waiting_since = experience.waiting_since or timezone.now()
            if experience.state == State.REJECTED:
                experience.state = State.PENDING
    return experience


def edit(experience: Experience, lesson: Lesson, *, by: User, seen: int) -> Experience:
    _require_reviewer(by)
    return propose(experience, lesson, _by_person(by, experience), seen=seen)


def approve(experience: Experience, *, by: User, seen: int, edited: Lesson | None = None) -> Experience:
    """Approve the text that was shown or, in one move, the reviewer's edit of it."""
    with _changing(experience, seen) as experience:
        if edited and edited != experience.current.lesson:
            _add_revision(experience, edited, _by_person(by, experience))
        elif experience.state == State.APPROVED and not experience.has_proposal:
            raise Refused("This text is approved already.")
        _decide(experience.current, Decision.Verdict.APPROVED, by)
        experience.state, experience.live, experience.waiting_since = State.APPROVED, experience.head, None
    return experience


def reject(experience: Experience, *, by: User, seen: int, reason: str) -> Experience:
    """Reject a draft, or the change proposed to an experience, which then stays as it was."""
    with _changing(experience, seen) as experience:
        if experience.waiting_since is None:
            raise Refused("Nothing here waits for a decision.")
        _decide(experience.current, Decision.Verdict.REJECTED, by, _required(reason))
        experience.waiting_since = None
        if experience.live:
            _set_head(experience, experience.live)
        else:
            experience.state = State.REJECTED
    return experience


def suspend(experience: Experience, *, by: User, reason: str) -> Experience:
    """Stop serving it. There is no `seen`: a recall must not lose a race with an edit."""
    with _changing(experience, seen=None) as experience:
        if experience.state != State.APPROVED or experience.live is None:
            raise Refused(f"Experience {experience.pk} is {experience.state}, so it is not being served.")
        _decide(experience.live, Decision.Verdict.SUSPENDED, by, _required(reason))
        experience.state = State.SUSPENDED
    return experience


@contextmanager
def _changing(experience: Experience, seen: int | None) -> Iterator[Experience]:
    with transaction.atomic():
        version = _next_version()
        fresh = Experience.objects.select_related("head", "live").get(pk=experience.pk)
        if seen is not None and fresh.version != seen:
            raise Conflict("This experience changed while you were looking at it.")
        fresh.version, served_before = version, fresh.served_id
        yield fresh
        fresh.save()
        if fresh.served_id != served_before:
            Library.objects.update(served_version=version)


def _next_version() -> int:
    library = Library.lock()
    library.version += 1
    library.save(update_fields=["version"])
    return library.version


def _by_person(user: User, experience: Experience) -> Authorship:
    return Authorship(Revision.Origin.PERSON, author=user, episode=experience.current.episode)


def _add_revision(experience: Experience, lesson: Lesson, authorship: Authorship) -> None:
    if not lesson.request:
        raise Refused("An experience needs a request: that is what agents find it by.")
    searchable = [*lesson.all_wordings, *lesson.plan, *lesson.tip_texts, lesson.first_step.control_text]
    revision = experience.revisions.create(
        number=experience.revisions.count() + 1,
        content=lesson.model_dump(),
        digest=lesson.digest,
        request=lesson.request,
        kind=lesson.kind,
        search_text="\n".join(searchable).casefold(),
        **vars(authorship),
    )
    _set_head(experience, revision)


def _set_head(experience: Experience, revision: Revision) -> None:
    experience.head = revision
    experience.applications.set(Application.objects.named(revision.lesson.applications))


def _decide(revision: Revision, verdict: Decision.Verdict, by: User, reason: str = "") -> None:
    _require_reviewer(by)
    Decision.objects.create(
        revision=revision, verdict=verdict, by=by, reason=reason, version=Library.get().version
    )


def _require_reviewer(user: User) -> None:
    if not user.can_review:
        raise Refused(f"{user} is not a reviewer.")


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refused("Give a reason, so that the team can see why later.")
    return reason.strip()
