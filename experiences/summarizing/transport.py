"""One request through the `openai` SDK, with its failures put in plain words."""

import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from experiences.summarizing.endpoint import AZURE_API_VERSION, DEFAULT_URLS, Endpoint
from experiences.summarizing.errors import ModelError
from experiences.summarizing.text import one_line

if TYPE_CHECKING:
    import openai

_STATUS_WORDS = {
    401: "the key was not accepted",
    402: "the account has no credit",
    403: "the key may not use this model",
    404: "the server knows no such model or address",
    408: "the server timed out",
    413: "the request was too large",
    429: "the rate limit or quota was reached",
}


class Refusal(ModelError):
    """The server answered with an error status."""

    def __init__(self, status: int, detail: str, retry_after: float | None) -> None:
        words = _STATUS_WORDS.get(status, "the server failed" if status >= 500 else "the request was refused")
        said = f": {one_line(detail, 300)}" if detail else ""
        transient = status in (408, 409, 429) or status >= 500
        super().__init__(f"{words} (HTTP {status}){said}", transient=transient, retry_after=retry_after)
        self.status = status
        self.detail = detail


def complete(endpoint: Endpoint, request: Mapping[str, Any], timeout: float) -> dict[str, Any]:
    """The body of the server's answer. It is read as plain JSON, since few servers fill in every field."""
    import openai

    address = endpoint.base_url or DEFAULT_URLS.get(endpoint.api_type, "")
    if not address:
        raise ModelError("API_BASE is missing")
    host = urlsplit(address).netloc.rpartition("@")[2]
    try:
        with _sdk(endpoint, address, timeout) as sdk:
            create = sdk.chat.completions.with_raw_response.create
            model = endpoint.deployment or endpoint.model
            response = _within(timeout, lambda: create(model=model, **request).http_response)
    # `from None`: the SDK's own message may quote the key.
    except (openai.APITimeoutError, TimeoutError):
        raise ModelError(f"{host} did not answer within {timeout:g} seconds", transient=True) from None
    except openai.APIConnectionError as error:
        cause = one_line(_without_key(str(error.__cause__ or error), endpoint), 200)
        raise ModelError(f"could not connect to {host}: {cause}", transient=True) from None
    except openai.APIStatusError as error:
        detail = _without_key(_detail(error.body), endpoint)
        raise Refusal(error.status_code, detail, retry_after(error.response.headers)) from None
    with suppress(ValueError):
        body = response.json()
        if isinstance(body, dict) and body.get("error") and not body.get("choices"):
            # Gateways report the failure of the model behind them with status 200.
            code = body["error"].get("code") if isinstance(body["error"], dict) else None
            detail = _without_key(_detail(body["error"]), endpoint)
            raise Refusal(code if isinstance(code, int) else 200, detail, retry_after(response.headers))
        if isinstance(body, dict):
            return body
    raise ModelError(f"{host} did not answer as an OpenAI-compatible server; its address usually ends in /v1")


def _within(seconds: float, call: Callable[[], Any]) -> Any:
    """The SDK's timeout is for silence, so an answer that trickles in would hold the caller for ever."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future.result(seconds)


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0.0)
    with suppress(KeyError, ValueError, OverflowError):
        moment = parsedate_to_datetime(headers["retry-after"])
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0.0)
    return None


def _sdk(endpoint: Endpoint, address: str, timeout: float) -> "openai.OpenAI":
    import openai

    # The SDK fills whatever is left out from the environment, which may hold another service's secrets.
    key = endpoint.api_key or "none"
    ambient = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n")]
    headers: dict[str, Any] = dict.fromkeys(
        ["OpenAI-Organization", "OpenAI-Project", *filter(None, ambient)], openai.omit
    )
    options: dict[str, Any] = {"api_key": key, "admin_api_key": "", "timeout": timeout, "max_retries": 0}
    if endpoint.api_type == "aoai":
        return openai.AzureOpenAI(
            azure_endpoint=address,
            api_version=endpoint.api_version or AZURE_API_VERSION,
            default_headers={**headers, "api-key": key},
            **options,
        )
    headers["Authorization"] = f"Bearer {key}"
    return openai.OpenAI(base_url=address, default_headers=headers, **options)


def _detail(body: object) -> str:
    if isinstance(body, dict):
        body = body.get("message") or body.get("detail") or body.get("error") or body
    text = str(body or "").strip()
    # A proxy's error page says no more than its status.
    return "" if text.startswith("<") else text


def _without_key(text: str, endpoint: Endpoint) -> str:
    # A stand-in such as "x" is no secret, and hiding it would garble the message.
    return text.replace(endpoint.api_key, "[key]") if len(endpoint.api_key) > 3 else text
