from typing import Any

from django.conf import settings

from experiences.management.base import ProductCommand
from experiences.services import configuration, model_access
from experiences.services.errors import Refused
from experiences.services.retrieval import approved_index, pgvector
from experiences.summarizing import TemplateError


class Command(ProductCommand):
    help = "Make the home folder, secret, config.yaml and schema. Safe to repeat; upgrades too."
    may_upgrade = True

    def handle(self, *args: Any, **options: Any) -> None:
        config = configuration.current()
        try:
            model_access.templates(config)
        except TemplateError as error:
            raise Refused(str(error)) from error
        if approved_index.uses_pgvector():
            pgvector.table_id()  # So that a missing extension stops the start, not the first request.
        drafter = (
            config.endpoints[0].model if config.endpoints else "the built-in drafter (no model is named)"
        )
        self.stdout.write(f"Home folder: {settings.HOME}")
        self.stdout.write(f"Drafts are written by {drafter}.")
