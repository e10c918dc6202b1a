"""Peak memory of import_sessions as the tree and request.log grow (Unix): python -m benchmarks.import_memory"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import scratch

IMAGE = "data:image/png;base64," + "A" * 4_000_000
DEMO_RUN = scratch.ROOT / "experiences" / "demo_sessions" / "export-pdf"


def peak_megabytes(runs: int, prompt_lines: int) -> float:
    rows = (DEMO_RUN / "response.log").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(runs):
            run = Path(folder, "logs", str(number))
            run.mkdir(parents=True)
            (run / "response.log").write_text(rows.replace("PDF", f"PDF {number}"), encoding="utf-8")
            with (run / "request.log").open("w", encoding="utf-8") as log:
                for step in range(prompt_lines):
                    log.write(json.dumps({"step": step, "prompt": [{"content": IMAGE}]}) + "\n")
        command = [sys.executable, str(scratch.ROOT / "manage.py"), "import_sessions", f"{folder}/logs"]
        child = subprocess.Popen(
            command, env=os.environ | {"EXPERIENCE_HOME": f"{folder}/home"}, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The import failed.")
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    print("| Runs | request.log | Peak memory |\n|---|---|---|")
    for runs, lines in ((1, 1), (1, 250), (2000, 0)):
        print(
            f"| {runs:,} | {f'{4 * lines:,} MB' if lines else 'none'} | {peak_megabytes(runs, lines):.0f} MB |",
            flush=True,
        )
