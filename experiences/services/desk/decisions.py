"""Writing down a person's verdict."""

from experiences.models import Decision, Experience, Revision, User
from experiences.models.experiences import StateBefore
from experiences.services import activity
from experiences.services.errors import Refused

Verdict = Decision.Verdict


def decide(
    experience: Experience,
    revision: Revision,
    verdict: Verdict,
    by: User,
    reason: str = "",
    *,
    undoes: Decision | None = None,
) -> None:
    """Record and log a decision. Call it inside `changing`, before the experience is changed."""
    decision = add_decision(experience, revision, verdict, by, reason, undoes=undoes)
    detail = f"Revision {revision.number}. {'Reinstated.' if decision.reinstates else reason}"
    activity.record(by, activity.Verb(verdict.value), revision, detail.strip())


def add_decision(
    experience: Experience,
    revision: Revision,
    verdict: Verdict,
    by: User,
    reason: str = "",
    *,
    undoes: Decision | None = None,
) -> Decision:
    """`decide`, for an action that writes its own line in the log."""
    require_reviewer(by)
    waiting_since = experience.waiting_since.isoformat() if experience.waiting_since else None
    before: StateBefore = {
        "state": experience.state,
        "live": experience.live_id,
        "waiting_since": waiting_since,
        "endorsed_by": experience.endorsed_by_id,
    }
    experience.endorsed_by = by if verdict == Verdict.ENDORSED else None
    Experience.objects.filter(pk=experience.pk).update(claimed_by=None, claimed_until=None)
    return revision.decisions.create(
        verdict=verdict, by=by, reason=reason, version=experience.version, before=before, undoes=undoes
    )


def require_reviewer(by: User) -> None:
    if not by.can_review:
        raise Refused(f"{by} is not a reviewer.")
