"""The cost of a traced call in calls.c, in each mode, beside uftrace's."""

import shutil
from collections.abc import Iterator

from harness import WORKLOADS, Bench, Row, installed

CALLS = 3_000_000
UNIT = "ns a call"


def uftrace(bench: Bench) -> float:
    ns = bench.ns("uftrace", "record", "--no-libcall", "./for_uftrace", CALLS)
    shutil.rmtree(bench.folder / "uftrace.data")
    return ns


def measure(bench: Bench) -> Iterator[Row]:
    for program, *command in (("plain", "cc"), ("for_uftrace", "cc", "-pg"),
                              ("traced", "tracecc", "--trace-functions=all"),
                              ("hooked", "tracecc", "-finstrument-functions")):
        bench.run(*command, "-O2", WORKLOADS / "calls.c", "-o", program)

    def plain() -> float:
        return bench.ns("./plain", CALLS)

    def cost(program: str, mode: str = "trace", throttle: str = "0") -> float:
        env = {"TRACECC_MODE": mode, "TRACECC_THROTTLE": throttle}
        return bench.added(lambda: bench.ns(program, CALLS, env=env), plain)

    peers = {"uftrace": bench.briefly.added(lambda: uftrace(bench), plain)} if installed("uftrace") else {}
    yield Row("`calls.c`, `--trace-functions=all`, no throttling", cost("./traced"), UNIT,
              3 * bench.floor_ns, peers)
    yield Row("The same in burst mode", cost("./traced", "burst"), UNIT)
    yield Row("The same in profile mode", cost("./traced", "profile"), UNIT)
    yield Row("The same, throttled", cost("./traced", throttle="1"), UNIT)
    yield Row("`calls.c`, `-finstrument-functions`, no throttling", cost("./hooked"), UNIT)
    yield Row("The same, throttled", cost("./hooked", throttle="1"), UNIT)
