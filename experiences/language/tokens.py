"""Cuts a text into words and known phrases, before their use in the sentence is considered."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import accumulate

from experiences.language.lexicon import BEGINNINGS, ENTRIES, TOKEN, Entry, key_of, undone
from experiences.language.marks import QUOTED, VALUE
from experiences.lib.caches import bounded

_CUT = re.compile(f"({TOKEN.pattern})")
_QUOTE_MARK = re.compile("[\"'`“‘「『《【]")
_PAUSE = re.compile(r"[,;!?\n，；。！？]|[.:][\"'”’)]*\s|：| [-–—] ")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|(?<![su])s|e|y)$")
_UNDOING = re.compile("(?:un|de|dis)(.{3,})")
# These only look as if they undid a verb.
_NOT_UNDOING = (
    "design",
    "detail",
    "deliver",
    "depress",
    "depend",
    "deposit",
    "default",
    "discount",
    "despite",
)
_LONGEST_WORD = 40
_COUNTING = frozenset("一二三四五六七八九十两第每整")


@dataclass(slots=True)
class Token:
    start: int
    end: int
    key: str
    entry: Entry
    is_quoted: bool
    is_chinese: bool
    # Whether punctuation, or a value that was taken out, stands between this and the token before.
    after_pause: bool = False
    after_value: bool = False
    role: str = "word"
    concept: str = ""
    senses: tuple[str, ...] = ()


def tokens_of(text: str) -> list[Token]:
    pieces = _CUT.split(text)
    gaps, words, edges = pieces[::2], pieces[1::2], list(accumulate(map(len, pieces)))
    apart = {place for place, gap in enumerate(gaps) if gap not in ("", " ", "-")}
    quotes = [match.span() for match in QUOTED.finditer(text)][::-1] if apart else []
    tokens = []
    for first, last, key in _phrases(words, apart):
        start, entry = edges[2 * first], ENTRIES.get(key) or _unlisted(key)
        while quotes and quotes[-1][1] <= start:
            quotes.pop()
        is_quoted = bool(quotes) and quotes[-1][0] < start
        token = Token(start, edges[2 * last + 1], key, entry, is_quoted, "\u3040" <= key < "\ua000")
        if first in apart:
            token.after_pause = not is_quoted and bool(_PAUSE.search(gaps[first]))
            token.after_value = VALUE in gaps[first]
        tokens.append(token)
    if not text.isascii():
        _forget_pieces_of_words(tokens)
    return tokens


def concepts_of(text: str) -> frozenset[str]:
    """What a text speaks of, without its names and values. Quicker than its terms, as no sentence is read."""
    words = TOKEN.findall(QUOTED.sub(VALUE, text) if _QUOTE_MARK.search(text) else text)
    concepts: list[str] = []
    for place, _, key in _phrases(words):
        if place == 0 and key in ENTRIES and ENTRIES[key].form == "base":
            concepts += ENTRIES[key].senses[:2]
        elif key in _CONCEPTS:
            concepts += _CONCEPTS[key]
        elif len(key) > 1 and key.isalpha() and not (place and words[place][0].isupper()):
            concepts += _concepts(_unlisted(key))
    return frozenset(concepts)


def _concepts(entry: Entry) -> tuple[str, ...]:
    if entry.filler:
        return ("what",) if entry.filler == "what" else ()
    noun = entry.thing or entry.choice or entry.word
    return (noun,) if noun else entry.senses[:2]


_CONCEPTS = {key: _concepts(entry) for key, entry in ENTRIES.items()}


def _phrases(words: list[str], apart: Container[int] = ()) -> list[tuple[int, int, str]]:
    """Each word or longest known phrase: its first and last place, and its key. `apart` ends a phrase."""
    keys = key_of(" ".join(words)).split()
    phrases, place, count = [], 0, len(keys)
    while place < count:
        first = ahead = place
        key = phrase = keys[place]
        while phrase in BEGINNINGS and (ahead := ahead + 1) < count and ahead not in apart:
            phrase = f"{phrase} {keys[ahead]}"
            if phrase in ENTRIES:
                key, place = phrase, ahead
        phrases.append((first, place, key))
        place += 1
    return phrases


def _forget_pieces_of_words(tokens: list[Token]) -> None:
    """One known character beside an unknown one is mostly half of a word, as 列 is of 系列."""
    unknown = [t.is_chinese and t.key not in ENTRIES and t.key not in _COUNTING for t in tokens]
    for place, token in enumerate(tokens):
        if token.is_chinese and len(token.key) == 1 and not unknown[place]:
            is_end = place > 0 and unknown[place - 1] and tokens[place - 1].end == token.start
            is_start = place + 1 < len(tokens) and unknown[place + 1] and tokens[place + 1].start == token.end
            entry = token.entry
            if entry.filler:
                is_piece = (
                    entry.filler in ("not", "without", "then")
                    and is_start
                    and not (entry.filler == "then" and token.after_pause)
                )
            else:
                is_piece = (is_start and place > 0) if entry.senses else is_start or is_end
            if is_piece:
                token.entry = Entry(word=token.key)


def _unlisted(word: str) -> Entry:
    return _guessed(word) if len(word) <= _LONGEST_WORD else Entry(word=word)


@bounded(20_000)
def _guessed(word: str) -> Entry:
    undoing = None if word.startswith(_NOT_UNDOING) else _UNDOING.fullmatch(word)
    verb = ENTRIES.get(undoing[1]) if undoing else None
    if verb and verb.senses:
        return Entry(tuple(map(undone, verb.senses)), verb.form, word)
    return Entry(word=_ENDING.sub("", word) if word.isalpha() else word)
