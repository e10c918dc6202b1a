from typing import Any, TypedDict

from django.core.management import CommandParser

from experiences import blanks
from experiences.management.base import ProductCommand
from experiences.models import Experience, Reach, Role
from experiences.services import accounts, groups
from experiences.services.desk import review, secrets, terms
from experiences.services.desk.terms import KEEP, Keep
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
        reach = parser.add_argument_group("who gets it (by default, its present or suggested groups)")
        reach.add_argument("--group", action="append", metavar="NAME", help="this group; may be repeated")
        reach.add_argument("--everyone", action="store_true", help="every agent")
        share = parser.add_argument_group("in which runs (by default all, unless it is on trial already)")
        share.add_argument("--trial", metavar="PERCENT", help="this share of runs, from 1 to 99")
        share.add_argument("--no-trial", action="store_true", help="all runs; this promotes a trial")
        parser.add_argument("--json", action="store_true")

    def handle(
        self, *args: Any, ids: list[int], whole_queue: bool, user: str, flagged: bool, **options: Any
    ) -> None:
        if bool(ids) == whole_queue:
            raise Refused("Give either ids or --all. Nothing was approved.")
        by = accounts.user_named(user, Role.REVIEWER)
        reach, percent = _terms_in(options)
        # Bulk approval leaves out the texts that spread anything, unless it is told otherwise.
        spread = _spread_by(ids, reach) if ids or flagged else {}
        if whole_queue:
            queue = list(Experience.objects.in_queue().values_list("pk", "version"))
            report = secrets.approve_many(queue, by=by, flagged=flagged, reach=reach, trial_percent=percent)
        else:
            if not options["with_secrets"]:
                _refuse_secrets(ids)
            if options["trial"] is None and (reach is not KEEP or percent is not KEEP):
                _refuse_held_proposals(ids)
            report = review.BulkReport(review.decide_named(ids, by=by, reach=reach, trial_percent=percent))
        waits = {
            item.pk for item in report.decided if item.waiting_since or terms.first_approval_to_widen(item)
        }
        result: Result = {
            "approved": [item.pk for item in report.decided if item.pk not in waits],
            "awaiting_second_reviewer": [item.pk for item in report.decided if item.pk in waits],
            "left": [{"id": pk, "reason": reason} for pk, reason in report.left.items()],
            "warnings": [
                {"id": item.pk, "warning": text}
                for item in report.decided
                for text in [*_warnings_of(item), *spread.get(item.pk, [])]
            ],
        }
        if options["json"]:
            self.print_json(result)
            return
        self.stdout.write(f"Approved {_listed(result['approved']) or 'nothing'}.")
        for item in report.decided:
            given = terms.present(item)
            if item.pk not in waits and (given.is_limited or reach is not KEEP):
                self.stdout.write(f"served   {item.pk}: {given}")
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


def _terms_in(options: dict[str, Any]) -> tuple[Reach | Keep | None, int | Keep | None]:
    reach: Reach | Keep | None = None if options["everyone"] else KEEP
    percent: int | Keep | None = None if options["no_trial"] else KEEP
    try:
        if options["group"] and options["everyone"]:
            raise Refused("Give either --group or --everyone.")
        if options["trial"] is not None and options["no_trial"]:
            raise Refused("Give either --trial or --no-trial.")
        if options["trial"] is not None:
            percent = terms.percent_in(str(options["trial"]))
        if options["group"]:
            reach = Reach.objects.of(groups.existing(options["group"]))
    except Refused as refusal:
        raise Refused(f"{refusal} Nothing was approved.") from None
    return reach, percent


def _spread_by(ids: list[int], reach: Reach | Keep | None) -> dict[int, list[str]]:
    """With no ids, it is for the whole queue."""
    named = (Experience.objects.filter(pk=pk).first() for pk in ids)
    items = filter(None, named) if ids else Experience.objects.in_queue()
    return {item.pk: review.cautions_of_terms(item, reach) for item in items}


def _refuse_held_proposals(ids: list[int]) -> None:
    """Somebody who only means to promote a trial or change a reach may not know of the worker's proposal."""
    for pk in ids:
        item = Experience.objects.approved().filter(pk=pk).first()
        if item and item.has_held_proposal:
            raise Refused(
                f"This would also approve the new plan that “Needs a look” proposes for experience {pk}. "
                "Approve or reject that first, or use the experience's page. Nothing was approved."
            )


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
