"""What a call used and cost. What is not known is None."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from experiences.summarizing.endpoint import Endpoint


@dataclass(frozen=True)
class Usage:
    model: str
    input_tokens: int | None
    output_tokens: int | None
    # In US dollars.
    cost: float | None


def usage_of(endpoint: Endpoint, reported: object, prices: Mapping[str, Any]) -> Usage:
    counts = reported if isinstance(reported, dict) else {}
    read, written = _count(counts.get("prompt_tokens")), _count(counts.get("completion_tokens"))
    total = _count(counts.get("total_tokens"))
    if read and total and total > read + (written or 0):
        # Gemini bills its thinking as output, but counts it only in the total.
        written = total - read
    if read is None or written is None:
        return Usage(endpoint.model, read, written, None)
    return Usage(endpoint.model, read, written, price_of(endpoint, prices, read, written))


def price_of(
    endpoint: Endpoint, prices: Mapping[str, Any], input_tokens: int, output_tokens: int
) -> float | None:
    """US dollars for one call, or None if the price is not known. Some models charge long calls more."""
    cost = _listed_cost(endpoint, input_tokens, output_tokens, prices)
    return _public_cost(endpoint, input_tokens, output_tokens) if cost is None else cost


def _count(value: object) -> int | None:
    # A server that does not count tokens reports 0, which means unknown.
    return value if isinstance(value, int) and value > 0 else None


def _listed_cost(endpoint: Endpoint, read: int, written: int, prices: Mapping[str, Any]) -> float | None:
    listed = {str(name).strip().lower(): price for name, price in prices.items()}
    providers = ["azure" if endpoint.api_type == "aoai" else endpoint.api_type]
    if endpoint.is_ollama:
        providers.insert(0, "ollama")
    for name in (*(f"{provider}/{endpoint.model}" for provider in providers), endpoint.model):
        with suppress(KeyError, TypeError, ValueError):
            price = listed[name.lower()]
            cost = (read * float(price["input"]) + written * float(price["output"])) / 1000
            if math.isfinite(cost) and cost >= 0:
                return cost
    return None


def _public_cost(endpoint: Endpoint, read: int, written: int) -> float | None:
    if endpoint.is_ollama:
        # One's own machine charges nothing. What Ollama's cloud charges is not in the table.
        in_cloud = endpoint.model.endswith("cloud") or urlsplit(endpoint.base_url).hostname == "ollama.com"
        return None if in_cloud else 0.0
    import genai_prices

    tokens = genai_prices.Usage(input_tokens=read, output_tokens=written)
    for address in (endpoint.base_url or None, None):
        with suppress(LookupError, ValueError):
            price = genai_prices.calc_price(tokens, endpoint.model, provider_api_url=address)
            return float(price.total_price) or None
    return None
