"""Counters whose sets take turns, uncore counters, and rows that are not the program's threads."""

import json

import sandbox
from traces import CYCLES, INSTRUCTIONS, RUNNING, Analysis, Trace

SET, MISSES, UNCORE, HEAP = 41999999, 42000000, 46000123, 46000004
RATES = {INSTRUCTIONS: 6, CYCLES: 3, MISSES: 1}
HIP_CALL, HIP_KERNEL = 63500000, 63500006


def rotate(thread, *sets, announces=True):
    """Runs 1000 ns with each set, at 3 GHz and an IPC of 2."""
    thread.enter("solve")
    for number, counters in enumerate(sets, 1):
        if announces:
            thread.event(SET, number, *[word for kind in counters for word in (kind, 0)])
        thread.run(1000).event(*[word for kind in counters for word in (kind, 1000 * RATES[kind])])
    thread.leave()


class Sets(Analysis):
    def figures(self, *words):
        [figures] = self.json("efficiency", "app.prv", *words)
        profile = self.json("profile", "app.prv", *words)
        self.assertEqual([profile["ipc"], profile["functions"][0]["ipc"]], [figures["ipc"]] * 2)
        return figures["ipc"], figures["frequency_ghz"]

    def test_ratios_use_only_what_was_counted_together(self):
        both = INSTRUCTIONS, CYCLES
        for sets, expected in [([both, (INSTRUCTIONS, MISSES)], (2, 3)), ([(CYCLES,), both[::-1], (MISSES,)], (2, 3)),
                               ([(MISSES,), both], (2, 3)), ([(INSTRUCTIONS,), (CYCLES,)], (None, 3))]:
            for announces in True, False:
                with self.subTest(sets=sets, announces=announces):
                    trace = Trace(1)
                    rotate(trace.threads[0], *sets, announces=announces)
                    self.save(trace)
                    self.assertEqual(self.figures(), expected)
                    self.assertIn("counted in only", self.json("efficiency", "app.prv")[0]["warnings"][0])

    def test_ranks_with_different_sets(self):
        trace = Trace(1, 1, 1)
        for thread, counters in zip(trace.threads, [(INSTRUCTIONS, CYCLES), (INSTRUCTIONS,), (MISSES,)]):
            rotate(thread, counters)
        self.save(trace)
        self.assertEqual(self.figures(), (2, 3))

    def test_a_window_that_cuts_an_interval(self):
        trace = Trace(1)
        rotate(trace.threads[0], *[(INSTRUCTIONS, CYCLES)] * 4)
        self.save(trace)
        self.assertEqual(self.figures("--from", "900ns", "--to", "3900ns"), (2, 3))

    def test_scalability_does_not_depend_on_the_sets(self):
        for name, second in ("whole", (INSTRUCTIONS, CYCLES)), ("half", (MISSES,)):
            trace = Trace(1)
            rotate(trace.threads[0], (INSTRUCTIONS, CYCLES), second)
            self.save(trace, name)
        half = self.json("efficiency", "whole.prv", "half.prv")[1]
        self.assertEqual([half[f"{key}_scalability"] for key in ("ipc", "instruction", "frequency")], [1, 1, 1])

    def test_a_histogram_has_only_the_time_that_was_counted(self):
        trace = Trace(1)
        rotate(trace.threads[0], (MISSES,), (CYCLES,), (MISSES,), (CYCLES,))
        self.save(trace)
        self.assertEqual([(row["from"], row["count"], row["time_ns"])
                          for row in self.csv("stats", "app.prv", "--histogram", CYCLES)], [("3000", "2", "2000")])

    def test_a_histogram_of_negative_values(self):
        trace = Trace(1)
        for value in -2**63, -25, -20, -1, 0, 1:
            trace.threads[0].run(10).event(7, value)
        self.save(trace)
        self.assertEqual([(int(row["from"]), int(row["to"])) for row in self.csv("stats", "app.prv", "--histogram", 7)],
                         [(-2**63, -7 * 10**18), (-30, -20), (-20, -10), (-1, 0), (0, 1), (1, 2)])


