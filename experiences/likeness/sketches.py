"""One run, reduced to what is needed to compare it with the other runs of its task."""

import hashlib
import json
import re
from dataclasses import dataclass

from experiences import blanks
from experiences.lesson import Frozen, Lesson
from experiences.likeness.requests import VALUE
from experiences.likeness.routes import Route, acts_of, signature
from experiences.readers.records import Action
from experiences.summarizing import describe_action, draft_builtin, language_of
from experiences.summarizing.actions import is_refusal, sort_of, texts_used
from experiences.summarizing.endings import stops_short
from experiences.summarizing.episodes import Attempt, admitted_reason, attempts_of, is_cut_off
from experiences.summarizing.marking import MARK, Marked
from experiences.summarizing.moves import clicked, confirms, may_be_on_each_row, only_goes
from experiences.summarizing.paging import turns_to_a_number
from experiences.summarizing.routes import route_of
from experiences.summarizing.run_tips import told_reason
from experiences.summarizing.text import one_line

_WIDENS_A_LIST = re.compile(r"(?:clear|reset) (?:all|filters?)|view (?:all|more)|(?:清除|重置)筛选")


class Move(Frozen):
    """One step of a route."""

    # Equal for two moves that differ only in their blanks.
    sign: str
    text: str
    # The step of the episode, counted from 1.
    number: int
    # False for a click at a point, or on a value of the request.
    names_its_target: bool
    has_blank: bool
    # It only hovers over a control, or puts the focus on one.
    only_points: bool = False
    # Whether a run needs it depends on what its list holds, as with Page 2, Clear all or a row's link.
    is_incidental: bool = False
    # It opened another page, and changed nothing.
    only_leads_on: bool = False
    # It saves or sends what the steps before it prepared.
    confirms: bool = False

    @property
    def is_general(self) -> bool:
        """Whether its words would mean the same in another run."""
        return self.names_its_target and not self.has_blank


class Sketch(Frozen):
    # The built-in drafter's text for this run alone.
    lesson: Lesson
    route: Route
    # One for each of the route's steps.
    moves: list[Move]
    # A run that was cut off, or found that its task cannot be done, has neither failed nor shown a way.
    has_failed: bool
    # Why it failed, unless those words hold the run's own values.
    reason: str
    is_pictured: bool
    # For a failed run, the signs of all that it did, on detours too.
    tried: list[str] = []
    # It counts as a success, but never made the change that it was asked for.
    stops_short: bool = False

    @classmethod
    def of(cls, marked: Marked) -> "Sketch":
        record = marked.record
        lesson, reason = marked.with_blanks(draft_builtin(record)), told_reason(record)
        has_failed = lesson.kind == "pitfall" and record.outcome != "success" and not is_cut_off(record)
        # An agent that refuses a request speaks of that request's own item.
        has_refused = any(is_refusal(action) for step in record.steps for action in step.actions)
        is_own = MARK.search(reason) or (has_refused and reason == admitted_reason(record))
        return cls(
            lesson=lesson,
            route=Route.of(record),
            moves=[_move(attempt, marked, lesson) for attempt in acts_of(record)],
            has_failed=has_failed,
            reason="" if is_own else one_line(reason, 300),
            is_pictured=any(step.screenshot for step in record.steps),
            tried=sorted({_sign(each.action) for each in attempts_of(record) if has_failed and each.worked}),
            stops_short=stops_short(record, route_of(record)),
        )

    @property
    def shows_a_way(self) -> bool:
        return self.lesson.kind == "procedure" and bool(self.lesson.plan)

    @property
    def way_hash(self) -> str:
        """Equal for runs of which one can stand for all."""
        route, lesson = self.route, self.lesson
        traits = [(bool(blank.source), blank.is_list) for blank in lesson.blanks]
        signs = [move.sign for move in self.moves]
        return short_hash(
            [signs, route.failures, route.risks, traits, lesson.kind, bool(self.reason), self.is_pictured]
        )

    @property
    def risks_hash(self) -> str:
        return short_hash(self.route.risks)


@dataclass(frozen=True)
class Way:
    """The runs of a task that did the same, and the earliest of them."""

    sketch: Sketch
    episode_id: int
    count: int = 1
    # 0 if nobody has judged them. It is higher for a more trusted judge.
    trust: int = 0

    @property
    def steps(self) -> list[str]:
        return self.sketch.route.steps


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _move(attempt: Attempt, marked: Marked, lesson: Lesson) -> Move:
    action = attempt.action
    text = describe_action(action, language_of(marked.record.request))
    undeclared = {blank.name: blank.example for blank in marked.blanks if blank not in lesson.blanks}
    has_target = bool(action.control.strip() or action.arguments.keys() - {"x", "y", "button"})
    return Move(
        sign=_sign(action),
        text=blanks.joined(blanks.pieces_of(marked.to_braces(text), marked.blanks, undeclared)),
        number=attempt.number,
        names_its_target=has_target and not MARK.search(action.control),
        has_blank=bool(MARK.search(text)),
        only_points=sort_of(action) in ("hover", "focus"),
        is_incidental=_is_incidental(attempt),
        only_leads_on=attempt.changed_page and only_goes(attempt),
        confirms=confirms(attempt),
    )


def _is_incidental(attempt: Attempt) -> bool:
    opens_a_row = may_be_on_each_row(attempt) and attempt.changed_page and only_goes(attempt)
    return opens_a_row or turns_to_a_number(attempt) or bool(_WIDENS_A_LIST.fullmatch(clicked(attempt)))


def _sign(action: Action) -> str:
    """The step's signature, with what it typed or chose."""
    texts = [str(action.arguments[key]) for key, _ in texts_used(action) if key]
    values = [VALUE if MARK.search(text) else text.strip().casefold()[:100] for text in texts]
    return "|".join([signature(action), *values])
