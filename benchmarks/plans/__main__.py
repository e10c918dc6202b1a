"""Whether a lesson works for the next request. See "Plans" in docs/benchmarks.md."""

import argparse
from pathlib import Path

from benchmarks.plans import runs, values


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.plans", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, module, holds in [
        ("values", values, '{"request", "app", "values", "group"}'),
        ("runs", runs, '{"group", "session"}'),
    ]:
        command = commands.add_parser(name, help=module.__doc__)
        command.add_argument("path", type=Path, help=f"JSON lines of {holds}, gzipped or not")
        command.add_argument("--show-misses", action="store_true", help="print each request that fails")
        command.set_defaults(measure=module.measure)
    options = vars(parser.parse_args())
    options.pop("measure")(**options)


if __name__ == "__main__":
    main()
