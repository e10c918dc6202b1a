from dataclasses import asdict
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.models import Role
from experiences.services import accounts
from experiences.services.desk import secrets


class Command(ProductCommand):
    help = "Check the stored library with today's masking rules, and propose masked texts for review."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--as", dest="user", required=True, metavar="USER", help="an admin")
        parser.add_argument("--dry-run", action="store_true", help="only list what would be proposed")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, user: str, dry_run: bool, json: bool, **options: Any) -> None:
        scan = secrets.scan(by=accounts.user_named(user, Role.ADMIN), dry_run=dry_run)
        if json:
            self.print_json(asdict(scan))
            return
        rows = {"found" if dry_run else "proposed": scan.proposed, "waiting": scan.waiting}
        for label, findings in (
            rows | {"kept": scan.kept, "failed": scan.failed, "trial": scan.in_trials}
        ).items():
            for finding in findings:
                self.stdout.write(f"{label:<9}{finding['id']}: {secrets.in_words(finding['kinds'])}")
        if dry_run:
            self.stdout.write(f"Nothing was changed. Without --dry-run: {scan}")
            return
        self.stdout.write(str(scan))
        if scan.proposed or scan.waiting:
            self.stdout.write("Agents keep getting the approved text until a reviewer approves the change.")
