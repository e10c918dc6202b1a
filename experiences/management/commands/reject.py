from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.models import Role
from experiences.services import accounts
from experiences.services.desk import review


class Command(ProductCommand):
    help = "Reject drafts, or changes proposed to approved experiences, in a reviewer's name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ids", nargs="+", type=int, metavar="ID")
        parser.add_argument("--as", dest="user", required=True, metavar="USER")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, ids: list[int], user: str, reason: str, json: bool, **options: Any) -> None:
        by = accounts.user_named(user, Role.REVIEWER)
        rejected = review.decide_named(ids, by=by, reject_reason=reason)
        still_served = [item.pk for item in rejected if item.served_id]
        if json:
            self.print_json({"rejected": [item.pk for item in rejected], "still_served": still_served})
            return
        self.stdout.write(f"Rejected {', '.join(str(item.pk) for item in rejected)}.")
        for pk in still_served:
            self.stdout.write(f"Only the change to {pk} was rejected: its approved text is still served.")
