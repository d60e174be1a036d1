"""A call that repeats an earlier one is recorded by a shorter way, which must give the same trace."""

from bisect import bisect_left, bisect_right

import prv
import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox

FLUSH, CPU, ORIGIN = 40000003, 40000033, 50001002


def events(trace):
    """Without their times, and without what differs between runs."""
    return [(task, kind, value) for task in (1, 2) for _, kind, value in trace.timeline[task, 1]
            if kind not in (FLUSH, CPU, ORIGIN)]


def messages(trace):
    """Each one's envelope, and for each of its four times the numbers of the entries and exits that have that time."""
    steps = [[time for time, kind, _ in trace.timeline[task, 1] if kind in prv.MPI_CALL_TYPES] for task in (1, 2)]

    def steps_at(rank, *times):
        return [set(range(bisect_left(steps[rank], time), bisect_right(steps[rank], time))) for time in times]

    return [((each.source, each.dest, each.tag, each.size), steps_at(each.source, each.logical_send, each.physical_send)
             + steps_at(each.dest, each.logical_recv, each.physical_recv))
            for each in sorted(trace.messages, key=lambda each: (each.source, each.logical_send))]


class Repeats(MpiSandbox):
    def run_with(self, clock, arguments):
        self.command("./app", *arguments, ranks=2, env={"TRACECC_CLOCK": clock, "TRACECC_OUTPUT": "app.prv"})
        return self.trace()

    def check(self, *arguments, least):
        """With POSIX's clock, every call takes the long way."""
        short, long = self.run_with("auto", arguments), self.run_with("posix", arguments)
        self.assertGreaterEqual(len(long.messages), least)
        for number, (event, expected) in enumerate(zip(events(short), events(long), strict=True)):
            self.assertEqual(event, expected, number)
        moved = 0
        for (envelope, times), (expected, expected_times) in zip(messages(short), messages(long), strict=True):
            self.assertEqual(envelope, expected)
            moved += not all(a & b for a, b in zip(times, expected_times))
        # A flush within a call delays its exit, but not the ends of its messages.
        flushes = sum(kind == FLUSH for trace in (short, long) for row in trace.timeline.values() for _, kind, _ in row)
        self.assertLessEqual(moved, flushes)

    def test_random_steps(self):
        self.build(PROGRAMS / "repeats.c", "-g")
        for seed in 1, 2:
            with self.subTest(seed):
                self.check(seed, 4000, least=5000)

    @sandbox.needs_fortran
    def test_fortran(self):
        for flags in [], ["-DF08"]:
            with self.subTest(flags):
                self.build(PROGRAMS / "repeats.F90", *flags)
                self.check(least=4 * 60 * 6)


if __name__ == "__main__":
    sandbox.main()
