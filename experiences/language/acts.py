"""The actions that a request asks for, with negations and light verbs worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from experiences.language.lexicon import EMPTY, GIVING, NAMED_BY_NOUN, PREPARING, SET_OF, TAKING, undone
from experiences.language.terms import Term

# Later actions are not compared, which keeps a comparison linear.
MOST_ACTS = 24
_CHINESE_STOPS = frozenset(["取消", "停止", "解除", "禁止"])
_PREPOSITIONS = frozenset(["to", "from", "with", "in", "for", "as", "of", "named"])
_PARTICLES = frozenset(["on", "off", "up", "down"])
# After these the result can stand anywhere: "mark the email from Ann as important".
_LEADING_TO_A_STATE = frozenset(["make", "set", "change", "get", "move", "send"])
_STATES = frozenset(["enable", "disable", "show", "hide", "increase", "decrease", "delete", "select"])
_MOVING = frozenset(["move", "get", "make", "pull"])
_MODES = ("mode", "模式", "full screen", "fullscreen", "全屏")
_ASKING = frozenset(["is", "are", "was", "were", "did", "does", "has", "am", "是否", "有没有"])
_QUOTING = frozenset(["remind", "tell", "say", "reply", "comment"])
_RECEIVED = frozenset(["from", "by", "s", "sent", "got", "received", "的"])


@dataclass(frozen=True, slots=True, eq=False)
class Act:
    # What the verb can mean, the likeliest first.
    senses: tuple[str, ...]
    # The words that name it, as the request has them.
    said: str
    # What its clause speaks of, by concept.
    about: dict[str, Term]
    # The known thing that it is done to.
    object: Term | None = None
    is_question: bool = False
    # It stands in a reason or a condition.
    is_aside: bool = False


def acts_of(terms: Sequence[Term], text: str) -> list[Act]:
    acts: list[Act] = []
    for clause in _clauses(terms)[:MOST_ACTS]:
        is_joined = bool(clause) and (clause[0].after_pause or clause[0].concept in ("and", "then"))
        before = acts[-1].senses[0] if acts and not is_joined else ""
        # What one is to be reminded of, or to tell somebody, is a value.
        if before not in _QUOTING and (act := _act_of(clause, text)):
            is_purpose = before and before not in PREPARING and before not in EMPTY and act.said.isascii()
            acts.append(replace(act, is_aside=True) if is_purpose else act)
    return acts


def about_of(terms: Sequence[Term]) -> dict[str, Term]:
    """Verbs are left out, except those that are choices too, such as "centre"."""
    return {
        term.concept: term
        for term in terms
        if term.role != "filler"
        and term.text[0].isalpha()
        and (term.role != "verb" or term.concept in SET_OF)
    }


def _clauses(terms: Sequence[Term]) -> list[list[Term]]:
    """Runs of terms with one verb each, or with a chain such as "stop showing"."""
    clauses: list[list[Term]] = [[]]
    verb: Term | None = None
    joint = 0
    for term in terms:
        clause = clauses[-1]
        if term.after_pause or term.concept in ("and", "then", "if"):
            joint = len(clause)
        elif term.concept in ("not", "without"):
            joint = joint or len(clause)
        if term.role == "verb":
            if verb and not _is_chain(verb, term, clause, joint):
                cut = joint or len(clause)
                clauses[-1:] = [clause[:cut], clause[cut:]]
            verb, joint = term, 0
        clauses[-1].append(term)
    return clauses


def _is_chain(verb: Term, following: Term, clause: list[Term], joint: int) -> bool:
    """Words may stand between the two: "stop it from running", 取消与他共享."""
    if verb.text in _CHINESE_STOPS:
        return not following.after_pause and (not joint or clause[joint].text in "与和")
    is_prevented = clause[-1].text == "from" and verb.concept in ("stop", "block")
    return not joint and (clause[-1] is verb or is_prevented)


def _act_of(clause: list[Term], text: str) -> Act | None:
    verbs = [place for place, term in enumerate(clause) if term.role == "verb"]
    if not verbs:
        return _act_without_verb(clause, text)
    first, verb, rest = clause[verbs[0]], clause[verbs[-1]], clause[verbs[-1] + 1 :]
    # An earlier sentence with no verb of its own says nothing about this one.
    opening = max((place for place in range(verbs[0] + 1) if clause[place].after_pause), default=0)
    lead, about = clause[opening : verbs[0]], about_of(clause)
    if [term.text.casefold() for term in lead] in (["i"], ["we"]):
        return None  # "I find them annoying" asks for nothing.
    senses, last = _meaning(verb, rest)
    negation = _negation(lead)
    if (first is not verb and (first.concept in TAKING or first.concept == "block")) != bool(negation):
        senses = tuple(map(undone, senses))
        # Not to do a thing comes to the same as turning it off.
        senses += ("stop",) if senses[0].startswith("un-") and first.text != "取消" else ()
    if question := _question(lead if verb.text.isascii() else clause):
        return Act(("view", *senses), question.text, about, is_question=True)
    is_aside = any(term.concept == "if" for term in lead)
    return Act(
        senses, text[(negation or first).start : last.end], about, _object(lead, rest), is_aside=is_aside
    )


def _meaning(verb: Term, rest: list[Term]) -> tuple[tuple[str, ...], Term]:
    """What a verb means with the words that follow it, and the last word that says so."""
    words = [term.text.casefold() for term in rest]
    if named := _named_action(verb, rest):
        place = rest.index(named)
        is_taken = verb.concept in TAKING or "out of" in words[:place] or "off" in words[:place]
        is_undone = is_taken != bool(_negation(rest[:place][-2:]))
        return (undone(named.senses[0]) if is_undone else named.senses[0],), named
    if degree := _degree(rest):
        return degree.senses[:1], degree
    if verb.concept in _MOVING and "out of" in words:
        return ("delete",), rest[words.index("out of")]
    if verb.concept == "send" and _passes_on(rest):
        return ("forward",), verb
    if verb.text.casefold() == "let" and "know" in words:
        return ("tell",), rest[words.index("know")]
    if any(word.endswith(_MODES) for word in words) and "on" not in words:
        if "leave" in verb.senses:
            return ("disable",), verb
        if verb.concept in ("type", "go"):
            return (*verb.senses, "enable"), verb
    return verb.senses, next((t for t in rest if t.role == "choice" and t.concept in _PARTICLES), verb)


def _negation(lead: list[Term]) -> Term | None:
    for place in reversed(range(len(lead))):
        term = lead[place]
        if term.role == "filler" and term.concept in ("not", "without"):
            return None if place and lead[place - 1].text.casefold() in ("if", "why") else term
        if term.role != "filler" and term.text.isascii() and lead[-1].text not in ("to", "be"):
            break
    return None


def _question(terms: list[Term]) -> Term | None:
    opening = [term.text.casefold() for term in terms[:3]]
    if opening and (opening[0] in _ASKING or (opening[0] == "do" and "have" in opening)):
        return terms[0]
    return next((term for term in terms if term.concept == "what" and term.role == "filler"), None)


def _passes_on(clause: list[Term]) -> bool:
    """To send an email that one has received is to forward it."""
    is_new = any(term.text.casefold() in ("a", "an") for term in clause)
    is_named = any(term.concept == "email" for term in clause)
    return is_named and not is_new and any(term.text.casefold() in _RECEIVED for term in clause)


def _named_action(verb: Term, rest: list[Term]) -> Term | None:
    """The word that says what a light verb does: the "bold" of "make it bold" and of "remove bold"."""
    if verb.concept not in GIVING and verb.concept not in TAKING:
        return None
    leads_to_state = verb.concept in _LEADING_TO_A_STATE
    is_direct, preposition = True, ""
    for term, after in zip(rest, [*rest[1:], None], strict=False):
        if term.after_pause or term.concept in ("and", "then", "if", "what", "i"):
            break
        if term.concept in _PREPOSITIONS and term.text.isascii():
            is_direct, preposition = False, term.concept
        elif term.text == "that" and term is not rest[0] and not leads_to_state:
            break
        action = term.senses[0] if term.senses else ""
        if (
            action.removeprefix("un-") not in NAMED_BY_NOUN
            or (action in _STATES and not leads_to_state)
            or (action == "archive" and is_direct)
        ):
            continue
        describes_next = after and after.role != "filler" and after.concept not in ("format", "mode")
        is_place = (
            action in ("star", "bookmark", "archive")
            and preposition in ("to", "from")
            and verb.concept in ("add", "delete")
        )
        if (is_direct or leads_to_state or is_place) and not (
            describes_next and after and not after.after_pause
        ):
            return term
    return None


def _degree(rest: list[Term]) -> Term | None:
    """The "faster" of "play it faster"."""
    last = (
        rest[-1] if rest and rest[-1].role == "word" and not any(term.after_pause for term in rest) else None
    )
    return (
        last
        if last
        and last.senses[:1] in (("increase",), ("decrease",))
        and last.text.endswith(("er", "more", "less", "点"))
        else None
    )


def _object(lead: list[Term], rest: list[Term]) -> Term | None:
    """The last word of the phrase after the verb, or after 把, if that is a known thing."""
    fronted = [place for place, term in enumerate(lead) if term.concept == "object"]
    last = None
    for term in lead[fronted[0] + 1 :] if fronted else rest:
        if term.text == "of" and last and last.concept == "list":
            return None
        if term.after_pause or (term.role == "filler" and term.concept != "the" and term.text != "的"):
            break
        last = last if term.role == "filler" or (term.text[0].isupper() and last) else term
    return last if last and last.is_a_thing else None


def _act_without_verb(clause: list[Term], text: str) -> Act | None:
    about = about_of(clause)
    if question := _question(clause):
        return Act(("view",), question.text, about, is_question=True)
    negation = next((t for t in clause if t.role == "filler" and t.concept in ("not", "without")), None)
    # "Bluetooth off" and "Ann's email is important".
    last = next((term for term in reversed(clause) if term.role != "filler"), None)
    if (
        last
        and last.role != "thing"
        and last.senses
        and last.senses[0].removeprefix("un-") in NAMED_BY_NOUN
        and last.concept not in ("up", "down")
    ):
        senses, end = last.senses[:1], last.end
    elif wish := next(
        (t for t in clause if t.text.casefold() in ("want", "need", "想要", "不要", "不想")), None
    ):
        senses, last, end = ("get",), wish, wish.end
    else:
        return None
    if negation and negation.start <= last.start:
        senses = ("disable", "delete") if senses == ("get",) else (undone(senses[0]),)
        return Act(senses, text[negation.start : end], about)
    return Act(senses, last.text, about)
