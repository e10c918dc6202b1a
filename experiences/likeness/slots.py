"""Two requests laid side by side: the words that they share, and the slots in which they differ."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import Literal

from experiences.language import QUOTED, VALUE, Term, are_opposites, terms_of

# What shows a word to be a value. A "name" may also be a number, a date or an address.
Sign = Literal["", "name", "quoted", "clicked", "typed"]
Place = tuple[int, int, Sign]

PREPOSITIONS = frozenset(["to", "as", "from", "with", "without", "of", "in", "for", "named"])
_NEGATIONS = frozenset(["not", "without"])
_DIRECTIONS = [{"to", "from"}, {"in", "out"}, {"over", "under"}, {"上", "下"}]
# Search takes these for one small word, "in".
_KEPT_APART = frozenset(["out", "over", "under", "上", "下"])
# An address or an identifier is one name, with any hyphens in it.
_ADDRESS = re.compile(r"(?<![\w.@/-])[\w-]++(?:[.@/]++[\w-]++)++", re.ASCII)
_MASK = re.compile(r"<[a-z][\w-]{0,39}>")
# In English, a capital inside a sentence marks a name. In German it marks any noun.
_ENGLISH = re.compile(r"\b(the|an?|of|to|my|for|and|on|at|with|from|is|are|did|me|all|this)\b")
_NUMBER_OR_DATE = re.compile(
    r"two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|hundred"
    r"|today|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|[二三四五六七八九十两百千]|[今明昨后]天"
)


@dataclass(frozen=True, slots=True)
class Word:
    start: int
    end: int
    text: str
    # The same for synonyms and inflections.
    concept: str
    # As in `Term`.
    role: str
    sign: Sign = ""
    is_quoted: bool = False
    # It is a form of a known verb that stands as no verb here.
    names_an_action: bool = False

    @property
    def is_plain(self) -> bool:
        """It says something, and nothing shows it to be a value."""
        return not self.sign and self.role != "filler"

    @property
    def could_be_a_command(self) -> bool:
        """A name such as "Bluetooth" or "A4" could. A number, a file or an address could not."""
        return self.sign == "name" and self.text.isalnum() and not self.text.isdigit()

    @property
    def weight(self) -> float:
        """A Chinese character that the word lists lack is about half a word."""
        is_piece = self.role == "word" and len(self.text) == 1 and not self.text.isascii()
        return 0.4 if self.role == "filler" else 0.5 if is_piece else 1.0


@dataclass(frozen=True, slots=True)
class Slot:
    """What each request says at one place. One of them may say nothing there."""

    ours: tuple[Word, ...]
    theirs: tuple[Word, ...]

    @property
    def sides(self) -> tuple[tuple[Word, ...], tuple[Word, ...]]:
        return self.ours, self.theirs

    @property
    def is_one_sided(self) -> bool:
        return not all(map(telling, self.sides))

    @property
    def differs(self) -> bool:
        return [word.concept for word in self.ours] != [word.concept for word in self.theirs]

    @property
    def is_phrase(self) -> bool:
        """Whether only one request has it, and it is a phrase of its own, such as "with a border"."""
        return self.is_one_sided and any(
            side[0].concept in PREPOSITIONS for side in self.sides if telling(side)
        )

    @property
    def holds_values(self) -> bool:
        return not self.is_one_sided and any(word.sign for side in self.sides for word in side)

    @property
    def is_word_for_word(self) -> bool:
        """Whether each side is one plain word. A Chinese word has about two characters."""
        sides = [telling(side) for side in self.sides]
        return not self.holds_values and all(
            len(side) == 1 or (len(side) == 2 and not side[0].text.isascii()) for side in sides
        )

    @property
    def is_number(self) -> bool:
        return all(any(map(str.isdigit, word.text)) for side in self.sides for word in telling(side))

    @property
    def is_only_text(self) -> bool:
        """Whether it holds typed or quoted text, or numbers, and no further words beside those."""
        marked = [side for side in self.sides if any(word.sign in ("typed", "quoted") for word in side)]
        return not any(word.is_plain for side in marked for word in side) if marked else self.is_number

    @property
    def holds_opposites(self) -> bool:
        """Such as "Hide" and "Unhide". Any text may be typed, so a long or quoted one is only a value."""
        ours, theirs = ({word.concept for word in side if not word.sign} for side in self.sides)
        if ours.isdisjoint(_NEGATIONS) != theirs.isdisjoint(_NEGATIONS):
            return True
        if any(pair & (ours - theirs) and pair & (theirs - ours) for pair in _DIRECTIONS):
            return True
        is_text = self.has("typed") and any(len(s) > 2 or any(w.is_quoted for w in s) for s in self.sides)
        said = (" ".join(word.text for word in side if not (is_text and word.sign)) for side in self.sides)
        return are_opposites(*said)

    def has(self, *signs: Sign) -> bool:
        return any(word.sign in signs for side in self.sides for word in side)


def telling(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.sign or word.role != "filler"]


def has_blank(words: Iterable[Word]) -> bool:
    return any(word.sign in ("typed", "clicked") for word in words)


def apart_from_values(side: Sequence[Word]) -> list[Word]:
    """Those that a small word parts from the side's values, as "unhappy" is in "unhappy with {name}"."""
    phrases = [list(words) for _, words in groupby(side, lambda word: bool(telling([word])))]
    apart = [word for phrase in phrases if not any(word.sign for word in phrase) for word in phrase]
    return apart if len(apart) < len(side) else []


def values_in(side: Iterable[Word]) -> list[Word]:
    """The words that may be a part of a slot's value. An unmarked verb or negation never is."""
    return [w for w in side if w.sign or (w.role != "verb" and w.concept not in _NEGATIONS)]


