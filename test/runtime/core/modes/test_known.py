"""A program with known times and counts gets them back in each mode and language. Load can only lengthen a time."""

import sandbox
from modes import BURST, MPI_TIME, MS, PROFILE, TRACING_MODE, Modes, bursts, by_name, totals

RANKS = 2
COUNTS = "calls", "untraced_calls", "bytes", "bytes_sent", "bytes_received", "threads", "ranks", "location"


def countable(profile):
    """All that does not depend on timing."""
    return {table: sorted((str(row["path"] or row["name"]), *[row[key] for key in COUNTS]) for row in profile[table])
            for table in ("functions", "call_paths", "mpi")}


@sandbox.needs_mpi
class Known(Modes):
    def check_profile(self, profile):
        functions, mpi = by_name(profile["functions"]), by_name(profile["mpi"])
        calls = {name: functions[name]["calls"] / RANKS for name in ("step", "solve", "exchange", "tiny")}
        self.assertEqual(calls, {"step": 5, "solve": 5, "exchange": 5, "tiny": 1_000_000})
        self.assertGreater(functions["tiny"]["untraced_calls"], 0)
        self.assertGreaterEqual(functions["solve"]["inclusive_ns"], RANKS * 99 * MS)
        parts = [functions["solve"]["inclusive_ns"], functions["exchange"]["inclusive_ns"],
                 functions["step"]["exclusive_ns"]]
        self.assertAlmostEqual(sum(parts), functions["step"]["inclusive_ns"], delta=profile["flush_ns"])
        self.assertLess(functions["step"]["inclusive_ns"], RANKS * profile["duration_ns"])
        self.assertEqual([mpi["MPI_Sendrecv"][key] / RANKS for key in ("calls", "bytes_sent", "bytes_received")],
                         [200, 20000, 20000])
        self.assertEqual([mpi["MPI_Allreduce"][key] / RANKS for key in ("calls", "bytes_sent")], [5, 40])

    def check_bursts(self, trace):
        self.assertEqual(trace.events[TRACING_MODE, 2], RANKS)
        self.assertEqual([trace.messages, trace.rows[50000001], trace.rows[60000019]], [[], set(), set()])
        sums = totals(trace)
        self.assertEqual([sums[54000000 + i] / RANKS for i in (*range(9), 10, 11, 18)],
                         [200, 20000, 20000, 5, 40, 40, 5, 40, 40, 200, 200, 4])
        self.assertAlmostEqual(sums[MPI_TIME], sums[54000014] + sums[54000015] + sums[54000016], delta=100)
        for task in range(1, RANKS + 1):
            lengths = [end - begin for begin, end in bursts(trace, (task, 1))]
            self.assertGreaterEqual(sum(length > 19.9 * MS for length in lengths), 5)
            self.assertGreater(min(lengths), 14.9 * MS)
            # As BasicAnalysis reads it: each value is the time in MPI since the one before.
            times = [(time, value) for time, kind, value in trace.timeline[task, 1] if kind == MPI_TIME]
            for (before, _), (now, in_mpi) in zip(times, times[1:]):
                self.assertLessEqual(in_mpi, (now - before) * 1.001 + 10)
            self.assertLessEqual({time for burst in bursts(trace, (task, 1)) for time in burst}, dict(times).keys())

    def check(self, source, flag="--trace-functions=all"):
        self.use(source, flag)
        self.command("./app", ranks=RANKS)
        traced = self.profile_of_trace()
        self.check_profile(traced)

        self.command("./app", ranks=RANKS, env=PROFILE)
        self.check_profile(self.profile())
        for profile in traced, (profiled := self.profile()):
            for row in profile["functions"] + profile["call_paths"]:
                if row["name"].endswith("tiny"):
                    row["calls"] = row["untraced_calls"] = 0  # load may put off its throttling
        self.assertEqual(countable(profiled), countable(traced))

        self.command("./app", ranks=RANKS, env={**BURST, "TRACECC_OUTPUT": "bursts.prv"})
        self.check_bursts(self.trace("bursts.prv"))

    def test_c(self):
        self.check("known.c")

    def test_c_with_the_compilers_hooks(self):
        self.check("known.c", "-finstrument-functions")

    def test_cpp(self):
        self.check("known.cpp")

    @sandbox.needs_fortran
    def test_fortran(self):
        self.check("known.f90")


if __name__ == "__main__":
    sandbox.main()
