"""Finding sessions, newest first."""

from django.db.models import Q

from experiences.lesson import application_key
from experiences.models import Episode, Outcome, Session
from experiences.services.retrieval import listing


def search(text: str = "", *, app: str = "", saving: str = "", outcome: str = "") -> listing.Listing:
    found = Session.objects.all()
    if app:
        found = found.filter(applications__key=application_key(app))
    match saving:
        case "waiting":
            found = found.awaiting_answer()
        case "failed":
            found = found.filter(pk__in=Episode.objects.failed().values("session"))
        case "declined":
            found = found.filter(save_answer=False)
    matches: list[int] = []
    if words := listing.words_of(text):
        with_words = found.filter(*(Q(request__icontains=word) | Q(name__icontains=word) for word in words))
        matches = listing.latest_ids(with_words, outcome=outcome)
        found = Session.objects.filter(pk__in=matches)
    return listing.in_tabs(found.order_by("-pk"), "outcome", Outcome.choices, chosen=outcome, matches=matches)
