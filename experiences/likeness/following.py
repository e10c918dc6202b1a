"""Whether a run followed the plan that it was served. Where the words cannot tell, it says so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from experiences.lesson import Lesson, application_key
from experiences.likeness.cues import Cue, cues_of
from experiences.likeness.deeds import Deed, Match, deeds_of
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.episodes import ended_badly
from experiences.summarizing.text import HAN

# A run may leave out one cue in this many, and may do something else in place of one in that many.
LEFT_OUT_ONE_IN, REPLACED_ONE_IN = 3, 8
# A run that gives up may first try this many things that are not in the plan.
MOST_LAST_TRIES = 2
# A longer plan or run is not compared.
MOST_PAIRS = 100_000

_HAS_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True)
class Verdict:
    # None if it cannot be told.
    was_followed: bool | None = None
    # The step of the plan, counted from 1, at which a run that followed it failed or stopped.
    failed_step: int | None = None
    # The run did the whole plan and little else, so its request asks for this task and no more.
    is_exact: bool = False
    # The place of the episode that it is about.
    episode: int | None = None


def verdict_on(lesson: Lesson, episodes: Sequence[EpisodeRecord], source: Lesson | None = None) -> Verdict:
    """`source` is the built-in text of the run from which a model wrote the lesson's plan."""
    if lesson.kind != "procedure" or not episodes:
        return Verdict()
    verdict = _best_verdict(lesson, episodes)
    if source and not verdict.was_followed:
        by_source = _best_verdict(source, episodes)
        if by_source.was_followed or verdict.was_followed is None:
            # Its steps are not numbered as the plan's are.
            return replace(by_source, failed_step=None)
    return verdict


def _best_verdict(lesson: Lesson, episodes: Sequence[EpisodeRecord]) -> Verdict:
    """A plan may be for one episode of a run, or span several."""
    cues = cues_of(lesson.plan, lesson.blanks)
    applications = set(map(application_key, lesson.applications))
    places = [
        place
        for place, episode in enumerate(episodes)
        if applications & set(map(application_key, episode.applications))
    ] or list(range(len(episodes)))
    deeds = {place: deeds_of(episodes[place]) for place in places}
    walks = [_Walk(cues, deeds[place], episodes[place], place) for place in places]
    if len(places) > 1:
        together = [deed for place in places for deed in deeds[place]]
        walks.append(_Walk(cues, together, episodes[places[-1]], places[-1], is_joined=True))
    if any(len(cues) * len(walk.deeds) > MOST_PAIRS for walk in walks):
        return Verdict()
    best = max(walks, key=lambda walk: (bool(walk.verdict.was_followed), len(walk.pairs), not walk.is_joined))
    if best.verdict.was_followed or not best.is_joined:
        return best.verdict
    closest = max(walks[:-1], key=lambda walk: len(walk.pairs))
    return replace(best.verdict, episode=closest.place)


