"""TRACECC_SAMPLING finds where the time goes, and does the program no harm."""

import json
import platform
import shutil
import unittest
from collections import defaultdict

import prv
import sandbox
from measuring import PROGRAMS, Measuring, labels, marks, notes

SAMPLE, LINE = 30000000, 30000100


class Sampling(Measuring):
    def setUp(self):
        super().setUp()
        self.need_symbols()

    def shares(self, *launcher, **settings):
        self.build(PROGRAMS / "shares.c", "-O2", "-g")
        return self.record(*launcher, "./app", **settings)

    def test_samples_follow_the_cpu_time(self):
        self.need_perf()
        trace = self.shares(SAMPLING="500us", CALLERS=1)
        found = labels(trace, SAMPLE)
        self.assertGreater(found["heavy"], 300)
        self.assertBetween(found["heavy"] / found["light"], 2, 4.5)
        self.assertGreaterEqual(labels(trace, SAMPLE + 1)["main"], found["heavy"] + found["light"])
        self.assertTrue(labels(trace, LINE).most_common(1)[0][0].startswith(f"{marks('shares.c')['heavy']} (shares.c)"))
        self.assertEqual([trace.type_labels.get(kind) for kind in (SAMPLE, SAMPLE + 1, SAMPLE + 2, LINE, LINE + 1)],
                         ["Sampled functions", "Sampled functions (depth 1)", None, "Sampled line functions (depth 0)",
                          "Sampled lines functions (depth 1)"])

    def check_overflow(self, counter, env=None):
        trace = self.shares(SAMPLING=f"{counter}@1e2", COUNTERS="perf::PAGE-FAULTS", env=env)
        self.assertBetween(labels(trace, SAMPLE)["touch_pages"], 90, 110)
        # Each sample has a reading, which shows the period and its jitter.
        periods = [value for _, kind, value in trace.timeline[1, 1] if kind // 1000000 == 44][3:-1]
        self.assertBetween(min(periods), 75, 90)
        self.assertBetween(max(periods), 110, 140)

    def test_by_counter(self):
        self.need_perf()
        self.check_overflow("perf::PAGE-FAULTS")

    def test_by_a_counter_that_only_papi_knows(self):
        self.check_overflow("perf::PERF_COUNT_SW_PAGE_FAULTS", self.need_papi())

    def test_callers_through_every_kind_of_frame(self):
        self.need_perf()
        for compiler, *flags in ("cc", "-O0"), ("cc", "-O2"), ("clang", "-O2", "-fno-pie", "-no-pie"):
            if not shutil.which(compiler):
                continue
            with self.subTest(compiler=compiler, flags=flags):
                self.build(PROGRAMS / "frames.c", *flags, "-fno-optimize-sibling-calls", env={"TRACECC_CC": compiler})
                trace = self.record(SAMPLING="200us", CALLERS=16)
                stacks = defaultdict(list)
                for time, kind, value in trace.timeline[1, 1]:
                    if SAMPLE <= kind < LINE:
                        stacks[time].append(trace.value_labels[kind][value])
                own = ["leaf", "handler", "huge", "aligned", "variable", "main"]
                found = [[name for name in stack if name in own] for stack in stacks.values() if stack[0] == "leaf"]
                self.assertGreater(len(found), 20)
                self.assertEqual(found, [own] * len(found))

    @unittest.skipUnless(platform.machine() == "x86_64", "it is x86-64 code")
    def test_wrong_unwinding_tables_do_no_harm(self):
        self.need_perf()
        self.build(PROGRAMS / "wrong_tables.c", "-fno-omit-frame-pointer")
        self.assertGreater(labels(self.record(SAMPLING="50us", CALLERS=64), SAMPLE)["misleading"], 100)

    def test_threads_without_events_are_found_if_they_compute(self):
        self.need_perf()
        self.build(PROGRAMS / "plain_threads.c", "-pthread")
        trace = self.record(SAMPLING="1ms", COUNTERS="perf::PAGE-FAULTS")
        self.assertEqual(trace.threads, [3])
        self.assertLessEqual({(1, 2), (1, 3)}, trace.rows[SAMPLE])
        self.assertGreater(labels(trace, SAMPLE)["compute"], 100)

    def test_profile_mode_counts_samples(self):
        self.build(PROGRAMS / "shares.c", "-O2", "-g")
        self.command("./app", env={"TRACECC_MODE": "profile", "TRACECC_SAMPLING": "1ms"})
        hottest = json.loads((self.folder / "app.profile.json").read_text())["sampled_functions"][0]
        self.assertEqual(hottest["name"], "heavy")
        self.assertBetween(hottest["samples"], 200, 400)

    def test_without_perf_a_timer_stands_in_and_each_period_counts(self):
        trace = self.shares(self.tool("no_perf"), SAMPLING="500us")
        self.assertBetween(sum(labels(trace, SAMPLE).values()), 750, 1500)
        self.assertEqual(len(notes(trace, "some samples were taken together")), 1)

    def test_a_thread_that_sleeps_often_changes_to_the_timer(self):
        self.need_perf()
        self.build(PROGRAMS / "sensitive.c", "-pthread")
        self.assertEqual(len(notes(self.record("./app", "sleeps", SAMPLING="200us"), "some samples were taken")), 1)

    def test_what_cannot_be_sampled_is_named(self):
        self.build(PROGRAMS / "steps.c")
        for setting, said in {"1": "not understood.*such as 1ms", "10us": "50us or more", "X@0": "not understood",
                              "X@-5": "not understood", "X@9e99": "not understood", "@5": "not understood",
                              "NO_SUCH@1000": "NO_SUCH: .*that name", "perf::TASK-CLOCK@10": "50000 or more",
                              "perf::CONTEXT-SWITCHES@5": "in the kernel"}.items():
            with self.subTest(setting):
                trace = self.record("./app", 2, 1, SAMPLING=setting, said=[said])
                self.assertEqual((trace.entries(prv.USER_FUNCTION, "level"), trace.rows[SAMPLE]), (2, set()))
        self.record("./app", 2, 1, CALLERS=65, SAMPLING="off", said=["TRACECC_CALLERS=65 .* up to 64"])

    def test_a_program_keeps_its_own_profiling_timer(self):
        self.build(self.write("signals.c", """
            #include <signal.h>
            #include <sys/time.h>
            #include "work.h"
            static volatile int counts[65];
            static void count(int number) { counts[number]++; }
            int main(void) {
                signal(SIGPROF, count);
                setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
                while (counts[SIGPROF] < 3)
                    BURN_MS(5);
                return 0;
            }"""), f"-I{PROGRAMS}")
        self.assertTrue(labels(self.record(SAMPLING="200us"), SAMPLE))

    def test_an_old_c_library_never_makes_a_sample_wait_for_the_loader(self):
        self.need_perf()
        source = PROGRAMS / "loader_lock.c"
        self.command("cc", "-DPLUG_IN", "-shared", "-fPIC", source, "-o", "plug.so")
        self.build(source, "-pthread", "-Wl,--wrap=_dl_find_object")
        trace = self.record(SAMPLING="50us", CALLERS=8, env={"MALLOC_ARENA_MAX": "1"})
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "churn"), 1)
        self.assertGreater(sum(n for name, n in labels(trace, SAMPLE).items() if "alloc" in name or "libc" in name), 0)

    @sandbox.needs_mpi
    def test_stress(self):
        self.need_perf()
        self.build(PROGRAMS / "stress.cpp", "-fopenmp", "-g", "-DOMPI_SKIP_MPICXX", "-static-libgcc",
                   "-static-libstdc++")
        trace = self.record("./app", 80, ranks=2, SAMPLING="50us", CALLERS=4, COUNTERS="perf::PAGE-FAULTS",
                            RECORD="+rusage")
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "round"), 2 * 10 * 3 * 80)
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "tiny"), 2 * 10 * 3 * 80 * 50)
        self.assertEqual(len(trace.messages), 20)
        self.assertEqual(trace.rows[SAMPLE], {(task, thread) for task in (1, 2) for thread in (1, 2, 3)})


sandbox.main()
