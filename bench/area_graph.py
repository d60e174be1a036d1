"""`traceprv efficiency` on made-up traces: a wide one, and one of many tasks."""

import random
from collections.abc import Iterator
from statistics import median

from harness import Bench, Row

SIDE, STEPS = 64, 100
THREADS, TASKS, TASKS_A_BARRIER = 8, 1_000_000, 50_000

Lines = list[tuple[int, str]]  # with their times


def span(lines: Lines, row: str, start: int, end: int, state: int, entry: str, leave: str) -> None:
    lines += [(start, f"1:{row}:{start}:{end}:{state}"), (start, f"2:{row}:{start}:{entry}"),
              (end, f"2:{row}:{end}:{leave}")]


def halo_steps() -> Iterator[Lines]:
    """A grid of ranks. In each step all compute, shift data along both axes, and reduce."""
    ranks, lengths = range(SIDE * SIDE), random.Random(1)
    rows = [f"0:1:{rank + 1}:1" for rank in ranks]
    for step, start in enumerate(range(0, STEPS * 2_000_000, 2_000_000), 1):
        lines: Lines = []
        now = [start + lengths.randint(1_000_000, 1_900_000) for _ in ranks]
        for rank in ranks:
            span(lines, rows[rank], start, now[rank], 1, "60000019:1", "60000019:0")
        for shift in 1, SIDE:
            ends = [max(now[rank], now[rank - shift]) + 2000 for rank in ranks]
            for rank, source in ((rank, rank - shift) for rank in ranks):
                span(lines, rows[rank], now[rank], ends[rank], 16, "50000001:41", "50000001:0")
                lines.append((now[source], f"3:{rows[source]}:{now[source]}:{now[source]}:"
                                           f"{rows[rank]}:{now[rank]}:{ends[rank]}:4096:1"))
            now = ends
        for rank in ranks:
            span(lines, rows[rank], now[rank], start + 2_000_000, 13,
                 f"50000002:10:50100004:1:50200003:{step}", "50000002:0")
        yield lines


def task_batches() -> Iterator[Lines]:
    """The first thread creates chains of dependent tasks, far ahead of the others, which run them."""
    lengths, length = random.Random(1), TASKS_A_BARRIER * 1000
    for start in range(0, TASKS * 1000, length):
        lines: Lines = [(start, f"2:0:1:1:1:{start}:60000001:3")]
        now, ends = [start] * THREADS, [0] * 64
        for thread in range(THREADS):
            lines.append((start, f"2:0:1:1:{thread + 1}:{start}:60000018:1" + ":60000005:1" * bool(thread)))
        for task in range(start // 1000 + 1, start // 1000 + 1 + TASKS_A_BARRIER):
            chain, thread = task % len(ends), 1 + task % (THREADS - 1)
            span(lines, "0:1:1:1", now[0], now[0] + 100, 7,
                 f"60000024:1:60000028:{task}:60000092:{chain + 1}", "60000024:0")
            now[0] += 100
            begin = max(now[0], now[thread], ends[chain]) + 50
            lines.append((now[thread], f"1:0:1:1:{thread + 1}:{now[thread]}:{begin}:5"))
            now[thread] = ends[chain] = begin + lengths.randint(1000, 9000)
            span(lines, f"0:1:1:{thread + 1}", begin, now[thread], 1, f"60000023:1:60000028:{task}", "60000023:0")
        lines.append((now[0], f"2:0:1:1:1:{now[0]}:60000005:1"))
        for thread in range(THREADS):
            lines += [(now[thread], f"1:0:1:1:{thread + 1}:{now[thread]}:{start + length}:5"),
                      (start + length, f"2:0:1:1:{thread + 1}:{start + length}:60000005:0:60000018:0")]
        yield lines + [(start + length, f"2:0:1:1:1:{start + length}:60000001:0")]


def analyse(bench: Bench, title: str, header: str, pieces: Iterator[Lines]) -> Iterator[Row]:
    with open(bench.folder / "made.prv", "w") as trace:
        trace.write(f"#Paraver (01/01/2027 at 00:00):{header}\n")
        for lines in pieces:
            trace.writelines(f"{line}\n" for _, line in sorted(lines, key=lambda line: line[0]))
    (bench.folder / "made.pcf").write_text("EVENT_TYPE\n0 50100004 Communicator\n0 50200003 Instance\n")
    results = [bench.run("traceprv", "efficiency", "made.prv", weigh=True) for _ in range(bench.repeats)]
    assert "withheld" not in results[0].output, results[0].output
    size = (bench.folder / "made.prv").stat().st_size / 1e6
    yield Row(f"`traceprv efficiency` of {title} ({size:.0f} MB)", median(result.seconds for result in results), "s")
    yield Row("Its memory", results[0].megabytes, "MB", 64)


def measure(bench: Bench) -> Iterator[Row]:
    ranks = SIDE * SIDE
    members = ":".join(str(task) for task in range(1, ranks + 1))
    yield from analyse(bench, f"{ranks:,} ranks",
                       f"{STEPS * 2_000_000}_ns:0:1:{ranks}({','.join(['1:0'] * ranks)}),1\nc:1:1:{ranks}:{members}",
                       halo_steps())
    yield from analyse(bench, f"{TASKS:,} dependent tasks", f"{TASKS * 1000}_ns:0:1:1({THREADS}:0),0", task_batches())
