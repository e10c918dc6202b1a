"""What people do to an experience. `seen` is the version that they had on screen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from experiences.blanks import blank_problems
from experiences.lesson import Lesson
from experiences.models import Decision, Experience, Library, Revision, User
from experiences.models.experiences import StateBefore
from experiences.services import activity, configuration
from experiences.services.desk import changes
from experiences.services.desk.changes import Authorship, changing
from experiences.services.errors import Conflict, Refused

State = Experience.State
Verdict = Decision.Verdict

NOTHING_TO_SERVE = "This has no steps and no tips, so an agent would get nothing. Add some, or reject it."


def write(lesson: Lesson, *, by: User) -> Experience:
    return changes.create(lesson, Authorship.of_person(by))


def edit(experience: Experience, lesson: Lesson, *, by: User, seen: int, note: str = "") -> Experience:
    return changes.propose(experience, lesson, Authorship.of_person(by, experience.current, note), seen=seen)


def restore(revision: Revision, *, by: User, seen: int) -> Experience:
    """Propose an earlier text again. Like any edit, it is served only once approved."""
    authorship = Authorship.of_person(by, revision, f"Restored from revision {revision.number}.")
    return changes.propose(revision.experience, revision.lesson, authorship, seen=seen)


def approve(experience: Experience, *, by: User, seen: int, edited: Lesson | None = None) -> Experience:
    """Approve the text that was shown or, in one move, the reviewer's edit of it.

    Where flagged text needs two reviewers, the first one's approval leaves it in the queue.
    """
    _require_reviewer(by)
    with changing(experience, seen) as experience:
        changes.refuse_if_folded(experience)
        if edited and edited != experience.current.lesson:
            changes.add_revision(experience, edited, Authorship.of_person(by, experience.current))
        elif experience.served_id == experience.head_id:
            raise Refused("This text is approved already.")
        if not (experience.current.lesson.plan or experience.current.lesson.tips):
            raise Refused(NOTHING_TO_SERVE)
        if _needs_another_reviewer(experience, by):
            decide(experience, experience.current, Verdict.ENDORSED, by)
            experience.waiting_since = experience.waiting_since or timezone.now()
        else:
            decide(experience, experience.current, Verdict.APPROVED, by)
            experience.state, experience.live, experience.waiting_since = (
                State.APPROVED,
                experience.head,
                None,
            )
            _set_state_of_members(experience, State.MERGED)
    return experience


def reject(experience: Experience, *, by: User, seen: int, reason: str) -> Experience:
    """Reject a draft with its group, or the change proposed to an experience, which then stays as it was."""
    with changing(experience, seen) as experience:
        if experience.waiting_since is None:
            raise Refused("Nothing here waits for a decision.")
        decide(experience, experience.current, Verdict.REJECTED, by, required(reason))
        experience.waiting_since = None
        if experience.live:
            changes.set_head(experience, experience.live)
        else:
            experience.state = State.REJECTED
            _set_state_of_members(experience, State.REJECTED)
    return experience


def suspend(experience: Experience, *, by: User, reason: str) -> Experience:
    """Stop serving it. There is no `seen`: a recall must not lose a race with an edit."""
    with changing(experience) as experience:
        if experience.state != State.APPROVED or experience.live is None:
            raise Refused(f"Experience {experience.pk} is {experience.state}, so it is not being served.")
        decide(experience, experience.live, Verdict.SUSPENDED, by, required(reason))
        experience.state = State.SUSPENDED
        experience.alarms.filter(closed_at=None).update(closed_at=timezone.now())
        changes.recount(experience)
    return experience


@transaction.atomic
def undo(decision: Decision, *, by: User) -> Experience:
    """Take back one's own approval or rejection, unless the experience has changed since."""
    if not decision.can_be_undone_by(by):
        raise Refused("You can undo only your own approvals and rejections.")
    try:
        with changing(decision.revision.experience, seen=decision.version) as experience:
            decide(experience, decision.revision, Verdict.UNDONE, by, f"Was {decision.verdict}.")
            experience.state, experience.live_id = decision.before["state"], decision.before["live"]
            experience.waiting_since = decision.before["waiting_since"]
            changes.set_head(experience, decision.revision)
            experience.endorsed_by_id = decision.before["endorsed_by"]
            if experience.state == State.PENDING or experience.has_proposal:
                experience.waiting_since = experience.waiting_since or timezone.now()
            settled = experience.members.filter(version=decision.version)
            settled.update(state=State.PENDING, version=experience.version)
    except Conflict:
        raise Refused("That decision cannot be undone: the experience has changed since.") from None
    return experience


