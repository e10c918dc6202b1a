"""The configured language model, with every call's use recorded."""

from django.conf import settings

from experiences.config import Config
from experiences.models import Episode, ModelCall
from experiences.summarizing import ModelClient, Templates, Usage


def client(config: Config, episode: Episode | None = None) -> ModelClient | None:
    def record(usage: Usage) -> None:
        ModelCall.objects.create(
            episode=episode,
            model=usage.model[:200],
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost=usage.cost,
        )

    if not config.endpoints:
        return None
    return ModelClient(
        config.endpoints, config.price_list, timeout=config.EXPERIENCE_MODEL_TIMEOUT, on_call=record
    )


def templates(config: Config) -> Templates:
    paths = (config.EXPERIENCE_PROMPT, config.EXPERIENCE_EXAMPLE_PROMPT, config.API_PROMPT)
    return Templates.load(*(settings.HOME / path if path else None for path in paths))