@dataclass(frozen=True)
class _Walk:
    """A run's deeds, laid beside a plan's cues."""

    cues: list[Cue]
    deeds: list[Deed]
    episode: EpisodeRecord
    place: int
    is_joined: bool = False

    @cached_property
    def matches(self) -> list[list[Match]]:
        return [[deed.match(cue) for deed in self.deeds] for cue in self.cues]

    @cached_property
    def pairs(self) -> dict[int, int]:
        """For each cue that was carried out, the place of its deed. Fields may be filled in any order."""
        scores = [
            [match * deed.worked for match, deed in zip(row, self.deeds, strict=True)] for row in self.matches
        ]
        pairs = _in_order(
            [[_worth(cue, score) for score in row] for cue, row in zip(self.cues, scores, strict=True)]
        )
        for index, cue in enumerate(self.cues):
            free = [at for at, score in enumerate(scores[index]) if score and at not in pairs.values()]
            if (
                index not in pairs
                and (at := next((at for at in free if self._may_move(cue, at)), None)) is not None
            ):
                pairs[index] = at
        return pairs

    def _may_move(self, cue: Cue, at: int) -> bool:
        # A short plan is little more than its order.
        return self.deeds[at].kind in ("type", "select") or (
            len(self.firm) > 3 and cue != self.cues[self.firm[-1]]
        )

    @cached_property
    def firm(self) -> list[int]:
        return [index for index, cue in enumerate(self.cues) if cue.force == "firm"]

    @cached_property
    def needed(self) -> list[int]:
        return [index for index, cue in enumerate(self.cues) if cue.force != "optional"]

    @cached_property
    def strays(self) -> list[int]:
        """The deeds that worked and are nowhere in the plan."""
        return [
            at
            for at, deed in enumerate(self.deeds)
            if deed.worked and not deed.is_minor and at not in self.pairs.values()
            if not any(row[at] is Match.SURE for row in self.matches)
        ]

    @cached_property
    def refused(self) -> list[int]:
        """The cues that it tried, and that never worked."""
        return [
            index
            for index in self.needed
            if index not in self.pairs
            and any(
                match and not deed.worked for match, deed in zip(self.matches[index], self.deeds, strict=True)
            )
        ]

    @cached_property
    def verdict(self) -> Verdict:
        if not self.needed or not self.deeds:
            return Verdict(episode=self.place)
        done = [index for index in self.needed if index in self.pairs]
        if self._has_done_it(done):
            is_exact = len(done) == len(self.needed) and len(self.strays) <= len(done) // 2
            return Verdict(True, self._failed_step(), is_exact and not self.is_joined, self.place)
        if self.episode.outcome != "success" and self._has_stopped_in_it():
            return Verdict(True, self._failed_step(), episode=self.place)
        return Verdict(False if self._has_left_it(done) else None, episode=self.place)

    def _is_sure_of(self, indexes: Sequence[int]) -> bool:
        return any(self.matches[index][self.pairs[index]] is Match.SURE for index in indexes)

    def _instead_of(self, index: int) -> list[Deed]:
        """What it did where a cue that it missed belongs, and no vague cue explains."""
        before = max((each for each in self.pairs if each < index), default=-1)
        after = min((each for each in self.pairs if each > index), default=len(self.cues))
        start, end = sorted([self.pairs.get(before, -1), self.pairs.get(after, len(self.deeds))])
        return [self.deeds[at] for at in self.strays if start < at < end]

    def _has_done_it(self, done: list[int]) -> bool:
        missed = [index for index in self.firm if index not in self.pairs]
        replaced = [index for index in missed if self._instead_of(index)]
        # A tab may be open already, and that is no other way.
        early = [index for index in missed if done and index < done[0] and index not in replaced]
        stops_early = bool(missed) and missed[-1] == self.needed[-1]
        return (
            self._is_sure_of(done)
            and 2 * len(done) >= len(self.needed)
            and len(replaced) <= len(self.firm) // REPLACED_ONE_IN
            and len(missed) - len(early) <= len(self.firm) // LEFT_OUT_ONE_IN
            and not (stops_early and missed[-1] in replaced)
            and not (self.episode.outcome == "success" and any(map(self._is_swapped, replaced)))
        )

    def _is_swapped(self, index: int) -> bool:
        """One named control took another's place, as after an update. The plan is wrong, however long."""
        first, *more = self._instead_of(index)
        return not more and first.kind == self.cues[index].kind == "click" and bool(first.name)

    def _has_stopped_in_it(self) -> bool:
        """Whether it kept to the plan until it could go no further."""
        stop = next((index for index in self.firm if index not in self.pairs), None)
        if stop is None:
            return False
        if stop in self.refused:
            return Match.SURE in self.matches[stop] or self._is_sure_of([i for i in self.pairs if i < stop])
        reached = [index for index in self.needed if index < stop and index in self.pairs]
        if not self._is_sure_of(reached) or any(index > stop for index in self.pairs if index in self.firm):
            return False
        return len(self.strays) <= min(MOST_LAST_TRIES, len(reached) - 1) or (
            len(reached) > 1 and 2 * len(reached) >= len(self.needed)
        )

    def _has_left_it(self, done: list[int]) -> bool:
        """Whether there is enough to say that it went another way."""
        missed = [index for index in self.firm if index not in self.pairs]
        if not missed or not self._can_be_compared(missed):
            return False
        if self.episode.outcome != "success" and self.needed[0] in done and 3 * len(done) >= len(self.needed):
            # It began the plan, and may have left it only because the next step was not to be had.
            return False
        if any(self.deeds[at].is_blind for at in self.strays):
            # Each click at a point may have been one of the steps that seem to be missing.
            return len(missed) > sum(self.deeds[at].is_blind for at in self.strays) and bool(
                self._named_strays
            )
        return bool(self.strays) or len(done) < len(self.needed) / 2 or len(self.deeds) >= len(self.firm)

    @property
    def _named_strays(self) -> list[Deed]:
        return [self.deeds[at] for at in self.strays if self.deeds[at].name]

    def _can_be_compared(self, missed: list[int]) -> bool:
        """Not if the plan names its controls in Chinese and the screen does not, or the reverse."""
        planned = {bool(_HAS_HAN.search(name)) for i in missed for name in self.cues[i].names}
        shown = {
            bool(_HAS_HAN.search(deed.name)) for deed in self.deeds if deed.kind == "click" and deed.name
        }
        return not (planned and shown) or bool(planned & shown)

    def _failed_step(self) -> int | None:
        if self.refused:
            return self.cues[self.refused[0]].step
        last = max((index for index in self.pairs if index in self.needed), default=-1)
        undone = next((index for index in self.needed if index > last), None)
        is_known = undone is not None and undone in self.firm and ended_badly(self.episode)
        return self.cues[undone or 0].step if is_known else None


def _worth(cue: Cue, match: int) -> int:
    return match and match + (2 if cue.force == "firm" else 0)


def _in_order(scores: list[list[int]]) -> dict[int, int]:
    """The pairs of row and column, both rising, that score the most."""
    width = len(scores[0]) if scores else 0
    best = [[0] * (width + 1) for _ in range(len(scores) + 1)]
    for row in reversed(range(len(scores))):
        here, below = best[row], best[row + 1]
        for column in reversed(range(width)):
            here[column] = max(below[column], here[column + 1], scores[row][column] + below[column + 1])
    pairs, row, column = {}, 0, 0
    while row < len(scores) and column < width:
        if scores[row][column] and best[row][column] == scores[row][column] + best[row + 1][column + 1]:
            pairs[row] = column
            row, column = row + 1, column + 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            row += 1
    return pairs
