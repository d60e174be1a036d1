"""What the benchmarks share. Every figure is a ratio within one run: commands alternate, and the median counts."""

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
    megabytes: float  # the peak resident memory of the largest process
    output: str


def installed(program: str) -> bool:
    return shutil.which(program, path=ENVIRONMENT["PATH"]) is not None


class Bench:
    """A scratch folder in which commands are built and timed."""

    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder = folder
        self.repeats = repeats
        self.run("cc", "-O2", WORKLOADS / "clock_floor.c", "-o", "clock_floor")

    def run(self, *words: Word, env: Mapping[str, str] | None = None) -> Result:
        start = time.perf_counter()
        with subprocess.Popen([str(word) for word in words], cwd=self.folder, env={**ENVIRONMENT, **(env or {})},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, errors="replace") as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{output}")
        return Result(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output)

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

    def floor(self) -> float:
        return self.ns("./clock_floor", 5_000_000)

    def median(self, measure: Measure) -> float:
        return statistics.median(measure() for _ in range(self.repeats))

    def floors(self, traced: Measure, plain: Measure = lambda: 0.0) -> float:
        """The cost that tracing adds, in clock floors."""
        return self.median(lambda: (traced() - plain()) / self.floor())
