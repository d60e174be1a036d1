"""What counters, resource usage, callers, sampling and addresses add."""

from collections.abc import Iterator
from functools import partial

from harness import BUILD, WORKLOADS, Bench, Row, installed

REGIONS = 200_000
CALLS_A_STEP = 4  # of mpi_ring.c


def reading(bench: Bench, counters: list[str], env: dict[str, str]) -> float:
    """What a reading adds to an event, over a bare PAPI_read of the same counters."""
    counted = bench.ns("./regions", REGIONS, env={**env, "TRACECC_COUNTERS": ",".join(counters)})
    return (counted - bench.ns("./regions", REGIONS)) / bench.ns("./papi_read", 2 * REGIONS, *counters, env=env)


def readings(bench: Bench) -> Iterator[Row]:
    bench.run("cc", "-O2", WORKLOADS / "papi_read.c", "-lpapi", "-o", "papi_read")
    bench.run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", WORKLOADS / "any_cpu.c", "-Wl,--no-as-needed", "-lpfm", "-o",
              "any_cpu.so")
    any_cpu = {"LD_PRELOAD": "./any_cpu.so"}
    cases: list[tuple[str, list[str], dict[str, str]]] = [
        ("two of the kernel's counters", ["perf::TASK-CLOCK", "perf::PAGE-FAULTS"], any_cpu),
        ("the same through PAPI", ["perf::PERF_COUNT_SW_TASK_CLOCK", "perf::PERF_COUNT_SW_PAGE_FAULTS"], any_cpu),
        ("instructions and cycles", ["PAPI_TOT_INS", "PAPI_TOT_CYC"], {}),
    ]
    for what, counters, env in cases:
        try:
            bench.run("./papi_read", 1, *counters, env=env)
        except RuntimeError:
            continue  # this machine cannot count them
        ratio = bench.median(partial(reading, bench, counters, env))
        yield Row(f"A reading of {what}", ratio, "times `PAPI_read`", 1.1)


def addresses(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", WORKLOADS / "first_touch.c", "-o", "first_touch")
    env = {"TRACECC_RECORD": "+addresses"}
    for what, megabytes in ("a page fault that is recorded", 32), ("a page fault in 1 GB", 1000):
        touch = partial(bench.ns, "./first_touch", megabytes)
        yield Row(f"`addresses`, {what}", bench.median(lambda: touch(env=env) / touch()), "times the plain fault")


def measure(bench: Bench) -> Iterator[Row]:
    for workload in "regions", "compute":
        bench.run("tracecc", "-O2", WORKLOADS / f"{workload}.c", "-o", workload)
    if b"PAPI_read" in (BUILD / "lib/libtracecc-counters.so").read_bytes():
        yield from readings(bench)

    regions = partial(bench.ns, "./regions", 10 * REGIONS)
    yield Row("`rusage`, added per event", bench.added(partial(regions, env={"TRACECC_RECORD": "+rusage"}), regions),
              "ns")

    yield from addresses(bench)

    for levels in "0", "8":
        env = {"TRACECC_SAMPLING": "1ms", "TRACECC_CALLERS": levels}
        ratio = bench.median(lambda: bench.ns("./compute", 3000, env=env) / bench.ns("./compute", 3000))
        yield Row(f"Sampling at 1 ms with {levels} levels of callers", ratio, "times the plain run")

    bench.run("cc", "-O2", WORKLOADS / "compute.c", "-o", "plain")
    ratio = bench.median(lambda: bench.ns("tracerun", "./plain", 3000) / bench.ns("./plain", 3000))
    yield Row("`tracerun` with its default sampling", ratio, "times the plain run", 1.01)

    if installed("mpirun"):
        bench.run("tracecc", "-O2", WORKLOADS / "mpi_ring.c", "-o", "mpi_ring")
        ring = partial(bench.ns, "mpirun", "-np", "1", "./mpi_ring", 50_000)
        for levels in "1", "4":
            added = bench.added(partial(ring, env={"TRACECC_CALLERS": levels}), ring)
            yield Row(f"`TRACECC_CALLERS={levels}`, added per MPI call", added / CALLS_A_STEP, "ns")
