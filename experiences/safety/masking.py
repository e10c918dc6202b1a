"""Replaces secrets and personal data with readable placeholders."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from experiences.lesson import Frozen, Lesson
from experiences.readers.records import Action, Attachment, EpisodeRecord
from experiences.safety.passwords import PHRASES, names_a_secret, typed_secrets
from experiences.safety.rules import KEYS, PERSONAL, REFERENCE_BEFORE, Rule

T = TypeVar("T")

PASSWORD = "<password>"
# What stands for a blank while a run is drafted. It holds nothing, so it is never masked.
_BLANK = re.compile(r"<blank-\d+>")
# A shorter secret, such as "1", is masked elsewhere only in quotes.
SHORTEST_SECRET = 3
# Masking one value can make the next one match a rule, so the rules run several times.
MOST_PASSES = 5
MOST_SECRETS = 200
# Fields that hold one of a few fixed words.
_FIXED = ("outcome", "outcome_source", "status", "kind", "control_label", "control_type", "name", "letters")
# Chinese input methods type these; the swap keeps every position.
_HALF_WIDTH = str.maketrans("０１２３４５６７８９＠＋－．\u00a0\u3000", "0123456789@+-.  ")

# Makes the placeholder for a secret, from the name of its rule and its text.
Placeholder = Callable[[str, str], str]


def _plain(name: str, secret: str) -> str:
    return f"<{name}>"


def unnumbered(whole: T) -> T:
    """A text or a record from `Masker.episode_numbered`, with ordinary placeholders."""
    return _mapped(whole, lambda text: re.sub(r"(<\w[\w-]*?)0n\d+>", r"\1>", text) if "0n" in text else text)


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
        lesson = lesson.model_copy(deep=True)
        step = lesson.first_step
        return self._masked(lesson, [Action(step.function, step.args, step.control_text)])

    def _masked(self, whole: T, actions: list[Action], placeholder: Placeholder = _plain) -> T:
        """`actions` share their arguments with `whole`, which must be a copy."""
        secrets = []
        for action, key, secret in list(typed_secrets(actions)):
            if not self._placeholder.search(secret):
                secrets.append(secret)
                action.arguments[key] = _alone(secret).sub(
                    placeholder("password", secret), str(action.arguments[key])
                )
        for action in actions:
            secrets += _take_secret_arguments(action.arguments, placeholder)

        phrased: list[str] = []
        # Masking these everywhere would only garble the text: the word itself, and names that code calls.
        no_secrets = {"password"}

        def collect(text: str) -> str:
            no_secrets.update(re.findall(r"\b([A-Za-z_]+)\(", text))
            for rule in PHRASES:
                # A short ordinary word may be no password at all, so it is masked only where it stands.
                found = (text[start:end] for start, end in self._spans(rule, text))
                phrased.extend(value for value in found if not value.isalpha() or len(value) > 7)
            return text

        _mapped(whole, collect)
        secrets += [value for value in phrased if value not in no_secrets]
        distinct = [s for s in dict.fromkeys(secrets) if not self._placeholder.search(s)][:MOST_SECRETS]
        known = [Rule("password", _spellings(secret)) for secret in sorted(distinct, key=len, reverse=True)]
        rules = [*self._own, *KEYS, *known, *PHRASES, *PERSONAL]
        return _mapped(whole, lambda text: self._apply(rules, text, placeholder))

    def _apply(self, rules: list[Rule], text: str, placeholder: Placeholder) -> str:
        for _ in range(MOST_PASSES if text else 0):
            before = text
            for rule in rules:
                parts, position = [], 0
                for start, end in self._spans(rule, text):
                    parts += [text[position:start], placeholder(rule.name, text[start:end])]
                    position = end
                text = "".join([*parts, text[position:]])
            if text == before:
                break
        return text

    def _spans(self, rule: Rule, text: str) -> Iterator[tuple[int, int]]:
        """What the rule would mask. It looks only between placeholders, so that none is masked again."""
        if rule.name in ("phone", "card", "id-number", "email") and not text.isascii():
            text = text.translate(_HALF_WIDTH)
        group = rule.pattern.groupindex.get("value", 0)
        edges = [0, *(edge for found in self._placeholder.finditer(text) for edge in found.span()), len(text)]
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            for match in rule.pattern.finditer(text, left, right):
                start, end = match.span(group)
                if start == end or not rule.accepts(match[group]):
                    continue
                is_number = rule in PERSONAL and rule.name in ("phone", "card")
                if not (is_number and REFERENCE_BEFORE.search(text, max(start - 30, 0), start)):
                    yield start, end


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


def _alone(secret: str) -> re.Pattern[str]:
    """The secret, but not inside a key code such as {ENTER} or a placeholder."""
    return re.compile(rf"{re.escape(secret)}(?![A-Za-z_]*\}}|[a-z]*>)|^{re.escape(secret)}")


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


def _take_secret_arguments(value: object, placeholder: Placeholder) -> list[str]:
    """Masks, in place, arguments with a name such as `password`, and returns what they held."""
    if isinstance(value, list | tuple):
        return [secret for item in value for secret in _take_secret_arguments(item, placeholder)]
    if not isinstance(value, dict):
        return []
    secrets = []
    for key, item in value.items():
        if type(item) in (str, int) and str(item).strip() and names_a_secret(str(key)):
            secrets.append(str(item))
            value[key] = item if _BLANK.fullmatch(str(item)) else placeholder("password", str(item))
        else:
            secrets += _take_secret_arguments(item, placeholder)
    return secrets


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
