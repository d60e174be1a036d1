"""The POP figures, findings and warnings: on constructed traces, and on programs with a planted fault."""

import sandbox
from traces import (CYCLES, FLUSH, INSTRUCTIONS, IO, PARALLEL, PARALLEL_FUNCTION, SYNCHRONIZATION, Analysis, Trace,
                    exchange)


def parallel(team, *lengths):
    """A region in which each thread works for its length and then waits for the join."""
    start = team[0].event(PARALLEL, 3).now
    for thread, length in zip(team, lengths):
        thread.idle(start - thread.now).enter("loop", 30, PARALLEL_FUNCTION).run(length).leave(PARALLEL_FUNCTION)
        if length < max(lengths):
            thread.state(max(lengths) - length, SYNCHRONIZATION)
    team[0].event(PARALLEL, 0)


class Efficiency(Analysis):
    def assess(self, trace, *words):
        self.save(trace)
        [result] = self.json("efficiency", "app.prv", *words)
        return result

    def assert_figures(self, result, **figures):
        for key, value in figures.items():
            self.assertAlmostEqual(result[key], value, 5, key)

    def assert_first(self, trace, *words, **expected):
        finding = self.assess(trace, *words)["findings"][0]
        self.assertEqual({key: finding[key] for key in expected}, expected, finding["text"])

    def assert_warning(self, trace, part):
        self.assertIn(part, " ".join(self.assess(trace)["warnings"]))


