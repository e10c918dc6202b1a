"""What a page showed of a thing, as named facts. A form carries them, and acts only while they hold."""

import hashlib
from collections.abc import Mapping
from functools import singledispatch

from experiences.models import (
    AgentKey,
    Alarm,
    Concern,
    Episode,
    Evidence,
    Experience,
    Run,
    Session,
    Suggestion,
    Trial,
    User,
)
from experiences.services.errors import Conflict
from experiences.services.intake.erasing import Erasure

Facts = dict[str, str]


def facts_of(*things: object) -> Facts:
    return {name: str(value) for thing in things if thing for name, value in _facts(thing).items()}


def refuse_if_changed(then: Mapping[str, str], *things: object) -> None:
    changed = [
        f"{name} was {then[name]}, and is now {value}"
        for name, value in facts_of(*things).items()
        if then.get(name, value) != value
    ]
    if changed:
        raise Conflict(f"Nothing was done, because your page was out of date: {'; '.join(changed)}.")


def request_of(asked: Session | Episode) -> Facts:
    """A long request is known by its start and a hash of the whole."""
    name = "the request" if isinstance(asked, Session) else "the episode's request"
    text = " ".join(asked.request.split())
    rest = f"… ({hashlib.sha256(text.encode()).hexdigest()[:6]})" if text[120:] else ""
    return {name: f"“{text[:120]}{rest}”"}


def reading_of(session: Session) -> Facts:
    return {"the number of steps": str(session.step_count), **request_of(session)}


@singledispatch
def _facts(thing: object) -> Mapping[str, object]:
    raise TypeError(f"Say in shown.py what a page shows of a {type(thing).__name__}.")


@_facts.register
def _(facts: dict) -> Mapping[str, object]:
    return facts


@_facts.register
def _(item: Experience) -> Mapping[str, object]:
    state = f"folded into experience {item.folded_into_id}" if item.folded_into_id else item.state
    waits = " with a proposed change" if item.has_proposal else ""
    trial = f"on trial (trial {item.trial_id})" if item.trial_id else "not on trial"
    return {
        f"experience {item.pk}": f"{state} at revision {item.current.number}{waits}",
        f"the reach of experience {item.pk}": item.reach or "everyone",
        f"the text of experience {item.pk}": trial,
    }


@_facts.register
def _(suggestion: Suggestion) -> Mapping[str, object]:
    return {"the wording": "dismissed" if suggestion.dismissed else "open", **_facts(suggestion.experience)}


@_facts.register
def _(link: Evidence) -> Mapping[str, object]:
    return {"the run": f"folded into experience {link.experience_id}"}


@_facts.register
def _(session: Session) -> Mapping[str, object]:
    # A list works this out for all its rows in one query.
    waits = getattr(session, "unsaved", None)
    if waits is None:
        waits = session.episodes.filter(state=Episode.State.UNSAVED).exists()
    unanswered = "waiting for an answer" if waits else "saved automatically"
    answer = {True: "answered with Save", False: "answered with Don't save", None: unanswered}
    return {f"session {session.pk}": answer[session.save_answer]}


@_facts.register
def _(episode: Episode) -> Mapping[str, object]:
    return {f"the outcome of episode {episode.position + 1}": episode.outcome}


@_facts.register
def _(run: Run) -> Mapping[str, object]:
    by = f" ({run.get_outcome_source_display().lower()})" if run.outcome_source else ""
    return {"the run's outcome": f"{run.outcome}{by}"}


@_facts.register
def _(alarm: Alarm) -> Mapping[str, object]:
    return {"the alarm": "closed" if alarm.closed_at else "open"}


@_facts.register
def _(concern: Concern) -> Mapping[str, object]:
    pair = facts_of(concern.experience, concern.other)
    return {"the item": "dealt with" if concern.closed_at else "open", **pair}


@_facts.register
def _(trial: Trial) -> Mapping[str, object]:
    return {"the trial's answer": trial.get_answer_display()}


@_facts.register
def _(person: User) -> Mapping[str, object]:
    return {person.username: person.role if person.is_active else "deactivated"}


@_facts.register
def _(key: AgentKey) -> Mapping[str, object]:
    return {"the key": "revoked" if key.revoked_at else f"in use ({key.terms})"}


@_facts.register
def _(erasure: Erasure) -> Mapping[str, object]:
    def listed(experiences: list[Experience]) -> str:
        return ", ".join(f"#{each.pk} (revision {each.current.number})" for each in experiences) or "none"

    return {
        "the number of steps": erasure.session.step_count,
        "the list of drafts to erase": listed(erasure.drafts),
        "the list of texts to trim": listed(erasure.trimmed),
        "the list of texts that stay": listed(erasure.staying),
    }
