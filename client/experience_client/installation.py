"""A UFO folder's version and settings, read without running any of it."""

import ast
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from experience_client.errors import ClientError
from experience_client.yamltext import TooMuchYaml, load_yaml

_NAMES = (
    "RAG_EXPERIENCE",
    "RAG_EXPERIENCE_RETRIEVED_TOPK",
    "RAG_DEMONSTRATION",
    "SAVE_EXPERIENCE",
    "EXPERIENCE_SAVED_PATH",
    "ACTION_SEQUENCE",
)


@dataclass(frozen=True)
class Installation:
    folder: Path
    # 1: up to v1.2.0. 2: v1.2.1 and v2. 3: v3.
    version: int
    settings: dict[str, Any]
    # The file that each setting came from.
    sources: dict[str, str]

    @property
    def save_experience(self) -> str:
        return str(self.settings.get("SAVE_EXPERIENCE") or "").lower()

    @property
    def store(self) -> Path:
        return self.folder / str(self.settings.get("EXPERIENCE_SAVED_PATH") or "vectordb/experience")

    def advice(self, name: str, value: object) -> str:
        usual = "config/ufo/rag.yaml" if self.version == 3 else "ufo/config/config.yaml"
        return f"Set {name}: {value} in {self.sources.get(name, usual)}."

    def why_no_retrieval(self) -> str:
        if not self.settings.get("RAG_EXPERIENCE"):
            return f"UFO does not ask for experiences. {self.advice('RAG_EXPERIENCE', True)}"
        if str(self.settings.get("RAG_EXPERIENCE_RETRIEVED_TOPK")) == "0":
            return f"UFO asks for no experiences. {self.advice('RAG_EXPERIENCE_RETRIEVED_TOPK', 5)}"
        return ""


def is_ufo(folder: Path) -> bool:
    return (folder / "ufo" / "__main__.py").is_file()


def inspect(folder: Path) -> Installation:
    if not is_ufo(folder):
        raise ClientError(f"UFO is not in {folder}. Run this where you would run 'python -m ufo'.")
    version = _version(folder)
    settings: dict[str, Any] = {name: os.environ[name] for name in _NAMES if name in os.environ}
    sources = {}
    for path in _settings_files(folder, version):
        for name, value in _read_yaml(path).items():
            if name in _NAMES:
                settings[name] = (
                    os.path.expandvars(value) if version == 3 and isinstance(value, str) else value
                )
                sources[name] = path.relative_to(folder).as_posix()
    return Installation(folder, version, settings, sources)


def _version(folder: Path) -> int:
    """UFO states its version nowhere, so go by what its retrieval returns."""
    source = folder / "ufo/agents/agent/app_agent.py"
    try:
        nodes = ast.walk(ast.parse(source.read_bytes() if source.is_file() else b""))
    except SyntaxError as error:
        raise ClientError(f"This Python cannot read {source}: {error}.") from error
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name == "rag_experience_retrieve":
            if (folder / "config/ufo").is_dir() or (folder / "config/config_loader.py").is_file():
                return 3
            returned = [inner.value for inner in ast.walk(node) if isinstance(inner, ast.Return)]
            return 1 if any(isinstance(value, ast.Tuple) for value in returned) else 2
    raise ClientError(
        "This UFO has no AppAgent.rag_experience_retrieve, so it cannot be given experiences; v0.2.1 to v3 "
        "can. 'experience-client push logs' still sends its runs."
    )


def _settings_files(folder: Path, version: int) -> list[Path]:
    """A later file overrides an earlier one."""
    paths = [folder / "ufo/config/config.yaml", folder / "ufo/config/config_dev.yaml"]
    if version == 3:
        paths = []
        stage = os.environ.get("UFO_ENV", "production")
        for place in (folder / "ufo/config", folder / "config/ufo"):
            found = sorted(place.glob("*.yaml"))
            usual = [path for path in found if not path.stem.endswith(("_dev", "_test", "_prod"))]
            paths += usual + [place / f"{path.stem}_{stage}.yaml" for path in usual if stage != "production"]
    return [path for path in paths if path.is_file()]


def _read_yaml(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    try:
        # Comments in a Windows code page must not hide the settings.
        values = load_yaml(content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))
    except TooMuchYaml as error:
        raise ClientError(f"{path}: {error.problem}.") from None
    except yaml.YAMLError as error:
        # The error's own text quotes the line, which may hold an API key.
        place = getattr(error, "problem_mark", None)
        raise ClientError(
            f"{path} is not valid YAML{f' at line {place.line + 1}' if place else ''}."
        ) from None
    return values if isinstance(values, dict) else {}
