from collections.abc import Iterable

from django.db import models

from experiences.lesson import application_key

LONGEST_NAME = 200


class ApplicationQuerySet(models.QuerySet["Application"]):
    def named(self, names: Iterable[str]) -> list["Application"]:
        """The applications with these names, made where they are new."""
        by_key = {application_key(name)[:LONGEST_NAME]: name[:LONGEST_NAME] for name in names}
        return [
            self.get_or_create(key=key, defaults={"name": name})[0] for key, name in by_key.items() if key
        ]


class Application(models.Model):
    """An application that agents work in. Lists can be filtered by it."""

    key = models.CharField(max_length=LONGEST_NAME, unique=True)
    name = models.CharField(max_length=LONGEST_NAME)

    objects = ApplicationQuerySet.as_manager()

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name
