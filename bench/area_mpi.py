"""What recording adds to MPI calls, in time and bytes: a ring, a halo exchange, puts, and many open requests."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import extrae
import scorep
from harness import BUILD, WORKLOADS, Bench, Measure, Row, Word, installed

RANKS = 2


@dataclass
class Workload:
    source: str
    unit: str
    argument: int
    units: int  # on each rank
    floors: float  # the targets
    cold_floors: float | None = None
    spooled: float | None = None


RING = Workload("mpi_ring.c", "step", 200_000, 200_000, 16, 28, 72)
HALO = Workload("mpi_halo.c", "call", 10_000, 104 * 10_000, 4, 7)
PUT = Workload("mpi_put.c", "put", 1_000_000, 1_000_000, 5, spooled=24)


def build(bench: Bench, source: str, plain: str, wrapper: str) -> None:
    for compiler, program in (plain, "plain"), (wrapper, "traced"):
        bench.run(compiler, "-O2", WORKLOADS / source, "-o", program)


def job(*words: Word, ranks: int = RANKS) -> tuple[Word, ...]:
    return "mpirun", "-np", ranks, *words


def added(bench: Bench, argument: int, *tracer: str, ranks: int = RANKS) -> float:
    return bench.added(partial(bench.ns, *job(*tracer, "./plain" if tracer else "./traced", argument, ranks=ranks)),
                       partial(bench.ns, *job("./plain", argument, ranks=ranks)))


def ring_peers(bench: Bench) -> dict[str, Measure]:
    """They get fewer steps, being slow."""
    def eztrace() -> float:
        shutil.rmtree(bench.folder / "plain_trace", ignore_errors=True)
        return bench.ns(*job("eztrace", "-t", "openmpi", "./plain", RING.argument // 4))

    peers: dict[str, Measure] = {"EZTrace": eztrace} if installed("eztrace") else {}
    if extrae.HOME:
        peers["Extrae"] = partial(extrae.ns, bench, *job(*extrae.preloading("mpi"), "./plain", RING.argument // 4))
    return peers


def costs(bench: Bench, work: Workload) -> Iterator[Row]:
    build(bench, work.source, "mpicc", "tracecc")
    plain, traced = (partial(bench.ns, *job(program, work.argument)) for program in ("./plain", "./traced"))
    peers = ring_peers(bench) if work is RING else {}
    peer_job = job(scorep.PROGRAM, work.argument)
    if scorep.INSTALLED:
        scorep.build(bench, "mpicc", WORKLOADS / work.source)
    if scorep.INSTALLED and scorep.runs(bench, *job(scorep.PROGRAM, 100)):
        peers["Score-P"] = partial(scorep.ns, bench, *peer_job)

    yield Row(f"`{work.source}`, added per {work.unit}", bench.added(traced, plain), "ns", work.floors * bench.floor_ns,
              {name: bench.briefly.added(peer, plain) for name, peer in peers.items()})
    if work.cold_floors:
        yield Row("The same, cold", bench.added_cold(traced, plain), "ns", work.cold_floors * bench.floor_ns,
                  {"Score-P": bench.added_cold(peers["Score-P"], plain)} if "Score-P" in peers else {})
    units = RANKS * work.units
    yield Row(f"Spool per {work.unit} and rank", bench.spool_bytes(*job("./traced", work.argument)) / units, "bytes",
              work.spooled, {"Score-P": scorep.trace_bytes(bench, *peer_job) / units} if "Score-P" in peers else {})


def measure(bench: Bench) -> Iterator[Row]:
    if not any(BUILD.glob("lib/tracecc/mpi/*/libtracecc-layer-mpi.so")):
        return
    yield from costs(bench, RING)
    target = RING.floors * bench.floor_ns
    yield Row("`mpi_ring.c` under `tracerun`, added per step", added(bench, RING.argument, "tracerun"), "ns", target)
    yield Row("The same, rebuilt, on one rank, which waits for nobody", added(bench, RING.argument, ranks=1), "ns",
              target)
    if any(BUILD.glob("lib/tracecc/mpi/*/libtracecc-layer-mpi-fortran.so")):
        build(bench, "mpi_ring.f90", "mpif90", "tracef90")
        yield Row("`mpi_ring.f90`, added per step", added(bench, RING.argument), "ns", target)

    yield from costs(bench, HALO)
    yield from costs(bench, PUT)
    build(bench, "mpi_requests.c", "mpicc", "tracecc")
    for requests in 10, 100_000:
        yield Row(f"Added per MPI call with {requests:,} requests open", added(bench.briefly, requests, ranks=1), "ns")
