"""What a reviewer is shown beside an experience's text: warnings, similar experiences and history."""

from collections.abc import Iterable
from dataclasses import dataclass

from experiences.models import Decision, Episode, Event, Experience, ModelCall, Revision
from experiences.safety import Flag, flags_of
from experiences.services import configuration
from experiences.services.desk import blank_proposals, history, queue, secrets, terms, trials
from experiences.services.desk.routes import Routes, routes_of
from experiences.services.retrieval import review_index
from experiences.services.retrieval.review_index import Neighbour

TURNED_DOWN_SHOWN = 2
NEAREST_SHOWN = 3
MEMBERS_SHOWN = 12
REVISIONS_SHOWN = 30


@dataclass(frozen=True)
class Details:
    # Its position in the queue, if it waits there.
    place: int | None
    flags: list[Flag]
    needs_two: bool
    has_model: bool
    # The episode that the model is drafting again, or failed to.
    redrafting: Episode | None
    # Rejected or suspended experiences for the same task.
    turned_down: list[Experience]
    # Suspended experiences that a run behind this draft was served.
    recalls_followed: Iterable[Experience]
    nearest: list[Neighbour]
    # The drafts that are folded into this one.
    members: list[Experience]
    routes: Routes
    # The latest revisions, each with the one that it was based on.
    revisions: list[tuple[Revision, Revision | None]]
    # For each blank, the values that it had in past runs.
    values_seen: dict[str, list[str]]
    comments: Iterable[Event]
    model_calls: Iterable[ModelCall]
    # The first of two approvals: of its head, and of giving the served text to more runs.
    first_approval: Decision | None = None
    first_approval_to_widen: Decision | None = None
    # A caution, if its proposal was made during a trial that has been ended.
    ended_trial: str = ""
    # What the text that its trial's other runs get seems to hold, such as "a password".
    secret_in_comparison: str = ""


def details_of(item: Experience) -> Details:
    head, config, is_waiting = item.current, configuration.current(), bool(item.waiting_since)
    near = review_index.of(item)
    return Details(
        place=queue.place_of(item) if is_waiting else None,
        flags=flags_of(head.lesson),
        needs_two=config.EXPERIENCE_SECOND_REVIEWER,
        has_model=bool(config.endpoints),
        first_approval=terms.first_approval(item),
        first_approval_to_widen=terms.first_approval_to_widen(item),
        ended_trial=trials.caution_of(item),
        secret_in_comparison=secrets.in_words(secrets.in_comparison(item)),
        redrafting=item.redrafts.exclude(state=Episode.State.SUMMARISED).first(),
        turned_down=_turned_down(item, near) if is_waiting else [],
        recalls_followed=item.recalls_followed.select_related("head") if is_waiting else [],
        nearest=[neighbour for neighbour in near if _is_worth_comparing(neighbour)][:NEAREST_SHOWN],
        members=list(item.members.select_related("head__episode__session").order_by("-pk")[:MEMBERS_SHOWN]),
        routes=routes_of(item),
        revisions=history.latest(item, REVISIONS_SHOWN),
        values_seen=blank_proposals.values_seen(item) if head.lesson.blanks else {},
        comments=item.events.filter(verb=Event.Verb.COMMENTED).order_by("pk"),
        model_calls=head.episode.model_calls.all() if head.episode else [],
    )


def _turned_down(item: Experience, near: list[Neighbour]) -> list[Experience]:
    found = [n.experience for n in near if n.is_same_task and queue.casts_doubt(n.experience, item.kind)]
    if not found and item.resembles and item.resembles.is_turned_down:
        return [item.resembles]
    return found[:TURNED_DOWN_SHOWN]


def _is_worth_comparing(neighbour: Neighbour) -> bool:
    """Agents get it, or it is a waiting draft for the same task."""
    other = neighbour.experience
    return bool(other.served_id or (neighbour.is_same_task and other.waiting_since))
