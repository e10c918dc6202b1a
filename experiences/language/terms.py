"""The words of a request, each with its meaning and its role in the sentence."""

from dataclasses import dataclass

from experiences.language.lexicon import ENTRIES, FEATURES, NAMED_BY_NOUN, TAKING, THINGS_AMONG_CHOICES
from experiences.language.remembering import remembered
from experiences.language.tokens import Token, tokens_of


@dataclass(frozen=True, slots=True)
class Term:
    start: int
    end: int
    text: str
    # The same for synonyms, inflections and translations.
    concept: str
    # "verb", "choice", "thing", "filler" or "word".
    role: str
    # Every action that the word can name, also where it is no verb.
    senses: tuple[str, ...] = ()
    is_quoted: bool = False
    # Whether punctuation stands before it.
    after_pause: bool = False

    @property
    def is_a_thing(self) -> bool:
        return self.role == "thing" or (self.role == "choice" and self.concept in THINGS_AMONG_CHOICES)


_BEFORE_A_VERB = frozenset(["and", "then", "want", "not", "i", "if", "or"])
_BEFORE_A_CHINESE_NOUN = frozenset(["of", "the", "object", "from", "be", "named", "automatic"])
_PARTICLES = frozenset(["on", "off", "up", "down", "in", "out", "back", "away", "along"])
_TAKES_A_VERB = frozenset(["stop", "start", "make", "block", "cancel", "resume", "go", "use"])
_SWITCHED = {"open": "enable", "close": "disable"}


@remembered(2048)
def terms_of(text: str) -> tuple[Term, ...]:
    tokens = tokens_of(text)
    first = 0
    for place in range(1, len(tokens) + 1):
        if place == len(tokens) or tokens[place].after_pause:
            _read_clause(tokens[first:place], text)
            first = place
    return tuple(
        Term(t.start, t.end, text[t.start : t.end], t.concept, t.role, t.senses, t.is_quoted, t.after_pause)
        for t in tokens
    )


def _read_clause(tokens: list[Token], text: str) -> None:
    verb: Token | None = None
    expects_verb = True
    # The first word after the last joint, and the verb that came before it.
    opener, opened_with = tokens[0].key, verb
    for place, token in enumerate(tokens):
        before = tokens[place - 1] if place and not token.after_value else None
        after = tokens[place + 1] if place + 1 < len(tokens) else None
        entry = token.entry
        token.senses = () if token.is_quoted else entry.senses
        expects_verb = expects_verb and not token.after_value
        # "In Excel sort the table", and "next type your name".
        is_fronted = verb is opened_with and opener in ("in", "using", "next") and _leads_to_object(after)
        expects_verb = expects_verb or (is_fronted and before is not None and before.role != "filler")
        if token.is_quoted:
            _read_as_noun(token)
            token.role = "word"
        elif (
            entry.senses
            and _is_verb(token, before, after, expects_verb, text)
            and not _ends_phrase(token, after, verb)
        ):
            token.role, token.concept, verb = "verb", entry.senses[0], token
        elif token.key in _PARTICLES:
            _read_particle(token, after, verb, text)
        else:
            _read_as_noun(token)
        if token.role == "filler":
            if token.concept in ("and", "then") and after:
                verb = None if token.is_chinese else verb
                opener, opened_with = after.key, verb
            expects_verb = token.concept in _BEFORE_A_VERB or (
                token.key == "to" or (expects_verb and token.concept == "please")
            )
        else:
            expects_verb = expects_verb and (token.key in ("first", "next") or token.key.endswith("ly"))
        if verb and verb.is_chinese and token.role == "thing":
            _prefer_switching(verb, token)
        elif token is verb and token.is_chinese and before and before.role == "thing":
            _prefer_switching(token, before)


def _leads_to_object(after: Token | None) -> bool:
    return after is not None and (after.entry.filler in ("the", "it") or after.after_value or after.is_quoted)


