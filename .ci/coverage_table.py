"""Print the coverage that `python bootstrap.py test --cov` measured, by package. Run with .venv's Python."""

import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from coverage import Coverage

COUNTS = ("covered_lines", "num_statements", "covered_branches", "num_branches")


def package_of(file: str) -> str:
    return ".".join(Path(file).parent.parts[:3]).removeprefix("client.")


def percent(covered: int, total: int) -> str:
    return f"{covered / total:.1%}" if total else "-"


def print_row(name: str, counts: Counter[str]) -> None:
    lines = percent(counts["covered_lines"], counts["num_statements"])
    branches = percent(counts["covered_branches"], counts["num_branches"])
    print(f"{name:<36}{counts['num_statements']:>8,}{lines:>9}{counts['num_branches']:>10,}{branches:>9}")


def main() -> None:
    coverage = Coverage()
    coverage.load()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "coverage.json")
        coverage.json_report(outfile=str(report))
        files = json.loads(report.read_text(encoding="utf-8"))["files"]

    packages: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for file, measured in files.items():
        packages[package_of(file)].update({name: measured["summary"][name] for name in COUNTS})
    print(f"{'Package':<36}{'Lines':>8}{'Covered':>9}{'Branches':>10}{'Covered':>9}")
    for name, counts in sorted(packages.items()):
        print_row(name, counts)
    print_row("Total", sum(packages.values(), Counter()))
    print("Code that runs only in a child process counts as not covered.")


if __name__ == "__main__":
    main()
