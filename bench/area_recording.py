"""What recording adds to regions.c, and what a slow disk adds."""

from collections.abc import Iterator
from functools import partial

import extrae
import scorep
from harness import WORKLOADS, Bench, Row, installed

REGIONS = 5_000_000
REGION_FLOORS = 1.25


def regions(bench: Bench) -> Iterator[Row]:
    def cost(wrapper: str, source: str, compiler: str = "") -> float:
        bench.run(wrapper, "-O2", WORKLOADS / source, "-o", "regions", env={"TRACECC_CC": compiler})
        return bench.added(lambda: bench.ns("./regions", REGIONS))

    peers = {}
    if extrae.HOME:
        bench.run("cc", "-O2", "-DWITH_EXTRAE", WORKLOADS / "regions.c", "-o", "peer", *extrae.linking())
        peers["Extrae"] = bench.briefly.added(
            lambda: extrae.ns(bench, *extrae.preloading("seq"), "./peer", REGIONS // 5))
    peer_bytes = {}
    if scorep.INSTALLED:
        scorep.build(bench, "--pomp", "cc", WORKLOADS / "regions.c", f"-I{WORKLOADS}")
        peers["Score-P"] = bench.briefly.added(partial(scorep.ns, bench, scorep.PROGRAM, REGIONS))
        peer_bytes["Score-P"] = scorep.trace_bytes(bench, scorep.PROGRAM, REGIONS) / (2 * REGIONS)
    yield Row("`regions.c`, per event", cost("tracecc", "regions.c"), "ns", REGION_FLOORS * bench.floor_ns, peers)
    yield Row("The same as C++", cost("tracecxx", "regions.c"), "ns", REGION_FLOORS * bench.floor_ns)
    if installed("clang"):
        yield Row("The same with Clang", cost("tracecc", "regions.c", "clang"), "ns", REGION_FLOORS * bench.floor_ns)
    if installed("tracef90"):
        yield Row("The same in Fortran", cost("tracef90", "regions.f90"), "ns", REGION_FLOORS * bench.floor_ns)

    yield Row("Spool per region event", bench.spool_bytes("./regions", REGIONS) / (2 * REGIONS), "bytes", 8.5,
              peer_bytes)

    bench.run("tracecc", "-O2", "-fopenmp", WORKLOADS / "thread_memory.c", "-o", "thread_memory")
    idle, busy = (float(bench.run("./thread_memory", env={name: value}).output.split(" MB a")[0].split()[-1])
                  for name, value in (("TRACECC_MODE", "off"), ("TRACECC_MERGE", "0")))
    bench.clear()
    yield Row("Memory per recording thread", busy - idle, "MB", 1)


def slow_disk(bench: Bench) -> Row:
    def lost() -> float:
        output = bench.run("./slow_disk", env={"LD_PRELOAD": "./slow_writes.so", "TRACECC_MERGE": "0"}).output
        bench.clear()
        return float(output.split(" percent")[0].split()[-1])

    bench.run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", WORKLOADS / "slow_writes.c", "-o", "slow_writes.so")
    bench.run("tracecc", "-O2", "-fopenmp", WORKLOADS / "slow_disk.c", "-o", "slow_disk")
    return Row("Lost by the worst of eight threads at 100,000 events a second, with each write delayed by 20 ms",
               bench.briefly.median(lost), "%", 1)


def measure(bench: Bench) -> Iterator[Row]:
    yield from regions(bench)
    yield slow_disk(bench)
