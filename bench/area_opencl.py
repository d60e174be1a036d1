"""Tiny OpenCL launches, against the same loop with the driver's profiling on and nothing recorded."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, WORKLOADS, Bench, Row

LAUNCHES = 100_000
LOOPS = ("one wait", LAUNCHES, LAUNCHES), ("a wait after every 100", LAUNCHES, 100), ("a wait after each", 5000, 1)


def measure(bench: Bench) -> Iterator[Row]:
    if not (BUILD / "lib/libtracecc-opencl.so").exists() or not any(Path("/etc/OpenCL/vendors").glob("*.icd")):
        return
    plain = {"POCL_CACHE_DIR": str(bench.folder / "kernels")}
    traced = {**plain, "TRACECC_MERGE": "0"}
    for compiler, program in ("cc", "plain"), ("tracecc", "traced"):
        bench.run(compiler, "-O2", WORKLOADS / "opencl_launches.c", "-lOpenCL", "-o", program)
    bench.run("./plain", 1, env=plain)

    def ratio(count: int, per_wait: int) -> float:
        """The driver's threads make single runs differ by more than the target, so this takes more pairs."""
        return statistics.median(bench.ns("./traced", count, per_wait, env=traced)
                                 / bench.ns("./plain", count, per_wait, env=plain) for _ in range(3 * bench.repeats))

    for waits, count, per_wait in LOOPS:
        yield Row(f"{count:,} OpenCL launches, {waits}", ratio(count, per_wait), "times the profiled run", 1.1)

    short, long = (bench.run("./traced", count, 100, env=traced, weigh=True).megabytes
                   for count in (LAUNCHES, 5 * LAUNCHES))
    bench.clear()
    yield Row("Memory of 500,000 OpenCL launches", long / short, "times that of 100,000", 1.02)
