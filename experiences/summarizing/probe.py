"""One tiny request, to tell whether a model can be used."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from experiences.summarizing.client import Message, ModelClient
from experiences.summarizing.reply import json_object

QUESTION = 'This is a connection test. Reply with this JSON object and nothing else: {"ready": true}'


@dataclass(frozen=True)
class Probe:
    model: str
    took_images: bool


def probe(client: ModelClient) -> Probe:
    """Raises ModelError, as drafting would."""
    sent_image: list[bool] = []

    def build(visual: bool, budget: int) -> list[Message]:
        sent_image.append(visual)
        parts = [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {"url": _blank()}}]
        return [{"role": "user", "content": parts if visual else QUESTION}]

    return Probe(client.ask(build, json_object).model, sent_image[-1])


def blank_png() -> bytes:
    image = io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(image, "PNG")
    return image.getvalue()


def _blank() -> str:
    return f"data:image/png;base64,{base64.b64encode(blank_png()).decode()}"
