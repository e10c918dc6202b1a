"""The requests that agents made in vain, and that would still find nothing."""

from dataclasses import dataclass, field
from datetime import datetime

from experiences.models import EVERYONE, AgentKey, Audience, Experience, KeyGroup, Retrieval
from experiences.models.runs import Gap
from experiences.search import EmbeddingError
from experiences.services.errors import Refused
from experiences.services.retrieval import audiences, review_index, serving

# Each one costs a search, so only the most frequent are asked again.
MOST_ASKED_AGAIN = 50


class OpenGap(Gap):
    # A draft or a change for this task that waits for review, so that nobody writes a second one.
    waiting: Experience | None
    # An experience that answers it for other groups, whose reach could be widened.
    elsewhere: Experience | None


@dataclass
class Unanswered:
    gaps: list[OpenGap] = field(default_factory=list)
    # How many were passed over because they have an answer now.
    answered: int = 0


def since(moment: datetime, count: int) -> Unanswered:
    found = Unanswered()
    for gap in Retrieval.objects.filter(created_at__gte=moment).gaps()[:MOST_ASKED_AGAIN]:
        try:
            answers = (
                serving.retrieve(gap["request"], app=gap["application"], audience=audience)
                for audience in _askers(gap, moment)
            )
            if all(answer.matches for answer in answers):
                found.answered += 1
                continue
            waiting, elsewhere = _waiting_for(gap), _for_other_groups(gap)
        except (Refused, EmbeddingError):  # An agent that asked now would get nothing either.
            waiting = elsewhere = None
        found.gaps.append({**gap, "waiting": waiting, "elsewhere": elsewhere})
        if len(found.gaps) == count:
            break
    return found


def _askers(gap: Gap, moment: datetime) -> set[Audience]:
    """The groups of the keys that asked. A text on trial counts, so that nobody writes it a second time."""
    asked = Retrieval.objects.filter(
        created_at__gte=moment,
        result=Retrieval.Result.MISS,
        request=gap["request"],
        application=gap["application"],
    )
    is_grouped = KeyGroup.objects.exists()
    keys = AgentKey.objects.filter(pk__in=asked.values("key")) if is_grouped else []
    return set(map(audiences.in_every_trial, [*map(audiences.groups_of, keys)] or [EVERYONE]))


def _for_other_groups(gap: Gap) -> Experience | None:
    if not (groups := list(KeyGroup.objects.all())):
        return None
    anybody = audiences.in_every_trial(audiences.of_groups(groups))
    matches = serving.retrieve(gap["request"], app=gap["application"], audience=anybody).matches
    return Experience.objects.get(pk=matches[0].revision.experience_id) if matches else None


def _waiting_for(gap: Gap) -> Experience | None:
    vector = serving.query_vector(gap["request"])
    near = [] if vector is None else review_index.near(gap["request"], vector, gap["application"], count=5)
    return next((n.experience for n in near if n.is_same_task and n.experience.waiting_since), None)
