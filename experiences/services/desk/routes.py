"""The routes that a task's runs took, as a reviewer compares them with the plan."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher

from experiences.lesson import Lesson
from experiences.likeness.sketches import Sketch, Way
from experiences.models import Episode, Experience, TipSource
from experiences.services.desk import changes, task_runs

# Of successful routes, and of failed ones.
MOST_SHOWN = 6


@dataclass(frozen=True)
class RouteRow:
    # The earliest run that went this way.
    episode: Episode
    count: int
    lesson: Lesson
    # Each step, and whether the plan's route has it too.
    steps: list[tuple[str, bool]]
    # The first step that is not the plan's, counted from 1. None if they never part.
    parts_at: int | None
    is_in_use: bool
    has_other_risks: bool
    reason: str


@dataclass(frozen=True)
class Routes:
    worked: list[RouteRow] = field(default_factory=list)
    failed: list[RouteRow] = field(default_factory=list)
    # These count every run, also those on routes that are not shown.
    successes: int = 0
    failures: int = 0
    # The tips of its text that other runs lent, each with one of those runs.
    lent: list[TipSource] = field(default_factory=list)
    # The episodes whose flagged actions differ from the plan's.
    differing: list[int] = field(default_factory=list)

    @property
    def on_the_plan(self) -> int:
        return sum(row.count for row in self.worked if row.is_in_use)

    @property
    def successes_not_shown(self) -> int:
        return self.successes - sum(row.count for row in self.worked)

    @property
    def failures_not_shown(self) -> int:
        return self.failures - sum(row.count for row in self.failed)


def routes_of(experience: Experience) -> Routes:
    """Empty where one run is all that there is."""
    head, behind = experience.current, task_runs.episodes_behind(experience)
    if not behind.exclude(pk=head.episode_id or 0).exists():
        return Routes()
    task_runs.sketch_missing(experience)
    ways = task_runs.ways_of(experience)
    in_use = task_runs.way_in_use(head, ways)
    plan = in_use.sketch if in_use else None
    lent = experience.tip_sources.filter(text__in=head.lesson.tip_texts).exclude(episode=None)
    return Routes(
        worked=_rows([way for way in ways if way.sketch.shows_a_way], plan),
        failed=_rows([way for way in ways if way.sketch.has_failed], plan),
        successes=behind.filter(sketch__has_failed=False).count(),
        failures=behind.filter(sketch__has_failed=True).count(),
        lent=list({each.text: each for each in lent.select_related("episode", "success")}.values()),
        differing=list(changes.with_other_risks(experience).values_list("episode", flat=True)),
    )


def _rows(ways: list[Way], plan: Sketch | None) -> list[RouteRow]:
    alike: dict[object, list[Way]] = {}
    for way in ways:
        alike.setdefault(_course(way.sketch), []).append(way)
    groups = sorted(
        alike.values(),
        key=lambda group: (
            _course(group[0].sketch) != (plan and _course(plan)),
            -sum(w.count for w in group),
        ),
    )[:MOST_SHOWN]
    episodes = Episode.objects.in_bulk([group[0].episode_id for group in groups])
    return [_row(group, episodes[group[0].episode_id], plan) for group in groups]


def _course(sketch: Sketch) -> object:
    return tuple(sketch.route.steps), tuple(sketch.route.risks)


def _row(group: list[Way], episode: Episode, plan: Sketch | None) -> RouteRow:
    sketch = group[0].sketch
    ours, planned = sketch.route.steps, (plan or sketch).route.steps
    blocks = SequenceMatcher(None, ours, planned, autojunk=len(ours) > 200).get_matching_blocks()
    shared = {place for block in blocks for place in range(block.a, block.a + block.size)}
    differing = (place for place, pair in enumerate(zip(ours, planned, strict=False)) if pair[0] != pair[1])
    return RouteRow(
        episode=episode,
        count=sum(way.count for way in group),
        lesson=sketch.lesson,
        steps=[(move.text, place in shared) for place, move in enumerate(sketch.moves)],
        parts_at=None if ours == planned else 1 + next(differing, min(len(ours), len(planned))),
        is_in_use=plan is not None
        and _course(sketch) == _course(plan)
        and sketch.lesson.kind == plan.lesson.kind,
        has_other_risks=plan is not None and not sketch.has_failed and sketch.route.risks != plan.route.risks,
        reason=next((way.sketch.reason for way in group if way.sketch.reason), ""),
    )
