"""What a request asks for: its actions, each with what it is done to."""

from dataclasses import dataclass, field

from experiences.language.lexicon import GIVING, NAMED_BY_NOUN, PREPARING, TAKING, VAGUE, undone
from experiences.language.remembering import remembered
from experiences.language.terms import Term, terms_of

# More than this many actions are not compared, which keeps a comparison linear.
MOST_ACTS = 24
_PREPOSITIONS = frozenset(["to", "from", "with", "in", "for", "as", "of", "named"])


@dataclass(slots=True)
class Act:
    senses: frozenset[str]
    # The words that name it, as the request has them.
    said: str
    # What its clause speaks of, by concept.
    about: dict[str, Term] = field(default_factory=dict)
    is_question: bool = False

    @property
    def is_vague(self) -> bool:
        return self.senses <= VAGUE


@dataclass(frozen=True, slots=True)
class Reading:
    acts: list[Act]
    # The actions without those that only lead up to them.
    main_acts: list[Act]
    # Everything but verbs, fillers, quotes and numbers, by concept.
    about: dict[str, Term]
    # The same without names.
    plain: frozenset[str]
    # What stands after "without" or "no", with those words.
    excluded: dict[str, str]
    # The words inside quotes, by concept.
    quoted: dict[str, Term]
    sources: dict[str, Term]
    targets: dict[str, Term]


@remembered
def reading_of(text: str) -> Reading:
    terms = [term for term in terms_of(text) if not term.is_quoted]
    acts = [act for clause in _clauses(terms)[:MOST_ACTS] if (act := _act_of(clause, text))]
    about = _about(terms)
    plain = frozenset(concept for concept, term in about.items() if not _is_name(term))
    main_acts = [act for act in acts if not act.senses & PREPARING and not act.is_question] or acts
    quoted = {term.concept: term for term in terms_of(text) if term.is_quoted}
    return Reading(acts, main_acts, about, plain, _excluded(terms, text), quoted, *_sides(terms))


def _about(terms: list[Term]) -> dict[str, Term]:
    return {t.concept: t for t in terms if t.role not in ("verb", "filler") and t.text[0].isalpha()}


def _is_name(term: Term) -> bool:
    return term.role == "word" and (
        (term.start > 0 and term.text[0].isupper()) or not term.text.replace(" ", "").isalpha()
    )


def _clauses(terms: list[Term]) -> list[list[Term]]:
    """Runs of terms with one verb each, or with a chain such as "stop showing"."""
    clauses: list[list[Term]] = [[]]
    has_verb, joint = False, 0
    for term in terms:
        clause = clauses[-1]
        if term.after_pause or term.concept in ("and", "then", "if", "not"):
            joint = joint or len(clause)
        if term.role == "verb":
            if has_verb and (joint or clause[-1].role != "verb"):
                cut = joint or len(clause)
                clauses[-1:] = [clause[:cut], clause[cut:]]
            has_verb, joint = True, 0
        clauses[-1].append(term)
    return clauses


def _act_of(clause: list[Term], text: str) -> Act | None:
    verbs = [place for place, term in enumerate(clause) if term.role == "verb"]
    about = _about(clause)
    if not verbs:
        return _act_without_verb(clause, about)
    first, verb = clause[verbs[0]], clause[verbs[-1]]
    senses, start, end = verb.senses, first.start, verb.end
    is_undone = first is not verb and (first.concept in TAKING or first.concept == "block")
    if named := _named_action(clause, verbs[-1]):
        is_undone ^= verb.concept in TAKING
        senses, start, end = named.senses[:1], min(start, named.start), max(end, named.end)
    for term in reversed(clause[: verbs[0]]):
        if term.concept in ("not", "without") and term.role == "filler":
            is_undone, start = not is_undone, term.start
            break
        if term.after_pause or (term.role != "filler" and term.text.isascii()):
            break
    particle = next(
        (t for t in clause[verbs[-1] :] if t.role == "choice" and t.concept in ("on", "off", "up", "down")),
        None,
    )
    end = max(end, particle.end) if particle else end
    return Act(frozenset(map(undone, senses) if is_undone else senses), text[start:end], about)


def _named_action(clause: list[Term], place: int) -> Term | None:
    """The word that says what a light verb does: the "bold" of "make it bold" and of "remove bold"."""
    verb = clause[place]
    if verb.concept not in GIVING and verb.concept not in TAKING:
        return None
    for ahead in range(place + 1, len(clause)):
        term, after = clause[ahead], clause[ahead + 1] if ahead + 1 < len(clause) else None
        if term.after_pause or (
            verb.concept in TAKING and term.concept in _PREPOSITIONS and term.text.isascii()
        ):
            break
        describes_next = (
            after
            and after.role != "filler"
            and after.concept not in ("format", "mode")
            and not after.after_pause
        )
        if term.senses and term.senses[0] in NAMED_BY_NOUN and not describes_next:
            return term
    return None


def _act_without_verb(clause: list[Term], about: dict[str, Term]) -> Act | None:
    for term in clause:
        if term.concept == "what":
            return Act(frozenset(["view"]), term.text, about, is_question=True)
    is_refused = any(term.concept == "not" for term in clause)
    last = next((term for term in reversed(clause) if term.senses and term.role != "thing"), None)
    if last and last.senses[0] in NAMED_BY_NOUN:
        return Act(frozenset([undone(last.senses[0]) if is_refused else last.senses[0]]), last.text, about)
    return None


def _excluded(terms: list[Term], text: str) -> dict[str, str]:
    excluded, negation = {}, None
    for term in terms:
        if term.role == "filler" and term.concept in ("without", "not"):
            negation = term
        elif negation and term.role != "filler":
            if term.role != "verb" and not term.after_pause:
                excluded[term.concept] = text[negation.start : term.end]
            negation = None
    return excluded


def _sides(terms: list[Term]) -> tuple[dict[str, Term], dict[str, Term]]:
    """What stands on either side of "to", as in "PDF to Word" and "to Word from PDF"."""
    sources: dict[str, Term] = {}
    targets: dict[str, Term] = {}
    side = sources
    for term in terms:
        if term.role == "filler":
            if term.concept in ("to", "as", "with"):
                side = targets
            elif term.concept in ("from", "object", "and", "then"):
                side = sources
        elif term.role == "verb":
            side = targets if not term.text.isascii() and sources else sources
        elif term.text[0].isalpha():
            side[term.concept] = term
    both = sources.keys() & targets.keys()
    return {c: t for c, t in sources.items() if c not in both}, {
        c: t for c, t in targets.items() if c not in both
    }
