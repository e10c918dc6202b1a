"""The process that UFO runs in: replaces its retrieval and its saving, then starts it as it is."""

import copy
import importlib
import inspect
import runpy
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from experience_client import claims, installation, outbox, prompt
from experience_client.client import Client
from experience_client.errors import ClientError, ServerError, Unreachable, say
from experience_client.installation import Installation

DEADLINE_SECONDS = 2
# UFO asks at every step. A recalled experience leaves its prompts within this time.
CACHE_SECONDS = 5
RECONNECT_SECONDS = 15
MOST_EXPERIENCES = 100

Record = dict[str, Any]
T = TypeVar("T")


class Library:
    """UFO's access to the server. It never raises, and in an outage only the first call waits."""

    def __init__(self, client: Client, ufo: Installation) -> None:
        self.client = client
        self.ufo = ufo
        self.searching = True
        # A server that cannot search may still take uploads.
        self.reachable = True
        self._cache: dict[tuple[object, ...], tuple[float, Any]] = {}
        self._has_built_in_plans: bool | None = None
        self._last_said = ""

    def records(self, request: str, app: str, top_k: int, run_id: str | None) -> list[Record]:
        """The experiences for an AppAgent's prompt."""
        if top_k < 1:
            return []
        return self._answer(self._ask_for_records, request, app, top_k, run_id) or []

    def subtasks(self, request: str, run_id: str | None) -> str:
        """Text for the HostAgent. UFO has no retrieval for it, so we check RAG_EXPERIENCE ourselves."""
        if self.ufo.why_no_retrieval():
            return ""
        return self._answer(self._ask_for_subtasks, request, run_id) or ""

    def _answer(self, ask: Callable[..., T], *arguments: object) -> T | None:
        """An answer holds its request's values, so it is reused only for the very same question."""
        if not self.searching:
            return None
        now, question = time.monotonic(), (ask, *arguments)
        self._cache = {asked: kept for asked, kept in self._cache.items() if now - kept[0] < CACHE_SECONDS}
        if question not in self._cache:
            try:
                self._cache[question] = (now, ask(*arguments))
            except ClientError as error:
                self._cache[question] = (now, None)
                self._continue_without_server(error)
        answer: T | None = copy.deepcopy(self._cache[question][1])  # UFO changes what it is given.
        return answer

    def _ask_for_records(self, request: str, app: str, top_k: int, run_id: str | None) -> list[Record]:
        found = self.client.retrieve(
            request,
            app=app or None,
            top_k=min(top_k, MOST_EXPERIENCES),
            run_id=run_id,
            ufo_version=self.ufo.version,
            action_sequence=bool(self.ufo.settings.get("ACTION_SEQUENCE")),
        )
        ids = ", ".join(str(experience.id) for experience in found)
        self._say(f"Experiences in the prompt: {ids}." if ids else f"No experiences. {found.reason}")
        return [experience.ufo_record for experience in found if experience.ufo_record]

    def _ask_for_subtasks(self, request: str, run_id: str | None) -> str:
        if self._has_built_in_plans is None:
            self._has_built_in_plans = self.client.status().built_in_plans
        if not self._has_built_in_plans:
            return ""
        plan = self.client.plan(request, run_id=run_id, built_in=True)
        if plan.subtasks:
            ids = ", ".join(str(subtask.source) for subtask in plan.subtasks)
            self._say(f"Subtasks for the HostAgent, from experiences: {ids}.")
        return prompt.host_block(plan)

    def _continue_without_server(self, error: ClientError) -> None:
        self._say(f"Going on without experiences. {error}")
        if not (isinstance(error, ServerError) and error.blames_content):
            self.searching, self.reachable = False, not isinstance(error, Unreachable)
            Thread(target=self._reconnect, daemon=True).start()

    def _reconnect(self) -> None:
        """Tries a real search, since a server can be up and yet too slow to use."""
        while not self.searching:
            with suppress(ClientError):
                self.client.status()
                self.reachable = True
            time.sleep(RECONNECT_SECONDS)
            with suppress(ClientError):
                self.client.status(search=True)
                self.searching = self.reachable = True

    def _say(self, message: str) -> None:
        if message != self._last_said:
            self._last_said = message
            say(message)


