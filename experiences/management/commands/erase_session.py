from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.models import Role, Session
from experiences.services import accounts
from experiences.services.errors import Refused
from experiences.services.intake import erasing


class Command(ProductCommand):
    help = "Erase a session for good, with the copies of its text that nobody approved."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", type=int, metavar="ID")
        parser.add_argument("--as", dest="user", required=True, metavar="USER")
        parser.add_argument(
            "--yes", action="store_true", help="erase it; otherwise only list what would be erased"
        )

    def handle(self, *args: Any, id: int, user: str, yes: bool, **options: Any) -> None:
        by = accounts.user_named(user, Role.ADMIN)
        session = Session.objects.filter(pk=id).first()
        if session is None:
            raise Refused(f"There is no session {id}.")
        erasure = erasing.erase(session, by=by) if yes else erasing.plan(session)
        self.stdout.write(
            f"{'Erased' if yes else 'Would erase'} session {id}. Steps: {session.step_count}. "
            f"Screenshots: {len(erasure.screenshots)}. Original logs: {erasure.logs}. "
            f"Retrievals: {erasure.retrievals}."
        )
        for heading, experiences in (
            ("Drafts that go with it", erasure.drafts),
            ("Experiences whose unapproved revisions lose its words", erasure.trimmed),
            ("Approved text that stays", erasure.staying),
        ):
            if experiences:
                self.stdout.write(f"{heading}: {', '.join(str(e.pk) for e in experiences)}.")
        if erasure.shared_screenshots:
            self.stdout.write(f"Screenshots that stay for other sessions: {erasure.shared_screenshots}.")
        if not yes:
            raise Refused("Nothing was erased. Add --yes to do it; it cannot be undone.")