class Figures(Efficiency):
    def test_mpi(self):
        result = self.assess(exchange())
        self.assert_figures(result, load_balance=450 / 700, communication_efficiency=0.7, parallel_efficiency=0.45)
        self.assertEqual((result["warnings"], result["openmp_load_balance"], result["ipc"]), ([], None, None))

    def test_start_up_is_left_out(self):
        trace = Trace(1, 1)
        trace.threads[0].enter("main").run(50).mpi("MPI_Init", 250).run(600).mpi("MPI_Finalize", 100).leave()
        trace.threads[1].enter("main").mpi("MPI_Init", 400).run(250).mpi("MPI_Finalize", 300).run(50).leave()
        self.assert_figures(self.assess(trace), from_ns=400, to_ns=900, outside_ns=500, runtime_ns=500, useful_ns=750,
                            load_balance=0.75, communication_efficiency=1)
        self.assert_figures(self.assess(trace, "--whole"), from_ns=0, outside_ns=0, runtime_ns=1000, useful_ns=950)
        self.assert_figures(self.assess(trace, "--to", "500ns"), from_ns=0, runtime_ns=500)

    def test_hybrid_factors(self):
        trace = Trace(2, 2)
        parallel(trace.threads[:2], 80, 40)
        parallel(trace.threads[2:], 40, 40)
        trace.threads[0].mpi("MPI_Barrier", 20)
        trace.threads[2].mpi("MPI_Barrier", 60)
        self.assert_figures(self.assess(trace), parallel_efficiency=0.5, load_balance=50 / 80, mpi_load_balance=0.75,
                            mpi_communication_efficiency=0.8, mpi_parallel_efficiency=0.6,
                            openmp_parallel_efficiency=0.5 / 0.6, openmp_communication_efficiency=1)

    def test_one_region(self):
        self.assert_figures(self.assess(exchange(), "--region", "solve"), runtime_ns=1800, load_balance=2 / 3,
                            communication_efficiency=1)
        self.assertIn("'step'", self.traceprv("efficiency", "app.prv", "--region", "stop", status=1).stderr)

    def test_a_region_includes_its_team(self):
        trace = Trace(2)
        trace.threads[0].run(500).enter("phase")
        parallel(trace.threads, 100, 50)
        trace.threads[0].leave()
        parallel(trace.threads, 300, 300)
        self.assert_figures(self.assess(trace, "--region", "phase"), runtime_ns=100, parallel_efficiency=0.75)

    def test_scaling_and_ipc(self):
        for name, ranks, length in ("one", 1, 400), ("strong", 4, 125), ("weak", 4, 500):
            trace = Trace(*[1] * ranks)
            for thread in trace.threads:
                thread.run(length).event(INSTRUCTIONS, 200 if name == "strong" else 800, CYCLES, length)
                thread.mpi("MPI_Barrier", length // 5).event(INSTRUCTIONS, 9999, CYCLES, 1)
            self.save(trace, name)
        strong, one = self.json("efficiency", "strong.prv", "one.prv")
        self.assert_figures(one, speedup=1, ipc=2)
        self.assert_figures(strong, speedup=3.2, computation_scalability=0.8, ipc_scalability=0.8,
                            instruction_scalability=1, global_efficiency=0.8 / 1.2)
        self.assertEqual(self.json("efficiency", "one.prv", "weak.prv")[1]["scaling"], "strong")
        weak = self.json("efficiency", "one.prv", "weak.prv", "--scaling", "weak")[1]
        self.assertEqual((weak["scaling"], weak["computation_scalability"]), ("weak", 0.8))


class Findings(Efficiency):
    def test_late_sender(self):
        self.assert_first(exchange(), kind="late_sender", cost_ns=1200, rank=0, region="solve", location="a.c:20")

    def test_bystanders_of_a_late_sender_are_its_cost(self):
        trace = Trace(1, 1, 1, 1)
        receiver, sender, *others = trace.threads
        sender.run(500).send(receiver, 1, 100, 501).mpi("MPI_Barrier", 1)
        receiver.run(100).mpi("MPI_Recv", 401).mpi("MPI_Barrier", 1)
        for thread in others:
            thread.run(100).mpi("MPI_Barrier", 402)
        self.assert_first(trace, kind="late_sender", cost_ns=1200, rank=1)

    def test_late_receiver(self):
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        sender.run(10).send(receiver, 100, 100, 110)
        receiver.run(100).mpi("MPI_Recv", 10)
        self.assert_first(trace, kind="late_receiver", cost_ns=90, rank=1)

    def test_imbalance_names_the_uneven_region_not_the_largest(self):
        trace = Trace(1, 1, 1)
        for _ in range(4):
            for thread, length in zip(trace.threads, (100, 100, 300)):
                thread.run(1000, "large").run(length, "uneven", 44).mpi("MPI_Allreduce", 301 - length)
        self.assert_first(trace, kind="imbalance", cost_ns=1600, rank=2, region="uneven", location="a.c:44")
        self.assert_first(trace, "--from", "1200ns", kind="imbalance", cost_ns=1400, rank=2, region="uneven")

    def test_communicators_are_kept_apart(self):
        trace = Trace(1, 1, 1, 1)
        for thread, work, end, group in zip(trace.threads, (100, 50, 400, 400), (500, 500, 500, 500), (2, 2, 3, 3)):
            thread.run(work).mpi("MPI_Barrier", end - work, communicator=group)
        waits = [finding["cost_ns"] for finding in self.assess(trace)["findings"] if finding["kind"] == "imbalance"]
        self.assertEqual(waits, [50])

    def test_imbalance_of_threads(self):
        trace = Trace(3)
        parallel(trace.threads, 100, 400, 100)
        self.assert_first(trace, kind="imbalance", cost_ns=600, region="loop", location="a.c:30")

    def test_serial_code(self):
        trace = Trace(3)
        trace.threads[0].run(400, "setup", 7)
        parallel(trace.threads, 100, 120, 100)
        self.assert_first(trace, kind="serial", cost_ns=800, region="setup", location="a.c:7")

    def test_states_alone(self):
        trace = Trace(1, 1)
        trace.threads[0].run(30)
        trace.threads[1].run(100)
        self.assert_first(trace, kind="imbalance", cost_ns=70, rank=1)


class Warnings(Efficiency):
    def test_flushes_above_one_percent(self):
        for length, warned in (9, False), (11, True):
            trace = Trace(1)
            trace.threads[0].run(1000 - length).event(FLUSH, 1).state(length, IO).event(FLUSH, 0)
            self.assertEqual("flushes" in " ".join(self.assess(trace)["warnings"]), warned)

    def test_ranks_that_stop_early_are_not_blamed(self):
        for mark in (40000100, 2), (7, 1):
            trace = Trace(1, 1)
            trace.threads[0].run(100).event(*mark)
            trace.threads[1].run(900).mpi("MPI_Finalize", 1)
            self.assert_warning(trace, "1 of 2 ranks stopped recording early, first rank 0 at 100 ns")
            self.assertEqual(self.assess(trace)["findings"], [])

    def test_pauses_and_ranks_that_do_not_record_are_not_losses(self):
        trace = Trace(1, 1, 1)
        trace.threads[0].run(500).state(9000, 14).run(500)
        trace.threads[1].run(500).state(9000, 14).run(250).mpi("MPI_Barrier", 250)
        trace.threads[2].run(1).state(9999, 14)
        self.assert_figures(self.assess(trace), runtime_ns=1000, ranks=2, parallel_efficiency=0.875)
        self.assert_warning(trace, "Recording was off")

    def test_helper_threads_are_not_workers(self):
        trace = Trace(3)
        parallel(trace.threads[:2], 100, 100)
        trace.threads[2].event(60000020, 3).run(1)
        self.assert_figures(self.assess(trace), threads=2, parallel_efficiency=1)
        self.assert_warning(trace, "Helper threads")

    def test_in_burst_mode_a_thread_with_little_work_is_still_a_worker(self):
        trace = Trace(2)
        trace.threads[0].event(40000018, 2).run(900).idle(100).event(54000009, 100)
        trace.threads[1].event(40000018, 2).run(20)
        self.assert_figures(self.assess(trace), threads=2, parallel_efficiency=0.46, mpi_parallel_efficiency=0.9)

    def test_short_computations_between_bursts_are_useful(self):
        trace = Trace(2)
        first, worker = (thread.event(40000018, 2) for thread in trace.threads)
        first.mpi("MPI_Init", 100).idle(400).event(54000009, 100 + 50).event(54000101, 30).event(54000102, 20).run(500)
        worker.idle(500).event(54000100, 100).event(54000101, 200).run(500)
        self.assert_figures(self.assess(trace), useful_ns=800 + 600, mpi_parallel_efficiency=0.85)

    def test_threads_that_cannot_be_seen(self):
        trace = Trace(1, 2)
        parallel(trace.threads[:1], 100)
        trace.threads[1].run(100)
        self.assert_warning(trace, "have one thread in the trace")
        self.assert_warning(trace, "have no records")

    def test_notes_and_bursts(self):
        trace = Trace(1)
        trace.notes.append("something was left out")
        trace.threads[0].event(40000018, 2).mpi("MPI_Init", 500).run(400).mpi("MPI_Finalize", 100)
        for part in "something was left out", "longer bursts":
            self.assert_warning(trace, part)


@sandbox.needs_mpi
class Programs(Analysis):
    def test_the_planted_fault_comes_first(self):
        self.build(sandbox.ROOT / "test/analyzer/programs/planted.c", "-fopenmp")
        for fault, ranks, kind, place in [
                ("ranks", 3, "imbalance", "'uneven' (planted.c:"), ("sender", 3, "late_sender",
                                                                    "'prepare' (planted.c:"),
                ("root", 3, "serial", "MPI_Bcast for rank 0"), ("threads", 1, "imbalance",
                                                                "uneven_threads (parallel at"),
                ("serial", 1, "serial", "'alone' (planted.c:"), ("lock", 1, "lock", "contended_lock (parallel at")]:
            with self.subTest(fault):
                self.command("./app", fault, ranks=ranks, env={"TRACECC_OUTPUT": "app.prv", "OMP_NUM_THREADS": "3"})
                first = self.json("efficiency", "app.prv")[0]["findings"][0]
                self.assertEqual(first["kind"], kind, first)
                self.assertIn(place, first["text"])


sandbox.main()
