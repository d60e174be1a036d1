"""The index and `traceprv view`, on mpi_ring.c's trace and on made-up traces of many ranks."""

import http.client
import json
import random
import re
import statistics
import subprocess
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

from area_analysis import STATS, STEPS, record
from harness import BUILD, ENVIRONMENT, WORKLOADS, Bench, Row, installed

COLUMNS, LANES, ZOOMS = 1200, 520, 18


class Viewer:
    """GNU time weighs the server, and the largest of the processes that it starts."""

    def __init__(self, trace: Path, *options: str | Path) -> None:
        self.start, self.weight = time.perf_counter(), trace.parent / "viewer_weight"
        self.process = subprocess.Popen(["time", "-f", "%M", "-o", self.weight, "traceprv", "view", "--no-browser",
                                         trace, *options],
                                        env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdout
        address = urllib.parse.urlsplit(self.process.stdout.readline().strip())
        self.connection, self.prefix = http.client.HTTPConnection(address.netloc), address.path

    def ask(self, question: str) -> bytes:
        self.connection.request("GET", self.prefix + question)
        response = self.connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()

    def draw(self, view: str, start: int, end: int, first_row: int, rows: int) -> tuple[float, float]:
        """Asks as the page does. Returns the seconds until there is a picture, and until it is the final one."""
        question = (f"picture?view={view}&from={start}&to={end}&columns={COLUMNS}&firstRow={first_row}&rows={rows}"
                    f"&lanes={LANES}&messages=1")
        began = time.perf_counter()
        body = self.ask(question + "&quick=1")
        first = time.perf_counter() - began
        head = json.loads(body[:body.index(b"\n")])
        if head["isFinal"]:
            return first, first
        self.ask(question)
        final = time.perf_counter() - began
        return first if head["lanes"] else final, final

    def stop(self) -> float:
        """Returns the peak of memory in MB."""
        pid = self.process.pid
        subprocess.run(["kill", Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()], check=True)
        self.process.communicate()
        return int(self.weight.read_text()) * 1024 / 1e6


def index_seconds(trace: Path) -> float:
    Path(f"{trace}.tracecc-index").unlink(missing_ok=True)
    viewer = Viewer(trace)
    seconds = time.perf_counter() - viewer.start
    viewer.stop()
    return seconds


def measure_trace(bench: Bench, name: str, what: str, peer: bool = True) -> Iterator[Row]:
    trace = bench.folder / name
    with trace.open() as file:
        header = re.match(r"[^)]*\):(\d+)_ns:[^:]*:1:(\d+)", file.readline())
    assert header
    duration, rows = int(header[1]), int(header[2])
    what = f"{what}, {trace.stat().st_size / 1e6:,.0f} MB"
    times, weights = {}, {}
    if peer and installed("paramedir"):
        done = bench.run("paramedir", name, BUILD / "share/tracecc/cfgs/mpi_profile.cfg", "out", weigh=True)
        times["paramedir"], weights["paramedir"] = 1000 * done.seconds, done.megabytes

    yield Row(f"Indexing {what}", bench.median(lambda: index_seconds(trace) / bench.run("traceprv", *STATS.split(),
                                                                                        name).seconds), "passes", 1.5)
    index = Path(f"{trace}.tracecc-index")
    yield Row("Its index", 100 * index.stat().st_size / trace.stat().st_size, "% of the size", 2)

    viewer = Viewer(trace)
    viewer.ask("")
    viewer.draw("states", 0, duration, 0, rows)
    yield Row("From the start of `traceprv view` to the first picture", 1000 * (time.perf_counter() - viewer.start),
              "ms", 1000, times)

    # Each zoom is the median of three places. Every other one has 32 rows.
    chance, zooms = random.Random(1), []
    for zoom in range(ZOOMS):
        length, shown = int(duration / 2 ** (zoom * zoom / ZOOMS)), min(rows, 32) if zoom % 2 else rows
        starts = [chance.randrange(duration - length + 1) for _ in range(3)]
        draws = [viewer.draw(view, start, start + length, (rows - shown) // 2, shown) for view,
                 start in zip(["states", "mpi", "states"], starts)]
        zooms.append([1000 * statistics.median(column) for column in zip(*draws)])
    yield Row("The slowest zoom", max(first for first, _ in zooms), "ms", 100)
    yield Row("The slowest zoom, until its picture is final", max(final for _, final in zooms), "ms")
    viewer.ask(f"summary?from={duration // 4}&to={duration // 2}")
    yield Row("The viewer's memory", viewer.stop(), "MB", 128, weights)
    viewer = Viewer(trace)
    viewer.ask("verdict")
    yield Row("Its memory for the findings", viewer.stop(), "MB", 128, weights)

    viewer = Viewer(trace, "--cfg", BUILD / "share/tracecc/cfgs/mpi_calls.cfg")
    viewer.draw("cfg:1", 0, duration, 0, rows)
    yield Row("From the start of `traceprv view --cfg mpi_calls.cfg` to the first picture",
              1000 * (time.perf_counter() - viewer.start), "ms", None, times)
    viewer.stop()

    window = f"--from={duration // 2}ns", f"--to={duration // 2 + 100_000}ns"

    def cut_seconds() -> float:
        for old in bench.folder.glob("cut.*"):  # ext4 starts to write a file at once if it replaces another
            old.unlink()
        return bench.run("traceprv", "cut", name, *window, "-o", "cut.prv").seconds

    yield Row("`traceprv cut` of 0.1 ms", 1000 * bench.median(cut_seconds), "ms", 30)
    index.unlink()


def measure(bench: Bench) -> Iterator[Row]:
    bench.run("tracecc", "-O2", WORKLOADS / "mpi_ring.c", "-o", "mpi_ring")
    record(bench, STEPS)
    bench.run("traceprv", "filter", "mpi_ring.prv", "--tasks=1-2", "-o", "packed.prv.gz")
    stats = ["traceprv", *STATS.split()]
    yield Row(f"`traceprv {STATS}` from `.prv.gz`",
              bench.median(lambda: bench.run(*stats, "packed.prv.gz").seconds / bench.run(*stats,
                                                                                          "mpi_ring.prv").seconds),
              "times the plain file's time", 2.5)
    if not (BUILD / "libexec/tracecc/view-server").exists():
        return
    yield from measure_trace(bench, "mpi_ring.prv", "`mpi_ring.c`'s trace")
    bench.run("cc", "-O2", WORKLOADS / "wide_trace.c", "-o", "wide_trace")
    for ranks, megabytes in (128, 600), (65535, 250):
        bench.clear()
        bench.run("sh", "-c", f"./wide_trace {ranks} {megabytes} >wide.prv && sync wide.prv")
        yield from measure_trace(bench, "wide.prv", f"{ranks:,} ranks", peer=False)
    bench.clear()
