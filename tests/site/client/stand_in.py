"""A made-up UFO with the module names, signatures and habits of each version, and no desktop.

It plays `script.json`: for each session a task name, a log folder to copy from, and how to end.
"""

import json
import os
import re
import sys

import yaml

from tests import ufo_logs

REQUEST = "Freeze the top row"

CONFIG = """
from pathlib import Path
from types import SimpleNamespace
import yaml

values = {}
for path in sorted(Path("SETTINGS_FOLDER").glob("*.yaml")):
    values.update(yaml.safe_load(path.read_text("utf-8")))
_config = SimpleNamespace(system=SimpleNamespace(save_experience=values.get("SAVE_EXPERIENCE")))

def get_ufo_config():
    return _config
"""

AGENT = """
class AppAgent:
    def __init__(self, app):
        self._app_root_name = app

    def build_experience_retriever(self, db_path):
        raise RuntimeError("loaded the pickle")

    def rag_experience_retrieve(self, request, experience_top_k):
        self.experience_retriever.retrieve(request, experience_top_k)
        return NOTHING
"""

# As in real UFO, the template has no place for retrieved text, and the last part asks for the reply.
HOST = """
IMPORT_SANITIZER

class HostAgent:
    def message_constructor(self, image_list, os_info, plan, prev_subtask, request, **blackboard):
        parts = [{"type": "text", "text": f"<Current User Request:> {request}\\n<Your response:>"}]
        return [{"role": "system", "content": "You are the HostAgent."}, {"role": "user", "content": parts}]
"""

SANITIZER = """
def sanitize_user_input(value, field_name):
    return f"<user_input>{value}</user_input>"
"""

BASIC = """
import json, os
from pathlib import Path
from CONFIG_MODULE import values
from ufo.agents.agent.app_agent import AppAgent
from ufo.agents.agent.host_agent import HostAgent

class BaseSession:
    def __init__(self, task, script):
        self.log_path = f"logs/{task}/"
        self.script = script
        self.results = NO_RESULTS
        os.makedirs(self.log_path, exist_ok=True)
        for name in ("response.log", "request.log", "evaluation.log"):
            Path(self.log_path, name).touch()

    async def run(self):
        for subtask in range(2):
            messages = HostAgent().message_constructor([], "", [], [], request=self.script["request"])
            with open("host-prompts.jsonl", "a", encoding="utf-8") as prompts:
                print(json.dumps([part["text"] for part in messages[-1]["content"]]), file=prompts)
        agent = AppAgent("EXCEL.EXE")
        if values["RAG_EXPERIENCE"]:
            agent.build_experience_retriever("vectordb/experience/experience_db")
            for step in range(3):
                shown = agent.rag_experience_retrieve(
                    self.script["request"], values["RAG_EXPERIENCE_RETRIEVED_TOPK"]
                )
                with open("prompts.jsonl", "a", encoding="utf-8") as prompts:
                    print(json.dumps(shown), file=prompts)
        for source in Path(self.script["source"]).iterdir():
            with open(self.log_path + source.name, "ab" if source.suffix == ".log" else "wb") as target:
                target.write(source.read_bytes())
        if self.script["end"] == "raise":
            raise RuntimeError("the model is away")
        if self.script["end"] == "die":
            os._exit(9)

    def experience_saver(self):
        raise RuntimeError("saved an unreviewed experience")
"""

MAIN = """
import asyncio, json, sys
from CONFIG_MODULE import get_ufo_config
from ufo.module import interactor
from ufo.module.basic import BaseSession

class Session(BaseSession):
    async def run(self):
        await super().run()
        save = SAVE_SETTING
        if save == "always" or (save == "ask" and interactor.experience_asker()):
            self.experience_saver()
        elif save == "auto" and self.results.get("complete") == "yes":
            self.experience_saver()

class FromFileSession(BaseSession):
    pass

async def main():
    print("arguments", sys.argv[1:])
    kind = FromFileSession if "batch_normal" in sys.argv else Session
    with open("script.json", encoding="utf-8") as file:
        sessions = [kind(script["task"], script) for script in json.load(file)]
    for session in sessions:
        await session.run()

if __name__ == "__main__":
    START
"""


class Ufo:
    def __init__(self, folder, version, **settings):
        self.folder, self.version, self.written = folder, version, 0
        config_module = "config.config_loader" if version == 3 else "ufo.config.config"
        words = {
            "CONFIG_MODULE": config_module,
            "SETTINGS_FOLDER": "config/ufo" if version == 3 else "ufo/config",
            "IMPORT_SANITIZER": "import ufo.prompter.prompt_sanitizer" if version == 3 else "",
            "NOTHING": "[], []" if version == 1 else "[]",
            "NO_RESULTS": "[]" if version == 3 else '{"complete": "yes"}',
            "SAVE_SETTING": '"ask"' if version == 1 else "get_ufo_config().system.save_experience",
            "START": "asyncio.run(main())" if version == 3 else "main()",
        }
        if version < 3:
            words |= {"async ": "", "await ": ""}
        modules = {
            config_module: CONFIG,
            "ufo.__init__": "",
            "ufo.__main__": MAIN,
            "ufo.agents.agent.app_agent": AGENT,
            "ufo.agents.agent.host_agent": HOST,
            "ufo.prompter.prompt_sanitizer": SANITIZER,
            "ufo.module.basic": BASIC,
            "ufo.module.interactor": "def experience_asker():\n    raise RuntimeError('asked twice')",
        }
        for name, source in modules.items():
            self.write(name.replace(".", "/") + ".py", re.sub("|".join(words), lambda m: words[m[0]], source))
        usual = {"RAG_EXPERIENCE": True, "RAG_EXPERIENCE_RETRIEVED_TOPK": 5}
        self.write(
            "config/ufo/rag.yaml" if version == 3 else "ufo/config/config.yaml", yaml.dump(usual | settings)
        )

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def session(self, task="任务", request=REQUEST, end="finish", **run):
        self.written += 1
        source = self.folder / "sources" / str(self.written)
        ufo_logs.write_run(source, self.generation, request, **run)
        return {"task": task, "request": request, "source": str(source), "end": end}

    def script(self, *sessions):
        self.write("script.json", json.dumps(sessions or [self.session()]))

    @property
    def generation(self):
        return "ABC"[self.version - 1]

    @property
    def logs(self):
        return self.folder / "logs"

    @property
    def prompts(self):
        return self._rows("prompts.jsonl")

    @property
    def host_prompts(self):
        return self._rows("host-prompts.jsonl")

    def _rows(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text("utf-8").splitlines()]


def python():
    """EXPERIENCE_TEST_CLIENT_PYTHON names another interpreter, such as a 3.10 that has only PyYAML."""
    return os.environ.get("EXPERIENCE_TEST_CLIENT_PYTHON", sys.executable)
