"""Where a model is, as UFO's `APP_AGENT` block says it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import SplitResult, parse_qs, urlsplit

from experiences.lib.settings_files import with_tidy_names

AZURE_API_VERSION = "2024-10-21"
# Each type's OpenAI-compatible address, used when API_BASE is empty.
DEFAULT_URLS = {
    "openai": "https://api.openai.com/v1",
    "aoai": "",
    "qwen": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "deepseek": "https://api.deepseek.com/v1",
    "ollama": "http://localhost:11434/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "claude": "https://api.anthropic.com/v1",
    "custom": "",
}


@dataclass(frozen=True)
class Endpoint:
    model: str
    api_type: str = "openai"
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    api_version: str = ""
    deployment: str = ""
    visual: bool = True

    @classmethod
    def from_block(cls, block: Mapping[Any, Any]) -> Self:
        if not isinstance(block, Mapping):
            raise ValueError("must be a block of settings such as API_TYPE, API_MODEL and API_KEY")
        settings = with_tidy_names(block)
        api_type = _text(settings, "API_TYPE").lower() or "openai"
        if api_type not in DEFAULT_URLS:
            hint = " Azure works with a key, as aoai." if api_type.startswith("azure") else ""
            raise ValueError(f"API_TYPE is {api_type!r}; use one of {', '.join(DEFAULT_URLS)}.{hint}")
        url = _address(_text(settings, "API_BASE"), api_type)
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        model, version, deployment = _text(settings, "API_MODEL"), "", ""
        if api_type == "aoai":
            # Azure's portal shows one address that holds the deployment and the version too.
            path, _, rest = path.partition("/openai")
            in_path = rest.removeprefix("/deployments/") if rest.startswith("/deployments/") else ""
            deployment = _text(settings, "API_DEPLOYMENT_ID") or in_path or model
            in_query = parse_qs(url.query).get("api-version", [AZURE_API_VERSION])[0]
            version = _text(settings, "API_VERSION") or in_query
        elif api_type == "ollama" and path in ("", "/api", "/api/chat", "/api/generate"):
            path = "/v1"
        elif not path and url.netloc == urlsplit(DEFAULT_URLS[api_type]).netloc:
            path = urlsplit(DEFAULT_URLS[api_type]).path
        if not (model or deployment):
            raise ValueError("API_MODEL is missing: name the model to use")
        base_url = f"{url.scheme}://{url.netloc}{path}"
        key = _text(settings, "API_KEY")
        if not re.fullmatch("[ -~]*", key):
            raise ValueError("API_KEY holds a character that no key has; paste it again")
        hosted = api_type == "aoai" or (base_url == DEFAULT_URLS[api_type] and api_type != "ollama")
        if hosted and not key:
            raise ValueError(f"API_KEY is missing: {url.hostname} needs one")
        visual = _switch(settings, "VISUAL_MODE")
        return cls(model or deployment, api_type, base_url, key, version, deployment, visual)


def _text(settings: Mapping[str, Any], key: str) -> str:
    value = settings.get(key)
    if isinstance(value, Mapping | list):
        raise ValueError(f"{key} must be a single value")
    return "" if value is None else str(value).strip()


def _switch(settings: Mapping[str, Any], key: str) -> bool:
    value = _text(settings, key).lower()
    if value not in ("", "true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"{key} is {value!r}; use true or false")
    return value not in ("false", "no", "off", "0")


def _address(address: str, api_type: str) -> SplitResult:
    # UFO ignores API_BASE for some types, so OpenAI's address is often left in. It must not get their key.
    if api_type not in ("openai", "custom") and address.lower().startswith("https://api.openai.com"):
        address = ""
    address = address or DEFAULT_URLS[api_type]
    if not address:
        raise ValueError(f"API_BASE is missing: {api_type} needs the server's address")
    try:
        url = urlsplit(address)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", address):
        raise ValueError("API_BASE must be an address such as https://host/v1 or http://localhost:8080/v1")
    return url
