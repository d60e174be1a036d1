"""traceprv iterations, and --iterations as a window, on traces whose loops are known."""

import random

import sandbox
from traces import Analysis, Trace

CALLER_LINE, THROTTLED, UNTRACED_CALLS = 80000001, 40000101, 40000102


class Program:
    """One rank, whose calls have call sites."""

    def __init__(self, tasks=1, task=0):
        self.trace = Trace(*[1] * tasks)
        self.thread = self.trace.threads[task]
        self.call("MPI_Init", 1, length=90000).call("MPI_Bcast", 2).work(5000).call("MPI_Barrier", 3)

    def call(self, name, line=0, length=10):
        self.thread.mpi(name, length, *([CALLER_LINE, self.trace.value(CALLER_LINE, f"{line} (a.c)")] if line else []))
        return self

    def work(self, length):
        self.thread.run(length)
        return self

    def send(self, size, length=10, rank=1):
        now = self.thread.now
        self.thread.send(self.trace.threads[rank], length, now, now + length, size)
        return self

    def step(self, length=1000):
        return self.call("MPI_Irecv", 10).call("MPI_Isend", 11).call("MPI_Waitall", 12).work(length - 40).call(
            "MPI_Allreduce", 13)

    def steps(self, count):
        for _ in range(count):
            self.step()
        return self


