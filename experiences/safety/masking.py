"""Replaces secrets and personal data with readable placeholders."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from experiences.lesson import BLANK_NAME, Frozen, Lesson
from experiences.readers.records import Action, Attachment, EpisodeRecord
from experiences.safety.commands import COMMANDS
from experiences.safety.fields import (
    TEXT_ARGUMENTS,
    describes_a_secret_field,
    names_a_secret,
    replace_typed_secrets,
)
from experiences.safety.passwords import PHRASES, is_not_prose
from experiences.safety.rules import KEYS, MOBILE, PERSONAL, Rule
from experiences.safety.searching import Searched
from experiences.safety.words import NO_VALUES

T = TypeVar("T")

PASSWORD = "<password>"
# What stands for a blank while a run is drafted. It holds nothing, so it is never masked.
_BLANK = re.compile(r"<blank-\d+>")
_IN_BRACES = re.compile(rf"\{{{BLANK_NAME}\}}")
# A shorter secret, such as "1", is masked elsewhere only in quotes.
SHORTEST_SECRET = 3
# Masking one value can make the next one match a rule, so the rules run several times.
MOST_PASSES = 5
MOST_SECRETS = 200
# Fields that hold one of a few fixed words.
_FIXED = ("outcome", "outcome_source", "status", "kind", "control_label", "control_type", "name", "letters")

# A step of a plan, as drafters and people write it.
_STEP = re.compile(
    r"""(?:\d{1,3}[.)] )?(?P<verb>[\w-]{2,20}?)(?: on| in)?(?: the)? ?['"“](?P<quoted>.{1,200}?)['"”]"""
    r"""(?P<rest> (?:in|into) .*)?(?: field| box)?(?:,? and .*)?[.。]?"""
)
_UNQUOTED_CLICK = re.compile(
    r"(?i)(?:(?:click|tap|select|focus) |点击|单击|选中)(?P<control>.{1,60}?)(?: field| box|框|栏)[.。]?"
)
_UNQUOTED_TYPING = re.compile(r"(?i)(?:type |enter |输入 ?)(?P<text>[!-~]{1,128}?)[.。]?")

# Makes the placeholder for a secret, from the name of its rule and its text.
Placeholder = Callable[[str, str], str]


def _plain(name: str, secret: str) -> str:
    return f"<{name}>"


def unnumbered(whole: T) -> T:
    """A text or a record from `Masker.episode_numbered`, with ordinary placeholders."""
    return _mapped(whole, lambda text: re.sub(r"(<\w[\w-]*?)0n\d+>", r"\1>", text) if "0n" in text else text)


@dataclass(frozen=True)
class Secret:
    # The name of its placeholder, such as "email".
    kind: str
    text: str


