"""Which of the candidates that fit go into one answer."""

from collections.abc import Callable, Mapping

from experiences.lesson import Lesson, application_key
from experiences.search.words import words_of

# Near-copies have very similar requests and somewhat similar advice, or the reverse.
# Each pair is the least similarity of the requests, then of the advice.
NEAR_COPIES = [(0.8, 0.3), (0.6, 0.8)]


def choose(
    lessons: Mapping[int, Lesson], count: int, likeness: Callable[[int, int], float]
) -> tuple[list[int], dict[int, str]]:
    """Returns the ids to serve, and the reason ("copy" or "top_k") for each lesson that is left out.

    `lessons` must be ordered best first. The best procedure is chosen first, then the best pitfall.
    A lesson with a tip of its own is never a copy.
    `likeness` scores the requests of two lessons against each other.
    """

    def are_near_copies(one: int, other: int) -> bool:
        if not _same_kind_and_application(lessons[one], lessons[other]):
            return False
        advice = _likeness_of_advice(lessons[one], lessons[other])
        return any(advice >= least and likeness(one, other) >= requests for requests, least in NEAR_COPIES)

    best_of = {lesson.kind: number for number, lesson in reversed(list(lessons.items()))}
    first = [best_of[kind] for kind in ("procedure", "pitfall") if kind in best_of]
    chosen: list[int] = []
    left_out = {}
    for number in dict.fromkeys([*first, *lessons]):
        adds_a_tip = _tips(lessons[number]).difference(*(_tips(lessons[other]) for other in chosen))
        if not adds_a_tip and any(are_near_copies(number, other) for other in chosen):
            left_out[number] = "copy"
        elif len(chosen) < count:
            chosen.append(number)
        else:
            left_out[number] = "top_k"
    return [*chosen[:1], *(number for number in lessons if number in chosen[1:])], left_out


def _tips(lesson: Lesson) -> set[str]:
    """Compared as written, since one word or number can be the whole point of a tip."""
    return {" ".join(tip.split()).rstrip(".。") for tip in lesson.tip_texts}


def _same_kind_and_application(one: Lesson, other: Lesson) -> bool:
    first, second = ({application_key(name) for name in lesson.applications} for lesson in (one, other))
    return one.kind == other.kind and (first == second or bool(first & second))


def _likeness_of_advice(one: Lesson, other: Lesson) -> float:
    first, second = _advice(one), _advice(other)
    return 1.0 if first == second else words_of(first).likeness(words_of(second))


def _advice(lesson: Lesson) -> str:
    """What an agent takes from it: a procedure's steps, or a pitfall's warnings."""
    plan, tips = lesson.plan, lesson.tip_texts
    return "\n".join((plan or tips) if lesson.kind == "procedure" else (tips or plan))
