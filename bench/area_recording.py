"""What recording adds to regions.c, omp_loops.c and omp_tasks.c."""

from collections.abc import Iterator
from functools import partial

from harness import WORKLOADS, Bench, Row

REGIONS = 5_000_000


def regions(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", WORKLOADS / "regions.c", "-o", "regions")
    yield Row("`regions.c`, per event", bench.floors(lambda: bench.ns("./regions", REGIONS)), "floors", 1.5)

    bench.run("./regions", REGIONS, env={"TRACECC_MERGE": "0"})
    spooled = sum(path.stat().st_size for path in (bench.folder / "regions.spool").iterdir())
    bench.clear()
    yield Row("Spool per region event", spooled / (2 * REGIONS), "bytes", 8.5)

    bench.run("tracecc", "-O2", "-fopenmp", WORKLOADS / "thread_memory.c", "-o", "thread_memory")
    idle, busy = (float(bench.run("./thread_memory", env={name: value}).output.split(" MB a")[0].split()[-1])
                  for name, value in (("TRACECC_MODE", "off"), ("TRACECC_MERGE", "0")))
    bench.clear()
    yield Row("Memory per recording thread", busy - idle, "MB", 1)


def measure(bench: Bench) -> Iterator[Row]:
    yield from regions(bench)
    for name, unit, target in ("omp_loops", "region", 50), ("omp_tasks", "task", 20):
        bench.run("cc", "-O2", "-fopenmp", WORKLOADS / f"{name}.c", "-o", "plain")
        bench.run("tracecc", "-O2", "-fopenmp", WORKLOADS / f"{name}.c", "-o", name)
        added = bench.floors(partial(bench.ns, f"./{name}"), partial(bench.ns, "./plain"))
        yield Row(f"`{name}.c`, added per {unit}", added, "floors", target)
