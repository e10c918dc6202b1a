from experiences.models import Alarm, Episode, Evidence, Experience, Revision, Suggestion, TipSource


def snapshot():
    """All that an undo must put back. Versions and the history only ever grow."""
    experiences = Experience.objects.order_by("pk")
    ignored = {"version", "claimed_by_id", "claimed_until"}
    return {
        "experiences": [
            {name: value for name, value in row.items() if name not in ignored}
            for row in experiences.values()
        ],
        "applications": sorted(experiences.values_list("pk", "applications")),
        "recalled": sorted(Revision.objects.recalled().values_list("pk", flat=True)),
        "episodes": list(Episode.objects.values_list("pk", "state", "kept_apart", "redraft_of")),
        **{
            model.__name__: list(model.objects.order_by("pk").values())
            for model in (Evidence, Suggestion, TipSource, Alarm)
        },
    }