def words_of(text: str, blanks: Sequence[Place] = ()) -> tuple[Word, ...]:
    """`blanks` are the places of the values that a run used. A quoted text is one word."""
    whole = [found.span() for pattern in (QUOTED, _MASK) for found in pattern.finditer(text)]
    addresses = [found.span() for found in _ADDRESS.finditer(text)]
    terms = terms_of(text)
    has_names = _capitals_mark_names(text, terms)
    words: list[Word] = []
    for term in terms:
        if words and term.start < words[-1].end:
            continue
        quote = next((span for span in whole if span[0] <= term.start < span[1]), None)
        start, end = quote or (term.start, term.end)
        signs = [sign for first, last, sign in blanks if first < end and start < last]
        sign: Sign = signs[0] if signs else ""
        if quote:
            said = text[start + 1 : end - 1]
            words.append(Word(start, end, said, said.casefold(), "word", sign or "quoted", is_quoted=True))
            continue
        if address := next((span for span in addresses if span[0] <= start < span[1]), None):
            said = text[start : address[1]]
            words.append(Word(start, address[1], said, said.casefold(), "word", sign or "name"))
            continue
        # The task's own verb is no value, even if the run clicked or typed it.
        if term.role == "verb" and (sign != "typed" or not telling(words)):
            sign = ""
        elif not sign and _is_name(term, text, has_names):
            sign = "name"
        # "Faster" and "louder" both mean more, but not of the same thing.
        is_degree = term.role == "word" and term.concept in ("increase", "decrease")
        said = term.text.casefold()
        concept = said if is_degree or said in _KEPT_APART else term.concept
        is_action = bool(term.senses) and term.role == "word" and not sign
        words.append(Word(start, end, term.text, concept, term.role, sign, names_an_action=is_action))
    return tuple(words)


def _capitals_mark_names(text: str, terms: Sequence[Term]) -> bool:
    is_chinese = any("\u3400" <= term.text < "\ua000" for term in terms)
    return is_chinese or bool(_ENGLISH.search(text)) or (text.isascii() and len(terms) < 5)


def _is_name(term: Term, text: str, has_names: bool) -> bool:
    if re.search(r"[\d_/\\@.]", term.text) or _NUMBER_OR_DATE.fullmatch(term.text.casefold()):
        return True
    before = text[max(term.start - 4, 0) : term.start].rstrip()
    opens_sentence = not before or before[-1] in ".!?"
    return has_names and term.text[0].isupper() and not opens_sentence and term.concept != "i"


def side_by_side(ours: Sequence[Word], theirs: Sequence[Word]) -> tuple[list[Word], list[Slot]]:
    """The fixed words that both have, in order, and the slots between those."""
    our_keys, their_keys = ([VALUE if w.is_quoted else w.concept for w in side] for side in (ours, theirs))
    matcher = SequenceMatcher(None, our_keys, their_keys, autojunk=False)
    pairs = [
        (first + step, second + step)
        for first, second, size in matcher.get_matching_blocks()
        for step in range(size)
        # Quotation marks show where a value ends. Any other value may go on in the words beside it.
        if ours[first + step].is_quoted or not (ours[first + step].sign or theirs[second + step].sign)
    ]
    edges = [(-1, -1), *pairs, (len(ours), len(theirs))]

    def between(left: tuple[int, int], right: tuple[int, int]) -> Slot:
        return Slot(tuple(ours[left[0] + 1 : right[0]]), tuple(theirs[left[1] + 1 : right[1]]))

    kept = [edges[0]]
    for edge, following in pairwise(edges[1:]):
        is_filler = ours[edge[0]].role == "filler"
        if not (is_filler and _are_one_slot(between(kept[-1], edge), between(edge, following))):
            kept.append(edge)
    slots = [slot for left, right in pairwise([*kept, edges[-1]]) for slot in _cut(between(left, right))]
    slots += [Slot((ours[one],), (theirs[other],)) for one, other in pairs if ours[one].is_quoted]
    fixed = [ours[place] for place, _ in kept[1:] if not ours[place].is_quoted]
    return fixed, [slot for slot in slots if slot.ours or slot.theirs]


def _are_one_slot(before: Slot, after: Slot) -> bool:
    """A small word that both happen to have inside a value does not cut it in two."""
    if not all(telling([*slot.ours, *slot.theirs]) for slot in (before, after)):
        return False
    return any(slot.is_one_sided and not slot.is_phrase for slot in (before, after))


def _cut(slot: Slot) -> list[Slot]:
    """A phrase that follows the value in only one request is no part of it: "PDF with a password"."""
    ours, theirs = (
        [at for at, word in enumerate(side) if at and word.concept in PREPOSITIONS - {"of"} and not word.sign]
        for side in slot.sides
    )
    if bool(ours) == bool(theirs) or slot.is_one_sided:
        return [slot]
    side, place = (slot.ours, ours[0]) if ours else (slot.theirs, theirs[0])
    if not any(word.sign for word in side[:place]):
        return [slot]
    if ours:
        return [Slot(side[:place], slot.theirs), Slot(side[place:], ())]
    return [Slot(slot.ours, side[:place]), Slot((), side[place:])]


def without(text: str, words: Iterable[Word]) -> str:
    """The text with one mark in place of each run of these words."""
    pieces: list[str] = []
    position = 0
    for word in sorted(words, key=lambda word: word.start):
        gap = text[position : word.start]
        pieces += [gap, VALUE] if gap.strip() or not pieces else []
        position = word.end
    return "".join([*pieces, text[position:]])
