"""Finding sessions, newest first."""

from itertools import islice

from django.db.models import QuerySet

from experiences.lesson import application_key
from experiences.models import Episode, Outcome, Session
from experiences.search.typed import Typed, fold
from experiences.services.retrieval import listing, text_filter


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
    if typed := Typed(text):
        matches = _holding(found, typed)
        if outcome and listing.is_cut_short(matches):
            # Sessions with other outcomes must not crowd out those of the chosen tab.
            matches = _holding(found.filter(outcome=outcome), typed)
        found = Session.objects.filter(pk__in=matches)
    return listing.in_tabs(found.order_by("-pk"), "outcome", Outcome.choices, chosen=outcome, matches=matches)


def _holding(sessions: QuerySet[Session], typed: Typed) -> list[int]:
    likely = sessions.filter(text_filter.may_hold(typed, "request", "name"))
    ids = (
        pk
        for pk, request, name in text_filter.newest_first(likely, "request", "name")
        if typed.is_in(fold(request.replace("\n", " ") + "\n" + name))
    )
    return list(islice(ids, listing.MOST_MATCHES))
