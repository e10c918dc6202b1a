"""Where a rule matches in one text. What several rules need of that text is worked out once."""

import re
from collections.abc import Iterator
from functools import cached_property
from string import ascii_letters, digits

from experiences.safety.rules import COVERED, Rule

Span = tuple[int, int]

# No rule with a cue matches further than this from it.
REACH = 600
# Chinese input methods type these; the swap keeps every position.
_HALF_WIDTH = {ord(sign) + 0xFEE0: sign for sign in f"{ascii_letters}{digits}@+-."} | {0xA0: " ", 0x3000: " "}


class Searched:
    def __init__(self, text: str, placeholder: re.Pattern[str]) -> None:
        self.text = text
        self._placeholder = placeholder
        self._near: dict[int, list[Span]] = {}

    def spans(self, rule: Rule) -> Iterator[Span]:
        """What the rule would mask. That is never a placeholder, so none is masked again."""
        if rule.cue:
            parts = self._parts_near(rule.cue)
            text = self._covered if parts else ""
        else:
            parts = self._between_placeholders
            text = self._half_width if rule.name in ("phone", "card", "id-number", "email") else self.text
        group = rule.pattern.groupindex.get("value", 0)
        for left, right in parts:
            for match in rule.pattern.finditer(text, left, right):
                value = match[group]
                if value and not (rule.cue and COVERED in value) and rule.accepts(value) and rule.fits(match):
                    yield match.span(group)

    @cached_property
    def _half_width(self) -> str:
        return self.text if self.text.isascii() else self.text.translate(_HALF_WIDTH)

    @cached_property
    def _between_placeholders(self) -> list[Span]:
        edges = [0, *(edge for found in self._placeholder.finditer(self.text) for edge in found.span())]
        return list(zip(edges[::2], [*edges[1::2], len(self.text)], strict=True))

    @cached_property
    def _covered(self) -> str:
        return self._placeholder.sub(_cover, self._half_width)

    def _parts_near(self, cue: re.Pattern[str]) -> list[Span]:
        if id(cue) not in self._near:
            parts: list[Span] = []
            # İ is the one letter that is longer in lower case.
            for found in cue.finditer(self.text.replace("İ", "i").lower()):
                start = max(found.start() - REACH, 0)
                if parts and start <= parts[-1][1]:
                    start = parts.pop()[0]
                parts.append((start, found.end() + REACH))
            self._near[id(cue)] = parts
        return self._near[id(cue)]


def _cover(placeholder: re.Match[str]) -> str:
    """In XML, <password> opens an element whose text is the secret, so that one stays in sight."""
    after = placeholder.string[placeholder.end() : placeholder.end() + 140]
    opens = placeholder[0] == "<password>" and re.match(r"[^<>]+</password>", after)
    return placeholder[0] if opens else COVERED * len(placeholder[0])
