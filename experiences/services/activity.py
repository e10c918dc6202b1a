from experiences.lib.textfiles import storable
from experiences.models import AgentKey, Event, Experience, Session, User
from experiences.services.errors import Refused

Verb = Event.Verb
# User names cannot contain a space. Every other actor's name does, so the two are never confused.
WORKER = "the worker"


def record(actor: object, verb: Verb, about: Experience | Session | None = None, detail: str = "") -> Event:
    """With no actor, somebody did it at the server's command line."""
    name = f"key {actor}" if isinstance(actor, AgentKey) else str(actor or "command line")
    return Event.objects.create(
        actor=name[:200],
        verb=verb,
        experience=about if isinstance(about, Experience) else None,
        session=about if isinstance(about, Session) else None,
        detail=storable(detail),
    )


def comment(experience: Experience, text: str, *, by: User) -> None:
    if not text.strip():
        raise Refused("The comment is empty.")
    record(by, Verb.COMMENTED, experience, text.strip())