class Hooks:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.ufo = library.ufo
        # UFO runs its sessions one after another.
        self.run: outbox.Entry | None = None

    def install(self) -> None:
        # UFO's modules import each other, so they must be imported in the order that UFO uses.
        session_class = importlib.import_module("ufo.module.basic").BaseSession
        agent_class = importlib.import_module("ufo.agents.agent.app_agent").AppAgent
        start_session = session_class.__init__

        def start_and_follow(session: Any, *args: Any, **kwargs: Any) -> None:
            start_session(session, *args, **kwargs)
            self._follow(session)

        def retrieve(agent: Any, request: str, experience_top_k: int) -> Any:
            return self._examples(request, agent._app_root_name, int(experience_top_k))

        session_class.__init__ = start_and_follow
        session_class.experience_saver = lambda session: None
        agent_class.build_experience_retriever = lambda agent, db_path: None
        agent_class.rag_experience_retrieve = retrieve
        self._add_subtasks_to_host_prompt()
        vars(importlib.import_module("ufo.module.interactor"))["experience_asker"] = self._ask_later
        if self.ufo.version == 3:
            # Its own `auto` raises at the end of every run.
            settings = importlib.import_module("config.config_loader").get_ufo_config()
            settings.system.save_experience = "always_not"

    @property
    def _run_id(self) -> str | None:
        return self.run.run_id if self.run else None

    def _add_subtasks_to_host_prompt(self) -> None:
        """Its prompter takes `retrieved_docs`, but its template has no place for them, so a part is added."""
        try:
            host_class = importlib.import_module("ufo.agents.agent.host_agent").HostAgent
            construct = host_class.message_constructor
        except (ImportError, AttributeError):
            say("This UFO has no HostAgent.message_constructor, so only its AppAgents get experiences.")
            return

        def construct_with_subtasks(*args: Any, **kwargs: Any) -> Any:
            messages = construct(*args, **kwargs)
            try:
                request = inspect.signature(construct).bind(*args, **kwargs).arguments["request"]
                if text := self.library.subtasks(request, self._run_id):
                    # The last part ends by asking for the reply, so it stays last.
                    messages[-1]["content"].insert(-1, {"type": "text", "text": _sanitized(text)})
            except (LookupError, AttributeError, TypeError) as error:
                say(f"This UFO's HostAgent could not be given subtasks: {error!r}")
            return messages

        host_class.message_constructor = construct_with_subtasks

    def _examples(self, request: str, app: str, top_k: int) -> Any:
        records = self.library.records(request, app, top_k, self._run_id)
        if self.ufo.version == 1:
            return [record["example"] for record in records], [record["Tips"] for record in records]
        return [
            {
                "Request": record["request"],
                "Response": record["example"],
                "Sub-task": record.get("Sub-task", ""),
                "Tips": record["Tips"],
            }
            for record in records
        ]

    def _ask_later(self) -> bool:
        """Version 1 has no SAVE_EXPERIENCE and always asks. The launcher puts the question instead."""
        if self.run and not self.ufo.save_experience:
            self.run.must_ask = True
        return False

    def _follow(self, session: Any) -> None:
        """Wraps the instance's `run`, as some kinds of session never call the base class's."""
        run = session.run

        def followed(*args: Any, **kwargs: Any) -> Any:
            with self._running(session):
                return run(*args, **kwargs)

        async def followed_async(*args: Any, **kwargs: Any) -> Any:
            with self._running(session):
                return await run(*args, **kwargs)

        session.run = followed_async if inspect.iscoroutinefunction(run) else followed

    @contextmanager
    def _running(self, session: Any) -> Iterator[None]:
        folder, run_id = Path(session.log_path).resolve(), uuid.uuid4().hex
        with ExitStack() as stack:
            try:
                entry = stack.enter_context(outbox.new_entry(folder))
                entry.run_id = run_id
                entry.must_ask = self.ufo.save_experience == "ask"
                entry.save = True if self.ufo.save_experience == "always" else None
                entry.write()
                claims.begin(folder, run_id)
                self.run = entry
                stack.callback(self._end, entry)
            except (OSError, ClientError) as error:
                say(f"This run will not be sent: {error}")
            yield

    def _end(self, entry: outbox.Entry) -> None:
        self.run = None
        entry.offline = not self.library.reachable
        with suppress(OSError):  # The entry as first written is enough to send the run.
            entry.write()


def _sanitized(text: str) -> str:
    """Later UFOs filter the request for a model. Subtasks repeat its words, so they are filtered too."""
    sanitizer = sys.modules.get("ufo.prompter.prompt_sanitizer")
    return str(sanitizer.sanitize_user_input(text, "retrieved_docs")) if sanitizer else text


def main() -> None:
    Hooks(Library(Client(timeout=DEADLINE_SECONDS), installation.inspect(Path.cwd()))).install()
    runpy.run_module("ufo", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    sys.path.insert(0, str(Path.cwd()))
    main()
