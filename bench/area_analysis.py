"""traceprv on mpi_ring.c's trace, against the yardstick: gzip -1 of the same file."""

from collections.abc import Iterator
from functools import partial

from harness import BUILD, WORKLOADS, Bench, Result, Row, installed

STEPS = 500_000
STATS = "stats --by mpi"
OTHERS = ["stats --by state", "stats --histogram useful", "stats --matrix", "check", "profile", "path", "whatif",
          "report", "cut --from 100ms --to 110ms", "filter --types openmp --min-state 1ms --drop-messages"]


def record(bench: Bench, steps: int) -> int:
    """Returns the trace's size, once the kernel has stopped using a core to write it."""
    bench.clear()
    bench.run("mpirun", "-np", "2", "./mpi_ring", steps)
    bench.run("sync", "mpi_ring.prv")
    return (bench.folder / "mpi_ring.prv").stat().st_size


def analyse(bench: Bench, arguments: str) -> Result:
    return bench.run("traceprv", *arguments.split(), "mpi_ring.prv", weigh=True)


def seconds(bench: Bench, arguments: str) -> float:
    return bench.median(lambda: analyse(bench, arguments).seconds)


def slowdown(bench: Bench, arguments: str) -> float:
    """Over the smaller trace, in one pair of runs."""
    return analyse(bench, arguments).seconds / bench.run("traceprv", *arguments.split(), "small.prv").seconds


def export(bench: Bench, name: str, output: str) -> float:
    result = analyse(bench, f"export --format {name} -o {output}")
    bench.run("rm", "-r", output)
    return result.seconds


def measure(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", WORKLOADS / "mpi_ring.c", "-o", "mpi_ring")
    record(bench, STEPS)
    gzip = bench.run("sh", "-c", "gzip -1 <mpi_ring.prv >/dev/null").seconds
    configuration = BUILD / "share/tracecc/cfgs/mpi_profile.cfg"
    peers = {}
    if installed("paramedir"):
        peers["paramedir"] = bench.run("paramedir", "mpi_ring.prv", configuration, "out", weigh=True)

    stats = seconds(bench, STATS)
    yield Row(f"`traceprv {STATS}` of `mpi_ring.c`", stats, "s", 0.14 * gzip,
              {name: result.seconds for name, result in peers.items()})
    yield Row("Its memory", analyse(bench, STATS).megabytes, "MB", 64,
              {name: result.megabytes for name, result in peers.items()})
    yield Row("`traceprv efficiency`, with all its replays", seconds(bench, "efficiency"), "s", 0.17 * gzip)
    yield Row("Its memory", analyse(bench, "efficiency").megabytes, "MB", 64)
    evaluation = f"stats --cfg {configuration}"
    yield Row("`traceprv stats --cfg mpi_profile.cfg`", seconds(bench, evaluation), "s", 0.3 * gzip,
              {name: result.seconds for name, result in peers.items()})
    yield Row("Its memory", analyse(bench, evaluation).megabytes, "MB", 64)
    for arguments in OTHERS:
        yield Row(f"`traceprv {arguments}`", seconds(bench, arguments), "s", 0.28 * gzip)

    yield Row("`traceprv iterations`", seconds(bench, "iterations"), "s", 2 * stats)
    yield Row("`traceprv compare`, for each trace", seconds(bench, "compare mpi_ring.prv") / 2, "s", 2 * stats)
    for name, output in ("perfetto", "mpi_ring.perfetto.json"), ("otf2", "mpi_ring.otf2"):
        yield Row(f"`traceprv export --format {name}`", bench.median(partial(export, bench, name, output)), "s",
                  0.5 * gzip)

    # Two runs may differ in their findings, and so in their replays. A tenth of one run is more like it.
    size = record(bench, 10 * STEPS)
    analyse(bench, f"cut --iterations {5 * STEPS + 1}-{6 * STEPS} -o small.prv")
    bench.run("sync", "small.prv")
    growth = size / (bench.folder / "small.prv").stat().st_size
    for arguments in STATS, "efficiency":
        yield Row(f"`traceprv {arguments}` at ten times the size",
                  bench.median(partial(slowdown, bench, arguments)) / growth, "times as long a byte", 1.1)
        yield Row("Its memory at ten times the size", analyse(bench, arguments).megabytes, "MB", 64)
    bench.clear()
    (bench.folder / "mpi_ring.prv.tracecc-index").unlink()
