"""Tiny OpenCL launches, against the same loop with the driver's profiling on and nothing recorded."""

from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, WORKLOADS, Bench, Row

LAUNCHES = 100_000


def measure(bench: Bench) -> Iterator[Row]:
    if not (BUILD / "lib/libtracecc-opencl.so").exists() or not any(Path("/etc/OpenCL/vendors").glob("*.icd")):
        return
    plain = {"POCL_CACHE_DIR": str(bench.folder / "kernels")}
    traced = {**plain, "TRACECC_RECORD": "+opencl", "TRACECC_MERGE": "0"}
    for compiler, program in ("cc", "plain"), ("tracecc", "traced"):
        bench.run(compiler, "-O2", WORKLOADS / "opencl_launches.c", "-lOpenCL", "-o", program)
    bench.run("./plain", 1, env=plain)

    for waits, per_wait in ("one wait", LAUNCHES), ("a wait after every 100", 100), ("a wait after each", 1):
        ratio = bench.median(lambda: bench.ns("./traced", LAUNCHES, per_wait, env=traced)
                             / bench.ns("./plain", LAUNCHES, per_wait, env=plain))
        yield Row(f"100,000 OpenCL launches, {waits}", ratio, "times the profiled run", 1.1)

    short, long = (bench.run("./traced", count, 100, env=traced).megabytes for count in (LAUNCHES, 5 * LAUNCHES))
    bench.clear()
    yield Row("Memory of 500,000 OpenCL launches", long / short, "times that of 100,000", 1.02)
