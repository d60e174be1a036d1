"""What recording adds to omp_loops.c, omp_tasks.c and omp_recursion.c, rebuilt and under tracerun."""

from collections.abc import Iterator
from functools import partial

import extrae
from harness import WORKLOADS, Bench, Row, installed

LIBRARIES = {"cc": "GCC and libgomp", "clang": "Clang and libomp"}


def build(bench: Bench, name: str, compiler: str) -> dict[str, tuple[str, ...]]:
    """Builds ./plain, and returns the command for each way of tracing."""
    bench.run(compiler, "-O2", "-fopenmp", WORKLOADS / f"{name}.c", "-o", "plain")
    bench.run("tracecc", "-O2", "-fopenmp", WORKLOADS / f"{name}.c", "-o", name, env={"TRACECC_CC": compiler})
    return {"rebuilt": (f"./{name}",), "under `tracerun`": ("tracerun", "./plain")}


def measure(bench: Bench) -> Iterator[Row]:
    plain = partial(bench.ns, "./plain")
    for compiler in filter(installed, LIBRARIES):
        for name, unit, floors in ("omp_loops", "region", (20, 25)), ("omp_tasks", "task", (10, 10)):
            ways = build(bench, name, compiler)
            peers = {}
            if extrae.HOME and compiler == "cc":
                peers["Extrae"] = bench.added(lambda: extrae.ns(bench, *extrae.preloading("omp"), "./plain"), plain)
            for (way, command), target in zip(ways.items(), floors):
                yield Row(f"`{name}.c` with {LIBRARIES[compiler]}, {way}, added per {unit}",
                          bench.added(partial(bench.ns, *command), plain), "ns", target * bench.floor_ns, peers)
    for way, command in build(bench, "omp_recursion", "cc").items():
        yield Row(f"`omp_recursion.c` with {LIBRARIES['cc']}, {way}",
                  bench.median(lambda: bench.ns(*command) / plain()), "times plain", 1.1)
