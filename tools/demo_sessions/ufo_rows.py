"""Write a played scenario as response.log and evaluation.log, in the shape of UFO generation A, B or C."""

import json
import random
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from screens import HEIGHT, WIDTH, Control

Row = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    """One row of the log. The host's turns have no control."""

    number: int
    subtask_index: int
    subtask: dict[str, Any]
    executable: str
    window: str
    position: int = 0
    control: Control | None = None

    @property
    def step(self) -> dict[str, Any]:
        return self.subtask["steps"][self.position]

    @property
    def status(self) -> str:
        last = self.position == len(self.subtask["steps"]) - 1
        return self.step.get("status", "FINISH" if last else "CONTINUE")

    @property
    def agent_name(self) -> str:
        return f"AppAgent/{self.executable}/{self.window}"

    @property
    def call(self) -> tuple[str, dict[str, Any]]:
        if "type" in self.step:
            return "set_edit_text", {"text": self.step["type"]}
        if "keys" in self.step:
            return "keyboard_input", {"keys": self.step["keys"], "control_focus": True}
        if "scroll" in self.step:
            return "wheel_mouse_input", {"wheel_dist": self.step["scroll"]}
        return "click_input", {"button": "left", "double": False}

    @property
    def plan(self) -> list[str]:
        """The steps ahead, up to the first unexpected event, which the agent could not have planned for."""
        steps = self.subtask["steps"][self.position :]
        plan: list[str] = []
        for step, following in pairwise(steps):
            if "error" in step or step.get("surprise"):
                break
            plan.append(f"({len(plan) + 1}) {following['do']}")
        return plan


def call_text(function: str, arguments: dict[str, Any]) -> str:
    return f"{function}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def counters(turn: Turn, number: int) -> Row:
    return {"Step": number, "RoundStep": number, "AgentStep": turn.position, "Round": 0}


def host_row(turn: Turn, generation: str) -> Row:
    if generation == "C":
        rectangle = {"x": 0, "y": 0, "width": WIDTH, "height": HEIGHT}
        window = {"root_name": turn.executable, "window_info": {"name": turn.window, "rectangle": rectangle}}
        action = {
            "function": "select_application_window",
            "status": "ASSIGN",
            "arguments": {"id": "1", "name": turn.window},
            "target": {"kind": "window", "name": turn.window, "id": "1", "type": "Window", "rect": None},
            "result": {"status": "success", "error": None, "result": window},
        }
        row = {"agent_type": "HostAgent", "status": "ASSIGN", "round_num": 0, "round_step": turn.number}
        return row | {"action": [action], "application": turn.executable}
    focus = {"Function": "set_focus", "Args": {}, "ControlLabel": "1", "ControlText": turn.window}
    return counters(turn, turn.number) | {
        "Observation": turn.subtask["see"],
        "CurrentSubtask": turn.subtask["subtask"],
        "SubtaskIndex": -1,
        "ControlText": turn.window,
        "Status": "ASSIGN" if generation == "B" else "CONTINUE",
        "Action": [focus] if generation == "B" else "set_focus()",
        "Agent": "HostAgent",
        "AgentName": "HostAgent",
        "Application": turn.executable,
    }


def closing_row(last: Turn, generation: str) -> Row:
    number, comment = last.number + 1, last.step.get("comment", "")
    if generation == "C":
        action = {"function": "no_action", "arguments": {}, "target": None, "result": {"status": "none"}}
        row = {"agent_type": "HostAgent", "status": "FINISH", "round_num": 0, "round_step": number}
        return row | {"action": [action], "application": "", "result": comment}
    return counters(last, number) | {
        "CurrentSubtask": "",
        "SubtaskIndex": -1,
        "Status": "FINISH",
        "Comment": comment,
        "Action": [] if generation == "B" else None,
        "Agent": "HostAgent",
        "AgentName": "HostAgent",
        "Application": last.executable,
    }