@dataclass
class BulkReport:
    decided: list[Experience] = field(default_factory=list)
    changed: int = 0
    # These are flagged or resemble something turned down, so they must be approved one by one.
    need_a_look: int = 0
    # These could not be decided singly either, such as a text with no steps and no tips.
    refused: int = 0
    # The reason for each experience that was left undecided, by id.
    left: dict[int, str] = field(default_factory=dict)


def decide_many(
    shown: Iterable[tuple[int, int]], *, by: User, reject_reason: str | None = None, flagged: bool = False
) -> BulkReport:
    """Approve or, given a reason, reject the (id, version) pairs that a list showed.

    With `flagged`, those that need a look are approved too.
    """
    _require_reviewer(by)
    if reject_reason is not None:
        required(reject_reason)
    report = BulkReport()
    for pk, version in shown:
        experience = Experience.objects.in_queue().filter(pk=pk, version=version).first()
        try:
            if experience is None:
                raise Conflict
            if reject_reason is not None:
                report.decided.append(reject(experience, by=by, seen=version, reason=reject_reason))
            elif flagged or experience.is_clean:
                report.decided.append(approve(experience, by=by, seen=version))
            else:
                report.need_a_look += 1
                reasons = [*cautions_of(experience), *blank_problems(experience.current.lesson)]
                report.left[pk] = " ".join(reasons)
        except Conflict:
            report.changed += 1
            report.left[pk] = "It changed in the meantime."
        except Refused as refusal:
            report.refused += 1
            report.left[pk] = str(refusal)
    return report


@transaction.atomic
def decide_named(ids: Iterable[int], *, by: User, reject_reason: str | None = None) -> list[Experience]:
    """Approve or, given a reason, reject the current text of each. If one is refused, nothing changes."""
    if reject_reason is not None:
        required(reject_reason)
    Library.lock()
    unchanged = f"Nothing was {'approved' if reject_reason is None else 'rejected'}."
    decided = []
    for pk in dict.fromkeys(ids):
        experience = Experience.objects.filter(pk=pk).first()
        if experience is None:
            raise Refused(f"There is no experience {pk}. {unchanged}")
        try:
            if reject_reason is None:
                decided.append(approve(experience, by=by, seen=experience.version))
            else:
                decided.append(reject(experience, by=by, seen=experience.version, reason=reject_reason))
        except Refused as refusal:
            raise Refused(f"Experience {pk}: {refusal} {unchanged}") from None
    return decided


def cautions_of(experience: Experience) -> list[str]:
    """Why it calls for a second look, in sentences."""
    cautions = []
    if flags := experience.current.flags:
        cautions.append(f"It is flagged: {', '.join(flags)}.")
    if experience.is_turned_down:
        cautions.append(f"It is {experience.state}.")
    if (alike := experience.resembles) and alike.is_turned_down:
        cautions.append(f"It is like experience {alike.pk}, which is {alike.state}.")
    cautions += [
        f"Its run was served experience {recalled.pk}, which has been suspended since."
        for recalled in experience.recalls_followed
    ]
    return cautions


def decide(experience: Experience, revision: Revision, verdict: Verdict, by: User, reason: str = "") -> None:
    """Record a decision. Call it inside `changing`, before the experience is changed."""
    _require_reviewer(by)
    waiting_since = experience.waiting_since.isoformat() if experience.waiting_since else None
    before: StateBefore = {
        "state": experience.state,
        "live": experience.live_id,
        "waiting_since": waiting_since,
        "endorsed_by": experience.endorsed_by_id,
    }
    revision.decisions.create(
        verdict=verdict, by=by, reason=reason, version=experience.version, before=before
    )
    activity.record(
        by, activity.Verb(verdict.value), experience, f"Revision {revision.number}. {reason}".strip()
    )
    experience.endorsed_by = by if verdict == Verdict.ENDORSED else None
    Experience.objects.filter(pk=experience.pk).update(claimed_by=None, claimed_until=None)


def required(reason: str) -> str:
    if not reason.strip():
        raise Refused("Give a reason, so that the team can see why later.")
    return reason.replace("\0", "").strip()


def _require_reviewer(by: User) -> None:
    if not by.can_review:
        raise Refused(f"{by} is not a reviewer.")


def _needs_another_reviewer(experience: Experience, by: User) -> bool:
    if not (experience.current.flags and configuration.current().EXPERIENCE_SECOND_REVIEWER):
        return False
    if experience.endorsed_by_id == by.pk:
        raise Refused(
            "You have approved this already. It is flagged, so a second reviewer must approve it too."
        )
    return experience.endorsed_by_id is None


def _set_state_of_members(main_draft: Experience, state: State) -> None:
    main_draft.members.filter(state=State.PENDING).update(state=state, version=main_draft.version)
