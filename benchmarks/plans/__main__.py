"""Whether a lesson works for the next request. See "Plans" in docs/benchmarks.md."""

import argparse
import importlib
from pathlib import Path


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.plans", description=__doc__)
    commands = parser.add_subparsers(dest="name", required=True)

    browser = commands.add_parser("browser", help="follow plans on MiniWoB++ in Chromium")
    browser.add_argument("package", type=Path, help="where `pip install --no-deps --target` put miniwob")
    browser.add_argument("--instances", type=positive, default=20, help="asked of each task")
    browser.add_argument("--seed", type=int, default=0, help="another number gives other instances")
    browser.add_argument("--check", action="store_true", help="fail if a target is missed")

    values = commands.add_parser("values", help="see whether plans type each request's own values")
    values.add_argument("path", type=Path, help='JSON lines of {"request", "app", "values", "group"}')

    runs = commands.add_parser("runs", help="teach an agent's real runs, and ask with its other requests")
    runs.add_argument("path", type=Path, help='JSON lines of {"group", "session"}, gzipped or not')

    for command in (browser, values, runs):
        command.add_argument("--show-misses", action="store_true", help="print each request that fails")
    commands.add_parser("filling", help="time the filling of long requests against awkward wordings")

    options = vars(parser.parse_args())
    # Imported late, since only one of them needs Playwright.
    importlib.import_module(f"benchmarks.plans.{options.pop('name')}").measure(**options)


if __name__ == "__main__":
    main()
