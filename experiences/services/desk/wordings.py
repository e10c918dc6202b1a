"""Other ways to ask for an experience. They are part of its text, so a person approves each."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Q

from experiences import blanks
from experiences.lesson import Lesson
from experiences.lib.textfiles import storable
from experiences.likeness.composing import MOST_WORDINGS
from experiences.models import EpisodeSketch, Experience, Library, Revision, Suggestion, User
from experiences.services import activity
from experiences.services.desk import changes, review
from experiences.services.desk.changes import Authorship
from experiences.services.errors import Refused

MOST_ON_A_DRAFT = MOST_WORDINGS
MOST_SUGGESTED = 10


def suggest(experience: Experience, texts: Iterable[str], *, by: User | None = None) -> int:
    """Collect wordings outside the queue. One that was dismissed stays so, unless a person asks again."""
    added = 0
    for text in _new(experience, (blanks.as_wording(text, experience.current.lesson) for text in texts)):
        if by:
            experience.suggestions.filter(text=text).delete()
        elif experience.suggestions.open().count() >= MOST_SUGGESTED:
            break
        if not experience.suggestions.filter(text=text).exists():
            experience.suggestions.create(text=text, by=by)
            added += 1
    return added


def adopt(face: Experience, texts: Iterable[str]) -> None:
    """Add a folded draft's wordings to `face`, the group's main draft, unless somebody is working on it."""
    face.refresh_from_db()
    lesson, new = face.current.lesson, _new(face, texts)
    if not face.is_untouched:
        suggest(face, new)
    elif new and len(lesson.wordings) < MOST_ON_A_DRAFT:
        _revise(
            face,
            lesson.changed(wordings=[*lesson.wordings, *new][:MOST_ON_A_DRAFT]),
            "Wording added from a repeat.",
        )


def reconcile(experience: Experience, other: Lesson) -> None:
    """Correct its blanks by what another run shows, unless a person has settled them."""
    experience.refresh_from_db()
    lesson = blanks.reconciled(experience.current.lesson, other)
    known = experience.revisions.filter(Q(digest=lesson.digest) | Q(origin=Revision.Origin.PERSON))
    if not known.exists():
        _revise(experience, lesson, "Blanks corrected by another run.")


def withdraw(face: Experience, lent: Lesson, tips: Collection[str] = ()) -> None:
    """Remove from `face` the wordings and tips of a draft that was split off. Served text gets a proposal.

    `tips` are more that its run gave.
    """
    face.refresh_from_db()
    lent = blanks.in_terms_of(face.current.lesson, lent)
    face.suggestions.filter(text__in=lent.all_wordings).delete()
    lesson = face.current.lesson
    # Its first text and the run that its plan is from may say the same on their own account.
    plans_run = EpisodeSketch.objects.filter(
        episode=face.current.episode_id or 0, episode__evidence__experience=face
    )
    own = [face.revisions.get(number=1).lesson, *(sketch.value.lesson for sketch in plans_run)]
    own = [*own, *(blanks.in_terms_of(lesson, each) for each in own)]
    lent_wordings = set(lent.all_wordings) - {text for each in own for text in each.all_wordings}
    lent_tips = {*lent.tip_texts, *tips} - {text for each in own for text in each.tip_texts}
    lent_tips -= set(
        face.tip_sources.filter(episode__evidence__experience=face).values_list("text", flat=True)
    )
    kept = lesson.changed(
        wordings=[text for text in lesson.wordings if text not in lent_wordings],
        tips=[tip for tip in lesson.tips if tip.text not in lent_tips],
    )
    if kept != lesson and not (face.is_turned_down or face.folded_into_id):
        _revise(face, blanks.pruned(kept), "Without the words of a draft that was split off.")


@transaction.atomic
def accept(suggestion: Suggestion, *, by: User) -> Experience:
    """Add it to the text. An approved text with nothing else proposed is approved with it at once."""
    Library.lock()
    experience = Experience.objects.get(pk=suggestion.experience_id)
    if not Suggestion.objects.open().filter(pk=suggestion.pk).delete()[0]:
        raise Refused("Somebody has dealt with that wording already.")
    lesson = experience.current.lesson
    lesson = lesson.changed(wordings=[*lesson.wordings, suggestion.text])
    if experience.served_id == experience.head_id and lesson != experience.current.lesson:
        return review.approve(experience, by=by, seen=experience.version, edited=lesson)
    return review.edit(experience, lesson, by=by, seen=experience.version, note="Wording accepted.")


def dismiss(suggestion: Suggestion, *, by: User | None = None) -> None:
    if Suggestion.objects.open().filter(pk=suggestion.pk).update(dismissed=True) and by:
        # The wording is a run's request, so the log must not keep it after that run is erased.
        activity.record(by, activity.Verb.EDITED, suggestion.experience, "Dismissed a suggested wording.")


def _new(experience: Experience, texts: Iterable[str]) -> list[str]:
    known = {"", *(text.casefold() for text in experience.current.lesson.all_wordings)}
    return [t for t in dict.fromkeys(storable(text).strip() for text in texts) if t.casefold() not in known]


def _revise(experience: Experience, lesson: Lesson, note: str) -> None:
    basis = experience.current
    authorship = Authorship(
        Revision.Origin(basis.origin),
        # It still counts as a person's text, so nothing overwrites it, but the worker is named as its author.
        model=activity.WORKER if basis.author else basis.model,
        note=note,
        repaired_reply=basis.repaired_reply,
        episode=basis.episode,
        route=basis.route,
    )
    changes.propose(experience, lesson, authorship, seen=None)
