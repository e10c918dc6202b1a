"""What the model costs: today's use, the daily caps, and the estimate shown before a backlog is sent."""

from dataclasses import dataclass

from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from experiences.config import Config
from experiences.models import Episode, ModelCall, User
from experiences.models.sessions import EpisodeQuerySet
from experiences.services import activity, model_access
from experiences.summarizing import TemplateError, estimate_tokens, price_of

SAMPLE = 10


@dataclass(frozen=True)
class Estimate:
    model: str
    episodes: int
    # The id of the newest episode counted, so that a person releases only the episodes they were shown.
    newest: int
    tokens: int
    cost: float | None

    def __str__(self) -> str:
        cost = "at an unknown price" if self.cost is None else f"or ${self.cost:,.2f}"
        episodes = f"{self.episodes:,} episode{'s' * (self.episodes != 1)}"
        return f"{episodes} for {self.model}: about {self.tokens:,} tokens, {cost}."


def estimate(episodes: EpisodeQuerySet, config: Config) -> Estimate | None:
    """None when no model would be called."""
    if not config.endpoints:
        return None
    totals = episodes.aggregate(count=Count("pk"), newest=Max("pk"))
    endpoint = config.endpoints[0]
    try:
        templates = model_access.templates(config)
    except TemplateError:
        return None
    sample = [
        estimate_tokens(episode.to_record(), templates, endpoint.visual) for episode in episodes[:SAMPLE]
    ]
    if not sample:
        return None
    sent, received = (sum(column) * totals["count"] // len(sample) for column in zip(*sample, strict=True))
    cost = price_of(endpoint, config.price_list, sent, received)
    return Estimate(endpoint.model, totals["count"], totals["newest"], round(sent + received, -2), cost)


def cap_reached(config: Config) -> str:
    """A message that says which of today's caps is used up. It is empty if none is."""
    money, tokens = config.EXPERIENCE_DAILY_COST_CAP, config.EXPERIENCE_DAILY_TOKEN_CAP
    if not config.endpoints or not (money or tokens):
        return ""
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    used = ModelCall.objects.filter(created_at__gte=midnight).aggregate(
        spent=Sum("cost", default=0.0),
        sent=Sum("input_tokens", default=0),
        received=Sum("output_tokens", default=0),
        unpriced=Count("pk", filter=Q(cost=None)),
    )
    if money and used["spent"] >= money:
        return f"Today's cap of ${money:,.2f} is used up. Drafting resumes at midnight UTC."
    if tokens and used["sent"] + used["received"] >= tokens:
        return f"Today's cap of {tokens:,} tokens is used up. Drafting resumes at midnight UTC."
    if money and not tokens and used["unpriced"]:
        return "The model's price is unknown, so a cost cap cannot be applied. Set PRICES, or a token cap."
    return ""


def held_backlog(config: Config) -> EpisodeQuerySet:
    """When too many episodes arrive at once, they are held until a person has seen their cost."""
    limit = config.EXPERIENCE_BACKLOG_LIMIT
    unreleased = Episode.objects.awaiting_summary().filter(released=False)
    return (
        unreleased if config.endpoints and limit and unreleased[limit:].exists() else Episode.objects.none()
    )


def release(newest: int, *, by: User | None) -> None:
    count = Episode.objects.awaiting_summary().filter(released=False, pk__lte=newest).update(released=True)
    activity.record(by, activity.Verb.DRAFTING, detail=f"Sent a backlog of {count:,} episodes to the model.")


def allowed(config: Config) -> EpisodeQuerySet:
    """The waiting episodes that may be summarised now."""
    if cap_reached(config):
        return Episode.objects.none()
    waiting = Episode.objects.awaiting_summary()
    return waiting.filter(released=True) if held_backlog(config).exists() else waiting
