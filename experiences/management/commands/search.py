from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import configuration, groups
from experiences.services.retrieval import audiences, held_back, serving


class Command(ProductCommand):
    help = "Show the approved experiences that an agent would get for a request."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text")
        parser.add_argument("--app", default="", help="only experiences for this application")
        parser.add_argument(
            "--group", action="append", metavar="NAME", help="ask as an agent in this group; may be repeated"
        )
        parser.add_argument("--top-k", type=int, metavar="N")
        parser.add_argument("--json", action="store_true")

    def handle(
        self,
        *args: Any,
        text: str,
        app: str,
        top_k: int | None,
        json: bool,
        group: list[str] | None = None,
        **options: Any,
    ) -> None:
        audience = audiences.of_groups(groups.existing(group or []))
        answer = serving.retrieve(text, app=app, top_k=top_k, audience=audience)
        for held in held_back.for_request(text, app, audience):
            self.tell(f"#{held.revision.experience_id} fits, but {held.why}.")
        if not configuration.current().RAG_EXPERIENCE:
            self.tell(serving.SWITCHED_OFF)
        if json:
            self.print_json(answer.as_json(configuration.server_address()))
            return
        for match in answer.matches:
            lesson = match.filling.lesson
            about = ", ".join([f"#{match.revision.experience_id}", lesson.kind, *lesson.applications])
            self.stdout.write(f"{match.score:.2f}  {lesson.request}  ({about})")
            for number, step in enumerate(lesson.plan, start=1):
                self.stdout.write(f"      {number}. {step}")
            for tip in lesson.tip_texts:
                self.stdout.write(f"      Tip: {tip}")
        if not answer.matches:
            self.stdout.write(answer.reason)
