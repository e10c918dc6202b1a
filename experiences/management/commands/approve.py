from typing import Any, TypedDict

from django.core.management import CommandParser

from experiences import blanks
from experiences.management.base import ProductCommand
from experiences.models import Experience, Role
from experiences.services import accounts
from experiences.services.desk import review, secrets
from experiences.services.errors import Refused


class Left(TypedDict):
    id: int
    reason: str


class Warned(TypedDict):
    id: int
    warning: str


class Result(TypedDict):
    """What --json prints."""

    approved: list[int]
    awaiting_second_reviewer: list[int]
    left: list[Left]
    warnings: list[Warned]


class Command(ProductCommand):
    help = "Approve the current text of experiences, in a reviewer's name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ids", nargs="*", type=int, metavar="ID")
        parser.add_argument("--all", dest="whole_queue", action="store_true", help="the review queue")
        parser.add_argument("--as", dest="user", required=True, metavar="USER")
        parser.add_argument("--flagged", action="store_true", help="with --all, also those with a warning")
        parser.add_argument(
            "--with-secrets", action="store_true", help="with ids, even if one holds a secret"
        )
        parser.add_argument("--json", action="store_true")

    def handle(
        self, *args: Any, ids: list[int], whole_queue: bool, user: str, flagged: bool, **options: Any
    ) -> None:
        if bool(ids) == whole_queue:
            raise Refused("Give either ids or --all. Nothing was approved.")
        by = accounts.user_named(user, Role.REVIEWER)
        if whole_queue:
            queue = list(Experience.objects.in_queue().values_list("pk", "version"))
            report = secrets.approve_many(queue, by=by, flagged=flagged)
        else:
            if not options["with_secrets"]:
                _refuse_secrets(ids)
            report = review.BulkReport(decided=review.decide_named(ids, by=by))
        result: Result = {
            "approved": [item.pk for item in report.decided if not item.waiting_since],
            "awaiting_second_reviewer": [item.pk for item in report.decided if item.waiting_since],
            "left": [{"id": pk, "reason": reason} for pk, reason in report.left.items()],
            "warnings": [
                {"id": item.pk, "warning": text} for item in report.decided for text in _warnings_of(item)
            ],
        }
        if options["json"]:
            self.print_json(result)
            return
        self.stdout.write(f"Approved {_listed(result['approved']) or 'nothing'}.")
        if waiting := _listed(result["awaiting_second_reviewer"]):
            self.stdout.write(f"Flagged, and not served until a second reviewer approves too: {waiting}.")
        for row in result["warnings"]:
            self.stdout.write(f"warning  {row['id']}: {row['warning']}")
        for left in result["left"]:
            self.stdout.write(f"left     {left['id']}: {left['reason']}")
        if report.need_a_look:
            self.stdout.write("To approve those with a warning, give their ids or add --flagged.")
        if any(reason.startswith(secrets.CAUTION) for reason in report.left.values()):
            self.stdout.write("A text with a secret needs an edit, or its id and --with-secrets.")


def _refuse_secrets(ids: list[int]) -> None:
    for pk in ids:
        item = Experience.objects.filter(pk=pk).first()
        if item and item.served_id != item.head_id and (caution := secrets.caution_of(item.current.lesson)):
            raise Refused(f"Experience {pk}: {caution} Edit it, or add --with-secrets. Nothing was approved.")


def _warnings_of(experience: Experience) -> list[str]:
    lesson = experience.current.lesson
    warnings = [secrets.caution_of(lesson), *review.cautions_of(experience), *blanks.problems_of(lesson)]
    return list(filter(None, warnings))


def _listed(ids: list[int]) -> str:
    return ", ".join(map(str, ids))
