"""Counters, samples, windows and throttling leave the program as it is."""

import prv
import sandbox
from measuring import PROGRAMS, Measuring, labels


class Harmless(Measuring):
    def library(self, source, name, *flags):
        self.command("cc", "-shared", "-fPIC", *flags, PROGRAMS / source, "-o", name)
        return f"./{name}"

    def test_a_name_is_looked_up_while_another_thread_is_in_dlopen(self):
        self.need_symbols()
        self.library("slow_dlopen.c", "libplug.so", "-DPLUG_IN", "-finstrument-functions")
        self.build(PROGRAMS / "slow_dlopen.c", "-finstrument-functions", "-rdynamic", "-pthread", "-ldl")
        self.command("./app", env={"TRACECC_WINDOW": "region:step:1"}, timeout=60)
        self.assertEqual(self.trace().entries(prv.USER_FUNCTION, "step"), 1)

    def sample_within_an_allocator(self, **options):
        self.need_symbols()
        self.build(PROGRAMS / "own_allocator.c", "-g", "-pthread",
                   self.library("own_allocator.c", "liballocator.so", "-DALLOCATOR"))
        trace = self.record(SAMPLING="1ms", CALLERS=2, **options)
        self.assertGreater(labels(trace, 30000001)["allocator_inspect"], 0)

    def test_a_thread_is_found_within_an_allocator(self):
        self.need_perf()
        self.sample_within_an_allocator()

    def test_likewise_with_papi(self):
        self.sample_within_an_allocator(env=self.need_papi(), COUNTERS="perf::PERF_COUNT_SW_PAGE_FAULTS")

    def test_samples_on_a_fiber_and_on_a_thread_that_blocks_them(self):
        self.need_symbols()
        self.build(PROGRAMS / "elsewhere.c", "-g", "-pthread")
        trace = self.record(SAMPLING="1ms", CALLERS=2)
        self.assertGreater(labels(trace, 30000001)["fiber"], 0)
        self.assertEqual(trace.rows[30000000], {(1, 1), (1, 2)})

    def check_delicate(self, *choices, env=None):
        self.build(PROGRAMS / "delicate.c", "-g", "-finstrument-functions", "-pthread", "-lm")
        for settings in choices:
            for words in ["./app"], ["./app", "trap"]:
                with self.subTest(words=words, **settings):
                    trace = self.record(*words, env=env, **settings)
                    self.assertGreater(trace.events[1000, 2], 0)

    def test_errno_floating_point_and_a_small_stack(self):
        self.need_symbols()
        self.check_delicate({}, {"RECORD": "+rusage"}, {"MODE": "burst"}, {"WINDOW": "region:round:3"})

    def test_likewise_with_counters_and_samples(self):
        self.need_perf()
        self.check_delicate({"COUNTERS": "perf::PAGE-FAULTS;perf::TASK-CLOCK", "ROTATE": "1ms", "SAMPLING": "100us",
                             "CALLERS": 8})

    def test_likewise_with_addresses(self):
        self.need_perf()
        self.need_symbols()
        self.check_delicate({"RECORD": "+addresses"}, {"RECORD": "+addresses", "MEMORY_THRESHOLD": "1B"})

    def test_likewise_with_sets_of_papi(self):
        self.check_delicate({"COUNTERS": "perf::PERF_COUNT_SW_PAGE_FAULTS;perf::PERF_COUNT_SW_TASK_CLOCK",
                             "ROTATE": "5ms", "SAMPLING": "1ms"}, env=self.need_papi())


if __name__ == "__main__":
    sandbox.main()
