"""traceprv compare on traces whose differences are known."""

import random

import sandbox
from traces import PARALLEL_FUNCTION, Analysis, Trace


def solver(seed=0, force=600_000, jitter=0.0, shift=0, extra=None, steps=40, start_up=5_000_000, paces=lambda step: 1,
           movers=("move",)):
    """Rank 0 is the slower in `force`, and rank 1 waits for it."""
    trace, choose = Trace(1, 1), random.Random(seed)
    for thread in trace.threads:
        thread.mpi("MPI_Init", start_up)
    for step in range(steps):
        pace = paces(step) + choose.uniform(-jitter, jitter)
        for thread, share in zip(trace.threads, (1, 0.5)):
            thread.enter("step", 10 + shift).run(int(force * share * pace), "force", 20 + shift)
            for mover in movers:
                thread.run(int(390_000 / len(movers) * pace), mover, 30 + shift)
            if extra:
                thread.run(100_000, extra, 40)
            thread.leave()
        end = trace.threads[0].now + 10_000
        for thread in trace.threads:
            thread.mpi("MPI_Allreduce", end - thread.now)
    for thread in trace.threads:
        thread.mpi("MPI_Finalize", 1000)
    return trace


def rows(result, table):
    return [(row["name"], row["status"], row["change_ns"]) for row in result[table]]


