"""What the words beside a value say about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from experiences.blanks.patterns import MOST_SLOTS, Pattern, Slot
from experiences.blanks.requests import CJK, Request, Span
from experiences.language import VALUE, terms_of

_REACH = 40

_ARTICLES = r"(?:(?:the|a|an|my) )?"
# Whether a value is where something comes from or where it goes, by the words before and after it.
_SOURCE_BEFORE = re.compile(
    rf"(?:\b(?:from|by|instead of|in place of|out of|sender) (?:every |all |each )?{_ARTICLES}"
    r"|\bsubstitut.* for |从|来自|把|将|替换掉?|代替)\W*\Z"
)
_SOURCE_AFTER = re.compile(
    r"\W?(?:['’]s\b| (?:has |had |just )?(?:sent|wrote|emailed|mailed)\b|发来?的|写的)"
)
_TARGET_BEFORE = re.compile(rf"(?:\b(?:to|into|with|as|recipient) {_ARTICLES}|[成为到给至用]|叫做?)\W*\Z")
_RECEIVER = re.compile(rf"\b(?:send|give|show|forward|email|pass|let|want|like|sure) {VALUE}(?!['’]s)")
# "Type X as the password" names the value after it.
_NAMED_AFTER = re.compile(r"\W{0,2}(?:(?:as|for|in|into)\b|作为|填入|输入到)")
_BREAK = re.compile(rf"[,;.，；。、]|\band\b|\bthen\b|[{VALUE}\"“”]")
_UNIT = re.compile(f"[{CJK}]|[^\\W{CJK}]+|{VALUE}")


@dataclass(frozen=True)
class Context:
    """What stands around a value. `before` and `after` have the nearest word first."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    # The things that are named beside it, such as "password".
    labels: frozenset[str]
    side: str


def contexts_of(slot: Slot, pattern: Pattern, others: Sequence[Pattern]) -> list[Context]:
    contexts = [context_of(pattern.fixed, slot.span)]
    for other in others if slot.blank else ():
        contexts += [
            context_of(other.fixed, twin.span)
            for twin in other.slots[:MOST_SLOTS]
            if twin.blank == slot.blank
        ]
    return contexts


def context_of(request: Request, span: Span) -> Context:
    quoted = request.is_quoted(span.start)
    start, end = span.start - quoted, span.end + quoted
    left = request.text[max(start - _REACH, request.start) : start].casefold()
    right = request.text[end : min(end + _REACH, request.end)].casefold()
    labels = _things(_BREAK.split(left)[-1])[-1:]
    if _NAMED_AFTER.match(right):
        labels += _things(_BREAK.split(right)[0])[:2]
    if _SOURCE_AFTER.match(right) or _SOURCE_BEFORE.search(left):
        side = "source"
    else:
        is_target = _TARGET_BEFORE.search(left) or _RECEIVER.search(f"{left[-9:]}{VALUE}{right[:2]}")
        side = "target" if is_target else ""
    return Context(_words(left)[::-1][:2], _words(right)[:2], frozenset(labels), side)


def _words(text: str) -> tuple[str, ...]:
    """Articles say nothing, and a word that the lexicon knows stands for its synonyms too."""
    concepts = {term.start: term for term in terms_of(text) if term.role not in ("filler", "word")}
    words, position = [], 0
    for found in _UNIT.finditer(text):
        if found.start() >= position and found[0] not in ("the", "a", "an", "my", "please"):
            term = concepts.get(found.start())
            words.append(term.concept if term else found[0])
            position = term.end if term else found.end()
    return tuple(words)


def _things(text: str) -> list[str]:
    return [term.concept for term in terms_of(text) if term.role in ("thing", "word")]


def agreement(ours: Context, theirs: Context, sides_matter: bool) -> float:
    found = 0.0
    for mine, wanted, weights in (
        (ours.before, theirs.before, (0.7, 0.3)),
        (ours.after, theirs.after, (0.5, 0.3)),
    ):
        if not (mine or wanted):
            found += 0.3
        elif mine[:1] == wanted[:1]:
            found += weights[0] + weights[1] * (mine == wanted)
    found += 0.6 * bool(ours.labels & theirs.labels)
    if ours.side and theirs.side:
        found += 0.6 if ours.side == theirs.side else -1.2 * sides_matter
    return found
