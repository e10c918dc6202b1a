"""What fits a request, but is for other groups or on trial. It is for people, and never for an agent."""

from dataclasses import dataclass

from experiences.models import Audience, KeyGroup, Revision, Trial
from experiences.services.retrieval import approved_index, audiences, restrictions, serving
from experiences.services.retrieval.serving import Match, Miss

MOST_LISTED = 5


@dataclass(frozen=True)
class HeldBack:
    revision: Revision
    score: float
    # Empty if the asker is in one of the groups that it is for.
    groups: list[KeyGroup]
    # Set if this is the text on trial, and the asker is on the other side.
    trial: Trial | None

    @property
    def why(self) -> str:
        reasons = [f"it is only for {', '.join(map(str, self.groups))}"] if self.groups else []
        if self.trial:
            what = "its new text" if self.trial.previous_id else "it"
            reasons.append(f"{what} is on trial with {self.trial.percent}% of runs")
        return ", and ".join(reasons)


def for_request(request: str, app: str, audience: Audience) -> list[HeldBack]:
    """What an agent would get if it were in every group and every trial. The best comes first."""
    if not len(restrictions.current().hidden_from(audience)):
        return []
    # Its own groups ask apart, or other groups' near-copies could crowd out a trial that it takes part in.
    wider = map(audiences.in_every_trial, [audience, audiences.of_groups(KeyGroup.objects.all())])
    found: dict[int, Match | Miss] = {}
    for asker in set(wider) - {audience}:
        answer = serving.retrieve(request, app=app, audience=asker, in_parts=True, explain=True)
        found |= {miss.revision.pk: miss for miss in answer.near_misses if miss.reason in ("copy", "top_k")}
        found |= {match.revision.pk: match for match in answer.matches}
    for allowed in approved_index.servable_among(Revision.objects.filter(pk__in=found), audience):
        del found[allowed.pk]
    best = sorted(found.values(), key=lambda match: -match.score)[:MOST_LISTED]
    return [_held_back(match, audience) for match in best]


def _held_back(match: Match | Miss, audience: Audience) -> HeldBack:
    reach, trial = match.revision.experience.reach, match.revision.experience.trial
    groups = list(reach.groups.all()) if reach and reach.ids.isdisjoint(audience.groups) else []
    is_outside = trial and trial.pk not in audience.trials
    return HeldBack(match.revision, match.score, groups, trial if is_outside else None)
