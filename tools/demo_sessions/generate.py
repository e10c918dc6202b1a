"""Write the demo's UFO log folders from scenarios/*.yaml.

    python tools/demo_sessions/generate.py [NAME ...]

A scenario is a request, a verdict and subtasks. A subtask has an app, a first `screen` and steps.
A step acts on a named `control` (a click, unless it has `type`, `keys` or `scroll`), may fail with an
`error`, and lists under `then` what changes on the screen.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

from screens import APPS, HERE, Camera, load_yaml, open_camera, window_title
from ufo_rows import Turn, write_logs

OUTPUT = HERE.parents[1] / "experiences" / "demo_sessions"
# These leave the screen after one step, unless the step names them again.
POPUPS = ("menu", "dialog", "tooltip")


def play(scenario: dict[str, Any], folder: Path, camera: Camera) -> list[Turn]:
    """Photograph the screen before each step, and return the host's and the apps' turns in order."""
    turns: list[Turn] = []
    for index, subtask in enumerate(scenario["subtasks"]):
        app = APPS[subtask["app"]]
        screen = app | subtask["screen"]
        title = window_title(screen)
        turns.append(Turn(len(turns), index, subtask, app["executable"], title))
        for position, step in enumerate(subtask["steps"]):
            camera.photograph(screen, folder / f"action_step{len(turns)}.png")
            control = camera.measure(step["control"])
            turns.append(Turn(len(turns), index, subtask, app["executable"], title, position, control))
            screen = {key: value for key, value in screen.items() if key not in POPUPS} | step["then"]
        last = index == len(scenario["subtasks"]) - 1
        name = "action_step_final.png" if last else f"action_round_0_sub_round_{index}_final.png"
        camera.photograph(screen, folder / name)
    return turns


def main(names: list[str]) -> None:
    scenarios: dict[str, Any] = {}
    for path in sorted((HERE / "scenarios").glob("*.yaml")):
        scenarios |= load_yaml(path)
    if unknown := set(names) - set(scenarios):
        sys.exit(f"No such scenario: {', '.join(sorted(unknown))}")
    with open_camera() as camera:
        for name in names or scenarios:
            folder = OUTPUT / name
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir(parents=True)
            write_logs(scenarios[name], play(scenarios[name], folder, camera), folder)
            print(name)


if __name__ == "__main__":
    main(sys.argv[1:])