class Iterations(Analysis):
    def loops(self, program):
        self.save(program.call("MPI_Reduce", 98).work(300).call("MPI_Finalize", 99).trace)
        return self.json("iterations", "app.prv")["loops"]

    def counts(self, program):
        return [loop["iterations"] for loop in self.loops(program)]

    def test_a_plain_loop(self):
        (loop,) = self.loops(Program().steps(20))
        self.assertEqual({key: loop[key] for key in ("iterations", "start_up_ns", "time_ns", "period_ns", "drift",
                                                     "odd")},
                         {"iterations": 20, "start_up_ns": 95020, "time_ns": 20000, "period_ns": 1000, "drift": 0,
                          "odd": []})
        self.assertIn("A loop of 20 iterations lasts 20.0 us", self.traceprv("iterations", "app.prv").stdout)
        self.assertEqual([row["iterations"] for row in self.csv("iterations", "app.prv")], ["20"])

    def test_work_before_or_after_the_only_call_is_part_of_the_loop(self):
        before, after = Program(), Program()
        for _ in range(8):
            before.work(990).call("MPI_Allreduce")
            after.call("MPI_Allreduce").work(990)
        for program in before, after:
            (loop,) = self.loops(program)
            self.assertEqual((loop["iterations"], loop["from_ns"], loop["time_ns"]), (8, 95020, 8000))

    def test_a_checkpoint_and_a_slow_step_are_odd(self):
        program = Program()
        for step in range(1, 101):
            program.step(3000 if step == 37 else 1000)
            if step % 20 == 0:
                program.call("MPI_File_open", 20).call("MPI_File_write_all", 21, 9000).call("MPI_File_close", 22)
        main, rhythm = self.loops(program)
        self.assertEqual((main["iterations"], main["period_ns"], main["slow"], main["different_every"]),
                         (100, 1000, 1, 20))
        self.assertEqual([(odd["iteration"], odd["reason"]) for odd in main["odd"]],
                         sorted([(37, "is slow")] + [(20 * n, "also has MPI_File_open (a.c:20)") for n in range(1, 6)]))
        self.assertEqual((rhythm["iterations"], rhythm["kind"]), (5, "rhythm"))
        stretch = range(main["representative_first"], main["representative_last"] + 1)
        self.assertEqual((len(stretch), set(stretch) & {odd["iteration"] for odd in main["odd"]}), (5, set()))

    def test_drift(self):
        program = Program()
        for step in range(40):
            program.step(1000 + 10 * step)
        self.assertAlmostEqual(self.loops(program)[0]["drift"], 1345 / 1045 - 1, places=3)

    def test_a_warm_up_is_not_counted(self):
        self.assertEqual(self.counts(Program().step().work(700).call("MPI_Barrier", 5).steps(15)), [15])

    def test_the_first_step_may_lack_a_call(self):
        program = Program()
        for step in range(30):
            (program.call("MPI_Allreduce", 9) if step else program).step()
        self.assertEqual(self.counts(program), [30])

    def test_an_inner_loop_comes_after_its_outer(self):
        program = Program()
        for _ in range(12):
            program.step()
            for _ in range(9):
                program.work(300).call("MPI_Sendrecv", 30)
        self.assertEqual([(loop["iterations"], loop["kind"]) for loop in self.loops(program)],
                         [(12, "main"), (108, "inner")])

    def test_two_loops_of_one_count(self):
        program = Program().steps(10)
        for _ in range(10):
            program.work(4000).call("MPI_Alltoall", 40)
        self.assertEqual([(loop["iterations"], loop["time_ns"]) for loop in self.loops(program)],
                         [(10, 40100), (10, 10000)])

    def test_no_call_need_come_once_in_a_step(self):
        program = Program()
        for _ in range(25):
            for exchanges, work in (1, 100), (4, 700), (0, 50):
                for _ in range(exchanges):
                    program.call("MPI_Irecv").call("MPI_Send").call("MPI_Wait").work(work)
                program.call("MPI_Allreduce")
        self.assertEqual(self.counts(program)[0], 25)

    def test_a_step_whose_calls_vary_is_not_cut_at_a_repeated_one(self):
        choose, program = random.Random(1), Program()
        for _ in range(10):
            for _ in range(3):
                program.call("MPI_Sendrecv", 30).call("MPI_Sendrecv", 31)
            for line in choose.sample([40, 41] * 4, 8) + [40] * choose.randrange(3):
                program.call("MPI_Send", line)
            program.work(20000)
        self.assertEqual(self.counts(program), [10])

    def test_partners_tell_calls_apart(self):
        program = Program(3)
        for step in range(1, 51):
            for partner in 1, 1, 2, 2, 2, 2:
                now = program.thread.now
                program.thread.send(program.trace.threads[partner], 10, now, now + 10, call="MPI_Sendrecv")
            program.work(2000)
            if step % 10 == 0:
                program.call("MPI_Allreduce", 60).call("MPI_Allreduce", 61)
        self.assertEqual(self.counts(program), [50, 5])

    def test_waiting_does_not_make_halves_of_a_step_look_alike(self):
        program = Program(2)
        for _ in range(40):
            program.send(8, 9000).send(8, 20).send(8, 10, rank=0).send(8, 10, rank=0).work(9000)
        self.assertEqual(self.counts(program)[0], 40)

    def test_one_exchange_twice_in_a_step_with_other_data(self):
        choose, program = random.Random(1), Program(2)
        for _ in range(30):
            program.send(choose.randrange(5000, 6000)).work(1000).send(choose.randrange(700, 800)).work(1000)
        self.assertEqual(self.counts(program), [30])

    def test_sizes_tell_the_levels_of_a_multigrid_cycle(self):
        for cycles in 4, 20:
            program = Program(2)
            for count in 0, 1, 0, cycles:
                program.call("MPI_Allreduce", 60).call("MPI_Allreduce", 61).work(30000)
                for level in [4, 3, 2, 1, 1, 2, 3, 4, 4] * count:
                    program.work(10 * 8 ** level).call("MPI_Irecv", 30).send(4 ** level).call("MPI_Wait", 32)
            self.assertEqual(self.counts(program)[0], cycles)

    def test_a_solver_that_is_called_several_times(self):
        program = Program()
        for count in 50, 11, 2, 50, 50:
            program.call("MPI_Waitall", 12).call("MPI_Allreduce", 13).steps(count)
        loop = self.loops(program)[0]
        self.assertEqual((loop["iterations"], loop["runs"], loop["time_ns"]), (50, 3, 50000))

    def test_checkpoints_at_uneven_distances_do_not_end_a_loop(self):
        for distances in [23, 23, 24, 23, 23], [20, 10, 20, 20, 20], [10] * 3 + [4, 6] + [10] * 3:
            program = Program()
            for count in distances:
                program.steps(count).call("MPI_File_write_all", 21)
            self.assertEqual(self.counts(program)[0], sum(distances))

    def test_steps_before_a_function_is_throttled_are_not_odd(self):
        program = Program()
        for step in range(1, 41):
            for _ in range(100 if step <= 6 else 0):
                program.thread.run(1, "tiny")
            if step > 6:
                program.thread.event(THROTTLED, program.trace.value(THROTTLED, "tiny"), UNTRACED_CALLS, 100)
            program.step()
            if step % 10 == 0:
                program.call("MPI_Allreduce", 60)
        loop = self.loops(program)[0]
        self.assertEqual((loop["iterations"], loop["different"]), (40, 4))

    def test_one_long_burst_of_calls_is_not_the_loop(self):
        for count in 5, 30:
            program = Program()
            for step in range(count):
                for line in [70, 71, 71] * (200 if step == 2 else 0):
                    program.call("MPI_Test", line, length=1)
                program.step(5000)
            self.assertEqual(self.counts(program)[0], count)

    def test_further_callers_tell_a_warm_up(self):
        program = Program()
        for line in [1] + [2] * 10:
            program.work(1000).thread.mpi("MPI_Alltoall", 10, CALLER_LINE, 5, CALLER_LINE + 1, line)
        self.assertEqual(self.counts(program), [10])

    def test_a_worker_has_the_loop_when_rank_0_has_none(self):
        self.assertEqual(self.counts(Program(2, task=1).steps(7)), [7])

    def test_random_calls_have_no_structure(self):
        for kinds in 2, 3, 5, 20:
            choose, program = random.Random(kinds), Program()
            for _ in range(600):
                program.work(choose.randrange(2000)).call("MPI_Bcast", 50 + choose.randrange(kinds))
            self.assertEqual(self.counts(program), [], kinds)
        self.assertIn("no structure", self.traceprv("iterations", "app.prv").stdout)
        self.assertIn("has no loop", self.traceprv("stats", "app.prv", "--iterations", "2", status=1).stderr)

    def test_random_bodies_give_their_count(self):
        for seed in range(25):
            choose, program = random.Random(seed), Program()
            body = [(choose.choice(["MPI_Bcast", "MPI_Wait", "MPI_Allreduce"]), 50 + site, choose.choice([1, 1, 2, 3]),
                     choose.randrange(100, 900)) for site in range(choose.randrange(3, 9))] + [("MPI_Scan", 70, 1, 200)]
            choose.shuffle(body)
            count = choose.randrange(4, 90)
            for _ in range(count):
                for name, line, repeats, work in body:
                    for _ in range(repeats):
                        program.work(work + choose.randrange(80)).call(name, line)
            self.assertEqual(self.counts(program)[0], count, seed)

    def test_iterations_are_a_window_for_every_subcommand(self):
        self.loops(Program().steps(20))
        for words in ["stats"], ["profile"], ["efficiency"], ["path"], ["whatif"], ["export", "-o", "-"]:
            self.assertEqual(self.traceprv(*words, "app.prv", "--iterations", "3-5").stdout,
                             self.traceprv(*words, "app.prv", "--from", "97020ns", "--to", "100020ns").stdout)
        self.traceprv("cut", "app.prv", "--iterations", "20", "-o", "last.prv")
        self.assertEqual(self.trace("last.prv").entries(50000002, "MPI_Allreduce"), 1)
        self.traceprv("filter", "app.prv", "--iterations", "3-5", "--drop-messages")
        self.assertEqual(self.trace("app.filtered.prv").entries(50000002, "MPI_Allreduce"), 3)
        self.assertIn("has only 20", self.traceprv("stats", "app.prv", "--iterations", "5-21", status=1).stderr)
        self.assertIn("the first is 1", self.traceprv("stats", "app.prv", "--iterations", "0-2", status=2).stderr)


sandbox.main()
