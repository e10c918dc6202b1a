"""A request, read once: its words, and the stretches that look like values."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from experiences.language import QUOTED, VALUE, Term, parts_of, terms_of
from experiences.lesson import application_key

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LIST_JOINT = re.compile(r"""["'”’]?(?:,? (?:and|&|\+) |, ?|[、，和与及])["'“‘]?""")
_APPLICATION_NAMES = "Excel Word PowerPoint Outlook OneNote Notepad Edge Chrome".split()
APPLICATION = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(_APPLICATION_NAMES)})(?![A-Za-z])")
APPLICATIONS = frozenset(map(application_key, _APPLICATION_NAMES))
_TOKEN = re.compile(rf"[{CJK}]|\d+|[^\W\d{CJK}]+")
_POLITE_START = re.compile(
    r"(?:\W{0,3}(?:(?:please|kindly|hi|hey|now|(?:can|could|would|will) you|help me"
    r"|i(?: want| need| would like|['’]d like)(?: you)? to)\b"
    r"|请你?(?![假求])|麻烦你?|帮我|帮忙|我想要?|我要))*",
    re.IGNORECASE,
)
_POLITE_END = re.compile(
    r"(?:,? please|,? for me|[,.] thanks|[,.] thank you|[，。]谢谢|，?好吗)\W{0,3}\Z", re.I
)
# A run of letters and digits, with the marks that join the parts of an address, a date or a code.
_CHUNK = re.compile(
    rf"<[\w-]+>|(?:[$€£¥￥+=@]|\\\\|~?/)?[^\W{CJK}]+"
    rf"(?:(?:[-.:/\\@+=&?%~#]{{1,3}}|['’](?=[A-Z])|(?<=\d),(?=\d{{3}}\b))[^\W{CJK}]+)*%?"
)
_CODE = re.compile(r"[\d_@/\\<]|\w\.\w\w|[a-z][A-Z]")
_SENTENCE_END = re.compile(r"(?:\A|[.!?:。！？\n])\W*\Z")


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    end: int
    key: str


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    # "quoted", "code" (a number, an address, a file) or "name"; empty for ordinary words.
    mark: str = ""

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Request:
    """A request, or a wording in which each blank has become a VALUE."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Where it starts and ends without "please" and the like.
        polite = _POLITE_START.match(text)
        self.start = polite.end() if polite else 0
        thanks = _POLITE_END.search(text, max(self.start, len(text) - 20))
        self.end = thanks.start() if thanks else len(text)

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @cached_property
    def quotes(self) -> list[Span]:
        """What stands inside quotation marks."""
        return [Span(found.start() + 1, found.end() - 1, "quoted") for found in QUOTED.finditer(self.text)]

    def is_quoted(self, position: int) -> bool:
        place = bisect_left(self.quotes, position + 1, key=lambda quote: quote.start) - 1
        return place >= 0 and position < self.quotes[place].end

    @cached_property
    def tokens(self) -> list[Token]:
        """Each word, number and Chinese character. A word inside quotes never equals one outside."""
        tokens = []
        for found in _TOKEN.finditer(self.text, self.start, self.end):
            key = unicodedata.normalize("NFKC", found[0]).casefold()
            key = {"an": "a", "将": "把"}.get(key, key)
            tokens.append(Token(*found.span(), f"'{key}" if self.is_quoted(found.start()) else key))
        return tokens

    @cached_property
    def spelling(self) -> tuple[str, dict[str, str]]:
        """The tokens as one character each, so that finding a run of words is finding a substring."""
        letters: dict[str, str] = {}
        return "".join(letters.setdefault(token.key, chr(len(letters) + 1)) for token in self.tokens), letters

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return terms_of(self.text)

    def terms_in(self, start: int, end: int) -> tuple[Term, ...]:
        first, last = (bisect_left(self.terms, edge, key=lambda term: term.start) for edge in (start, end))
        return self.terms[first:last]

    @cached_property
    def concepts(self) -> frozenset[str]:
        return frozenset(term.concept for term in self.terms if term.role != "filler")

    @cached_property
    def has_negation(self) -> bool:
        return any(term.concept in ("not", "without") for term in self.terms)

    @cached_property
    def parts(self) -> list[Span]:
        return sorted((Span(*edges) for edges in parts_of(self.text)), key=lambda part: part.start)

    def crosses_parts(self, span: Span) -> bool:
        following = bisect_left(self.parts, span.start + 1, key=lambda part: part.start)
        return 0 < following < len(self.parts) and self.parts[following].start < span.end

    @cached_property
    def marked(self) -> list[Span]:
        """What looks like a value by itself: quoted text, numbers, addresses, and capitalised names."""
        spans: list[Span] = []
        for found in _CHUNK.finditer(self.text, self.start, self.end):
            if self.is_quoted(found.start()) or not (mark := self._mark_of(found)):
                continue
            start = self._with_its_stem(found.start())
            # "University of Leeds" is one name, and so is "April 2022".
            gap, marks = (self.text[spans[-1].end : start], {mark, spans[-1].mark}) if spans else ("", set())
            if (gap == " " and "name" in marks) or (gap in (" of ", " & ") and marks == {"name"}):
                start, mark = spans.pop().start, "name"
            spans.append(
                Span(
                    start,
                    found.end(),
                    "code" if start < found.start() and "." in self.text[start : found.end()] else mark,
                )
            )
        quotes = [quote for quote in self.quotes if self[quote].strip() and VALUE not in self[quote]]
        return sorted([*quotes, *spans], key=lambda span: span.start)

    def _with_its_stem(self, start: int) -> int:
        """Where a Chinese file name starts, if its extension starts at `start`."""
        stem = re.search(
            rf"[{CJK}][\w-]{{0,30}}?\.\Z|[{CJK}]{{1,30}}\Z", self.text[max(start - 32, 0) : start]
        )
        if not stem or not re.match(
            r"[\w-]*\.[A-Za-z]\w{1,4}\b",
            self.text[start - 1 : start + 30],
            re.ASCII if stem[0][-1] == "." else 0,
        ):
            return start
        first = start - len(stem[0])
        if self.text[first - 1 : first] == " ":
            return first
        words = (
            t for t in self.terms_in(first, start - 2) if t.role in ("verb", "filler") or t.concept == "file"
        )
        return max((term.end for term in words), default=first)

    def _mark_of(self, found: re.Match[str]) -> str:
        word, start = found[0], found.start()
        if _CODE.search(word) or (
            word.casefold() in ("am", "pm") and self.text[max(start - 2, 0) : start][:1].isdigit()
        ):
            return "code"
        # Amid Chinese, any word in Latin letters stands out.
        if re.search(f"[{CJK}]", self.text[max(start - 2, 0) : found.end() + 2]):
            return "name"
        if re.match("[a-z]['’][A-Z]", word):
            return "name"
        if not word[0].isupper() or word == "I":
            return ""
        if start > self.start + 1 and not _SENTENCE_END.search(self.text[max(start - 4, 0) : start]):
            return "name"
        # Every sentence opens with a capital, so there only "Ann's" or "Ann sent" is taken for a name.
        is_unknown = all(term.role == "word" for term in self.terms_in(*found.span()))
        following = self.text[found.end() : found.end() + 12]
        return (
            "name"
            if is_unknown and re.match(r"['’]s\b| (?:sent|wrote|should|must|[a-z]+(?:ed|s))\b", following)
            else ""
        )

    def without(self, spans: list[Span], part: Span | None = None) -> str:
        """The text, or that part of it, with a VALUE in place of each span."""
        part = part or Span(0, len(self.text))
        pieces, position = [], part.start
        for span in sorted(filter(part.overlaps, spans), key=lambda span: span.start):
            pieces += [self.text[position : span.start], VALUE]
            position = span.end
        return "".join([*pieces, self.text[position : part.end]])
