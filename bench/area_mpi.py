"""What recording adds to MPI calls: mpi_ring.c, the same from Fortran, and calls among many open requests."""

import shutil
from collections.abc import Iterator

import extrae
from harness import BUILD, WORKLOADS, Bench, Row, Word, installed

STEPS = 100_000


def build(bench: Bench, source: str, plain: str, wrapper: str) -> None:
    for compiler, program in (plain, "plain"), (wrapper, "traced"):
        bench.run(compiler, "-O2", WORKLOADS / source, "-o", program)


def added(bench: Bench, ranks: int, *arguments: Word, tracer: tuple[str, ...] = ("./traced",)) -> float:
    def launch(*program: str) -> float:
        shutil.rmtree(bench.folder / "plain_trace", ignore_errors=True)  # EZTrace's
        extrae.clear(bench)
        return bench.ns("mpirun", "-np", ranks, *program, *arguments)

    return bench.added(lambda: launch(*tracer), lambda: launch("./plain"))


def measure(bench: Bench) -> Iterator[Row]:
    if not any(BUILD.glob("lib/tracecc/mpi/*/libtracecc-layer-mpi.so")):
        return
    build(bench, "mpi_ring.c", "mpicc", "tracecc")
    peers = {}
    if installed("eztrace"):
        peers["EZTrace"] = added(bench, 2, STEPS, tracer=("eztrace", "-t", "openmpi", "./plain"))
    if extrae.HOME:
        peers["Extrae"] = added(bench, 2, STEPS, tracer=(*extrae.preloading("mpi"), "./plain"))
    yield Row("`mpi_ring.c`, added per step", added(bench, 2, STEPS), "ns", 25 * bench.floor_ns, peers)
    yield Row("The same under `tracerun`", added(bench, 2, STEPS, tracer=("tracerun", "./plain")),
              "ns", 25 * bench.floor_ns)
    yield Row("The same on one rank, which waits for nobody", added(bench, 1, STEPS), "ns", 25 * bench.floor_ns)

    if any(BUILD.glob("lib/tracecc/mpi/*/libtracecc-layer-mpi-fortran.so")):
        build(bench, "mpi_ring.f90", "mpif90", "tracef90")
        yield Row("`mpi_ring.f90`, added per step", added(bench, 2, STEPS), "ns", 25 * bench.floor_ns)

    build(bench, "mpi_requests.c", "mpicc", "tracecc")
    for requests in 10, 100_000:
        yield Row(f"Added per MPI call with {requests:,} requests open", added(bench, 1, requests), "ns")
