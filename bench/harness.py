"""What the benchmarks share. Every figure is a ratio within one run: commands alternate, and the median counts."""

import copy
import math
import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent
BUILD = WORKLOADS.parent / "build"
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("TRACECC_")},
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "OMP_NUM_THREADS": "2",
    "OMPI_MCA_orte_allowed_exit_without_sync": "1",  # Extrae never lets MPI finalize
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
BRIEF_REPEATS = 3
COLD_SECONDS = 6  # after which a virtual machine has given its free memory back, and is slow to provide it again

Word = str | Path | int
Measure = Callable[[], float]


@dataclass
class Row:
    work: str
    value: float
    unit: str
    target: float | None = None  # the most that is allowed
    peers: dict[str, float] = field(default_factory=dict)  # in the same unit


@dataclass
class Result:
    seconds: float
    megabytes: float  # the peak resident memory of the largest process, if it was weighed
    output: str


def installed(program: str) -> bool:
    return shutil.which(program, path=ENVIRONMENT["PATH"]) is not None


class Bench:
    """A scratch folder in which commands are built and timed."""

    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder = folder
        self.repeats = repeats
        self.run("cc", "-O2", WORKLOADS / "clock_floor.c", "-o", "clock_floor")
        self.floor_ns = self.median(self.floor)

    @property
    def briefly(self) -> "Bench":
        """The same with fewer repeats, for what is slow."""
        brief = copy.copy(self)
        brief.repeats = min(self.repeats, BRIEF_REPEATS)
        return brief

    def run(self, *words: Word, env: Mapping[str, str] | None = None, weigh: bool = False) -> Result:
        """GNU time does the weighing, since a child of Python starts with Python's peak."""
        weight = self.folder / "weight"
        command = [str(word) for word in (("time", "-f", "%M", "-o", weight) if weigh else ()) + words]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env={**ENVIRONMENT, **(env or {})}, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}")
        return Result(seconds, int(weight.read_text()) * 1024 / 1e6 if weigh else math.nan, done.stdout)

    def clear(self) -> None:
        """Removes traces and spools."""
        for pattern in "*.prv", "*.prv.gz", "*.pcf", "*.row":
            for path in self.folder.glob(pattern):
                path.unlink()
        for path in self.folder.glob("*.spool"):
            shutil.rmtree(path)

    def ns(self, *words: Word, env: Mapping[str, str] | None = None) -> float:
        """Runs a workload without the merge, and returns the "N ns per ..." that it prints."""
        found = re.search(r"([\d.]+) ns per", self.run(*words, env={"TRACECC_MERGE": "0", **(env or {})}).output)
        self.clear()
        assert found
        return float(found[1])

    def spool_bytes(self, *words: Word) -> int:
        self.run(*words, env={"TRACECC_MERGE": "0"})
        size = sum(path.stat().st_size for path in self.folder.glob("*.spool/*"))
        self.clear()
        return size

    def floor(self) -> float:
        """What it costs to read the clock and store eight bytes. Targets are multiples of it."""
        return self.ns("./clock_floor", 5_000_000)

    def median(self, measure: Measure) -> float:
        return statistics.median(measure() for _ in range(self.repeats))

    def added(self, traced: Measure, plain: Measure = lambda: 0.0) -> float:
        """The nanoseconds that tracing adds. Each pair is scaled by the floor beside it, since the machine drifts."""
        return self.median(lambda: (traced() - plain()) / self.floor()) * self.floor_ns

    def added_cold(self, traced: Measure, plain: Measure) -> float:
        """The same, when the traced run follows an idle time, as users' runs do."""
        def cold() -> float:
            time.sleep(COLD_SECONDS)
            return traced()
        return self.briefly.added(cold, plain)