def app_row(turn: Turn, control: Control, generation: str, screenshot: str) -> Row:
    function, arguments = turn.call
    error = turn.step.get("error", "")
    chosen = {
        "Function": function,
        "Args": arguments,
        "ControlLabel": control.label,
        "ControlText": control.name,
        "Status": turn.status,
    }
    row = counters(turn, turn.number) | chosen
    row |= {
        "Observation": turn.step["see"],
        "Thought": turn.step["think"],
        "Plan": turn.plan,
        "Comment": turn.step.get("comment", ""),
        "CleanScreenshot": screenshot,
        "Subtask": turn.subtask["subtask"],
        "SubtaskIndex": turn.subtask_index,
        "AgentName": turn.agent_name,
        "Application": turn.executable,
    }
    if generation == "A":
        return row | {"Agent": "ActAgent", "Action": call_text(function, arguments), "Results": error}
    result = {
        "status": "error" if error else "success",
        "error": error,
        "traceback": error,
        "return_value": "",
    }
    corners = dict(zip(("left", "top", "right", "bottom"), control.box, strict=True))
    return row | {
        "Agent": "AppAgent",
        "FunctionCall": [call_text(function, arguments)],
        "Action": [chosen | {"Results": result}],
        "Results": [result],
        "error": {},
        "ControlLog": [
            {"control_name": control.name, "control_type": control.kind, "control_coordinates": corners}
        ],
    }


def app_row_c(turn: Turn, control: Control, screenshot: str) -> Row:
    function, arguments = turn.call
    arguments = {"id": control.label, "name": control.name} | arguments
    error = turn.step.get("error")
    target = {
        "kind": "control",
        "name": control.name,
        "id": control.label,
        "type": control.kind,
        "rect": control.box,
    }
    action = {
        "function": function,
        "status": turn.status,
        "arguments": arguments,
        "target": target,
        "result": {"status": "failure" if error else "success", "error": error, "result": None},
        "action_string": call_text(function, arguments),
    }
    return {
        "agent_type": "AppAgent",
        "agent_name": turn.agent_name,
        "app_root": turn.executable,
        "application_process_name": turn.window,
        "session_step": turn.number,
        "round_step": turn.number,
        "round_num": 0,
        "status": turn.status,
        "subtask": turn.subtask["subtask"],
        "action": [action],
        "result": turn.step.get("comment"),
        "clean_screenshot_path": screenshot,
        "control_log": [target],
    }


def response_rows(scenario: dict[str, Any], turns: list[Turn], name: str, generation: str) -> list[Row]:
    rows = []
    for turn in turns:
        screenshot = f"logs/{name}/action_step{turn.number}.png"
        if turn.control is None:
            rows.append(host_row(turn, generation))
        elif generation == "C":
            rows.append(app_row_c(turn, turn.control, screenshot))
        else:
            rows.append(app_row(turn, turn.control, generation, screenshot))
    if turns[-1].status != "FAIL":
        rows.append(closing_row(turns[-1], generation))
    prices = random.Random(name)
    for row in rows:
        cost = round(prices.uniform(0.014, 0.032), 4)
        if generation != "C":
            row |= {"Request": scenario["request"], "Cost": cost}
        else:
            row["request"] = scenario["request"]
            row |= {"llm_cost": cost} if row["agent_type"] == "AppAgent" else {"cost": 0.0}
    return rows


def verdict_rows(scenario: dict[str, Any], generation: str) -> list[Row]:
    if "verdict" not in scenario:
        return []
    row = {
        "reason": scenario["reason"],
        "sub_scores": [] if generation == "C" else {},
        "complete": scenario["verdict"],
        "level": "session",
        "request": json.dumps([{"request_0": scenario["request"]}]),
    }
    return [row | ({"type": "evaluation_result"} if generation == "C" else {"id": 0})]


def write_logs(scenario: dict[str, Any], turns: list[Turn], folder: Path) -> None:
    generation = scenario.get("generation", "B")
    logs = {
        "response.log": response_rows(scenario, turns, folder.name, generation),
        "evaluation.log": verdict_rows(scenario, generation),
    }
    for name, rows in logs.items():
        text = "".join(json.dumps(row, ensure_ascii=generation != "C") + "\n" for row in rows)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