class Masker:
    def __init__(self, extra: Mapping[str, str] = {}) -> None:
        """`extra` maps a placeholder's name to a regular expression. Raises ValueError for a bad one."""
        if not isinstance(extra, Mapping):
            raise ValueError("Mask patterns must be names, each with a regular expression")
        self._own = [_own_rule(str(name), pattern) for name, pattern in extra.items()]
        names = {re.escape(rule.name) for rule in [*self._own, *KEYS, *PHRASES, *PERSONAL]}
        self._placeholder = re.compile(f"<(?:{'|'.join(sorted(names))})(?:0n\\d+)?>|{_BLANK.pattern}")

    def text(self, text: str) -> str:
        return self._masked(text, [])

    def episode(self, episode: EpisodeRecord) -> EpisodeRecord:
        episode = _mapped(episode, str)
        return self._masked(episode, [action for step in episode.steps for action in step.actions])

    def episode_numbered(self, episode: EpisodeRecord) -> EpisodeRecord:
        """As `episode`, but each different secret has a placeholder of its own, such as <email0n1>.

        That shows which secret of the request was typed where. `unnumbered` takes the numbers out again.
        """
        placeholders: dict[str, str] = {}
        by_text: dict[str, str] = {}

        def numbered(name: str, secret: str) -> str:
            same = re.sub(r"\D", "", secret) if name in ("phone", "card") else secret.casefold()
            return by_text.setdefault(secret, placeholders.setdefault(same, f"<{name}0n{len(placeholders)}>"))

        episode = _mapped(episode, str)
        episode = self._masked(
            episode, [action for step in episode.steps for action in step.actions], numbered
        )
        # A number that only the words beside it show to be a secret is that secret where it is typed, too.
        numbers = [text for text in by_text if text.isdigit() and len(text) > 6][:MOST_SECRETS]
        rules = [Rule("phone", _spellings(number)) for number in numbers]
        return _mapped(episode, lambda text: self._apply(rules, text, numbered)) if rules else episode

    def lesson(self, lesson: Lesson) -> Lesson:
        return self.examined(lesson)[0]

    def examined(self, lesson: Lesson) -> tuple[Lesson, list[Secret]]:
        """The masked lesson, and what was taken out of it. Blanks stay, but may lose their examples."""
        found: dict[Secret, None] = {}

        def noted(name: str, secret: str) -> str:
            found[Secret(name, secret)] = None
            return _plain(name, secret)

        examples = {blank.in_braces: blank.example for blank in lesson.blanks if blank.example}
        kinds: dict[str, str] = {}
        if examples:
            # Only where a blank stands shows that its example is a password.
            filled = _swapped(lesson.changed(blanks=[]), examples, _IN_BRACES)
            self._lesson(filled, lambda name, secret: kinds.setdefault(secret, _plain(name, secret)))
        marks = {blank.in_braces: f"<blank-{10**6 + n}>" for n, blank in enumerate(lesson.blanks)}
        blanks = [
            blank.model_copy(update={"example": noted(kinds[blank.example][1:-1], blank.example)})
            if blank.example in kinds
            else blank
            for blank in lesson.blanks
        ]
        known = [secret.text for secret in found if secret.kind == "password"]
        masked = self._lesson(_swapped(lesson.changed(blanks=blanks), marks, _IN_BRACES), noted, known)
        if not found:
            return lesson, []
        return _swapped(masked, {mark: name for name, mark in marks.items()}, _BLANK), list(found)

    def _lesson(self, lesson: Lesson, placeholder: Placeholder, known: Sequence[str] = ()) -> Lesson:
        """`lesson` must be a copy."""
        step, typed = lesson.first_step, list(known)

        def note(text: str) -> str:
            typed.append(text)
            return text

        replace_typed_secrets(map(_action_in, lesson.plan), note)
        return self._masked(lesson, [Action(step.function, step.args, step.control_text)], placeholder, typed)

    def _masked(
        self, whole: T, actions: list[Action], placeholder: Placeholder = _plain, known: Sequence[str] = ()
    ) -> T:
        """`actions` share their arguments with `whole`, which must be a copy."""
        secrets = list(known)

        def taken(secret: str) -> str:
            if self._placeholder.search(secret):
                return secret
            secrets.append(secret)
            return placeholder("password", secret)

        replace_typed_secrets(actions, taken)
        for action in actions:
            _replace_secret_arguments(action.arguments, taken)

        phrased: list[str] = []
        # Masking these everywhere would only garble the text: common words, and names that code calls.
        no_secrets = set(NO_VALUES)
        # A number that one text shows to be an amount or a reference is no phone number where it is typed.
        amounts: set[str] = set()

        def collect(text: str) -> str:
            no_secrets.update(re.findall(r"\b([A-Za-z_]+)\(", text))
            amounts.update(match[0] for match in MOBILE.pattern.finditer(text) if not MOBILE.fits(match))
            searched = Searched(text, self._placeholder)
            for rule in [*COMMANDS, *PHRASES]:
                # A short ordinary word may be no password at all, so it is masked only where it stands.
                found = (text[start:end] for start, end in searched.spans(rule))
                phrased.extend(value for value in found if not value.isalpha() or len(value) > 7)
            return text

        _mapped(whole, collect)
        secrets += [value for value in phrased if value not in no_secrets]
        distinct = [s for s in dict.fromkeys(secrets) if not self._placeholder.search(s)][:MOST_SECRETS]
        again = [Rule("password", _spellings(secret)) for secret in sorted(distinct, key=len, reverse=True)]
        mobile = replace(MOBILE, accepts=lambda number: number not in amounts)
        personal = [mobile if rule is MOBILE else rule for rule in PERSONAL]
        rules = [*self._own, *KEYS, *again, *COMMANDS, *PHRASES, *personal]
        return _mapped(whole, lambda text: self._apply(rules, text, placeholder))

    def _apply(self, rules: list[Rule], text: str, placeholder: Placeholder) -> str:
        searched = Searched(text, self._placeholder)
        for _ in range(MOST_PASSES if text else 0):
            before = text
            for rule in rules:
                parts, position = [], 0
                for start, end in searched.spans(rule):
                    parts += [text[position:start], placeholder(rule.name, text[start:end])]
                    position = end
                if parts:
                    text = "".join([*parts, text[position:]])
                    searched = Searched(text, self._placeholder)
            if text == before:
                break
        return text


