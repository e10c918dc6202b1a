"""A plan's steps, read back from the words that the built-in drafter gives them."""

import re
from dataclasses import dataclass

_REPEATED = re.compile(r"(.*) \((\d+) times\)", re.DOTALL)
_HOW_TYPED = r"(?: on a new line)?(?:, replacing its text)?(?: and press Enter)?"
_FORMS = [
    ("click", r"Click '(?P<control>.*)'"),
    ("type", rf"Type '(?P<value>.*)' into '(?P<control>.*)'{_HOW_TYPED}"),
    ("type", rf"Type '(?P<value>.*)'{_HOW_TYPED}"),
    ("select", r"Select(?: '(?P<control>.*)')? \(option: '(?P<value>.*)'\)"),
]


@dataclass(frozen=True)
class Step:
    # "click", "type" or "select". Any other step is "unknown".
    action: str
    control: str = ""
    value: str = ""

    def as_logged(self) -> dict[str, object]:
        """As a step of a plain session."""
        arguments = {"type": {"text": self.value}, "select": {"option": self.value}}.get(self.action, {})
        return {"action": self.action, "control": self.control, "arguments": arguments}

    def __str__(self) -> str:
        return " ".join([self.action, *(repr(text) for text in (self.value, self.control) if text)])


def read(texts: list[str]) -> list[Step]:
    steps = []
    for text in texts:
        repeated = _REPEATED.fullmatch(text)
        steps += [_step(repeated[1])] * int(repeated[2]) if repeated else [_step(text)]
    return steps


def typed_in(texts: list[str]) -> list[Step]:
    return [step for step in read(texts) if step.action == "type"]


def _step(text: str) -> Step:
    for action, form in _FORMS:
        if found := re.fullmatch(form, text, re.DOTALL):
            return Step(action, **found.groupdict(default=""))
    return Step("unknown", value=text)
