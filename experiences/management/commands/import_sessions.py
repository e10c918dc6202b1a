from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.management.encoding import add_encoding_argument, chosen_encoding
from experiences.models import Session
from experiences.services.desk import save_policy
from experiences.services.intake import ingest, replacing_request
from experiences.services.intake.report import ALREADY_HERE


class Command(ProductCommand):
    help = "Import agents' sessions from log folders, trees of them, zips or files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=path_argument, metavar="PATH")
        parser.add_argument(
            "--save", action="store_true", help="summarise them, whatever SAVE_EXPERIENCE says"
        )
        parser.add_argument("--request", default="", help="what was asked, for formats that do not store it")
        parser.add_argument(
            "--replace-request", metavar="TEXT", help="correct the request of one session, new or stored"
        )
        add_encoding_argument(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, paths: list[Path], save: bool, json: bool, **options: Any) -> None:
        delivery = ingest.Delivery(
            save=save or None, request=options["request"], encoding=chosen_encoding(options)
        )
        if options["replace_request"] is None:
            report = ingest.import_paths(paths, delivery, lambda so_far: self.show_progress(str(so_far)))
        else:
            report = replacing_request.import_one(paths, delivery, options["replace_request"])
        self.show_progress("")
        if json:
            self.print_json(asdict(report))
        else:
            self._describe(report)
        self.exit_if_any(report.failed)

    def _describe(self, report: ingest.Report) -> None:
        for verb, sessions in (("imported", report.imported), ("updated", report.updated)):
            for session in sessions:
                self.stdout.write(
                    f"{verb:<9} {session['id']:>4}  {' '.join(session['request'].split())[:100]}"
                )
                for warning in session["warnings"]:
                    self.stdout.write(f"{'':<16}note: {warning}")
        for known in report.known:
            if known.note != ALREADY_HERE:
                self.stdout.write(f"unchanged {known.path}: {known.note}")
        for failure in report.failed:
            self.stdout.write(f"failed    {failure.path}: {failure.reason}")
        self.stdout.write(f"{report}.")
        if waiting := Session.objects.awaiting_answer().count():
            self.stdout.write(
                f"Waiting for Save or Don't save on the Review page: {waiting}. {save_policy.why_waiting()}"
            )