def _action_in(step: str) -> Action:
    """A plan's step as an action, so that "Click 'Password'" says where the next step types."""
    found = _STEP.fullmatch(step[:500])
    if found is None:
        if click := _UNQUOTED_CLICK.fullmatch(step):
            return Action("click", control=click["control"])
        if (typing := _UNQUOTED_TYPING.fullmatch(step)) and is_not_prose(typing["text"]):
            return Action("type", {"text": typing["text"]})
        stays = re.match(r"(?i)wait|take a screenshot|press ['\"]?ctrl\+a|select all|clear|等待", step)
        return Action("wait" if stays else "click")
    verb = found["verb"].lower()
    if verb in ("type", "enter", "输入"):
        return Action("click") if found["rest"] else Action("type", {"text": found["quoted"]})
    if verb == "press":
        return Action("press", {"keys": found["quoted"]})
    return Action("click", control=found["quoted"])


def _swapped(lesson: Lesson, swaps: Mapping[str, str], pattern: re.Pattern[str]) -> Lesson:
    return _mapped(lesson, lambda text: pattern.sub(lambda found: swaps.get(found[0], found[0]), text))


def _own_rule(name: str, pattern: object) -> Rule:
    label = "-".join(name.split())
    if not re.fullmatch(r"\w[\w-]{0,39}", label):
        raise ValueError(f"The mask pattern {name!r} needs a short name of letters, digits and hyphens")
    if not isinstance(pattern, str):
        raise ValueError(f"The mask pattern {name!r} must be text: put it in single quotes")
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"The mask pattern {name!r} is not a valid regular expression: {error}") from None
    if compiled.search("") or any(not match[0] for match in compiled.finditer("Some text, 42 中文")):
        raise ValueError(f"The mask pattern {name!r} matches the empty string")
    return Rule(label, compiled)


def _spellings(secret: str) -> re.Pattern[str]:
    """The secret as typed, as JSON and Python quote it, and without the braces that escape a key."""
    forms = {secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], re.sub(r"\{(.)\}", r"\1", secret)}
    pattern = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    if len(secret) < SHORTEST_SECRET:
        return re.compile(f"(?<=['\"“])(?:{pattern})(?=['\"”])")
    if len(secret) < 6 or secret.isalpha() or secret.isdigit():
        pattern = f"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])"
    # Inside an e-mail address it is left for the rule that masks the whole address.
    return re.compile(rf"(?<!@)(?:{pattern})(?![A-Za-z0-9._-]{{0,64}}@[A-Za-z0-9-]{{1,63}}\.[A-Za-z])")


def _replace_secret_arguments(value: object, replacement: Callable[[str], str], nested: bool = False) -> None:
    """Changes, in place, arguments with a name such as `password`."""
    if isinstance(value, list | tuple):
        for item in value:
            _replace_secret_arguments(item, replacement, nested=True)
    elif isinstance(value, dict):
        is_secret_field = nested and describes_a_secret_field(value)
        for key, item in value.items():
            if type(item) not in (str, int):
                _replace_secret_arguments(item, replacement, nested=True)
            elif str(item).strip() and (
                names_a_secret(str(key)) or (is_secret_field and key in TEXT_ARGUMENTS)
            ):
                value[key] = replacement(str(item))


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with every text changed."""
    if isinstance(value, str):
        return change(value)
    if type(value) is int and value >= 10**10:
        # A phone or card number that was logged as a number.
        return value if (text := change(str(value))) == str(value) else text
    if isinstance(value, list | tuple):
        return type(value)(_mapped(item, change) for item in value)
    if isinstance(value, dict):
        return _mapped_arguments(value, change)
    if isinstance(value, Frozen):
        return type(value)(**{k: item if k in _FIXED else _mapped(item, change) for k, item in value})
    if is_dataclass(value) and not isinstance(value, Attachment | type):
        names = [field.name for field in fields(value) if field.name not in _FIXED]
        return replace(value, **{name: _mapped(getattr(value, name), change) for name in names})
    return value


def _mapped_arguments(arguments: dict[Any, Any], change: Callable[[str], str]) -> dict[Any, Any]:
    copy: dict[Any, Any] = {}
    for key, item in arguments.items():
        # A key may be data, such as an address. Two that are masked alike both keep their values.
        name = key if str(key).isidentifier() and str(key).isascii() else _mapped(key, change)
        copy[f"{name} ({len(copy) + 1})" if name in copy else name] = _mapped(item, change)
    return copy
