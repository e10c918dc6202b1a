"""One tiny request, to tell whether a model can be used."""

import base64
import io
import json
from dataclasses import dataclass

from PIL import Image

from experiences.summarizing.client import Message, ModelClient
from experiences.summarizing.errors import ReplyError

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

    return Probe(client.ask(build, _some_json).model, sent_image[-1])


def _some_json(reply: str) -> object:
    try:
        return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
    except ValueError:
        raise ReplyError("it holds no JSON object") from None


def _blank() -> str:
    image = io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(image, "PNG")
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
