"""The merge of mpi_ring.c's spool, against the yardstick: gzip -1 of the same trace."""

import re
from collections.abc import Iterator

import extrae
from harness import WORKLOADS, Bench, Row

STEPS = 500_000
MPIRUN = ("mpirun", "-np", "2")


def record(bench: Bench, steps: int) -> None:
    bench.clear()
    bench.run(*MPIRUN, "./mpi_ring", steps, env={"TRACECC_MERGE": "0"})


def merge(bench: Bench, *options: str) -> float:
    """Each trace takes the memory of the one before. On a virtual machine, fresh memory costs more than the merge."""
    def again() -> float:
        (bench.folder / "out.prv").unlink(missing_ok=True)
        return bench.run("traceprv", "merge", "mpi_ring.spool", "--keep", "-o", "out.prv", *options).seconds

    again()
    return bench.median(again)


def finalize(bench: Bench, steps: int, output: str, merging: str = "1") -> tuple[float, float]:
    """The seconds of a run outside its loop, and a rank's peak megabytes."""
    bench.clear()
    env = {"TRACECC_OUTPUT": output, "TRACECC_MERGE": merging}
    result = bench.run(*MPIRUN, "time", "-f", "peak %M", "./mpi_ring", steps, env=env)
    loop = float(result.output.split(" ns per step")[0].split()[-1]) * steps / 1e9
    return result.seconds - loop, max(map(int, re.findall(r"peak (\d+)", result.output))) * 1024 / 1e6


def at_finalize(bench: Bench, output: str) -> float:
    """The seconds in MPI_Finalize beyond those of a run that does not merge."""
    return bench.briefly.median(lambda: -finalize(bench, STEPS, output, "0")[0] + finalize(bench, STEPS, output)[0])


def mpi2prv(bench: Bench) -> float:
    bench.run("mpicc", "-O2", WORKLOADS / "mpi_ring.c", "-o", "plain")
    bench.run(*MPIRUN, *extrae.preloading("mpi"), "./plain", STEPS)
    seconds = bench.run(f"{extrae.HOME}/bin/mpi2prv", "-f", "TRACE.mpits", "-o", "peer.prv").seconds
    extrae.clear(bench)
    return seconds


def measure(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", WORKLOADS / "mpi_ring.c", "-o", "mpi_ring")
    record(bench, STEPS)
    threaded = merge(bench)
    gzip = bench.run("sh", "-c", "gzip -1 <out.prv >/dev/null").seconds
    yield Row("`traceprv merge` of `mpi_ring.c`", threaded, "s", 0.09 * gzip)

    (bench.folder / "copied").mkdir(exist_ok=True)
    moved = (bench.folder / "mpi_ring").rename(bench.folder / "copied/mpi_ring")
    yield Row("The same as if from another machine, with `--binaries`", merge(bench.briefly, "--binaries", "copied"),
              "s", 0.09 * gzip)
    moved.rename(bench.folder / "mpi_ring")

    peers = {"mpi2prv": mpi2prv(bench)} if extrae.HOME else {}
    plain = at_finalize(bench, "out.prv")
    yield Row("Merge at `MPI_Finalize`, two ranks", plain, "s", 0.09 * gzip, peers)
    packed = at_finalize(bench, "out.prv.gz")
    yield Row("The same to `.prv.gz`", packed, "s", 0.2 * gzip)
    yield Row("Memory of a rank, MPI's own included", finalize(bench, STEPS, "out.prv")[1], "MB", 64)
    yield Row("Its memory at ten times the size", finalize(bench, 10 * STEPS, "out.prv")[1], "MB", 64)
    record(bench, 10 * STEPS)
    large = merge(bench.briefly)
    copy = bench.run("cp", "out.prv", "copy.prv").seconds
    yield Row("`traceprv merge` at ten times the size", large / threaded / 10, "times as long a record", 1.1,
              {"`cp` of the trace": copy / threaded / 10})
