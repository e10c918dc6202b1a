"""The configured language model, with every call's use recorded."""

from functools import partial

from django.conf import settings

from experiences.config import Config
from experiences.models import Episode, ModelCall
from experiences.summarizing import Endpoint, ModelClient, Probe, Templates, Usage, probe

TEST_SECONDS = 40


def client(config: Config, episode: Episode | None = None) -> ModelClient | None:
    if not config.endpoints:
        return None
    record = partial(_record, episode)
    return ModelClient(
        config.endpoints, config.price_list, timeout=config.EXPERIENCE_MODEL_TIMEOUT, on_call=record
    )


def test(endpoint: Endpoint, config: Config) -> Probe:
    timeout = min(TEST_SECONDS, config.EXPERIENCE_MODEL_TIMEOUT)
    return probe(ModelClient([endpoint], config.price_list, timeout=timeout, on_call=partial(_record, None)))


def templates(config: Config) -> Templates:
    paths = (config.EXPERIENCE_PROMPT, config.EXPERIENCE_EXAMPLE_PROMPT, config.API_PROMPT)
    return Templates.load(*(settings.HOME / path if path else None for path in paths))


def _record(episode: Episode | None, usage: Usage) -> None:
    ModelCall.objects.create(
        episode=episode,
        model=usage.model[:200],
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=usage.cost,
    )
