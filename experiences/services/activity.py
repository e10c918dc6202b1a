from experiences.models import Event, Experience, Session, User
from experiences.services.errors import Refused
from experiences.textfiles import storable

Verb = Event.Verb


def record(actor: object, verb: Verb, about: Experience | Session | None = None, detail: str = "") -> Event:
    """With no actor, somebody did it at the server's command line."""
    return Event.objects.create(
        actor=str(actor or "command line")[:200],
        verb=verb,
        experience=about if isinstance(about, Experience) else None,
        session=about if isinstance(about, Session) else None,
        detail=storable(detail),
    )


def comment(experience: Experience, text: str, *, by: User) -> None:
    if not text.strip():
        raise Refused("The comment is empty.")
    record(by, Verb.COMMENTED, experience, text.strip())
