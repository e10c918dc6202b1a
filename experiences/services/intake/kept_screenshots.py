"""Which old screenshots retention keeps: those of a few sessions for each experience that is in use."""

from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from experiences.models import Episode, Evidence, Experience, Revision, Screenshot, Step
from experiences.services.desk.routes import routes_of

SESSIONS_KEPT = 5

# A draft that is folded into another counts among that one's sessions.
_IN_USE = Q(experience__folded_into=None) & (
    Q(experience__state__in=[Experience.State.APPROVED, Experience.State.PENDING])
    | Q(experience__waiting_since__isnull=False)
)
# `session_count` would not do, because it leaves out the runs that were served the experience.
_HAS_FEW = ~Exists(Evidence.objects.filter(experience=OuterRef("experience"))[SESSIONS_KEPT:])


def candidates(before: datetime) -> QuerySet[Screenshot]:
    """The old ones, less those that are plainly needed. A `Keeper` must still be asked about them."""
    is_shown = Q(head_of__isnull=False) | Q(live_of__isnull=False) | Q(experience__trial__previous=F("pk"))

    def needed(episode: str, state: str) -> Q:
        evidence = _evidence().filter(_HAS_FEW, episode=OuterRef(episode))
        texts = Revision.objects.filter(_IN_USE, _HAS_FEW | is_shown, episode=OuterRef(episode))
        return Q(**{state: Episode.State.WAITING}) | Q(Exists(evidence)) | Q(Exists(texts))

    return Screenshot.objects.filter(
        ~Exists(Step.objects.filter(needed("episode", "episode__state"), screenshot=OuterRef("pk"))),
        ~Exists(Episode.objects.filter(needed("pk", "state"), final_screenshot=OuterRef("pk"))),
        sent_at__lt=before,
    )


class Keeper:
    """Chooses among the sessions of experiences that have many, once for each experience in a sweep."""

    def __init__(self) -> None:
        self._kept: dict[int, set[str]] = {}

    def kept_among(self, digests: list[str]) -> set[str]:
        in_steps = Step.objects.filter(screenshot__in=digests).values("episode")
        at_ends = Episode.objects.filter(final_screenshot__in=digests).values("pk")
        links = _evidence().filter(Q(episode__in=in_steps) | Q(episode__in=at_ends))
        holders = set(links.values_list("experience", flat=True))
        for experience in Experience.objects.filter(pk__in=holders - set(self._kept)):
            self._kept[experience.pk] = _screenshots_of(_first_episodes(experience))
        return {digest for pk in holders for digest in self._kept.get(pk, set()).intersection(digests)}


def _evidence() -> QuerySet[Evidence]:
    return Evidence.objects.filter(_IN_USE).exclude(how=Evidence.How.DECLINED)


def _first_episodes(experience: Experience) -> list[int]:
    """Those that its page shows or links to first, then the earliest, of those that have screenshots."""
    routes = routes_of(experience)
    previous = experience.trial.previous if experience.trial else None
    on_its_page = [
        *(revision.episode_id for revision in (experience.head, experience.live, previous) if revision),
        *(row.episode.pk for row in [*routes.worked, *routes.failed]),
        *(source.episode_id for source in routes.lent),
    ]
    in_steps = Step.objects.filter(episode=OuterRef("pk"), screenshot__isnull=False)
    pictured = Episode.objects.filter(Q(Exists(in_steps)) | Q(final_screenshot__isnull=False))
    linked = pictured.filter(pk__in=[pk for pk in on_its_page if pk]).values_list("pk", flat=True)
    behind = pictured.filter(pk__in=_evidence().filter(experience=experience).values("episode"))
    earliest = behind.order_by("pk").values_list("pk", flat=True)[:SESSIONS_KEPT]
    return list(dict.fromkeys([*sorted(linked, key=on_its_page.index), *earliest]))[:SESSIONS_KEPT]


def _screenshots_of(episodes: list[int]) -> set[str]:
    in_steps = Step.objects.filter(episode__in=episodes).values_list("screenshot", flat=True)
    at_ends = Episode.objects.filter(pk__in=episodes).values_list("final_screenshot", flat=True)
    return {digest for digest in [*in_steps, *at_ends] if digest}
