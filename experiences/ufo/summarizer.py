"""UFO's ExperienceSummarizer, on the prompts, client and drafters of the web app."""

import copy
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiences import home
from experiences.lesson import Lesson
from experiences.readers.records import ReadError
from experiences.summarizing import (
    ModelClient,
    ModelError,
    Templates,
    Usage,
    draft_builtin,
    draft_with_model,
    messages,
    parse_reply,
)
from experiences.summarizing.client import Message
from experiences.ufo import updating
from experiences.ufo.partitions import Partition, episode_of, read_partitions
from experiences.ufo.records import Record, bulleted, to_record

if TYPE_CHECKING:
    from experiences.config import Config


class ExperienceSummarizer:
    def __init__(
        self,
        is_visual: bool = True,
        prompt_template: str | Path | None = None,
        example_prompt_template: str | Path | None = None,
        api_prompt_template: str | Path | None = None,
        *,
        client: ModelClient | None = None,
    ) -> None:
        """Without `client`, the model is the one that the server's settings name, if any."""
        self.is_visual = is_visual
        self.prompt_template = prompt_template
        self.example_prompt_template = example_prompt_template
        self.api_prompt_template = api_prompt_template
        self.templates = Templates.load(prompt_template, example_prompt_template, api_prompt_template)
        # Each partition that gave no summary in the last call of get_summary_list, with its error.
        self.failures: list[tuple[Partition, Exception]] = []
        self._given_client = client

    @cached_property
    def client(self) -> ModelClient | None:
        if self._given_client:
            return self._given_client
        config = _server_config()
        if not config.endpoints:
            return None
        return ModelClient(config.endpoints, config.price_list, timeout=config.EXPERIENCE_MODEL_TIMEOUT)

    def build_prompt(self, log_partition: Partition) -> list[Message]:
        return messages(episode_of(log_partition), self.templates, self.is_visual)

    def get_summary(self, prompt_message: list[Message]) -> tuple[Record, float]:
        """Raises ModelError when no model is named, or none gives a usable reply."""
        calls: list[Usage] = []
        client = self._metered(calls)
        if not client:
            raise ModelError("No model is named. Set EXPERIENCE_MODEL, or APP_AGENT in config.yaml.")
        reply = client.ask(
            lambda visual, _: prompt_message if visual else list(map(_without_images, prompt_message)),
            lambda text: parse_reply(text, self.templates),
        ).value
        example = Lesson(request="", first_step=reply.first_step).example | {"Plan": reply.plan}
        return {"example": example, "Tips": bulleted(reply.tips)}, _cost(calls)

    def get_summary_list(self, logs: Iterable[Partition]) -> tuple[list[Record], float]:
        """A partition that fails gives a warning and an item in `failures`. If all fail, it is an error."""
        calls: list[Usage] = []
        client = self._metered(calls)
        summaries, self.failures = [], []
        for number, partition in enumerate(logs, 1):
            try:
                episode = episode_of(partition)
                lesson = (
                    draft_with_model(episode, client, self.templates).lesson
                    if client
                    else draft_builtin(episode)
                )
            except (ModelError, ReadError) as error:
                self.failures.append((partition, error))
                request = partition.get("subtask") or partition.get("request")
                warnings.warn(f"Partition {number} ({request}) was not summarised. {error}", stacklevel=2)
            else:
                summaries.append(to_record(lesson, 2))
        if self.failures and not summaries:
            raise self.failures[0][1]
        return summaries, _cost(calls)

    def _metered(self, calls: list[Usage]) -> ModelClient | None:
        if not (original := self.client):
            return None

        def record(usage: Usage) -> None:
            calls.append(usage)
            if original.on_call:
                original.on_call(usage)

        client = copy.copy(original)
        client.endpoints = [replace(e, visual=e.visual and self.is_visual) for e in original.endpoints]
        client.on_call = record
        return client

    @staticmethod
    def read_logs(log_path: str | Path) -> list[dict[str, Any]]:
        """One partition for each episode. Raises ReadError when nothing can be read."""
        return read_partitions(Path(log_path))

    @staticmethod
    def create_or_update_yaml(summaries: updating.Summaries, yaml_path: str | Path) -> None:
        updating.add_to_yaml(summaries, Path(yaml_path))

    @staticmethod
    def create_or_update_vector_db(summaries: updating.Summaries, db_path: str | Path) -> None:
        updating.add_to_index(summaries, Path(db_path))


def _server_config() -> "Config":
    from experiences.config import load

    return load(home.folder())


def _without_images(message: Message) -> Message:
    if not isinstance(message.get("content"), list):
        return message
    return message | {"content": "\n".join(part["text"] for part in message["content"] if "text" in part)}


def _cost(calls: list[Usage]) -> float:
    """Always a number, since callers add it up."""
    if unknown := sorted({call.model for call in calls if call.cost is None}):
        warnings.warn(
            f"The cost of calling {', '.join(unknown)} is unknown and was left out of the total: "
            "PRICES does not list it, or its server counts no tokens.",
            stacklevel=3,
        )
    return sum((call.cost or 0.0 for call in calls), 0.0)
