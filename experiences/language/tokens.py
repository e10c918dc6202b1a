"""Cuts a text into words and known phrases, before their use in the sentence is considered."""

import functools
import re
from dataclasses import dataclass

from experiences.language.lexicon import BEGINNINGS, ENTRIES, TOKEN, Entry, key_of, undone
from experiences.language.marks import QUOTED, VALUE

_PAUSE = re.compile(r"[,;!?\n，；。！？]|[.:](?:\s|$)|：| [-–—] ")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|(?<![su])s|e|y)$")
_UNDOING = re.compile("(?:un|de|dis)(.{3,})")
# These only look as if they undid a verb.
_NOT_UNDOING = ("design", "detail", "deliver", "depress", "depend", "deposit", "default", "discount", "despite")
_LONGEST_WORD = 40


@dataclass(slots=True)
class Token:
    start: int
    end: int
    key: str
    entry: Entry
    is_quoted: bool
    # Whether punctuation, or a value that was taken out, stands between this and the token before.
    after_pause: bool
    after_value: bool
    is_chinese: bool
    role: str = "word"
    concept: str = ""
    senses: tuple[str, ...] = ()


def tokens_of(text: str) -> list[Token]:
    found = [(match.start(), match.end(), match[0]) for match in TOKEN.finditer(text)]
    keys = [key_of(word) for _, _, word in found]
    quotes = [match.span() for match in QUOTED.finditer(text)][::-1]
    tokens = []
    place = last_end = 0
    while place < len(found):
        start, key = found[place][0], keys[place]
        phrase, ahead = key, place + 1
        while phrase in BEGINNINGS and ahead < len(found):
            if text[found[ahead - 1][1] : found[ahead][0]] not in ("", " ", "-"):
                break
            phrase = f"{phrase} {keys[ahead]}"
            if phrase in ENTRIES:
                key, place = phrase, ahead
            ahead += 1
        while quotes and quotes[-1][1] <= start:
            quotes.pop()
        is_quoted = bool(quotes) and quotes[-1][0] < start
        gap, end = text[last_end:start], found[place][1]
        after_pause = gap not in ("", " ") and not is_quoted and bool(_PAUSE.search(gap))
        entry = ENTRIES.get(key) or (_unlisted(key) if len(key) <= _LONGEST_WORD else Entry(word=key))
        is_chinese = "\u3040" <= key[0] <= "\u9fff"
        tokens.append(Token(start, end, key, entry, is_quoted, after_pause, VALUE in gap, is_chinese))
        place, last_end = place + 1, end
    return tokens


@functools.lru_cache(maxsize=20_000)
def _unlisted(word: str) -> Entry:
    undoing = None if word.startswith(_NOT_UNDOING) else _UNDOING.fullmatch(word)
    verb = ENTRIES.get(undoing[1]) if undoing else None
    if verb and verb.senses:
        return Entry(tuple(map(undone, verb.senses)), verb.form, word)
    return Entry(word=_ENDING.sub("", word) if word.isalpha() else word)
