"""Prints one table of costs, beside the peers that are installed.

An area is a module area_NAME.py with a function `measure(bench)` that yields rows.
"""

import argparse
import importlib
import tempfile
import time
from pathlib import Path

from harness import WORKLOADS, Bench, Row

AREAS = sorted(path.stem.removeprefix("area_") for path in WORKLOADS.glob("area_*.py"))


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    target = "" if row.target is None else f"{number(row.target)}{'' if row.value <= row.target else ', missed'}"
    peers = ", ".join(f"{name}: {number(value / row.value)} times" for name, value in row.peers.items())
    return f"| {row.work} | {number(row.value)} {row.unit} | {target} | {peers} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"some of: {', '.join(AREAS)}")
    parser.add_argument("--repeats", type=int, default=5, help="how many ratios the median is taken of")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")

    print("| Work | Tracecc | Target | A peer takes |\n|---|---|---|---|")
    minutes = {}
    for area in options.areas or AREAS:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="tracecc-bench-") as folder:
            for row in importlib.import_module(f"area_{area}").measure(Bench(Path(folder), options.repeats)):
                print(line(row), flush=True)
        minutes[area] = (time.monotonic() - start) / 60
    print(f"\nThis took {sum(minutes.values()):.1f} minutes:",
          ", ".join(f"{area} {taken:.1f}" for area, taken in minutes.items()))


if __name__ == "__main__":
    main()
