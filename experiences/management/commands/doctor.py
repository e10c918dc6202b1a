from dataclasses import asdict
from typing import Any

from django.core.management import CommandError, CommandParser

from experiences.management.base import ProductCommand
from experiences.services.operations import doctor


class Command(ProductCommand):
    help = "Check the database, storage, models, index and worker, and say how to fix each fault."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true")

    def _prepare_schema(self) -> None:
        """Does nothing, so that a database which is down or out of date is reported as a finding."""

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        findings = []
        for finding in doctor.examine():
            findings.append(finding)
            if not json:
                self.stdout.write(f"{finding.status:<9}{finding.check:<17}{finding.detail}")
                if finding.fix:
                    self.stdout.write(f"{'':<26}Fix: {finding.fix}")
        faults = [finding.check for finding in findings if finding.status == "fault"]
        if json:
            self.print_json({"ok": not faults, "checks": [asdict(finding) for finding in findings]})
        if faults:
            raise CommandError(f"Faults in: {', '.join(faults)}.")
