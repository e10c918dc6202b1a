"""Which Windows code page a text is in: Chinese (GB18030 or Big5), Japanese or Western.

chardet and charset-normalizer misread short Chinese texts, such as file names, several times as often.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

_REPLACEMENT = "\ufffd"
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]+")
_WESTERN_WORD = re.compile(r"[A-Za-zÀ-ÏÑ-ÖØ-Üß-ïñ-öø-ü]{3,}")
# Dashes, curly quotes and signs between letters, as in "rock’n’roll" or "µg·m", also spell characters.
_WESTERN_MARKS = re.compile("(?:[…‘’“”•–—@-~]|[¡«°µ·»¿][@-~])+".encode("cp1252"))
_PUNCTUATION = "，。、：；？！（）「」『』《》“”…・"
_RUNS_TO_JUDGE = 2_000
# Each standard keeps the characters in everyday use together.
_GB, _BIG5 = ("gb2312", b"\xb0\xa1", b"\xd7\xf9"), ("cp950", b"\xa4\x40", b"\xc6\x7e")
_KANA, _KANJI = ("cp932", b"\x82\x9f", b"\x83\x96"), ("cp932", b"\x88\x9f", b"\x98\x72")
# Of two readings that are as likely, the earlier wins. GB18030 holds traditional characters too.
_EVERYDAY = {"gb18030": (_GB, _BIG5), "cp950": (_BIG5,), "cp932": (_KANA, _KANJI)}


def decode_code_page(data: bytes) -> str:
    readings = ((decode_less_cut_end(data, encoding), encoding) for encoding in _EVERYDAY)
    text, best = max(readings, key=lambda reading: _everyday_count(*reading))
    return text if best != "gb18030" or _chinese_score(text) > 0 else data.decode("cp1252", "replace")


def decode_less_cut_end(data: bytes, encoding: str) -> str:
    return codecs.getincrementaldecoder(encoding)("replace").decode(data)


def _runs(text: str) -> Iterator[re.Match[str]]:
    return islice(_NON_ASCII_RUN.finditer(text), _RUNS_TO_JUDGE)


def _everyday_count(text: str, encoding: str) -> int:
    """A lone character says nothing: an accent before a letter often spells one."""
    count = 0
    for run in (run[0][:100] for run in _runs(text)):
        everyday = sum(_is_everyday(character, encoding) for character in run)
        if _WESTERN_MARKS.fullmatch(run.encode(encoding, "replace")):
            count -= 1
        elif everyday > 1:
            count += everyday
        count -= 3 * run.count(_REPLACEMENT)
    return max(count, 0)


def _is_everyday(character: str, encoding: str) -> bool:
    blocks = _EVERYDAY[encoding]
    return character in _PUNCTUATION or any(
        first <= character.encode(standard, "ignore") <= last for standard, first, last in blocks
    )


def _chinese_score(text: str) -> int:
    """Above zero when bytes that were read as GB18030 look like Chinese rather than Western text."""
    score = 0
    for run in _runs(text):
        with_neighbours = text[max(run.start() - 1, 0) : run.end() + 1]
        if len(run[0]) == 1 and _is_western_word(with_neighbours.encode("gb18030")):
            score -= 2
        else:
            score += sum(_character_score(character, len(run[0])) for character in run[0][:100])
    return score


def _is_western_word(data: bytes) -> bool:
    """Two accented letters in a row, as in "größe", also spell one common Chinese character."""
    match = _WESTERN_WORD.search(data.decode("cp1252", "replace"))
    if not match:
        return False
    return match[0].islower() or match[0].isupper() or match[0].istitle()


def _character_score(character: str, run_length: int) -> int:
    if character == _REPLACEMENT:
        return -3
    code = character.encode("gb18030")
    if len(code) == 4 or (min(code) >= 0xA1 and character.encode("gb2312", "ignore")):
        return 2
    # A rare character. An accent or curly quote before an ASCII letter always reads as one.
    if code[1] < 0x80:
        return -1
    return 1 if run_length > 2 else 0
