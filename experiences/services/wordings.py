"""Other ways to ask for an experience. They are part of its text, so a person approves each."""

from collections.abc import Iterable

from django.db import transaction

from experiences.models import Experience, Library, Revision, Suggestion, User
from experiences.services import changes, review
from experiences.services.changes import Authorship
from experiences.services.errors import Refused
from experiences.textfiles import storable

# More than this add little to a search and much to a reviewer's reading.
MOST_ON_A_DRAFT = 6
MOST_SUGGESTED = 10


def suggest(experience: Experience, texts: Iterable[str], *, by: User | None = None) -> int:
    """Collect wordings outside the queue. One that was dismissed stays so, unless a person asks again."""
    added = 0
    for text in _new(experience, texts):
        if by:
            experience.suggestions.filter(text=text).delete()
        elif experience.suggestions.open().count() >= MOST_SUGGESTED:
            break
        if not experience.suggestions.filter(text=text).exists():
            experience.suggestions.create(text=text, by=by)
            added += 1
    return added


def adopt(face: Experience, texts: Iterable[str]) -> None:
    """Put a folded draft's wordings into its group's text, unless somebody is at work on that."""
    face.refresh_from_db()
    lesson, new = face.current.lesson, _new(face, texts)
    if not face.is_untouched:
        suggest(face, new)
    elif new and len(lesson.wordings) < MOST_ON_A_DRAFT:
        _reword(face, [*lesson.wordings, *new][:MOST_ON_A_DRAFT], "Wording added from a repeat.")


def withdraw(face: Experience, texts: list[str]) -> None:
    """Take back what a draft lent to the group that it has now left."""
    face.refresh_from_db()
    face.suggestions.filter(text__in=texts).delete()
    own = face.revisions.get(number=1).lesson.wordings
    kept = [text for text in face.current.lesson.wordings if text in own or text not in texts]
    if face.state == Experience.State.PENDING and kept != face.current.lesson.wordings:
        _reword(face, kept, "Wording removed with the draft that it came from.")


@transaction.atomic
def accept(suggestion: Suggestion, *, by: User) -> Experience:
    """Add it to the text. An approved text with nothing else proposed is approved with it at once."""
    Library.lock()
    experience = Experience.objects.get(pk=suggestion.experience_id)
    if not Suggestion.objects.filter(pk=suggestion.pk).delete()[0]:
        raise Refused("Somebody has dealt with that wording already.")
    lesson = experience.current.lesson
    lesson = lesson.changed(wordings=[*lesson.wordings, suggestion.text])
    if experience.served_id == experience.head_id and lesson != experience.current.lesson:
        return review.approve(experience, by=by, seen=experience.version, edited=lesson)
    return review.edit(experience, lesson, by=by, seen=experience.version, note="Wording accepted.")


def dismiss(suggestion: Suggestion) -> None:
    Suggestion.objects.filter(pk=suggestion.pk).update(dismissed=True)


def _new(experience: Experience, texts: Iterable[str]) -> list[str]:
    known = {"", *(text.casefold() for text in experience.current.lesson.all_wordings)}
    return [t for t in dict.fromkeys(storable(text).strip() for text in texts) if t.casefold() not in known]


def _reword(face: Experience, wordings: list[str], note: str) -> None:
    basis = face.current
    authorship = Authorship(
        Revision.Origin(basis.origin),
        author=basis.author,
        model=basis.model,
        note=note,
        repaired_reply=basis.repaired_reply,
        episode=basis.episode,
        route=basis.route,
    )
    changes.propose(face, basis.lesson.changed(wordings=wordings), authorship, seen=None)
