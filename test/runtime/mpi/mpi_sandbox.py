"""What the scenarios of the MPI layer share."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import prv
import sandbox

PROGRAMS = Path(__file__).parent / "programs"
LINK_NAMES = "started completed instance group peer tag unfinished awaited size".split()
LINKS = {50100004: "group", **dict(enumerate(LINK_NAMES, 50200001))}


def calls(trace, rank):
    """The MPI calls of a rank's first thread, as (time, name)."""
    return [(time, trace.value_labels[kind][value]) for time, kind, value in trace.timeline[rank + 1, 1]
            if kind in prv.MPI_CALL_TYPES and value]


@dataclass
class Call:
    name: str
    entry: int
    exit: int = 0
    links: list[tuple[str, int]] = field(default_factory=list)


def linked_calls(trace, rank):
    """Likewise, with the links that lie between each call's entry and the next call, none of them after its exit."""
    found = []
    for time, kind, value in trace.timeline[rank + 1, 1]:
        if kind in prv.MPI_CALL_TYPES and value:
            found.append(Call(trace.value_labels[kind][value], time))
        elif kind in prv.MPI_CALL_TYPES:
            found[-1].exit = time
        elif kind in LINKS:
            assert found[-1].exit in (0, time), f"{LINKS[kind]} lies outside {found[-1]}"
            found[-1].links.append((LINKS[kind], value))
    return found


def traffic(trace):
    return Counter((message.source, message.dest, message.tag, message.size) for message in trace.messages)


@sandbox.needs_mpi
class MpiSandbox(sandbox.Sandbox):
    def traced(self, program, *arguments, ranks=2, flags=(), env=None):
        """Builds and runs one of the programs; returns the finished process and its trace."""
        self.build(PROGRAMS / program, *flags)
        done = self.command("./app", *arguments, ranks=ranks, env=env)
        self.assertNotIn("unmatched messages, left out", done.stderr)
        return done, self.trace()

    def build_plainly(self, program):
        self.command(sandbox.MPICC, PROGRAMS / program, "-o", "plain")

    def log(self, rank):
        return [line.split() for line in (self.folder / f"log.{rank}").read_text().splitlines()]
