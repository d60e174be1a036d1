"""stats and profile on traces whose contents are known."""

import sandbox
from traces import (CYCLES, FLUSH, INSTRUCTIONS, IO, PARALLEL_FUNCTION, RUNNING, SYNCHRONIZATION, Analysis, Trace,
                    exchange)


class Stats(Analysis):
    def setUp(self):
        super().setUp()
        self.save(exchange())

    def test_csv_has_only_the_threads(self):
        self.assertEqual(self.traceprv("stats", "app.prv", "--by", "mpi", "--format", "csv").stdout.splitlines(), [
            "task,thread,value,label,count,time_ns", "1,1,1,MPI_Send,3,300", "1,1,10,MPI_Allreduce,3,600",
            "2,1,2,MPI_Recv,3,1800", "2,1,10,MPI_Allreduce,3,600"])

    def test_totals(self):
        running = self.json("stats", "app.prv")["totals"][0]
        self.assertEqual([running[key] for key in ("label", "count", "time_ns", "mean_ns", "max_ns", "balance")],
                         ["Running", 9, 2700, 1350, 2100, 0.642857])
        self.assertRegex(self.traceprv("stats", "app.prv").stdout, r"Running +2 +9 +2.70 us +1.35 us +2.10 us +64.3%")

    def test_regions_are_exclusive_and_found_by_number_or_label(self):
        expected = {(1, 1, "step"): (3, 1200), (1, 1, "solve"): (3, 1800), (2, 1, "step"): (3, 2400),
                    (2, 1, "solve"): (3, 600)}
        for by in "60000019", "user function":
            self.assertEqual(self.stats(by), expected)
        self.assertEqual(self.stats("region"), {**expected, (1, 1, "step"): (3, 300), (2, 1, "step"): (3, 0)})
        self.assertEqual({row["name"]: row["exclusive_ns"] for row in self.json("profile", "app.prv")["functions"]},
                         {"step": 300, "solve": 2400})
        self.assertIn("no type in the .pcf", self.traceprv("stats", "app.prv", "--by", "nope", status=2).stderr)

    def test_a_window_cuts_what_crosses_its_ends(self):
        self.assertEqual(self.stats("mpi", "--from", "650ns", "--to", "1.3us"), {
            (1, 1, "MPI_Send"): (1, 50), (1, 1, "MPI_Allreduce"): (1, 200), (2, 1, "MPI_Recv"): (2, 250),
            (2, 1, "MPI_Allreduce"): (1, 200)})

    def test_a_window_takes_nothing_from_its_neighbours(self):
        for by in "state", "mpi", "region":
            third = {key: (count // 3, time // 3) for key, (count, time) in self.stats(by).items()}
            self.assertEqual(self.stats(by, "--from", "1us", "--to", "2us"), third)

    def test_histogram_of_bursts(self):
        rows = self.csv("stats", "app.prv", "--histogram", "useful")
        self.assertEqual([",".join(row.values()) for row in rows],
                         ["1,1,100,200,3,300", "1,1,500,700,3,1800", "2,1,200,300,3,600"])

    def test_histogram_of_a_counter_has_only_useful_readings(self):
        trace = Trace(1)
        trace.threads[0].run(10).event(INSTRUCTIONS, 2500).mpi("MPI_Barrier", 5).event(INSTRUCTIONS, 99)
        trace.threads[0].run(20).event(INSTRUCTIONS, 2000)
        self.save(trace)
        self.assertEqual(self.json("stats", "app.prv", "--histogram", "PAPI_TOT_INS")["totals"],
                         [{"from": 2000, "to": 3000, "count": 2, "time_ns": 30, "share": 1}])

    def test_matrix(self):
        self.assertEqual(self.json("stats", "app.prv", "--matrix"),
                         [{"sender": 1, "receiver": 2, "messages": 3, "bytes": 12288}])


class Profile(Analysis):
    def profile(self, trace, table, *keys, name="name"):
        self.save(trace)
        return {row[name]: tuple(row[key] for key in keys) for row in self.json("profile", "app.prv")[table]}

    def test_functions_and_paths(self):
        self.assertEqual(self.profile(exchange(), "functions", "calls", "inclusive_ns", "exclusive_ns", "location",
                                      "rank_min_ns", "rank_max_ns", "rank_imbalance", "slowest_rank"),
                         {"solve": (6, 2400, 2400, "a.c:20", 600, 1800, 0.333333, 0),
                          "step": (6, 6000, 300, "a.c:10", 0, 300, 0.5, 0)})
        self.assertEqual(self.profile(exchange(), "call_paths", "calls", "inclusive_ns", name="path"),
                         {"step": (6, 6000), "step > solve": (6, 2400), "step > MPI_Recv": (3, 1800),
                          "step > MPI_Allreduce": (6, 1200), "step > MPI_Send": (3, 300)})

    def test_bytes_go_to_the_call_that_moves_them(self):
        self.assertEqual(self.profile(exchange(), "mpi", "bytes_sent", "bytes_received", "bytes_per_second"),
                         {"MPI_Send": (12288, 0, 40960000000), "MPI_Recv": (0, 12288, 6826666667),
                          "MPI_Allreduce": (48, 48, 80000000)})
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        sender.mpi("MPI_Barrier", 5).send(receiver, 5, 0, 90, 100, "MPI_Isend").send(receiver, 5, 0, 50, 7, "MPI_Isend")
        receiver.mpi("MPI_Barrier", 20).mpi("MPI_Recv", 30).mpi("MPI_Wait", 40)
        self.assertEqual(self.profile(trace, "mpi", "bytes"),
                         {"MPI_Barrier": (0,), "MPI_Isend": (107,), "MPI_Recv": (7,), "MPI_Wait": (100,)})

    def test_recursion_counts_once_and_waits_and_flushes_are_not_work(self):
        trace = Trace(1)
        trace.notes.append("event cost 2 ns")
        thread = trace.threads[0].enter("f").run(10).run(20, "f").state(5, SYNCHRONIZATION)
        thread.event(FLUSH, 1).state(65, IO).event(FLUSH, 0).leave()
        self.assertEqual(self.profile(trace, "functions", "calls", "inclusive_ns", "exclusive_ns", "waiting_ns"),
                         {"f": (2, 100, 30, 5)})
        profile = self.json("profile", "app.prv")
        self.assertEqual((profile["flush_ns"], profile["overhead_ns"]), (65, 65 + 2 * profile["events"]))

    def test_frames_that_cross_and_regions_that_share_a_label(self):
        trace = Trace(1)
        thread = trace.threads[0].enter("user").run(1).enter("main", 5, PARALLEL_FUNCTION).run(2).leave().run(4)
        thread.leave(PARALLEL_FUNCTION).enter("main", 6, PARALLEL_FUNCTION).run(8).leave(PARALLEL_FUNCTION)
        self.assertEqual(self.profile(trace, "functions", "calls", "inclusive_ns", name="location"),
                         {"a.c:10": (1, 3), "a.c:5": (1, 6), "a.c:6": (1, 8)})

    def test_a_function_and_a_region_of_one_name_are_two_rows(self):
        trace = Trace(2)
        trace.threads[0].idle(30).event(40000101, trace.value(40000101, "tiny"), 40000102, 7)
        thread = trace.threads[1].enter("solve", 5).run(10, "solve", 20).run(10, "solve", 20).run(5).leave()
        thread.run(1, "tiny", 30).event(40000101, trace.value(40000101, "solve"), 40000102, 50)
        self.assertEqual(self.profile(trace, "functions", "calls", "exclusive_ns", name="location"),
                         {"a.c:5": (1, 5), "a.c:20": (52, 20), "a.c:30": (8, 1)})

    def test_a_reading_belongs_to_the_time_before_it(self):
        trace = Trace(1)
        thread = trace.threads[0].enter("outer").run(10).enter("inner").event(INSTRUCTIONS, 30, CYCLES, 10).run(10)
        thread.leave().event(INSTRUCTIONS, 5, CYCLES, 10).leave()
        self.assertEqual(self.profile(trace, "functions", "ipc"), {"outer": (3,), "inner": (0.5,)})
        self.assertIn({"function": None, "counter": "PAPI_TOT_INS", "value": 35},
                      self.json("profile", "app.prv")["counters"])

    def test_estimated_time_moves_from_the_caller_on_throttled_ranks_only(self):
        trace = Trace(1, 1)
        trace.value(40000101, "numbered otherwise")
        names = [trace.value(40000101, name) for name in ("wrapper", "tiny")]
        trace.threads[0].enter("caller").run(10).enter("wrapper").run(20).run(60, "tiny").leave().leave()
        thread = trace.threads[1].enter("caller").enter("wrapper").run(2).run(6, "tiny").leave().run(40)
        thread.event(40000101, names[0], 40000101, names[1], 40000105, 50, 40000102, 7).run(42)  # runs ahead
        thread.event(40000101, names[0], 40000101, names[1], 40000105, 4, 40000102, 2)
        thread.event(40000101, names[0], 40000105, 18, 40000102, 9).leave()
        self.assertEqual(self.profile(trace, "functions", "calls", "inclusive_ns", "exclusive_ns", "rank_imbalance"),
                         {"caller": (2, 180, 20, 0), "wrapper": (11, 160, 40, 0), "tiny": (11, 120, 120, 0)})
        self.assertEqual({row["path"]: row["exclusive_ns"] for row in self.json("profile", "app.prv")["call_paths"]},
                         {"caller": 20, "caller > wrapper": 40, "caller > wrapper > tiny": 120})
        self.assertEqual({row["label"]: (row["time_ns"], row["balance"])
                          for row in self.json("stats", "app.prv", "--by", "region")["totals"]},
                         {"caller": (20, 1), "wrapper": (40, 1), "tiny": (120, 1)})

    def test_an_estimate_takes_no_more_than_the_caller_has(self):
        trace = Trace(1)
        trace.threads[0].enter("caller").run(10, "tiny").run(30).event(
            40000101, trace.value(40000101, "tiny"), 40000105, 1000, 40000102, 5).leave()
        self.assertEqual(self.profile(trace, "functions", "exclusive_ns"), {"caller": (0,), "tiny": (40,)})
        self.assertEqual({row["label"]: row["time_ns"]
                          for row in self.json("stats", "app.prv", "--by", "region")["totals"]},
                         {"caller": 0, "tiny": 40})

    def test_a_throttled_function_with_no_estimate_is_marked_counted_and_not_compared(self):
        trace = Trace(1, 1)
        for thread, length in zip(trace.threads, (90, 10)):
            thread.run(length, "tiny").event(40000101, trace.value(40000101, "tiny"), 40000102, 500)
        self.assertEqual(self.profile(trace, "functions", "calls", "untraced_calls", "thread_imbalance",
                                      "rank_imbalance"),
                         {"tiny": (1002, 1000, None, None)})
        self.assertIn("tiny (a.c:10) [throttled]", self.traceprv("profile", "app.prv").stdout)
        [total] = self.json("stats", "app.prv", "--by", "region")["totals"]
        self.assertEqual((total["untraced_calls"], total["balance"]), (1000, None))

    def test_kernels_transfers_and_devices(self):
        trace = Trace(4)
        host, queue, other, stream = trace.threads
        trace.names = {queue: "OpenCL-D1.Q1", other: "OpenCL-D1.Q2", stream: "CUDA-D1.S7"}
        host.run(100)
        queue.event(64100000, 15, 64200000, trace.value(64200000, "saxpy")).state(30, RUNNING).event(64200000, 0,
                                                                                                     64100000, 0)
        trace.values[64100000] = {"clEnqueueWriteBuffer": 20}
        other.idle(20).event(64100000, 20, 64099999, 4000).state(20, 17).event(64100000, 0)
        stream.event(63000006, trace.value(63000006, "gemm")).state(5, RUNNING).event(63000006, 0)
        self.assertEqual(self.profile(trace, "kernels", "calls", "time_ns"), {"saxpy": (1, 30), "gemm": (1, 5)})
        self.assertEqual(self.profile(trace, "transfers", "bytes", "time_ns"), {"clEnqueueWriteBuffer": (4000, 20)})
        self.assertEqual(self.profile(trace, "devices", "busy"), {
            "OpenCL-D1, any queue": (0.4,), "OpenCL-D1.Q1": (0.3,), "OpenCL-D1.Q2": (0.2,), "CUDA-D1.S7": (0.05,)})
        [figures] = self.json("efficiency", "app.prv")
        self.assertEqual((figures["threads"], figures["parallel_efficiency"]), (1, 1))

    def test_the_suggested_filter_works_and_predicts_the_size(self):
        self.write("app.cpp", """#include <unistd.h>
            struct Number { int value; Number operator*(int n) { return {value * n % 1000}; } };
            void slow() { usleep(100); }
            int main() { Number n{1}; for (int i = 0; i < 3000; i++) n = n * 7;
                        for (int i = 0; i < 300; i++) slow(); }""")
        self.build("app.cpp", "--trace-functions=all")
        self.command("./app", env={"TRACECC_OUTPUT": "before.prv"})
        said = self.traceprv("profile", "before.prv", "--suggest-filter").stdout
        self.build("app.cpp", "--trace-functions=all", "--trace-filter=before.suggested.filter")
        self.command("./app", env={"TRACECC_OUTPUT": "after.prv"})
        self.assertEqual({key[2] for key in self.stats("region", name="after.prv")}, {"main", "slow"})
        before, after = ((self.folder / name).stat().st_size for name in ("before.prv", "after.prv"))
        self.assertAlmostEqual(float(said.split("about ")[1].split("%")[0]), 100 - 100 * after / before, delta=2)


sandbox.main()
