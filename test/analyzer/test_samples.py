"""Tables of samples and call sites, on traces whose contents are known."""

import random
from collections import Counter

import sandbox
from traces import IO, PARALLEL_FUNCTION, SYNCHRONIZATION, Analysis, Trace

SAMPLE, SAMPLE_LINE, CALLER, CALLER_LINE, IO_CALL = 30000000, 30000100, 70000001, 80000001, 40000004


def sample(thread, *stack, line=5):
    """Takes the functions outermost first."""
    value = thread.trace.value
    return thread.event(*(number for depth, name in enumerate(reversed(stack)) for number in (
        SAMPLE + depth, value(SAMPLE, name), SAMPLE_LINE + depth, value(SAMPLE_LINE, f"{line + depth} (a.c)"))))


def site(trace, function, line):
    return CALLER, trace.value(CALLER, function), CALLER_LINE, trace.value(CALLER_LINE, f"{line} (a.c)")


def table(profile, key, *columns):
    return [tuple(row[column] for column in columns) for row in profile[key]]


class Samples(Analysis):
    def profile(self, trace):
        self.save(trace)
        return self.json("profile", "app.prv")

    def test_a_sample_is_not_weighed_by_the_gap_after_it(self):
        trace = Trace(1)
        for _ in range(9):
            sample(trace.threads[0], "main", "hot").run(10)
        sample(trace.threads[0], "main", "before_sleep").run(10000)
        self.assertEqual(table(self.profile(trace), "sampled_functions", "name", "samples", "share"),
                         [("hot", 9, 0.9), ("before_sleep", 1, 0.1), ("main", 0, 0)])
        for by in "samples", "30000000":
            self.assertEqual(table(self.json("stats", "app.prv", "--by", by), "totals", "label", "count", "time_ns"),
                             [("hot", 9, None), ("before_sleep", 1, None)])
        self.assertRegex(self.traceprv("stats", "app.prv", "--by", "samples").stdout, r"hot +1 +9 .* 90.0%")

    def test_paths_start_at_main_and_count_recursion_once(self):
        trace = Trace(1)
        for stack in ["main", "a", "a", "b"], ["main", "a", "b", "a"], ["main", "b"]:
            sample(trace.threads[0], "_start", *stack, line=len(stack)).run(10)
        profile = self.profile(trace)
        self.assertEqual(table(profile, "sampled_paths", "path", "samples", "inclusive_samples"), [
            ("main", 0, 3), ("main > a", 0, 2), ("main > a > b", 1, 2), ("main > a > b > a", 1, 1), ("main > b", 1, 1)])
        self.assertEqual(table(profile, "sampled_functions", "name", "samples", "inclusive_samples"),
                         [("b", 2, 3), ("a", 1, 2), ("main", 0, 3)])
        self.assertEqual(sorted(table(profile, "sampled_lines", "name", "location", "samples")),
                         [("a", "a.c:4", 1), ("b", "a.c:2", 1), ("b", "a.c:4", 1)])

    def test_waiting_is_left_out_but_a_thread_without_states_is_not(self):
        trace = Trace(3)
        primary, worker, plain = trace.threads
        sample(primary.state(10, SYNCHRONIZATION).run(10), "compute").run(10)
        sample(primary.state(10, SYNCHRONIZATION), "spin").state(10, SYNCHRONIZATION)
        sample(worker.enter("main", kind=PARALLEL_FUNCTION).run(10).leave(PARALLEL_FUNCTION).idle(10), "spin")
        sample(plain.idle(10), "dgemm")
        self.assertEqual(table(self.profile(trace), "sampled_functions", "name"), [("compute",), ("dgemm",)])

    def test_every_sample_is_counted_when_there_are_too_many_stacks(self):
        trace, chance, expected = Trace(1), random.Random(1), Counter()
        trace.threads[0].run(1)
        for _ in range(20000):
            stack = [f"f{chance.randrange(40)}" for _ in range(4)]
            expected[stack[-1]] += 1
            sample(trace.threads[0], *stack).run(1)
        profile = self.profile(trace)
        self.assertEqual(dict(table(profile, "sampled_functions", "name", "samples")), expected)
        self.assertIn("lack their outer callers", str(profile["notes"]))

    def test_a_caller_has_the_time_of_its_calls(self):
        trace = Trace(1)
        for _ in range(2):
            trace.threads[0].mpi("MPI_Barrier", 30, *site(trace, "solve", 7)).run(1000)
            trace.threads[0].mpi("MPI_Barrier", 5, *site(trace, "solve", 9)).mpi("MPI_Bcast", 1,
                                                                                 *site(trace, "main", 2))
        self.assertEqual(table(self.profile(trace), "mpi_call_sites", "name", "caller", "location", "calls",
                               "time_ns"), [
            ("MPI_Barrier", "solve", "a.c:7", 2, 60), ("MPI_Barrier", "solve", "a.c:9", 2, 10),
            ("MPI_Bcast", "main", "a.c:2", 2, 2)])
        self.assertIn("MPI_Barrier in solve (a.c:7)", self.traceprv("profile", "app.prv").stdout)
        self.assertEqual(self.stats("callers"), {(1, 1, "solve"): (4, 70), (1, 1, "main"): (2, 2)})

    def test_by_io(self):
        trace = Trace(1)
        trace.threads[0].run(50).event(IO_CALL, trace.value(IO_CALL, "write()")).state(20, IO).event(IO_CALL, 0).run(5)
        self.save(trace)
        self.assertEqual(self.stats("io"), {(1, 1, "write()"): (1, 20)})


sandbox.main()
