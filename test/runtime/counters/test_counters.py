"""TRACECC_COUNTERS and rusage give back known counts."""

import json

import prv
import sandbox
from measuring import CLOCK, COUNTER_SET, FAULTS, PROGRAMS, Measuring, by_region, by_state, notes, values

BOTH = "perf::TASK-CLOCK,perf::PAGE-FAULTS"
MAIN, WORKER = (1, 1), (1, 2)
PROBING, DISABLED = 6, 14
SLACK = 60  # page faults of the program's code and stack, and of the tracer's buffer


class Counters(Measuring):
    def setUp(self):
        super().setUp()
        self.need_perf()

    def check_known(self, trace, faults=FAULTS, clock=CLOCK):
        for row in MAIN, WORKER:
            self.assertBetween(by_region(trace, row, faults)["touch"], 1000, 1000 + SLACK)
            self.assertBetween(by_region(trace, row, faults)["inner"], 300, 300 + SLACK)
            self.assertEqual(values(trace, row, COUNTER_SET), [1])
            read = {time for time, kind, _ in trace.timeline[row] if kind == faults}
            edges = {time for *times, state in trace.states[row] if state == prv.RUNNING for time in times}
            self.assertLessEqual(edges - read, {trace.duration})
        self.assertGreater(by_region(trace, MAIN, clock)["burn"], 38e6)
        self.assertBetween(by_state(trace, MAIN, faults)[DISABLED], 5000, 5000 + SLACK)
        self.assertBetween(by_state(trace, MAIN, faults)[prv.RUNNING], 2200, 2200 + 5 * SLACK)
        # The worker spins while it waits for the master, which is no part of its work.
        self.assertLessEqual(by_state(trace, WORKER, clock)[prv.RUNNING],
                             1.1 * trace.state_time[(*WORKER, prv.RUNNING)] + 2e6)

    def known(self, **settings):
        return self.record(env={"OMP_WAIT_POLICY": "active", **settings.pop("env", {})}, **settings)

    def test_c(self):
        self.build(PROGRAMS / "known.c", "-fopenmp")
        trace = self.known(COUNTERS=BOTH)
        self.check_known(trace)
        self.assertEqual(trace.type_labels[FAULTS], "perf::PAGE-FAULTS [Page faults]")
        self.assertEqual(trace.type_labels[COUNTER_SET], "Active hardware counter set")

    def test_cxx(self):
        self.build(self.write("known.cpp", (PROGRAMS / "known.c").read_text()), "-fopenmp", f"-I{PROGRAMS}")
        self.check_known(self.known(COUNTERS=" perf::task-clock , perf::PAGE-FAULTS,perf::PAGE-FAULTS,;\r"))

    @sandbox.needs_fortran
    def test_fortran(self):
        self.command("cc", "-c", PROGRAMS / "work.c")
        self.build(PROGRAMS / "known.f90", "work.o", "-fopenmp")
        self.check_known(self.known(COUNTERS=BOTH))

    def test_through_papi(self):
        env = self.need_papi()
        self.build(PROGRAMS / "known.c", "-fopenmp")
        name = "perf::PERF_COUNT_SW_PAGE_FAULTS"
        trace = self.known(COUNTERS=f"{name},perf::TASK-CLOCK,PAPI_NO_SUCH", env=env, said=["PAPI_NO_SUCH is left out"])
        [faults] = [kind for kind, label in trace.type_labels.items() if label.startswith(name + " [")]
        self.check_known(trace, faults=faults)

    def test_instructions(self):
        self.need_perf("hardware")
        self.build(PROGRAMS / "known.c", "-fopenmp")
        trace = self.known(COUNTERS="PAPI_TOT_INS,PAPI_TOT_CYC")
        self.assertEqual(trace.type_labels[42000050], "PAPI_TOT_INS [Instr completed]")
        self.assertGreater(by_region(trace, MAIN, 42000050)["burn"], 1e6)
        self.assertGreater(by_region(trace, MAIN, 42000059)["burn"], 1e6)

    def test_readings_in_user_mode_agree_with_the_kernels(self):
        self.need_perf("hardware")
        self.build(self.write("app.c", """int main(void) {
                #pragma pomp inst begin(burn)
                for (volatile int i = 0; i < 10000000; i++);
                #pragma pomp inst end(burn)
            }"""))
        # With a counter of the kernel's own in the set, each reading is a system call.
        traces = [self.record(COUNTERS=f"perf::INSTRUCTIONS{more}") for more in ("", ",perf::PAGE-FAULTS")]
        kind = next(kind for kind, label in traces[0].type_labels.items() if "INSTRUCTIONS" in label)
        direct, called = (by_region(trace, MAIN, kind)["burn"] for trace in traces)
        self.assertGreater(called, 3e7)
        self.assertAlmostEqual(direct / called, 1, delta=0.01)

    def test_the_profile_has_the_counts(self):
        self.build(PROGRAMS / "known.c", "-fopenmp")
        self.known(COUNTERS=BOTH)
        self.check_profile(self.command("traceprv", "profile", "app.prv", "--format", "json").stdout)

    def check_profile(self, text):
        faults = {row["function"]: row["value"] for row in json.loads(text)["counters"]
                  if row["counter"] == "perf::PAGE-FAULTS"}
        self.assertBetween(faults["touch"], 2000, 2000 + 2 * SLACK)
        self.assertBetween(faults[None], 3500, 5000)  # without the 5000 of the pause

    def test_profile_and_burst_modes_have_the_counts(self):
        self.build(PROGRAMS / "known.c", "-fopenmp")
        self.command("./app", env={"TRACECC_MODE": "profile", "TRACECC_COUNTERS": BOTH})
        self.check_profile((self.folder / "app.profile.json").read_text())
        trace = self.known(COUNTERS=BOTH, MODE="burst")
        self.assertBetween(by_state(trace, WORKER, FAULTS)[prv.RUNNING], 1300, 1300 + SLACK)

    def test_no_count_is_lost_or_moved_by_a_flush(self):
        self.build(PROGRAMS / "steps.c")
        trace = self.record("./app", 12, 2000, COUNTERS=BOTH)
        self.assertGreater(trace.events[40000003, 1], 3)
        self.assertBetween(by_state(trace, MAIN, FAULTS)[prv.RUNNING], 24000, 24000 + 8 * SLACK)
        for counter in FAULTS, CLOCK:
            self.assertGreaterEqual(len(values(trace, MAIN, counter)), 48000)
            self.assertGreaterEqual(min(values(trace, MAIN, counter)), 0)

    @sandbox.needs_mpi
    def test_polling_is_not_useful_work(self):
        self.build(PROGRAMS / "polls.c")
        trace = self.record(ranks=2, COUNTERS=BOTH)
        self.assertLess(by_state(trace, MAIN, FAULTS)[PROBING], SLACK)
        self.assertGreaterEqual(by_state(trace, MAIN, FAULTS)[prv.RUNNING], 2000)
        self.assertGreater(by_state(trace, MAIN, CLOCK)[PROBING], 0)
        for state in prv.RUNNING, PROBING:
            self.assertLessEqual(by_state(trace, MAIN, CLOCK)[state], 1.1 * trace.state_time[(*MAIN, state)] + 1e6)

    @sandbox.needs_mpi
    def test_sets_are_spread_over_ranks_and_a_missing_counter_is_named_once(self):
        self.build(PROGRAMS / "callers.c")
        trace = self.record(ranks=3, COUNTERS="perf::TASK-CLOCK,NO_SUCH;perf::PAGE-FAULTS,NO_SUCH",
                            said=["counter NO_SUCH is left out: .*that name"])
        self.assertEqual([values(trace, (task, 1), COUNTER_SET) for task in (1, 2, 3)], [[1], [2], [1]])
        self.assertEqual((trace.rows[CLOCK], trace.rows[FAULTS]), ({(1, 1), (3, 1)}, {(2, 1)}))
        self.assertEqual(len(notes(trace, "counter NO_SUCH")), 1)

    def test_sets_rotate(self):
        self.build(PROGRAMS / "steps.c")
        sets = "perf::TASK-CLOCK,perf::PAGE-FAULTS;perf::PAGE-FAULTS;perf::MINOR-FAULTS,perf::PAGE-FAULTS"
        trace = self.record("./app", 10000, 1, COUNTERS=sets, ROTATE="300us")
        self.assertEqual(set(values(trace, MAIN, COUNTER_SET)), {1, 2, 3})
        self.assertBetween(by_region(trace, MAIN, FAULTS)["level"], 10000, 10000 + 2 * SLACK)
        trace = self.record("./app", 10000, 1, COUNTERS=sets, ROTATE=0)
        self.assertEqual(values(trace, MAIN, COUNTER_SET), [1])

    def test_traced_functions_and_a_program_that_changes_sets(self):
        self.build(self.write("app.c", """
            #include <extrae.h>
            #include "work.h"
            int main(void) {
                touch_pages(400);
                Extrae_previous_hwc_set();
                touch_pages(100);
                Extrae_next_hwc_set();
                touch_pages(500);
            }"""), f"-I{PROGRAMS}", "--trace-functions")
        trace = self.record(COUNTERS="perf::PAGE-FAULTS;perf::CPU-CLOCK;perf::TASK-CLOCK", ROTATE=0)
        self.assertEqual(values(trace, MAIN, COUNTER_SET), [1, 3, 1])
        self.assertBetween(by_region(trace, MAIN, FAULTS)["touch_pages"], 900, 900 + SLACK)


