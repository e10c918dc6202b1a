"""Draw mock application windows in Chromium, and measure their controls."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import yaml
from PIL import Image
from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT = 1200, 750
PALETTE_SIZE = 112
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def load_yaml(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


APPS = load_yaml(HERE / "apps.yaml")


@dataclass(frozen=True)
class Control:
    name: str
    kind: str
    label: str
    box: list[int]


def window_title(screen: dict[str, Any]) -> str:
    return f"{screen['title']} - {screen['product']}"


def save_with_palette(png: bytes, path: Path) -> None:
    """Pillow's own quantisers either tint the flat greys or drop the icons' rare colours."""
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")).view(np.uint32).ravel()
    packed, inverse, counts = np.unique(pixels, return_inverse=True, return_counts=True)
    colours = packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(int)
    distance = np.full(len(colours), np.inf)
    nearest = np.zeros(len(colours), np.uint8)
    palette: list[int] = []
    for index in range(PALETTE_SIZE):
        # Add the colour that the palette needs most: a common one that is far from those already in it.
        colour = colours[np.argmax(distance * counts) if index else np.argmax(counts)]
        palette += colour.tolist()
        to_colour = ((colours - colour) ** 2).sum(axis=1)
        nearest[to_colour < distance] = index
        distance = np.minimum(distance, to_colour)
    image = Image.frombytes("P", (WIDTH, HEIGHT), nearest[inverse].tobytes())
    image.putpalette(palette)
    image.save(path, optimize=True)


class Camera:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(HERE / "templates"), autoescape=True
        )
        self.templates.globals["icons"] = load_yaml(HERE / "icons.yaml")

    def photograph(self, screen: dict[str, Any], path: Path) -> None:
        template = self.templates.get_template(screen["template"])
        self.page.set_content(template.render(screen, window_title=window_title(screen)))
        save_with_palette(self.page.screenshot(), path)

    def measure(self, name: str) -> Control:
        """Find a control on the screen last photographed. Of several, the last drawn is on top."""
        controls = self.page.evaluate("listControls()")
        for number, (found, kind, box) in reversed(list(enumerate(controls, start=1))):
            if found == name:
                return Control(name, kind, str(number), box)
        raise LookupError(f"No control named {name!r} in {self.page.title()}")


@contextmanager
def open_camera() -> Iterator[Camera]:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield Camera(browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}))
