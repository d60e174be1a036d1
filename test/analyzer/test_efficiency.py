"""The POP figures and their warnings, on constructed traces."""

import json
import os

import sandbox
from traces import CYCLES, FLUSH, INSTRUCTIONS, IO, POLLING, SYNCHRONIZATION, Analysis, Trace, exchange, parallel


class Efficiency(Analysis):
    def assess(self, trace, *words):
        self.save(trace)
        [result] = self.json("efficiency", "app.prv", *words)
        return result

    def assert_figures(self, result, **figures):
        for key, value in figures.items():
            self.assertAlmostEqual(result[key], value, 5, key)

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

    def test_serialisation_and_transfer(self):
        trace = Trace(1, 1)
        first, second = trace.threads
        first.run(400).send(second, 10, 0, 500).mpi("MPI_Barrier", 590)
        second.mpi("MPI_Recv", 500).run(400).mpi("MPI_Barrier", 100)
        self.assert_figures(self.assess(trace), ideal_runtime_ns=800, communication_efficiency=0.4,
                            serialisation_efficiency=0.5, transfer_efficiency=0.8)

    def test_polling_is_time_in_mpi(self):
        trace = Trace(2, 2)
        parallel(trace.threads[:2], 100, 100)
        parallel(trace.threads[2:], 50, 50)
        trace.threads[2].state(49, 8).mpi("MPI_Barrier", 2)
        trace.threads[0].mpi("MPI_Barrier", 1)
        self.assert_figures(self.assess(trace), mpi_load_balance=0.75)

    def test_talp_factors(self):
        trace = Trace(2)
        trace.threads[0].run(100).mpi("MPI_Barrier", 20).event(60000001, 3).state(10, 7)
        for thread, length in zip(trace.threads, (200, 140)):
            thread.idle(130 - thread.now).enter("loop", 30, 60000018).run(length).leave(60000018)
        trace.threads[1].state(60, SYNCHRONIZATION)
        trace.threads[0].event(60000001, 0)
        self.assert_figures(self.assess(trace), openmp_serial_efficiency=460 / 580, openmp_region_balance=580 / 640,
                            openmp_scheduling_efficiency=640 / 660)

    def test_devices(self):
        trace = Trace(4)
        host, one, beside, other = trace.threads
        trace.names = {one: "CUDA-D1.S1", beside: "CUDA-D1.S2", other: "CUDA-D2.S1"}
        host.run(250).event(63000000, 1).state(750, SYNCHRONIZATION).event(63000000, 0)
        one.run(300)
        beside.idle(200).run(200)
        other.run(200).state(600, 17)
        self.assert_figures(self.assess(trace), device_parallel_efficiency=0.3, device_load_balance=0.75,
                            device_communication_efficiency=0.5, device_orchestration_efficiency=0.8,
                            offload_efficiency=0.25, threads=1)

    def test_one_region(self):
        self.assert_figures(self.assess(exchange(), "--region", "solve"), runtime_ns=1800, load_balance=2 / 3,
                            communication_efficiency=1)
        self.assertIn("'step'", self.traceprv("efficiency", "app.prv", "--region", "stop", status=1).stderr)

    def test_each_region_gets_a_column(self):
        self.save(exchange())
        results = self.json("efficiency", "app.prv", "--region", "solve", "--region", "step")
        self.assertEqual([[result[key] for key in ("region", "runtime_ns", "speedup")] for result in results],
                         [["solve", 1800, None], ["step", 3000, None]])

    def test_a_profile_lists_polling_among_the_mpi_calls(self):
        trace = Trace(1)
        trace.threads[0].enter("halo").run(100).state(700, POLLING).mpi("MPI_Test", 5).mpi("MPI_Wait", 20).leave()
        trace.threads[0].run(1).state(50, POLLING).run(1)
        self.save(trace)
        profile = self.json("profile", "app.prv")
        self.assertEqual({row["name"]: (row["calls"], row["time_ns"]) for row in profile["mpi"]},
                         {"polling loop": (2, 750), "MPI_Test": (1, 5), "MPI_Wait": (1, 20)})
        self.assertEqual(profile["functions"][0]["exclusive_ns"], 100)

    def test_a_profile_has_the_same_figures_for_the_run_and_its_regions(self):
        trace = Trace(2, 2)
        for team, lengths in (trace.threads[:2], (400, 800)), (trace.threads[2:], (300, 100)):
            team[0].run(50).mpi("MPI_Init", 100).enter("step").run(100).enter("solve")
            parallel(team, *lengths)
            team[0].leave().mpi("MPI_Barrier", 1100 - team[0].now).leave().mpi("MPI_Finalize", 70)
        self.save(trace)
        profile = self.json("profile", "app.prv")
        self.assertEqual([row["name"] for row in profile["efficiency_by_region"]], ["step", "solve", "loop"])
        for row in profile["efficiency"], *profile["efficiency_by_region"]:
            figures = {key: value for key, value in row.items() if key not in ("name", "location")}
            self.assert_figures(self.assess(trace, *(("--region", row["name"]) if "name" in row else ())), **figures)

    @sandbox.needs_mpi
    def test_profile_mode_leaves_start_up_out(self):
        self.build(self.write("app.c", "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }"))
        self.command("./app", ranks=1, env={"TRACECC_MODE": "profile"})
        profile = json.loads((self.folder / "app.profile.json").read_text())
        [init] = [call["time_ns"] for call in profile["mpi"] if call["name"] == "MPI_Init"]
        self.assertLessEqual(profile["efficiency"]["runtime_ns"], profile["duration_ns"] - init)

    def test_the_profile_of_some_regions(self):
        self.save(exchange())
        profile = self.json("profile", "app.prv", "--region", "solve")
        self.assertEqual([(row["name"], row["calls"], row["exclusive_ns"]) for row in profile["functions"]],
                         [("solve", 6, 2400), ("step", 0, 0)])
        self.assertEqual((profile["duration_ns"], profile["mpi"]), (1800, []))
        both = self.json("profile", "app.prv", "--region", "solve", "--region", "step")
        self.assertEqual(both["mpi"], self.json("profile", "app.prv")["mpi"])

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
            self.assert_figures(self.assess(trace), to_ns=100, load_balance=1)
            self.assertEqual(self.assess(trace, "--whole")["findings"], [])

    def test_pauses_and_ranks_that_do_not_record_are_not_losses(self):
        trace = Trace(1, 1, 1)
        trace.threads[0].run(500).state(9000, 14).run(500)
        trace.threads[1].run(500).state(9000, 14).run(250).mpi("MPI_Barrier", 250)
        trace.threads[2].run(1).state(9999, 14)
        self.assert_figures(self.assess(trace), runtime_ns=1000, ranks=2, parallel_efficiency=0.875)
        self.assert_warning(trace, "Recording was off")

    def test_the_findings_of_a_paused_run_are_of_its_longest_stretch(self):
        trace = Trace(1, 1)
        for thread, length in zip(trace.threads, (9000, 3000)):
            thread.run(100).state(50000, 14).run(length, "solve").mpi("MPI_Barrier", 9001 - length).run(1)
            thread.state(500, 14)
        result = self.assess(trace)
        self.assertEqual((result["findings"][0]["gain_ns"], result["serialisation_efficiency"]), (3000, None))
        self.assert_warning(trace, "from 50.1 us to 59.1 us")

    def test_what_the_trace_cannot_tell_is_withheld(self):
        bursts, absent = exchange(), Trace(1, 1)
        bursts.threads[0].event(40000018, 2).run(10)
        absent.threads[0].run(500, "solve").mpi("MPI_Barrier", 500)
        absent.threads[1].state(1000, 14)
        for trace, reason in (bursts, "only bursts"), (absent, "rank 1 does not record"):
            result = self.assess(trace)
            self.assertEqual([result[key] for key in ("findings", "ideal_runtime_ns", "transfer_efficiency")],
                             [[], None, None])
            self.assertIn(reason, result["findings_withheld"])
            self.assertNotIn("No loss", self.traceprv("efficiency", "app.prv").stdout)

    def test_shared_cores_withhold_what_they_could_explain(self):
        for waited, slept, gains in (10, 0, [600]), (40, 0, []), (40, 70, None):
            trace = exchange()
            trace.notes.append(f"cores were shared: a thread waited for one {waited}% of the time; "
                               f"first threads slept up to {slept}%")
            result = self.assess(trace)
            self.assertEqual(result["transfer_efficiency"] is None, gains is not None)
            self.assertEqual("cores were shared" in " ".join(result["warnings"]), gains is not None)
            if gains is not None:
                self.assertEqual([finding["gain_ns"] for finding in result["findings"]][:1], gains)
                self.assertEqual(result["findings_withheld"] is None, bool(gains))

    def test_threads_that_share_a_core_are_noticed(self):
        self.build(self.write("app.c", """
            #include <time.h>
            int main(void) {
                #pragma omp parallel num_threads(3)
                while (clock() < CLOCKS_PER_SEC / 4) continue;
            }"""), "-fopenmp")
        self.command("taskset", "-c", min(os.sched_getaffinity(0)), "./app")
        self.assertIn("cores were shared", " ".join(self.json("efficiency", "app.prv")[0]["warnings"]))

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


sandbox.main()
