"""Writes small made-up UFO log folders, in the shape of each generation."""

import base64
import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

REQUEST = "Write a greeting and save it"
STEP_COST = 0.01
WINDOW_ORIGIN = (30, 20)
# In the screenshot's pixels.
CONTROL_BOX = [10, 10, 60, 30]


@dataclass
class Step:
    function: str = "click_input"
    control: str = "Save"
    args: dict = field(default_factory=lambda: {"button": "left"})
    error: str = ""
    # By default CONTINUE, or the subtask's status for its last step.
    status: str = ""
    comment: str = ""


def _default_steps():
    return [Step("set_edit_text", "Text editor", {"text": "hello"}), Step()]


@dataclass
class Subtask:
    text: str = "Type a greeting and save the file"
    app: str = "notepad.exe"
    steps: list[Step] = field(default_factory=_default_steps)
    # Of the last step. Anything but FINISH ends the run there.
    status: str = "FINISH"

    @property
    def window(self):
        return f"Untitled - {self.app}"


def png(seed="", size=(160, 100)):
    """An image whose colour depends on `seed`."""
    output = io.BytesIO()
    Image.new("RGB", size, tuple(hashlib.sha256(seed.encode()).digest()[:3])).save(output, "PNG")
    return output.getvalue()


def write_run(
    folder, generation="B", request=REQUEST, subtasks=None, verdict="yes", screenshots=True, append=False
):
    """Write one run and return its folder. `append` adds it as a task name that is used again would.

    The screenshot called NAME is `png(request + NAME)`.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    subtasks = [Subtask()] if subtasks is None else subtasks
    rows, prompts, images = [], [], []

    def add(row, **prompt):
        number = len(rows)
        image = "data:image/png;base64," + base64.b64encode(png()).decode()
        content = [{"type": "image_url", "image_url": {"url": image}}]
        prompts.append({"step": number, "request": request, "prompt": [{"content": content}], **prompt})
        images.append(f"action_step{number}.png")
        rows.append(row)

    for index, subtask in enumerate(subtasks):
        add(_host_row(generation, len(rows), request, subtask))
        plan = []
        for position, step in enumerate(subtask.steps, 1):
            status = step.status or (subtask.status if position == len(subtask.steps) else "CONTINUE")
            previous_plan, plan = plan, [f"Use {later.control}." for later in subtask.steps[position:]]
            row = _app_row(generation, len(rows), request, subtask, index, step, status, plan)
            add(row, subtask=subtask.text, plan=previous_plan)
        if subtask.status != "FINISH" or not subtask.steps:
            break
        images.append(f"action_round_0_sub_round_{index}_final.png")
    else:
        add(_host_row(generation, len(rows), request, None))
    images += ["action_round_0_final.png", "action_step_final.png"]

    verdicts = []
    if verdict:
        requests = json.dumps([] if generation == "A" else [{"request_0": request}])
        reason = f"The last screenshot says {verdict}."
        verdicts.append({"reason": reason, "complete": verdict, "level": "session", "request": requests})
    for name, lines in (("response.log", rows), ("request.log", prompts), ("evaluation.log", verdicts)):
        with (folder / name).open("a" if append else "w", encoding="utf-8", newline="\r\n") as log:
            log.writelines(json.dumps(line, ensure_ascii=generation != "C") + "\n" for line in lines)
    for name in images if screenshots else []:
        (folder / name).write_bytes(png(request + name))
    return folder


def _host_row(generation, number, request, subtask):
    """With no subtask, the row that closes the round."""
    status = "FINISH" if not subtask else "CONTINUE" if generation == "A" else "ASSIGN"
    app, window = (subtask.app, subtask.window) if subtask else ("", "")
    if generation == "C":
        rectangle = {"x": WINDOW_ORIGIN[0], "y": WINDOW_ORIGIN[1], "width": 160, "height": 100}
        choice = {
            "function": "select_application_window",
            "arguments": {"id": "1", "name": window},
            "result": {"status": "success", "result": {"window_info": {"rectangle": rectangle}}},
        }
        return {
            "agent_type": "HostAgent",
            "agent_name": "HostAgent",
            "status": status,
            "round_num": 0,
            "round_step": number,
            "agent_step": 0,
            "request": request,
            "application": app,
            "action": [choice if subtask else {"function": "no_action", "arguments": {}}],
            "cost": 0.0,
        }
    return _shared_keys(number, request, app, status) | {
        "Agent": "HostAgent",
        "AgentName": "HostAgent",
        "CurrentSubtask": subtask.text if subtask else "",
        "SubtaskIndex": -1,
        "ControlText": window,
        "Action": "set_focus()" if generation == "A" else [],
    }


def _app_row(generation, number, request, subtask, index, step, status, plan):
    agent_name = f"AppAgent/{subtask.app}/{subtask.window}"
    if generation == "C":
        return {
            "agent_type": "AppAgent",
            "agent_name": agent_name,
            "app_root": subtask.app,
            "application_process_name": subtask.window,
            "session_step": number,
            "round_step": number,
            "round_num": 0,
            "status": status,
            "request": request,
            "subtask": subtask.text,
            "llm_cost": STEP_COST,
            "action": [_action_c(step, status)],
            "result": step.comment or None,
            "clean_screenshot_path": f"logs/task/action_step{number}.png",
        }
    action = {
        "Function": step.function,
        "Args": step.args,
        "ControlLabel": "4" if step.control else "",
        "ControlText": step.control,
        "Status": status,
    }
    row = _shared_keys(number, request, subtask.app, status) | action
    row |= {
        "Agent": "ActAgent" if generation == "A" else "AppAgent",
        "AgentName": agent_name,
        "Subtask": subtask.text,
        "SubtaskIndex": index,
        "Observation": f"{subtask.window} is open.",
        "Thought": f"Use {step.control or step.function}.",
        "Plan": plan,
        "Comment": step.comment,
    }
    if generation == "A":
        return row | {
            "Action": f"{step.function}()",
            "Results": step.error and f"An error occurred: {step.error}",
        }
    results = {"status": "error" if step.error else "success", "error": step.error, "return_value": None}
    corners = dict(zip(("left", "top", "right", "bottom"), CONTROL_BOX, strict=True))
    control_log = {"control_type": "Button", "control_coordinates": corners} if step.control else {}
    return row | {"Action": [action | {"Results": results}], "ControlLog": [control_log], "error": {}}


def _action_c(step, status):
    control = {"id": "4", "name": step.control} if step.control else {}
    rect = [edge + offset for edge, offset in zip(CONTROL_BOX, WINDOW_ORIGIN * 2, strict=True)]
    return {
        "function": step.function,
        "status": status,
        "arguments": control | step.args,
        "target": control | {"type": "Button", "rect": rect} if control else None,
        "result": {"status": "failure" if step.error else "success", "error": step.error or None},
    }


def _shared_keys(number, request, app, status):
    return {
        "Step": number,
        "RoundStep": number,
        "Round": 0,
        "Request": request,
        "Application": app,
        "Status": status,
        "Cost": STEP_COST,
        "CleanScreenshot": f"logs/task/action_step{number}.png",
    }