class Compare(Analysis):
    def pair(self, before, after, *words):
        self.save(before, "a")
        self.save(after, "b")
        return self.json("compare", "a.prv", "b.prv", *words)

    def test_the_slower_function_is_named_although_its_line_moved(self):
        result = self.pair(solver(), solver(force=700_000, shift=7, start_up=9_000_000))
        self.assertEqual([result["runtime"][key] for key in ("before_ns", "after_ns", "change", "status")],
                         [40_000_000, 44_000_000, 0.1, "slower"])
        self.assertEqual(rows(result, "functions"),
                         [("force", "slower", 4_000_000), ("move", "same", 0), ("step", "same", 0)])
        self.assertEqual(rows(result, "mpi")[0], ("MPI_Allreduce", "slower", 2_000_000))
        self.assertEqual(rows(result, "call_paths")[0], ("step > force", "slower", 4_000_000))
        self.assertIn("is in force (a.c:27), which takes 4.00 ms more", result["summary"][1])
        self.assertEqual(self.json("compare", "a.prv", "b.prv", "--whole")["runtime"]["change_ns"], 8_000_000)
        self.assertEqual(self.json("compare", "a.prv", "b.prv", "--iterations", "3-4")["runtime"]["change_ns"], 200_000)

    def test_what_is_new_and_what_is_gone(self):
        result = self.pair(solver(extra="check"), solver(extra="filter"))
        self.assertCountEqual(rows(result, "functions")[:2],
                              [("check", "gone", -4_000_000), ("filter", "new", 4_000_000)])

    def test_regions_of_one_name_keep_their_partners_when_one_is_added(self):
        def regions(*lines_and_times):
            trace = Trace(1)
            for line, time in lines_and_times:
                trace.threads[0].enter(f"main (a.c:{line})", line, PARALLEL_FUNCTION).run(time).leave(PARALLEL_FUNCTION)
            return trace
        result = self.pair(regions((10, 1000), (20, 50000), (30, 7000)),
                           regions((10, 1000), (20, 300), (30, 55000), (40, 7000)))
        self.assertEqual({row["location"]: (row["status"], row["change_ns"]) for row in result["functions"]},
                         {"a.c:10": ("same", 0), "a.c:20": ("new", 300), "a.c:30": ("slower", 5000),
                          "a.c:40": ("same", 0)})
        self.assertIsNone(result["noise_from"])

    def test_paths_through_namesakes_keep_their_partners_when_all_lines_move(self):
        def recursion(shift, extra):
            trace = Trace(1)
            for outer in 10, 20:
                for inner in 10, 20:
                    thread = trace.threads[0]
                    thread.enter(f"f (a.c:{outer + shift})", outer + shift)
                    thread.run(100 * outer + inner + extra * (outer > inner), f"f (a.c:{inner + shift})", inner + shift)
                    thread.leave()
            return trace
        for shift in 0, 10:
            changes = [(name, change) for name, _, change in rows(self.pair(recursion(0, 0), recursion(shift, 500)),
                                                                  "call_paths") if change]
            self.assertEqual(changes, [(f"f (a.c:{20 + shift}) > f (a.c:{10 + shift})", 500)])

    def test_the_gate(self):
        self.pair(solver(), solver(force=700_000))
        self.assertIn("risen by 10.0%",
                      self.traceprv("compare", "a.prv", "b.prv", "--fail-above", "5%", status=3).stderr)
        self.traceprv("compare", "a.prv", "b.prv", "--fail-above", "10.5 %")
        self.traceprv("compare", "b.prv", "a.prv", "--fail-above", "0%")
        self.assertIn("such as 5%", self.traceprv("compare", "a.prv", "b.prv", "--fail-above", "5", status=2).stderr)

    def test_the_spread_of_iterations_is_noise_and_hides_no_regression(self):
        statuses = [self.pair(solver(seed, jitter=0.2),
                              solver(seed + 100, jitter=0.2))["runtime"]["status"] for seed in range(10)]
        self.assertGreaterEqual(statuses.count("noise"), 9)
        result = self.pair(solver(1, jitter=0.2), solver(2, jitter=0.2, force=800_000))
        self.assertEqual((result["noise_from"], rows(result, "functions")[0][:2]), ("iterations", ("force", "slower")))

    def test_a_machine_that_is_busy_for_a_while_neither_fails_the_gate_nor_hides_a_regression(self):
        for force, paces, status in [(600_000, lambda step: 1.25 if step >= 12 else 1, 0),
                                     (620_000, lambda step: 1.1 if step >= 12 else 1, 0),
                                     (700_000, lambda step: 1.8 if 10 <= step < 16 else 1, 3),
                                     (600_000, lambda step: 1.5 if step % 5 == 0 else 1, 3)]:
            self.pair(solver(1, jitter=0.01), solver(2, force, 0.01, paces=paces))
            self.traceprv("compare", "a.prv", "b.prv", "--fail-above", "5%", status=status)

    def test_several_runs_as_lists_and_as_folders(self):
        for side, forces in ("old", (590_000, 600_000, 610_000)), ("new", (585_000, 605_000, 625_000)):
            for number, force in enumerate(forces):
                self.save(solver(force=force), f"{side}/{number}")
        result = self.json("compare", "old", "new", "--fail-above", "0.1%")
        self.assertEqual((result["noise_from"], rows(result, "functions")[0]), ("runs", ("force", "noise", 200_000)))
        # Student's t for 4 degrees of freedom, times the pooled standard error
        self.assertAlmostEqual(result["runtime"]["noise_ns"], 2.776 * (4e11 * 2 / 3) ** 0.5, delta=1)
        self.assertEqual(self.json("compare", *result["before"], "vs", *result["after"]), result)
        self.assertIn("the word vs", self.traceprv("compare", *result["before"], status=2).stderr)

    def test_drift_of_the_machine_hides_nothing_from_runs_that_took_turns(self):
        for number, force in enumerate([500_000, 900_000, 600_000, 1_000_000, 700_000]):
            self.save(solver(force=force), f"old/{number}")
            self.save(solver(force=force + 100_000 + 1000 * number), f"new/{number}")
            self.save(solver(force=force + 100_000), f"shuffled/{4 - number}")
        result = self.json("compare", "old", "new", "--fail-above", "5%", status=3)
        self.assertEqual(rows(result, "functions")[0][:2], ("force", "slower"))
        self.assertEqual(self.json("compare", "old", "shuffled", "--fail-above", "5%")["runtime"]["status"], "noise")

    def paced_runs(self, side, paces, **options):
        for number, pace in enumerate(paces):
            self.save(solver(number, jitter=0.05, paces=lambda step: pace, movers="abc", **options), f"{side}/{number}")

    def test_a_slower_function_fails_the_gate_although_the_machine_varies_by_far_more(self):
        self.paced_runs("old", [1.5, 1, 1.3, 1.6, 1.1])
        self.paced_runs("hot", [1, 1.4, 1.1, 1.05, 1.3], force=700_000)
        self.paced_runs("added", [1, 1.4, 1.1, 1.05, 1.3], extra="check")
        for side, name in ("hot", "force"), ("added", "check"):
            result = self.json("compare", "old", side, "--fail-above", "5%", status=3)
            self.assertLess(result["runtime"]["change"], 0)
            self.assertRegex(result["summary"][1], rf"pace taken out, {name} \S+ takes [45].\d+ ms more")
            self.traceprv("compare", "old", side, "--fail-above", "15%")
            self.assertIn("ms less", self.json("compare", side, "old", "--fail-above", "0%")["summary"][1])

    def test_a_disturbed_first_run_hides_no_regression_in_a_single_pair(self):
        before = solver(1, jitter=0.01, movers="abc", paces=lambda step: 1.3 if 10 <= step < 25 else 1)
        for options, status in [({"extra": "check"}, 3), ({"extra": "check", "force": 500_000}, 0),
                                ({"paces": lambda step: 1.12}, 0)]:
            result = self.pair(before, solver(2, jitter=0.01, movers="abc", **options))
            self.assertNotEqual(result["runtime"]["status"], "slower")
            self.traceprv("compare", "a.prv", "b.prv", "--fail-above", "5%", status=status)
            self.assertEqual("pace taken out, check" in " ".join(result["summary"]), status == 3)

    def test_means_that_rise_fail_the_gate_only_as_far_as_the_quickest_runs_do(self):
        self.paced_runs("old", [1, 1.01, 1, 1.02, 1.01])
        self.paced_runs("busy", [1.1, 1.12, 1.02, 1.11, 1.1])
        self.paced_runs("slower", [1.1, 1.12, 1.09, 1.11, 1.1])
        for side, status in ("busy", 0), ("slower", 3):
            result = self.json("compare", "old", side, "--fail-above", "5%", status=status)
            self.assertEqual(result["runtime"]["status"], "slower")

    def test_neither_bad_luck_nor_work_that_moved_fails_the_gate(self):
        self.paced_runs("old", [1.5, 1, 1.3, 1.6, 1.1])
        self.paced_runs("unlucky", [1.2, 1.6, 1.3, 1.25, 1.5])
        self.paced_runs("moved", [1.2, 1.6, 1.3, 1.25, 1.5], force=500_000, extra="check")
        for side in "unlucky", "moved":
            summary, = self.json("compare", "old", side, "--fail-above", "5%")["summary"]
            self.assertIn("has not changed beyond the noise", summary)

    def test_profiles_as_people_save_them(self):
        result = self.pair(solver(), solver(force=700_000))
        text = self.traceprv("profile", "b.prv", "--format", "json").stdout
        self.write("b.profile.json", "\ufeff" + text.replace("\n", "\r\n"))
        mixed = self.json("compare", "a.prv", "b.profile.json")
        self.assertEqual(mixed["runtime"]["change_ns"], 4_000_000)
        for table in "functions", "call_paths":
            self.assertEqual(rows(mixed, table), rows(result, table))
        for content, said in (text[:200], "not JSON"), ("[]", "not a profile"), (text.encode("utf-16"), "UTF-8"):
            self.write("bad.json", content)
            self.assertIn(said, self.traceprv("compare", "a.prv", "bad.json", status=1).stderr)

    def test_names_stay_text_in_every_format(self):
        name = "=a|b *c* <d> @e"
        self.pair(solver(), solver(extra=name))
        markdown = self.traceprv("compare", "a.prv", "b.prv", "--format", "markdown").stdout
        self.assertIn(r"| +4.00 ms | new | =a\|b \*c\* \<d\> @&#8203;e (a.c:40) |", markdown)
        self.assertEqual([row["name"] for row in self.csv("compare", "a.prv", "b.prv")[:2]], ["Runtime", "'" + name])
        self.assertRegex(self.traceprv("compare", "a.prv", "b.prv").stdout, r"\+4.00 ms +new +=a\|b")


sandbox.main()
