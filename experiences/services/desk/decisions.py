"""Writing down a person's verdict."""

from experiences.models import Decision, Event, Experience, Reach, Revision, Trial, User
from experiences.models.experiences import StateBefore
from experiences.services import activity
from experiences.services.desk.terms import Terms, present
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
    terms: Terms | None = None,
    trial: Trial | None = None,
) -> None:
    """Record and log a decision. Call it inside `changing`, before the experience is changed.

    `terms` and `trial` are given by a decision that is about them.
    """
    decision = add_decision(experience, revision, verdict, by, reason, undoes=undoes, terms=terms, trial=trial)
    said = [f"Revision {revision.number}.", "Reinstated." if decision.reinstates else reason]
    if terms_said := decision.terms_in_words:
        said.append(f"{terms_said[0].upper()}{terms_said[1:]}.")
    activity.record(by, activity.Verb(verdict.value), revision, " ".join(filter(None, said)))


def add_decision(
    experience: Experience,
    revision: Revision,
    verdict: Verdict,
    by: User,
    reason: str = "",
    *,
    undoes: Decision | None = None,
    terms: Terms | None = None,
    trial: Trial | None = None,
) -> Decision:
    """`decide`, for an action that writes its own line in the log."""
    require_reviewer(by)
    before = _state_of(experience)
    if terms is None or verdict == Verdict.REACH:
        terms, trial = terms or present(experience), experience.trial
    experience.endorsed_by = by if verdict == Verdict.ENDORSED else None
    Experience.objects.filter(pk=experience.pk).update(claimed_by=None, claimed_until=None)
    return revision.decisions.create(
        verdict=verdict,
        by=by,
        reason=reason,
        version=experience.version,
        before=before,
        undoes=undoes,
        reach=terms.reach,
        percent=terms.percent,
        trial=trial,
    )


def endorse_widening(experience: Experience, terms: Terms, by: User) -> None:
    """The first of two approvals to give the served text to more runs. It says nothing of a proposal."""
    assert experience.live is not None
    of_the_proposal = experience.endorsed_by_id
    decide(experience, experience.live, Verdict.ENDORSED, by, terms=terms)
    experience.endorsed_by_id = of_the_proposal


def decide_reach_of_all(
    items: list[Experience], reach: Reach | None, by: User, *, version: int, action_id: int
) -> None:
    """What `decide` writes for a change of reach, for many at once. They are as they were before it."""
    Decision.objects.bulk_create(
        Decision(
            revision_id=item.live_id or 0,
            verdict=Verdict.REACH,
            by=by,
            version=version,
            before=_state_of(item),
            action_id=action_id,
            reach=reach,
            percent=item.trial.percent if item.trial else None,
            trial_id=item.trial_id,
        )
        for item in items
    )
    _log_all(items, activity.Verb.REACH, by, f"Now {Terms(reach)}.")


def require_reviewer(by: User) -> None:
    if not by.can_review:
        raise Refused(f"{by} is not a reviewer.")


def _log_all(items: list[Experience], verb: Event.Verb, by: User, detail: str) -> None:
    Event.objects.bulk_create(
        Event(
            actor=str(by),
            verb=verb,
            experience_id=item.pk,
            revision_id=item.live_id,
            detail=f"Revision {item.live.number}. {detail}",
        )
        for item in items
        if item.live
    )


def _state_of(experience: Experience) -> StateBefore:
    return {
        "state": experience.state,
        "live": experience.live_id,
        "waiting_since": experience.waiting_since.isoformat() if experience.waiting_since else None,
        "endorsed_by": experience.endorsed_by_id,
        "reach": experience.reach_id,
        "trial": experience.trial_id,
    }
