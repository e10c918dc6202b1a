"""The word lists, read once into tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from experiences.language.lexicon import choices, fillers, qualities, relations, things, verbs, words

HAN = "\u3040-\u30ff\u3400-\u9fff"
# A file name, an address or a number is one token, so that no word is seen inside it.
_LETTERS = rf"[^\W{HAN}]++"
_CONTRACTION = r"['’](?i:(?<=n.)t|d|m|ll|ve|re)\b"
TOKEN = re.compile(rf"{_LETTERS}(?:[.@/\\:]++{_LETTERS}|{_CONTRACTION})*+|[{HAN}]")


@dataclass(slots=True)
class Entry:
    """All that one form can mean."""

    senses: tuple[str, ...] = ()
    # How the verb is inflected: "base", "s", "ing", "past", or "state" for a word that is no verb itself.
    form: str = ""
    # The verb without its ending.
    base: str = ""
    choice: str = ""
    thing: str = ""
    word: str = ""
    filler: str = ""


def key_of(token: str) -> str:
    return token.casefold().replace("'", "").replace("’", "")


def _lines(text: str) -> Iterator[tuple[str, list[str]]]:
    for line in re.sub(r"\n +", " ", text).strip().splitlines():
        if line:
            concept, _, forms = line.partition(":")
            english, _, chinese = forms.partition("|")
            yield concept, [*_names(english), *chinese.split()]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _key(form: str) -> str:
    return " ".join(map(key_of, TOKEN.findall(form)))


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"


_IRREGULAR = {forms[0]: forms[1:] for forms in map(str.split, _names(fillers.IRREGULAR))}


def _inflections(verb: str) -> Iterator[tuple[str, str]]:
    yield _with_s(verb), "s"
    stems = [verb.removesuffix("e")]
    if re.search("[^aeiou][aeiou][^aeiouwxy]$", verb):
        # A short verb always doubles its last letter, which keeps "stared" apart from "starred".
        stems = [verb + verb[-1], *(stems if len(verb) > 4 or verb in ("open", "edit", "exit") else [])]
    for stem in stems:
        yield f"{stem}ing", "ing"
        yield re.sub("(?<=[^aeiou])y$", "i", stem) + "ed", "past"
    for past in _IRREGULAR.get(verb, ()):
        yield past, "past"


def _entries() -> dict[str, Entry]:
    entries: dict[str, Entry] = defaultdict(Entry)
    for concept, forms in _lines(verbs.VERBS):
        for form in forms:
            entry = entries[_key(form)]
            entry.senses += (concept,)
            entry.form, entry.base = "state" if form.startswith("~") else "base", _key(form)
    for key, entry in list(entries.items()):
        if entry.form == "base" and key.isascii():
            first, space, rest = key.partition(" ")
            for inflected, form in _inflections(first):
                entries.setdefault(inflected + space + rest, Entry(entry.senses, form, key))
    for field, text, has_plural in [
        ("thing", things.ITEMS + things.FEATURES, True),
        ("word", words.WORDS, True),
        ("choice", choices.CHOICES, False),
        ("filler", fillers.FILLERS, False),
    ]:
        for concept, forms in _lines(text):
            for key in map(_key, forms):
                for spelling in [key, _with_s(key)] if has_plural and key.isascii() else [key]:
                    setattr(entries[spelling], field, concept)
    return dict(entries)


def _related(groups: list[tuple[list[str], list[str]]]) -> dict[str, frozenset[str]]:
    related = defaultdict(set)
    for these, those in groups:
        for one in these:
            for other in those:
                related[one].add(other)
                related[other].add(one)
    return {concept: frozenset(others) for concept, others in related.items()}


def _alike(text: str) -> dict[str, frozenset[str]]:
    return _related([(_names(line), _names(line)) for line in re.split(r"\n(?! )", text)])


ENTRIES = _entries()
# The first tokens of every longer form.
BEGINNINGS = frozenset(key[: gap.start()] for key in ENTRIES for gap in re.finditer(" ", key))

_PAIRS = [pair.split("/") for pair in _names(relations.OPPOSITES)]
_UNDONE_BY = {one: other for pair in reversed(_PAIRS) for one, other in (pair, pair[::-1])}
OPPOSITES = _related([([one], [other]) for one, other in _PAIRS])
KIN = _related([([concept], others) for concept, others in _lines(relations.KIN)])
ALIKE_FOR_FEATURES = _alike(relations.ALIKE_FOR_FEATURES)
EMPTY = frozenset(_names(relations.EMPTY))
WEIGHTY = frozenset(_names(relations.WEIGHTY))
CARRYING = frozenset(_names(relations.CARRYING))
NEGATIVE = frozenset(_names(relations.NEGATIVE))
VAGUE = frozenset(_names(relations.VAGUE))
PREPARING = frozenset(_names(relations.PREPARING))
GIVING = frozenset(_names(relations.GIVING))
TAKING = frozenset(_names(relations.TAKING))
NAMED_BY_NOUN = frozenset(_names(relations.NAMED_BY_NOUN))

ITEMS = frozenset(concept for concept, _ in _lines(things.ITEMS)) | {"row", "column"}
FEATURES = frozenset(concept for concept, _ in _lines(things.FEATURES))
# These exclude each other as choices do, and are things as well.
THINGS_AMONG_CHOICES = frozenset(["row", "column", "header", "footer"])
LOOSELY_ALIKE = _alike(things.LOOSELY_ALIKE)
OPPOSITE_CHARACTERS = _related(
    [([one], [other]) for one, other in map(list, choices.OPPOSITE_CHARACTERS.split())]
)
CONTRARIES = _related(
    [
        (one.split(), other.split())
        for one, other in (pair.split("/") for pair in _names(qualities.CONTRARIES))
    ]
)
NEGATING = frozenset(qualities.NEGATING.split())
# For each choice, the number of its set.
SET_OF = {
    concept: number
    for number, paragraph in enumerate(choices.CHOICES.split("\n\n"))
    for concept, _ in _lines(paragraph)
}


def undone(concept: str) -> str:
    """The action that undoes this one."""
    if concept.startswith("un-"):
        return concept.removeprefix("un-")
    return _UNDONE_BY.get(concept, f"un-{concept}")
