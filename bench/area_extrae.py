"""Extrae's interface, the intercepted calls of the C library, and tracerun's start."""

from collections.abc import Iterator
from functools import partial

import extrae
from harness import WORKLOADS, Bench, Row

SOURCES = {"pthread": "mutex call", "io": "`fwrite`", "memory": "`malloc` or `free`"}
ALL = {"TRACECC_RECORD": "+pthread,+io,+memory,+syscall"}
CONFIG = '<trace enabled="yes"><mpi enabled="yes"/><input-output enabled="yes"/></trace>'


def added_ns(bench: Bench, kind: str, env: dict[str, str]) -> float:
    return bench.ns("tracerun", "./calls", kind, 10_000_000, env=env) - bench.ns("./calls", kind, 10_000_000)


def added_start_ms(bench: Bench, *options: str) -> float:
    """The whole of an empty run, so the merge too."""
    traced = bench.run("tracerun", *options, "./calls", "io", 0, env=ALL).seconds
    bench.clear()
    return 1e3 * (traced - bench.run("./calls", "io", 0).seconds)


def measure(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", "-DWITH_EXTRAE", WORKLOADS / "regions.c", "-o", "events")
    yield Row("`Extrae_event`", bench.added(partial(bench.ns, "./events", 2_500_000)), "ns", 1.5 * bench.floor_ns)

    bench.run("tracecc", "-O2", WORKLOADS / "virtual_threads.c", "-o", "tasks")
    peers = {}
    if extrae.HOME:
        bench.run("cc", "-O2", WORKLOADS / "virtual_threads.c", "-o", "peer", *extrae.linking())
        peers["Extrae"] = bench.briefly.added(partial(extrae.ns, bench, *extrae.preloading("seq"), "./peer", 200_000))
    yield Row("A virtual thread that enters a function, moves and ends, in six calls",
              bench.added(partial(bench.ns, "./tasks", 500_000)), "ns", peers=peers)

    bench.run("cc", "-O2", "-pthread", WORKLOADS / "libc_calls.c", "-o", "calls")
    for source, call in SOURCES.items():
        traced = partial(bench.ns, "tracerun", "./calls", source, env=ALL)
        yield Row(f"Added to each {call}, recorded", bench.added(traced, partial(bench.ns, "./calls", source)),
                  "ns", 4 * bench.floor_ns)
    yield Row("Added to each mutex call, its source off",
              bench.median(partial(added_ns, bench, "pthread", {})), "ns", 3)
    yield Row("Added to each `malloc` or `free` below the threshold",
              bench.median(partial(added_ns, bench, "small-memory", ALL)), "ns", 3)

    (bench.folder / "extrae.xml").write_text(CONFIG)
    yield Row("Added to an empty run by `tracerun`, with all four sources and an XML file",
              bench.median(partial(added_start_ms, bench, "--config", "extrae.xml")), "ms", 10)