class Rows(Analysis):
    def save_with_monitors(self, *records):
        self.write("app.pcf", f"EVENT_TYPE\n7 {UNCORE} reads\n")
        self.write("app.prv", "\n".join([
            "#Paraver (x):1000_ns:0:2:2(1:0,1:0),1(1:0)", "1:0:1:1:1:0:1000:1", "1:0:1:2:1:0:1000:1", *records,
            f"2:0:2:1:1:100:{UNCORE}:50:{HEAP}:9", f"2:0:2:1:1:900:{UNCORE}:55", ""]))

    def test_monitors_are_not_workers(self):
        service = ["2:0:2:1:1:0:50000003:31", "2:0:2:1:1:50:50000003:0", "1:0:2:1:1:50:950:1"]
        for records in [], service:
            self.save_with_monitors(*records)
            for window in [], ["--from", "200ns", "--to", "800ns"]:
                [figures] = self.json("efficiency", "app.prv", *window)
                self.assertEqual([figures[key] for key in ("ranks", "threads", "load_balance", "findings")],
                                 [2, 2, 1, []])
                self.assertEqual(figures["warnings"], ["Rows that only read uncore counters are not counted: 1."])
                profile = self.json("profile", "app.prv", *window)
                self.assertEqual((profile["ranks"], profile["threads"]), (2, 2))

    def test_a_thread_that_works_and_reads_uncore_counters_is_a_worker(self):
        trace = Trace(1, 1)
        trace.threads[0].run(100)
        trace.threads[1].run(50).event(UNCORE, 5)
        self.save(trace)
        self.assertEqual(self.json("efficiency", "app.prv")[0]["load_balance"], 0.75)

    def test_uncore_counters_are_in_every_table(self):
        self.save_with_monitors()
        self.assertEqual([(row["counter"], row["value"]) for row in self.json("profile", "app.prv")["counters"]],
                         [("reads", 105)])
        self.assertEqual([row["count"] for row in self.csv("stats", "app.prv", "--histogram", "reads")], ["2"])
        events = json.loads(self.traceprv("export", "app.prv", "-o", "-").stdout)["traceEvents"]
        self.assertEqual(sum(event["ph"] == "C" for event in events), 2)
        kept = self.traceprv("filter", "app.prv", "--types", "counters", "-o", "kept.prv")
        text = (self.folder / "kept.prv").read_text()
        self.assertEqual((text.count(f":{UNCORE}:"), text.count(f":{HEAP}:")), (2, 0), kept.stderr)

    def test_the_export_has_every_kind_of_call(self):
        trace = Trace(1)
        calls = {40000004: "read()", 40000040: "malloc()", 61000000: "pthread_join", HIP_CALL: "hipMemcpy"}
        for kind, name in calls.items():
            trace.threads[0].event(kind, trace.value(kind, name)).run(10).event(kind, 0)
        self.save(trace)
        events = json.loads(self.traceprv("export", "app.prv", "-o", "-").stdout)["traceEvents"]
        self.assertLessEqual(set(calls.values()), {event["name"] for event in events if event["ph"] == "X"})

    def test_every_name_that_extrae_gives_a_device(self):
        for name in "GPU-D1.S1", "GPU_5f3a.1", "HIP-D1.S1-node", "CUDA-D1.S1-node", "OpenCL-GPU-CQ1-node":
            trace = Trace(2)
            host, device = trace.threads
            trace.names[device] = name
            host.event(HIP_CALL, trace.value(HIP_CALL, "hipLaunch")).run(1000).event(HIP_CALL, 0)
            device.event(HIP_KERNEL, trace.value(HIP_KERNEL, "axpy")).state(200, RUNNING).event(HIP_KERNEL, 0)
            self.save(trace)
            [figures] = self.json("efficiency", "app.prv")
            self.assertEqual((figures["threads"], figures["parallel_efficiency"]), (1, 1), name)
        times = {row["name"]: row["time_ns"] for row in self.csv("profile", "app.prv") if row["kind"] != "path"}
        self.assertEqual((times["hipLaunch"], times["axpy"]), ("1000", "200"))

    def test_figures_of_threads_that_were_not_followed_are_withheld(self):
        trace = Trace(1, 1)
        trace.threads[0].run(80).mpi("MPI_Barrier", 20)
        trace.threads[1].run(40).mpi("MPI_Barrier", 60)
        for trace.notes in ["OpenMP's constructs were not recorded"], ["threads were not followed"]:
            self.save(trace)
            [figures] = self.json("efficiency", "app.prv")
            self.assertEqual([figures[key] for key in ("useful_ns", "load_balance", "openmp_load_balance",
                                                       "mpi_load_balance")], [None, None, None, 0.75])


sandbox.main()
