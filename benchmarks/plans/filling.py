"""How the time of filling grows with the length of the request, against wordings made to be awkward."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks import scratch
from benchmarks.search_common import print_table
from experiences.blanks.texts import IN_BRACES
from experiences.lesson import Blank, Lesson

LENGTHS = [1000, 2500, 5000, 10_000]
ROUNDS, ROUNDS_WITH_EMBEDDING = 5, 2

Work = Callable[[str, Lesson], object]


@dataclass(frozen=True)
class Case:
    name: str
    wording: str
    # The request is `start`, then `middle` over and over, then `end`.
    start: str
    middle: str
    end: str = ""
    has_lists: bool = False

    def lesson(self) -> Lesson:
        names = list(dict.fromkeys(IN_BRACES.findall(self.wording)))
        return Lesson(
            request=self.wording,
            applications=["notepad"],
            plan=[f"Type '{{{name}}}' into 'Field'" for name in names],
            blanks=[Blank(name=name, example=f"{name} one, two", is_list=self.has_lists) for name in names],
        )

    def request(self, length: int, number: int) -> str:
        """Each has a number of its own, so that no cache answers."""
        start = f"{self.start}{number} "
        return (start + self.middle * length)[: length - len(self.end)] + self.end


def _blanks(count: int, between: str) -> str:
    return between.join(f"{{v{number}}}" for number in range(count))


_LONG = " ".join(f"then copy line {number} of {{v{number % 20}}}" for number in range(500))[:10_000]
CASES = [
    Case("One long value", 'Type "{text}" into the note', 'Type "', "some words ", '" into the note'),
    Case("50 blanks", f"Add {_blanks(50, ' and ')} to the list", "Add ", "tea and ", " to the list"),
    Case("50 blanks, no fit", f"Add {_blanks(50, ' and ')} to the list", "Add ", "tea and ", " at once"),
    Case("20 adjacent blanks", f"Enter {_blanks(20, ' ')} here", "Enter ", "one two ", " here"),
    Case("20 touching blanks", f"Enter {_blanks(20, '')} here", "Enter ", "a", " here"),
    Case("Repeated anchors", f"Move {_blanks(10, ' to the ')} now", "Move ", "to the ", " now"),
    Case("Anchors that nearly fit", "Move {a} " + "to the " * 200 + "end {b}", "Move ", "to the ", " top"),
    Case("Another word order", 'Replace "{old}" with "{new}"', "Put ", '"tea" in place of "milk" and '),
    Case("A wording of 10,000", _LONG, "", "then copy line 7 of the file "),
    Case("Unbalanced quotes", 'Replace "{old}" with "{new}"', "Replace ", "\"a 'b “c (d with "),
    Case("A long list", "Select {items} and click Submit", "Select ", "ab, ", "z and click Submit", True),
    Case("Many parts", "Open {file}", "Open ", "a.txt, then open b.txt. Then open "),
    Case("Only punctuation", "Open {file} in {folder}", "Open ", ".-@/:{"),
    Case("Only spaces", "Open {file} in {folder}", "Open ", " ", "in Documents"),
    Case("Chinese", "把“{旧}”替换为“{新}”", "把“", "季度报告", "”替换为“年报”"),
    Case("Chinese, repeated anchors", f"把{_blanks(10, '移到')}里", "把", "文件移到“把", "里"),
]


def fastest(work: Work, case: Case, length: int, rounds: int) -> float:
    """Milliseconds of processor time, which a busy machine changes least."""
    lesson, times = case.lesson(), []
    for number in range(rounds):
        call = partial(work, case.request(length, number), lesson)
        start = time.process_time()
        call()
        times.append(1000 * (time.process_time() - start))
    return min(times)


def measure() -> None:
    scratch.set_up(EXPERIENCE_MAX_QUERY_CHARACTERS=str(LENGTHS[-1]))
    from experiences import blanks
    from experiences.services.retrieval import serving

    print("Milliseconds by the request's characters. Growth is the exponent: 1 is linear, and 2 quadratic.")
    _report("Filling alone", blanks.fill, ROUNDS)
    _report("A preview, which also embeds, judges and plans", serving.preview, ROUNDS_WITH_EMBEDDING)


def _report(title: str, work: Work, rounds: int) -> None:
    rows = []
    for case in CASES:
        times = [fastest(work, case, length, rounds) for length in LENGTHS]
        # Windows counts processor time in steps of 16 ms, so a quick call can read as none.
        growth = math.log(times[-1] / times[0], LENGTHS[-1] / LENGTHS[0]) if all(times) else math.nan
        rows.append([case.name, *(f"{ms:.1f}" for ms in times), f"{growth:.2f}"])
    print(f"\n{title}:")
    print_table(["Wording", *(f"{length:,}" for length in LENGTHS), "Growth"], rows)
