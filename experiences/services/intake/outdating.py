"""What becomes of an episode's drafts when it turns out to have been misread. Hold the library's lock."""

from django.db.models import QuerySet

from experiences.models import (
    Decision,
    Episode,
    Event,
    Evidence,
    Experience,
    ModelCall,
    Revision,
    Session,
    TipSource,
)
from experiences.services.desk import changes, filing, folding, improving, save_policy

State = Experience.State


def draft_again(session: Session, changed: list[Episode], renamed: list[Episode]) -> None:
    """Queue the changed episodes, and any new ones. `renamed` are those of them whose request changed."""
    for episode in changed:
        folding.detach(episode)
        _withdraw_drafts(episode)
        for link in episode.evidence.select_related("experience"):
            changes.recount(link.experience)
    save_policy.follow_changes(session, changed)
    if session.save_answer is False:
        # A later Save drafts only the episodes that are marked as unsaved.
        rows = Episode.objects.filter(pk__in=[episode.pk for episode in changed])
        rows.call_off_redrafts()
        rows.update(state=Episode.State.UNSAVED)
    for episode in renamed:
        _propose_its_request(episode)


def set_aside(episode: Episode, reason: Episode.SkipReason, detail: str) -> None:
    # What a person has merged or edited stays where it is.
    if all(draft.is_untouched for draft in _drafted_from(episode).exclude(folded_into=None)):
        folding.detach(episode)
    _withdraw_drafts(episode)
    row = Episode.objects.filter(pk=episode.pk)
    row.call_off_redrafts()
    cleared = {"lease": "", "error": "", "awaits_folding": False}
    row.update(state=Episode.State.SKIPPED, skip_reason=reason, skip_detail=detail, **cleared)


def drop(episode: Episode, heir: Episode, *, has_its_steps: bool) -> None:
    """Delete it. Text that stays is traced to `heir`, so that recall and erasing still find its session."""
    folding.detach(episode)
    _withdraw_drafts(episode)
    backed = list(Experience.objects.filter(evidence__episode=episode))
    if has_its_steps:
        episode.evidence.exclude(experience__in=heir.evidence.values("experience")).update(episode=heir)
    for table in (Revision, TipSource, ModelCall):
        table.objects.filter(episode=episode).update(episode=heir)
    TipSource.objects.filter(success=episode).update(success=heir)
    episode.delete()
    for experience in backed:
        changes.recount(experience)


def _drafted_from(episode: Episode) -> QuerySet[Experience]:
    return Experience.objects.filter(evidence__episode=episode, evidence__how=Evidence.How.ORIGIN)


def _withdraw_drafts(episode: Episode) -> None:
    """Only a draft that no person has touched goes. The other runs of its group keep theirs."""
    for draft in _drafted_from(episode).filter(state=State.PENDING, live=None, folded_into=None):
        merges = Decision.objects.standing_merges().filter(revision__experience__folded_into=draft)
        if not draft.is_untouched or merges.exists():
            continue
        members = list(draft.members.all())
        folding.dissolve(draft)
        others = Episode.objects.filter(evidence__experience=draft).exclude(pk=episode.pk)
        others.enqueue()
        draft.redrafts.all().call_off_redrafts()
        Event.objects.filter(experience=draft).delete()
        Experience.objects.filter(pk=draft.pk).update(head=None)
        draft.delete()
        for member in members:
            improving.improve(member)


def _propose_its_request(episode: Episode) -> None:
    """The worker passes over a summary whose plan is as before, so a new request must be asked for."""
    own = filing.own_experience(episode)
    if own is None:
        return
    has_waiting_edit = own.waiting_since and own.current.origin == Revision.Origin.PERSON
    if own.state in (State.PENDING, State.APPROVED) and not has_waiting_edit:
        Episode.objects.filter(pk=episode.pk).update(redraft_of=own)
    else:
        # That text stays as the person left it, and its revisions still name this episode.
        episode.evidence.filter(how=Evidence.How.ORIGIN).delete()
        Episode.objects.filter(pk=episode.pk).update(redraft_of=None, instruction="")
        changes.recount(own)
