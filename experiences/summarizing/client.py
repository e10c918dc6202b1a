"""Asks a model until there is a usable answer: adapt to the server, repair once, then try the backup."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from experiences.lib.textfiles import storable
from experiences.summarizing.endpoint import Endpoint
from experiences.summarizing.errors import ModelError, ReplyError
from experiences.summarizing.text import shorten
from experiences.summarizing.transport import Refusal, complete
from experiences.summarizing.usage import Usage, usage_of

T = TypeVar("T")
Message = dict[str, Any]
# Makes the messages, given whether images may be sent and how many characters of data.
Build = Callable[[bool, int], list[Message]]

BUDGET = 24_000
SMALLEST_BUDGET = 3_000
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long|input (length|token)")
_NO_IMAGES = re.compile(r"image|vision|multi-?modal")
_SIGNS = {
    "response_format": ("response_format", "json_object", "json mode", "structured output"),
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens",),
    "max_completion_tokens": ("max_completion_tokens",),
}


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    model: str
    # Whether the model had to be asked a second time.
    repaired: bool
    raw_reply: str


@dataclass
class _Request:
    visual: bool
    options: dict[str, Any]
    budget: int = BUDGET

    def give_way(self, refusal: Refusal) -> bool:
        """Drop the part of the request that the server refused. False if there is nothing to drop."""
        if refusal.status not in (400, 404, 413, 415, 422, 500, 501):
            return False
        detail = refusal.detail.lower()
        if refusal.status == 413 or _TOO_LONG.search(detail):
            self.visual, self.budget = False, self.budget // 2
            self.options.pop("max_tokens", None)
            return self.budget >= SMALLEST_BUDGET
        if self.visual and _NO_IMAGES.search(detail):
            self.visual = False
            return True
        for option, signs in _SIGNS.items():
            if option in self.options and any(sign in detail for sign in signs):
                value = self.options.pop(option)
                if option == "max_tokens" and "max_completion_tokens" in detail:
                    # These models count their hidden reasoning as output, so the limit is set higher.
                    self.options["max_completion_tokens"] = value * 4
                return True
        if refusal.status in (400, 415, 422) and (self.visual or self.options):
            # It did not say what it dislikes, so try the plainest request there is.
            self.visual, self.options = False, {}
            return True
        return False


class ModelClient:
    """Never sleeps and never retries a transient failure: the caller decides when to come back."""

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        prices: Mapping[str, Any] | None = None,
        *,
        timeout: float = 120,
        on_call: Callable[[Usage], None] | None = None,
        max_output_tokens: int = 4096,
    ) -> None:
        if not endpoints:
            raise ValueError("No model is named")
        self.endpoints = list(endpoints)
        self.prices = prices or {}
        self.timeout = timeout
        self.on_call = on_call
        self.max_output_tokens = max_output_tokens

    def ask(self, build: Build, parse: Callable[[str], T]) -> Answer[T]:
        """The first reply that `parse` accepts. It rejects one by raising ReplyError."""
        failures: list[tuple[str, ModelError]] = []
        for endpoint in self.endpoints:
            try:
                return self._ask(endpoint, build, parse)
            except ModelError as error:
                failures.append((endpoint.model, error))
        waits = [error.retry_after for _, error in failures if error.retry_after is not None]
        raise ModelError(
            storable(" Backup ".join(f"{model}: {str(error).rstrip('.')}." for model, error in failures)),
            transient=any(error.transient for _, error in failures),
            retry_after=max(waits, default=None),
        )

    def _ask(self, endpoint: Endpoint, build: Build, parse: Callable[[str], T]) -> Answer[T]:
        options = {"response_format": {"type": "json_object"}, "temperature": 0}
        request = _Request(endpoint.visual, {**options, "max_tokens": self.max_output_tokens})
        repair: list[Message] = []
        while True:
            text, finish_reason = self._call(endpoint, request, build, repair)
            try:
                if finish_reason == "length":
                    raise ReplyError("it was cut off at the length limit")
                if finish_reason == "content_filter":
                    raise ReplyError("the provider's content filter stopped it")
                return Answer(parse(text), endpoint.model, bool(repair), text)
            except ReplyError as error:
                if repair:
                    raise ModelError(f"the reply was unusable, also when asked again: {error}") from None
                again = f"That reply cannot be used: {error}. Send one short, complete JSON object as asked."
                repair = [
                    {"role": "assistant", "content": shorten(text, 4000) or "(nothing)"},
                    {"role": "user", "content": again},
                ]

    def _call(
        self, endpoint: Endpoint, request: _Request, build: Build, repair: list[Message]
    ) -> tuple[str, object]:
        while True:
            messages = storable([*build(request.visual, request.budget), *repair])
            try:
                body = complete(endpoint, {"messages": messages, **request.options}, self.timeout)
            except Refusal as refusal:
                if not request.give_way(refusal):
                    raise
            else:
                if self.on_call:
                    self.on_call(usage_of(endpoint, body.get("usage"), self.prices))
                return _first_choice(body)


def _first_choice(body: dict[str, Any]) -> tuple[str, object]:
    try:
        choice = body["choices"][0]
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        return storable(str(content)), choice.get("finish_reason")
    except (LookupError, TypeError, AttributeError):
        return "", None
