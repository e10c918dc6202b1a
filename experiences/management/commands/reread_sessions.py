from collections import Counter
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.models import Session
from experiences.services.errors import Refused
from experiences.services.intake import reading_again


class Command(ProductCommand):
    help = "Read stored sessions again from their kept logs. Approved text changes only by proposal."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ids", nargs="*", type=int, metavar="ID")
        parser.add_argument("--all", action="store_true", help="every stored session")
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")

    def handle(self, *args: Any, ids: list[int], dry_run: bool, **options: Any) -> None:
        if bool(ids) == options["all"]:
            raise Refused("Give the ids of sessions, or --all.")
        stored = set(Session.objects.values_list("pk", flat=True))
        if unknown := [str(pk) for pk in ids if pk not in stored]:
            raise Refused(f"There is no session {', '.join(unknown)}. Nothing was read.")
        changed = "would change" if dry_run else "changed"
        counts = Counter({changed: 0, "unchanged": 0, "failed": 0})
        for pk, result in reading_again.read_each(sorted(set(ids) or stored), dry_run=dry_run):
            verb = "failed" if isinstance(result, Refused) else changed if result else "unchanged"
            counts[verb] += 1
            if result or ids:
                self.stdout.write(f"{verb:<12} {pk:>4}  {result}".rstrip())
        self.stdout.write(f"{', '.join(f'{count} {verb}' for verb, count in counts.items())}.")
        if counts["failed"]:
            raise Refused(f"Sessions that could not be read again, and are as they were: {counts['failed']}.")
