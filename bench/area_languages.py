"""What a Python call, an OpenACC construct and Java's events cost. Python's is beside cProfile's."""

import sys
from collections.abc import Iterator

from harness import BUILD, WORKLOADS, Bench, Row

CALLS, CONSTRUCTS = 1_000_000, 300_000
JAR = BUILD / "share/tracecc/java/javatrace.jar"


def python(bench: Bench) -> Iterator[Row]:
    words = sys.executable, "-B", WORKLOADS / "python_calls.py", CALLS

    def plain() -> float:
        return bench.ns(*words)

    def cost(throttle: str) -> float:
        env = {"TRACECC_RECORD": "+python", "TRACECC_THROTTLE": throttle}
        return bench.added(lambda: bench.ns("tracerun", *words, env=env), plain)

    yield Row(f"A call in Python 3.{sys.version_info.minor}, no throttling", cost("0"), "ns a call",
              15 * bench.floor_ns, {"cProfile": bench.added(lambda: bench.ns(*words, "cprofile"), plain)})
    yield Row("The same, throttled", cost("1"), "ns a call")


def openacc(bench: Bench) -> Iterator[Row]:
    for compiler, program in ("cc", "plain"), ("tracecc", "traced"):
        bench.run(compiler, "-O2", "-fopenacc", WORKLOADS / "openacc_constructs.c", "-o", program)
    yield Row("An OpenACC compute construct on the host",
              bench.added(lambda: bench.ns("./traced", CONSTRUCTS), lambda: bench.ns("./plain", CONSTRUCTS)),
              "ns a construct")


def java(bench: Bench) -> Iterator[Row]:
    bench.run("javac", "-cp", JAR, "-d", ".", WORKLOADS / "JavaEvents.java")
    for work, kind, count in ("Java's `Wrapper.Event`", "event", 3_000_000), ("A Java exception", "exception", 20_000):
        words = "java", "-cp", f"{JAR}:.", "JavaEvents", kind, count
        yield Row(work, bench.briefly.added(lambda: bench.ns("tracerun", *words, env={"TRACECC_RECORD": "+java"}),
                                            lambda: bench.ns(*words)), f"ns an {kind}")


def measure(bench: Bench) -> Iterator[Row]:
    for source in python, openacc, java:
        if (BUILD / f"lib/libtracecc-{source.__name__}.so").exists():
            yield from source(bench)