class WithoutCounters(Measuring):
    def test_not_permitted(self):
        self.build(PROGRAMS / "steps.c")
        trace = self.record(self.tool("no_perf"), "./app", 3, 1, COUNTERS="perf::PAGE-FAULTS",
                            said=["perf::PAGE-FAULTS is left out: it is not permitted.*perf_event_paranoid"])
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "level"), 3)
        self.assertNotIn(COUNTER_SET, trace.rows)

    def test_a_static_program_links_quietly_and_says_what_it_cannot_do(self):
        self.assertEqual(self.build(PROGRAMS / "steps.c", "-static").stderr, "")
        trace = self.record("./app", 3, 1, COUNTERS=BOTH, said=["TRACECC_COUNTERS is ignored.*linked statically"])
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "level"), 3)

    def test_programs_do_not_depend_on_the_optional_libraries(self):
        self.build(PROGRAMS / "steps.c")
        loaded = self.command("./app", 3, 1, env={"LD_DEBUG": "files"}).stderr
        self.assertIn("libc.so", loaded)
        self.assertNotRegex(loaded, "libpapi|libdw|libtracecc")

    def test_resource_usage(self):
        self.build(self.write("usage.c", """
            #include "work.h"
            void *volatile kept;
            int main(void) {
            #pragma pomp inst begin(work)
                kept = malloc(50000000);
                touch_pages(4000);
                BURN_MS(30);
            #pragma pomp inst end(work)
            }"""), f"-I{PROGRAMS}")
        trace = self.record(RECORD="+rusage")
        self.assertBetween(by_region(trace, MAIN, 45000006)["work"], 4000, 4000 + SLACK)
        self.assertGreater(sum(by_region(trace, MAIN, kind)["work"] for kind in (45000000, 45000001)), 25000)
        self.assertGreater(values(trace, MAIN, 45000002)[-1], 16000)
        self.assertLess(values(trace, MAIN, 46000004)[0], 1e6)
        self.assertBetween(values(trace, MAIN, 46000004)[-1], 50e6, 51e6)
        self.assertNotIn(45000006, self.record().rows)


sandbox.main()