def _ends_phrase(token: Token, after: Token | None, verb: Token | None) -> bool:
    """Whether it is the noun that ends a phrase, as 加粗 does in 取消标题加粗."""
    return (
        token.is_chinese
        and after is None
        and verb is not None
        and verb.is_chinese
        and verb.concept in TAKING
        and token.senses[0] in NAMED_BY_NOUN
    )


def _read_as_noun(token: Token) -> None:
    entry = token.entry
    if entry.filler:
        token.role, token.concept, token.senses = "filler", entry.filler, ()
    elif entry.choice:
        token.role, token.concept = "choice", entry.choice
    elif entry.thing:
        token.role, token.concept = "thing", entry.thing
    else:
        token.concept = entry.word or entry.senses[0]


def _is_verb(token: Token, before: Token | None, after: Token | None, is_expected: bool, text: str) -> bool:
    entry = token.entry
    if entry.form == "state" or entry.filler:
        return False
    if token.is_chinese:
        return _is_chinese_verb(token, before, after, is_expected)
    is_owner = after is not None and after.key == "s" and not after.after_value
    if token.key == "like" and before and before.concept not in ("and", "then", "please"):
        return False
    if before is None:
        return is_expected and entry.form in ("base", "ing") and not is_owner
    if entry.form == "past":
        # "It should be deleted" and "I want it deleted" ask for something; "that Ann sent" does not.
        return before.key in ("be", "want", "need", "needs", "it", "them")
    if entry.form == "ing":
        follows_verb = before.role == "verb" and before.concept in _TAKES_A_VERB and not entry.word
        return follows_verb or before.key in ("mind", "help", "by", "from", "after", "before", "without")
    if entry.form != "base":
        return False
    if before.key in ("go", "help me"):
        return True
    if is_expected and before.key in ("to", "and", "or"):
        # A name or a noun can stand here too: "go to Search", "copy it to file", "rows and comments".
        is_named = text[token.start].isupper() and not text[before.start].isupper()
        is_noun = bool(entry.thing or entry.word or entry.choice)
        return _leads_to_object(after) or not (is_named or is_noun)
    return is_expected


def _is_chinese_verb(token: Token, before: Token | None, after: Token | None, is_expected: bool) -> bool:
    if after and not after.after_value and after.key in ("的", "中", "里"):
        return False
    if before is None:
        return True
    if before.role == "verb":
        return before.concept in _TAKES_A_VERB and " " in token.key
    if before.concept in _BEFORE_A_CHINESE_NOUN or before.key == "在":
        return False
    if after and after.entry.thing and " " in after.key and not token.entry.thing:
        return True
    # One character is mostly a piece of a longer word, unless a known word ends just before it.
    return " " in token.key or is_expected or before.role != "word" or not before.is_chinese or after is None


def _read_particle(token: Token, after: Token | None, verb: Token | None, text: str) -> None:
    """Tells the "on" of "turn it on" from that of "on this PC"."""
    has_object = after is not None and (after.entry.filler in ("", "the", "it") or after.after_value)
    if after is None:
        has_object = bool(text[token.end : token.end + 3].strip(" .,;!?")[:1] == "\ufffc")
    phrasal = ENTRIES.get(f"{verb.entry.base} {token.key}") if verb else None
    is_stranded = not has_object or token.key in ("off", "up", "down", "back")
    if verb and phrasal and phrasal.senses and is_stranded:
        verb.concept, verb.senses = phrasal.senses[0], phrasal.senses
        token.senses = ()
        token.role, token.concept = ("choice", token.key) if token.entry.choice else ("filler", "in")
    elif token.entry.choice and is_stranded:
        token.role, token.concept = "choice", token.entry.choice
    else:
        token.role, token.concept, token.senses = "filler", "in", ()


def _prefer_switching(verb: Token, thing: Token) -> None:
    """打开 opens a file, but turns on Bluetooth."""
    if thing.concept in FEATURES and _SWITCHED.get(verb.concept) in verb.senses:
        verb.concept = _SWITCHED[verb.concept]
