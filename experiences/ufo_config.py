"""The settings that we share with UFO, read from its own config folder."""

import logging
import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from experiences.lib.settings_files import read_settings, with_tidy_names

logger = logging.getLogger(__name__)

_NEW, _OLD = Path("config", "ufo"), Path("ufo", "config")
# A later file overrides an earlier one.
_OLD_FILES = ("config.yaml", "config_dev.yaml", "config_prices.yaml")
# Our name for a setting, and UFO's names for it. If a file has several, the first one wins.
_BLOCKS = {"APP_AGENT": ("ACTION_AGENT", "APP_AGENT"), "BACKUP_AGENT": ("BACKUP_AGENT",)}
_PATHS = {
    "EXPERIENCE_SAVED_PATH": ("EXPERIENCE_SAVED_PATH",),
    "EXPERIENCE_PROMPT": ("EXPERIENCE_PROMPT",),
    "EXPERIENCE_EXAMPLE_PROMPT": ("APPAGENT_EXAMPLE_PROMPT", "ACTION_SELECTION_EXAMPLE_PROMPT"),
    "API_PROMPT": ("API_PROMPT",),
}
_OTHERS = {name: (name,) for name in ("PRICES", "RAG_EXPERIENCE", "RAG_EXPERIENCE_RETRIEVED_TOPK")}
_NAMES = _BLOCKS | _PATHS | _OTHERS
_PLACEHOLDER = re.compile(r"^sk-[.x*]*$|\bYOUR[_ -]|^<.*>$", re.IGNORECASE)


def read_ufo_config(folder: Path) -> dict[str, Any]:
    """`folder` is UFO's own, or its config folder. Raises ValueError, naming the file and the cause."""
    root, files, deep = _locate(Path(folder).expanduser().resolve())
    values: dict[str, Any] = {}
    origins: dict[str, Path] = {}
    for path in files:
        found = _read(path)
        values = _merged(values, found) if deep else values | found
        origins |= dict.fromkeys(found, path)
    settings = {}
    for ours, theirs in _NAMES.items():
        name = next((name for name in theirs if values.get(name) not in (None, "")), None)
        try:
            if name and (value := _setting(ours, values[name], root)) is not None:
                settings[ours] = value
        except ValueError as error:
            raise ValueError(f"{origins[str(name)]}: {name} {error}.") from None
    return settings


def _locate(folder: Path) -> tuple[Path, list[Path], bool]:
    """UFO's root, its files from the weakest to the strongest, and whether blocks merge key by key."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name UFO's own folder, or its config folder.")
    root, new, old = folder, folder, folder
    for candidate in (folder, *folder.parents[:2]):
        places = (candidate / _NEW, candidate / _OLD)
        if any(place.is_relative_to(folder) and _yaml_files(place) for place in places):
            root, (new, old) = candidate, places
            break
    old_files = [file for name in _OLD_FILES for file in _yaml_files(old) if file.name.lower() == name]
    # The version of a copied config folder shows only in its file names.
    new_files = [] if new == old and old_files else _version_3_files(new)
    if new_files:
        return root, (_version_3_files(old) if old != new else []) + new_files, True
    if not old_files:
        raise ValueError(f"{folder} holds none of UFO's settings files, such as config.yaml or agents.yaml.")
    return root, old_files, False


def _yaml_files(folder: Path) -> list[Path]:
    files = [path for path in folder.glob("*.[yY][aA][mM][lL]") if not path.name.startswith("._")]
    return sorted(files, key=lambda path: path.name.lower())


def _version_3_files(folder: Path) -> list[Path]:
    files = [path for path in _yaml_files(folder) if not path.stem.endswith(("_dev", "_test", "_prod"))]
    stage = os.environ.get("UFO_ENV", "production")
    overrides = [folder / f"{path.stem}_{stage}.yaml" for path in files if stage != "production"]
    return files + [path for path in overrides if path.is_file()]


def _read(path: Path) -> dict[str, Any]:
    return {
        name: with_tidy_names(value) if isinstance(value, dict) and name.endswith("_AGENT") else value
        for name, value in read_settings(path).items()
        if any(name in theirs for theirs in _NAMES.values())
    }


def _merged(weak: dict[str, Any], strong: dict[str, Any], levels: int = 3) -> dict[str, Any]:
    both = [name for name in strong if isinstance(weak.get(name), dict) and isinstance(strong[name], dict)]
    return weak | strong | {name: _merged(weak[name], strong[name], levels - 1) for name in both if levels}


def _setting(name: str, value: Any, root: Path) -> Any:
    if name in _BLOCKS:
        return _block(value)
    return _path(_expanded(value), root) if name in _PATHS else _expanded(value)


def _expanded(value: Any) -> Any:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise ValueError(f"uses {found[0]}, which is not set in the environment")
        return os.environ[found[1]]

    return re.sub(r"\$\{(\w+)\}", variable, value).strip() if isinstance(value, str) else value


def _block(value: Any) -> dict[str, Any] | None:
    """A model's settings, or None if they are still UFO's placeholders or only UFO can log in."""
    if not isinstance(value, dict):
        raise ValueError("must be a block of settings such as API_TYPE, API_MODEL and API_KEY")
    if str(value.get("API_TYPE")).strip().lower() == "azure_ad":
        logger.warning("UFO's settings name a model with azure_ad, which only UFO can call. It is ignored.")
        return None
    block = {name: _expanded(item) for name, item in value.items()}
    unfilled = {name for name, item in block.items() if isinstance(item, str) and _PLACEHOLDER.search(item)}
    # A model on one's own network needs no key, so people leave the template's in.
    keyless = str(block.get("API_TYPE")).lower() == "ollama" or str(block.get("API_BASE")).startswith(
        "http://"
    )
    if unfilled & {"API_BASE", "API_MODEL"} or ("API_KEY" in unfilled and not keyless):
        return None
    return {name: item for name, item in block.items() if name not in unfilled}


def _path(value: Any, root: Path) -> str | None:
    if not isinstance(value, str):
        raise ValueError("must be a path")
    if re.search(r"[\x00-\x1f]", value):
        raise ValueError(
            "holds a backslash that YAML read as an escape; use single quotes or forward slashes"
        )
    if os.name != "nt" and PureWindowsPath(value).drive and not value.startswith("/"):
        logger.warning("UFO's settings name %s, which only Windows can open. It is ignored.", value)
        return None
    return str(root / Path(value.replace("\\", "/")).expanduser())
