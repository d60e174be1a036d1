"""The critical path, the waits and the predictions, on constructed traces. test_graph_random.py has the usual waits."""

import re
import sys
from collections import Counter

import sandbox
from traces import (BARRIER, CALLS, GROUP, INSTANCE, PARALLEL, PARALLEL_FUNCTION, PEER, REQUEST_COMPLETED,
                    REQUEST_STARTED, SYNCHRONIZATION, TAG, TASK, TASK_IDENTIFIER, TASKWAIT, Analysis, Thread,
                    Trace, exchange)

MS = 1_000_000
SAMPLE, LOCK, LOCK_ADDRESS, PTHREAD_CALL, PTHREAD = 30000000, 60000006, 60000032, 61000000, 60000020
CUDA_CALL, CUDA_KERNEL, TASKLOOP = 63000000, 63000006, 60000029
THROTTLED, UNTRACED_CALLS, THROTTLED_LINE, UNTRACED_TIME = 40000101, 40000102, 40000104, 40000105
CREATE, JOIN, MEET, DISABLED = 2, 3, 13, 14


def frame(thread: Thread, kind: int, value: int, length: int) -> Thread:
    return thread.event(kind, value).state(length, SYNCHRONIZATION).event(kind, 0)


def steps(*lengths: tuple[int, ...]) -> Trace:
    """Each argument has the ranks' work before a barrier."""
    trace = Trace(*[1] * len(lengths[0]))
    for step in lengths:
        for rank, length in zip(trace.threads, step):
            (rank.run(length, "solve") if length else rank).mpi("MPI_Barrier", max(step) - length + 10)
    return trace


class Graph(Analysis):
    def predict(self, *words: str) -> int:
        return self.json("whatif", "app.prv", *words)["predicted_ns"]

    def path(self) -> dict[str, int]:
        return {row["name"]: row["time_ns"] for row in self.json("path", "app.prv")["regions"]}

    def waits(self) -> Counter[str]:
        waits = Counter[str]()
        for row in self.json("path", "app.prv", "--waits")["waits"]:
            waits[row["wait"]] += row["time_ns"]
        return waits

    def causes(self) -> dict[tuple[int, str], int]:
        causes = Counter[tuple[int, str]]()
        for row in self.csv("path", "app.prv", "--waits"):
            causes[int(row["rank"]), row["name"]] += int(row["time_ns"])
        return causes

    def assert_withheld(self, reason: str, *words: str) -> None:
        for command in ["whatif"] if words else ["path", "whatif"]:
            result = self.traceprv(command, "app.prv", *words, status=1)
            self.assertIn(reason, result.stderr)
            self.assertEqual(result.stdout, "")


class Commands(Graph):
    def test_a_late_sender(self) -> None:
        self.save(exchange())
        self.assertEqual(self.predict(), 3000)
        for name in "solve", "a.c:20":
            self.assertEqual(self.predict("--speedup", f"{name}=2"), 2100)
        self.assertEqual(self.predict("--speedup", "solve=0.5"), 4800)
        self.assertEqual(self.predict("--speedup", "step=2"), 2100)
        self.assertEqual(self.predict("--speedup", "MPI_Allreduce=2"), 2700)
        self.assertEqual(self.predict("--balance", "solve"), 2400)
        self.assertEqual(self.predict("--network", "ideal"), 2100)
        self.assertEqual(self.predict("--network", "ideal", "--balance", "solve", "--speedup", "solve=2"), 900)
        first = self.json("path", "app.prv")["regions"][0]
        self.assertEqual([first[key] for key in ("name", "location", "rank", "time_ns", "imbalance_ns")],
                         ["solve", "a.c:20", 0, 1800, 600])

    def test_text_and_csv(self) -> None:
        self.save(exchange())
        self.assertRegex(self.traceprv("path", "app.prv").stdout, r"1.80 us +60.0% +1.20 us +600 ns +0 +solve +a.c:20")
        self.assertRegex(self.traceprv("path", "app.prv", "--waits").stdout, r"1.20 us +late_sender +0 +solve")
        self.assertRegex(self.traceprv("whatif", "app.prv", "--speedup", "solve=2").stdout, r"Gain +900 ns")
        self.assertRegex(self.traceprv("whatif", "app.prv", "--speedup", "solve=0.5").stdout, r"Loss +1.80 us")
        self.assertEqual(self.csv("whatif", "app.prv", "--speedup", "solve=0.5")[0]["gain_ns"], "-1800")

    def test_wrong_changes(self) -> None:
        self.save(exchange())
        for words in (["--speedup", "solve"], ["--speedup", "solve=0"], ["--speedup", "solve=nan"], ["--speedup", "=2"],
                      ["--speedup", "solve=2x"], ["--latency", "2"], ["--bandwidth", "0"], ["--network", "fast"],
                      ["--balance=solve"] * 17):
            self.assertIn(words[0].split("=")[0], self.traceprv("whatif", "app.prv", *words, status=2).stderr)
        self.assert_withheld("'solve'", "--speedup", "slove=2")
        self.assert_withheld("no region 'MPI_Recv'", "--balance", "MPI_Recv")

    def test_the_traces_warnings_are_passed_on(self) -> None:
        trace = exchange()
        trace.notes += ["event cost 9 ns", "threads share a core"]
        self.save(trace)
        self.assertEqual(self.traceprv("whatif", "app.prv").stderr, "traceprv: read with care: threads share a core.\n")

    def test_start_up_is_left_out(self) -> None:
        trace = Trace(1, 1)
        for rank in trace.threads:
            rank.mpi("MPI_Init", 300).run(500).mpi("MPI_Finalize", 200)
        self.save(trace)
        self.assertEqual((self.predict(), self.predict("--whole")), (500, 1000))

    def save_many_steps(self, *first_lines: str) -> None:
        trace = steps((30, 10), (10, 30))
        trace.threads[0].now = 100_000 * 40
        step = re.sub(r"(?m)^(1(?::\d+){4}):(\d+):(\d+)", r"\1:{0[\2]}:{0[\3]}", "\n".join(trace.lines()))
        step = re.sub(r"(?m)^(2(?::\d+){4}):(\d+)", r"\1:{0[\2]}", step)
        self.save(trace)
        lines = [step.format(range(80 * i, 80 * i + 81)) for i in range(50_000)]
        self.write("app.prv", trace.prv([*first_lines, *lines]))

    def test_a_collective_that_lacks_a_member_does_not_hold_up_the_ideal_replay(self) -> None:
        weigh = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                 "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        cut = Trace(1, 1)
        cut.threads[1].mpi("MPI_Bcast", 0)
        kilobytes = []
        for lines in [], cut.lines():
            self.save_many_steps(*lines)
            self.assertEqual(self.predict("--network", "ideal"), 100_000 * 30)
            done = self.command(sys.executable, "-c", weigh, "traceprv", "whatif", "app.prv", "--network", "ideal")
            kilobytes.append(int(done.stdout.split()[-1]))
        self.assertLess(kilobytes[1], kilobytes[0] + 30_000)

    def test_a_graph_that_outgrows_memory(self) -> None:
        self.save_many_steps()
        self.assertEqual(self.predict("--balance", "solve"), 100_000 * 30)
        self.assertEqual(self.path(), {"solve": 100_000 * 30, "MPI_Barrier": 100_000 * 10})
        self.assertIn("TMPDIR", self.traceprv("path", "app.prv", env={"TMPDIR": "missing"}, status=1).stderr)

    def test_a_graph_that_outgrows_memory_with_unfinished_collectives_throughout(self) -> None:
        """Each is marked at the end, in a page that may take the place of the one that is being filled."""
        trace = Trace(1, 1)
        trace.communicators += [[1, 2]] * 200
        for step in range(100_000):
            if step % 500 == 0:
                trace.threads[1].mpi("MPI_Bcast", 0, communicator=2 + step // 500)
            for rank, length in zip(trace.threads, (30, 10)):
                rank.run(length, "solve").mpi("MPI_Barrier", 40 - length)
        trace.threads[0].run(500, "finish")
        self.save(trace)
        self.assertEqual(self.predict("--speedup", "finish=2"), 100_000 * 40 + 250)
        self.assertEqual(self.path(), {"solve": 100_000 * 30, "MPI_Barrier": 100_000 * 10, "finish": 500})

    def test_days_of_work(self) -> None:
        self.save(steps((3 << 46, 1 << 46)))
        self.assertEqual(self.predict("--balance", "solve"), (2 << 46) + 10)
        self.assertEqual(self.waits(), {"collective": 2 << 46})


class Balance(Graph):
    def test_an_imbalance_that_moves(self) -> None:
        self.save(steps((300, 100), (100, 300)))
        self.assertEqual(self.predict("--balance", "solve"), 420)

    def test_a_rank_that_is_ahead_at_the_start(self) -> None:
        trace = Trace(1, 1)
        for rank, start, lengths in zip(trace.threads, (10, 100), ((500, 30), (100, 10))):
            rank.mpi("MPI_Init", start).mpi("MPI_Bcast", 10, INSTANCE, 1).mpi("MPI_Bcast", 10, INSTANCE, 2)
            rank.mpi("MPI_Barrier", 110 - start, INSTANCE, 3)
            for instance, length, longest in zip((4, 5), lengths, (500, 30)):
                rank.run(length, "solve").mpi("MPI_Barrier", longest - length + 10, INSTANCE, instance)
        self.save(trace)
        self.assertEqual(self.predict() - self.predict("--balance", "solve"), 210)

    def test_the_work_of_one_rank(self) -> None:
        self.save(steps((400, 0, 0, 0)))
        self.assertEqual(self.predict("--balance", "solve"), 110)

    def test_each_loop_of_a_team(self) -> None:
        trace = Trace(2)
        trace.threads[0].run(1000, "solve").event(PARALLEL, 3)
        trace.threads[1].idle(1000)
        for thread, lengths in zip(trace.threads, [(300, 100), (100, 300)]):
            thread.enter("region", 30, PARALLEL_FUNCTION)
            for length in lengths:
                frame(thread.run(length, "solve"), BARRIER, 1, 310 - length)
            thread.leave(PARALLEL_FUNCTION).state(10, SYNCHRONIZATION)
        trace.threads[0].event(PARALLEL, 0)
        self.save(trace)
        self.assertEqual(self.predict("--balance", "solve"), 1430)

    def test_pthreads(self) -> None:
        trace = Trace(3)
        main = frame(frame(trace.threads[0].run(100, "solve"), PTHREAD_CALL, CREATE, 5), PTHREAD_CALL, CREATE, 5)
        frame(frame(main, PTHREAD_CALL, JOIN, 625), PTHREAD_CALL, JOIN, 5).run(100, "solve")
        for thread, lengths in zip(trace.threads[1:], [(300, 100), (100, 300)]):
            thread.idle(110).enter("worker", 50, PTHREAD)
            for length in lengths:
                frame(thread.run(length, "solve"), PTHREAD_CALL, MEET, 310 - length)
            thread.leave(PTHREAD)
        self.save(trace)
        self.assertEqual(self.predict("--balance", "solve"), 640)
        self.assertEqual(self.path()["solve"], 800)


class Waits(Graph):
    def test_the_calls_values_are_the_runtimes(self) -> None:
        table = (sandbox.ROOT / "analyzer/analyses/graph/extract/mpi/call_traits.def").read_text()
        values = {f"MPI_{name}": int(value) for name, value in re.findall(r"^CALL_TRAITS\((\w+), (\d+)", table, re.M)}
        self.assertEqual(values, {name: CALLS[name][1] for name in values})
        self.assertLessEqual({name for name, call in CALLS.items() if call[0] == 50000002 and "MPI_I" in name},
                             set(values))

    def test_a_cause_two_ranks_away(self) -> None:
        trace = Trace(1, 1, 1)
        first, second, third = trace.threads
        first.run(2 * MS, "solve").run(8 * MS, "output").send(second, 10, 2 * MS, 10 * MS + 10)
        second.run(2 * MS, "solve").mpi("MPI_Recv", 8 * MS + 10).send(third, 10, 2 * MS, 10 * MS + 20)
        third.run(2 * MS, "solve").mpi("MPI_Recv", 8 * MS + 20)
        self.save(trace)
        self.assertAlmostEqual(self.causes()[0, "output"], 16 * MS, delta=20)

    def test_a_receiver_that_makes_no_progress(self) -> None:
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        receiver.mpi("MPI_Irecv", 100).run(10 * MS - 100, "overlap").mpi("MPI_Wait", 1000)
        sender.run(MS).send(receiver, 9 * MS + 1000, 100, 10 * MS + 1000, size=1 << 20).run(5 * MS)
        self.save(trace)
        self.assertEqual(self.waits(), {"progress": 9 * MS})
        self.assertEqual(self.predict("--speedup", "overlap=inf"), 6 * MS + 1000)

    def test_a_receiver_that_is_late_and_then_makes_no_progress(self) -> None:
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        receiver.run(3 * MS, "setup").mpi("MPI_Irecv", 100).run(7 * MS - 100, "overlap").mpi("MPI_Wait", 1000)
        sender.run(MS).send(receiver, 9 * MS + 1000, 3 * MS + 100, 10 * MS + 1000, size=1 << 20)
        self.save(trace)
        self.assertEqual(self.waits(), {"late_receiver": 2 * MS, "progress": 7 * MS})
        self.assertEqual(self.predict(), 10 * MS + 1000)

    def test_a_posting_during_an_eager_send_is_chance(self) -> None:
        trace = Trace(1, 1)
        trace.threads[0].run(MS).send(trace.threads[1], 600, MS + 300, MS + 900, size=512).run(MS, "after")
        trace.threads[1].run(MS + 300, "before").mpi("MPI_Recv", 600)
        self.save(trace)
        self.assertEqual(self.predict("--speedup", "before=0.6"), 2 * MS + 600)

    def test_among_many_ranks_a_send_finds_the_first_posting_of_a_burst(self) -> None:
        """So many ranks keep only four postings each."""
        trace = Trace(*[1] * 33000)
        sender, receiver, *others = trace.threads
        sender.send(receiver, MS + 1000, MS + 10, MS + 1000, size=1 << 20).run(MS)
        receiver.run(MS, "setup")
        for _ in range(26):
            receiver.mpi("MPI_Irecv", 10)
        receiver.mpi("MPI_Waitall", 740)
        for other in others:
            other.run(10)
        self.save(trace)
        self.assertEqual(self.waits(), {"late_receiver": MS})

    def test_a_slow_send_waits_for_its_receiver_unless_it_is_small(self) -> None:
        for size, waits in (8, {}), (512, {"late_receiver": MS}), (8192, {"late_receiver": MS}):
            trace = Trace(1, 1)
            trace.threads[0].send(trace.threads[1], 3 * MS, MS, 3 * MS, size)
            trace.threads[1].run(MS).mpi("MPI_Recv", 2 * MS)
            self.save(trace)
            self.assertEqual(self.waits(), waits)

    def test_a_buffered_send_does_not_wait(self) -> None:
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        receiver.run(100, "setup").mpi("MPI_Recv", 150)
        sender.message(receiver, 200, 100, 250, 1 << 20)
        sender.run(200, "pack").mpi("MPI_Ibsend", 10, REQUEST_STARTED, 1).mpi("MPI_Wait", 10, REQUEST_COMPLETED, 1)
        sender.run(900)
        self.save(trace)
        self.assertEqual(self.predict("--speedup", "pack=inf"), 920)

    def test_persistent_requests(self) -> None:
        trace = Trace(1, 1)
        first, second = trace.threads
        first.message(second, 100, 510, 520, 1 << 20, tag=4)
        first.run(100).mpi("MPI_Startall", 10, REQUEST_STARTED, 1, PEER, 2, TAG, 4,
                           REQUEST_STARTED, 2, GROUP, 1, INSTANCE, 1)
        first.mpi("MPI_Wait", 410, REQUEST_COMPLETED, 1).mpi("MPI_Wait", 300, REQUEST_COMPLETED, 2)
        second.run(500).mpi("MPI_Start", 10).mpi("MPI_Wait", 10).run(280)
        second.mpi("MPI_Start", 10, REQUEST_STARTED, 1, GROUP, 1, INSTANCE, 1).mpi("MPI_Wait", 10, REQUEST_COMPLETED, 1)
        self.save(trace)
        self.assertEqual(self.waits(), {"late_receiver": 390, "collective": 280})

    def test_a_scan(self) -> None:
        trace = Trace(1, 1, 1)
        for rank, (work, call) in zip(trace.threads, [(300, 10), (100, 220), (900, 10)]):
            rank.run(work).mpi("MPI_Scan", call)
        self.save(trace)
        self.assertEqual(self.waits(), {"collective": 200})

    def test_a_non_blocking_collective_in_extraes_trace(self) -> None:
        trace = Trace(1, 1)
        trace.threads[0].run(100).mpi("MPI_Iallreduce", 10).run(100).mpi("MPI_Wait", 310)
        trace.threads[1].run(500).mpi("MPI_Iallreduce", 10).mpi("MPI_Wait", 10)
        self.save(trace)
        self.assertEqual((self.waits(), self.predict("--network", "ideal")), ({"collective": 290}, 500))

    def test_a_fence_and_a_send_in_extraes_trace(self) -> None:
        trace = Trace(1, 1)
        first, second = trace.threads
        first.run(MS).mpi("MPI_Win_fence", 2 * MS + 10).send(second, 10, 7 * MS + 10, 7 * MS + 50, 9000, "MPI_Isend")
        first.mpi("MPI_Wait", 4 * MS + 30)
        second.run(3 * MS).mpi("MPI_Win_fence", 10).run(4 * MS).mpi("MPI_Recv", 40)
        self.save(trace)
        self.assertEqual(self.waits(), {"collective": 2 * MS, "late_receiver": 4 * MS - 10})

    def test_a_taskloop(self) -> None:
        trace = Trace(2)
        creator, other = trace.threads
        creator.event(PARALLEL, 3).enter("region", 30, PARALLEL_FUNCTION).run(100, "setup").event(TASKLOOP, 1)
        other.enter("region", 30, PARALLEL_FUNCTION).event(BARRIER, 1).state(100, SYNCHRONIZATION)
        for number, thread, length in (1, creator, 100), (2, other, 500):
            thread.enter("task", 40, TASK).event(TASK_IDENTIFIER, number).run(length, "solve").leave(TASK)
        frame(creator.state(410, SYNCHRONIZATION).event(TASKLOOP, 0), BARRIER, 1, 10)
        other.state(20, SYNCHRONIZATION).event(BARRIER, 0)
        for thread in trace.threads:
            thread.leave(PARALLEL_FUNCTION).state(10, SYNCHRONIZATION)
        creator.event(PARALLEL, 0)
        self.save(trace)
        self.assertEqual(self.waits()["task"], 500)
        self.assertEqual([self.predict("--balance", "solve"), self.predict("--speedup", "setup=2")], [430, 580])

    def test_summarised_tasks(self) -> None:
        trace = Trace(2)
        creator, other = trace.threads
        creator.event(PARALLEL, 3).enter("region", 30, PARALLEL_FUNCTION).run(400, "produce")
        other.enter("region", 30, PARALLEL_FUNCTION).event(BARRIER, 1).state(400, SYNCHRONIZATION)
        other.enter("task", 40, TASK).event(TASK_IDENTIFIER, 0).run(300, "consume").leave(TASK)
        frame(frame(creator.run(100), TASKWAIT, 1, 210), BARRIER, 1, 10)
        other.state(20, SYNCHRONIZATION).event(BARRIER, 0)
        for thread in trace.threads:
            thread.leave(PARALLEL_FUNCTION).state(10, SYNCHRONIZATION)
        creator.event(PARALLEL, 0)
        self.save(trace)
        self.assertEqual([self.predict("--speedup", f"{name}=2") for name in ("produce", "consume")], [530, 580])

    def test_epochs_of_a_window(self) -> None:
        trace = Trace(1, 1)
        origin, target = trace.threads
        origin.mpi("MPI_Win_start", 310, PEER, 2).run(400, "fill").mpi("MPI_Win_complete", 10, PEER, 2)
        target.run(300, "reset").mpi("MPI_Win_post", 10, PEER, 1).mpi("MPI_Win_wait", 420, PEER, 1)
        self.save(trace)
        self.assertEqual(self.waits(), {"collective": 700})
        self.assertEqual(self.path(), {"reset": 300, "MPI_Win_start": 10, "fill": 400, "MPI_Win_wait": 20})

    def test_a_window_that_is_locked(self) -> None:
        trace = Trace(1, 1)
        holder, waiter = trace.threads
        holder.mpi("MPI_Win_lock", 10, PEER, 1).run(5 * MS - 10, "update").mpi("MPI_Win_unlock", 10, PEER, 1)
        waiter.run(MS).mpi("MPI_Win_lock", 4 * MS + 20, PEER, 1).run(MS)
        self.save(trace)
        self.assertEqual(self.waits(), {"lock": 4 * MS})

    def test_a_lock(self) -> None:
        trace = Trace(2)
        trace.threads[0].event(PARALLEL, 3)
        for thread, wait in zip(trace.threads, (10, 520)):
            thread.enter("region", 30, PARALLEL_FUNCTION).run(100)
            thread.event(LOCK, 3, LOCK + 100, trace.value(LOCK + 100, "33 (a.c)")).state(wait, SYNCHRONIZATION)
            thread.event(LOCK, 6, LOCK_ADDRESS, 64).run(500, "tally").event(LOCK, 5).state(10, SYNCHRONIZATION)
            thread.event(LOCK, 0).leave(PARALLEL_FUNCTION).state(530 - wait, SYNCHRONIZATION)
        trace.threads[0].event(PARALLEL, 0)
        self.save(trace)
        self.assertEqual((self.waits()["lock"], self.path()["tally"]), (510, 1000))
        self.assertEqual([self.predict("--speedup", f"{name}=2") for name in ("tally", "a.c:33")], [640, 640])

    def test_a_device(self) -> None:
        trace = Trace(2)
        host, stream = trace.threads
        trace.names[stream] = "CUDA-D1.S1"
        host.message(stream, 100, 120, 120, 0)
        frame(frame(host.run(100, "prepare"), CUDA_CALL, 1, 10).run(190, "overlap"), CUDA_CALL, 2, 830)
        stream.idle(120).event(CUDA_KERNEL, trace.value(CUDA_KERNEL, "stencil")).run(1000).event(CUDA_KERNEL, 0)
        self.save(trace)
        self.assertEqual(self.waits(), {"host": 100, "device": 820})
        self.assertEqual([self.predict("--speedup", change) for change in ("overlap=2", "stencil=2", "stencil=100")],
                         [1130, 630, 310])


class Network(Graph):
    def test_latency_and_bandwidth(self) -> None:
        trace = Trace(1, 1)
        first, second = trace.threads
        first.send(second, 10, 0, 1000, size=0).mpi("MPI_Recv", 101_990)
        second.mpi("MPI_Recv", 1000).send(first, 10, 10, 102_000, size=100_000, call="MPI_Isend")
        self.save(trace)
        result = self.json("whatif", "app.prv")
        self.assertEqual([result[key] for key in ("measured_latency_ns", "measured_bandwidth", "tolerated_latency_ns")],
                         [1000, 1e9, 3550])
        self.assertEqual(self.predict("--latency", "5us"), 110_000)
        self.assertEqual(self.predict("--bandwidth", "10GB/s"), 12_000)
        self.assertEqual(self.predict("--network", "ideal", "--latency", "5us", "--bandwidth", "10GB"), 20_000)

    def sends_that_cross(self, size: int) -> None:
        trace = Trace(1, 1)
        for rank, other in zip(trace.threads, reversed(trace.threads)):
            rank.run(100).send(other, 10, 110, 120, size).mpi("MPI_Recv", 10)
        self.save(trace)

    def test_a_cycle_on_the_ideal_network(self) -> None:
        self.sends_that_cross(64 << 10)
        self.assertEqual(self.predict("--network", "ideal"), 100)
        self.sends_that_cross(1 << 20)
        self.assert_withheld("in a cycle", "--network", "ideal")
        self.assertEqual(self.predict(), 120)


class Samples(Graph):
    def test_steps_that_are_shorter_than_the_period(self) -> None:
        """Each sample falls in `force`, for three quarters of the time, or in `sort`."""
        trace = Trace(1, 1)
        for step in range(400):
            for rank, length, period in zip(trace.threads, (MS, 3 * MS), (10, 25)):
                rank.run(length // 2)
                if step % period == 0:
                    function = trace.value(SAMPLE, "force" if step // period % 4 else "sort")
                    rank.event(SAMPLE, function, SAMPLE + 100, trace.value(SAMPLE + 100, f"{8 + bool(step)} (a.c)"),
                               SAMPLE + 1, trace.value(SAMPLE, "main"))
                rank.run(length // 2).mpi("MPI_Barrier", 3 * MS - length + 10)
        self.save(trace)
        self.assertEqual(self.path(), {"force": 900 * MS, "sort": 300 * MS, "MPI_Barrier": 4000})
        self.assertEqual(self.json("path", "app.prv")["regions"][0]["location"], "a.c:9")
        self.assertEqual(self.causes(), {(1, "force"): 600 * MS, (1, "sort"): 200 * MS})
        self.assertEqual(self.predict("--balance", "force"), 900 * MS + 4000)
        self.assertEqual(self.predict("--speedup", "main=2"), 600 * MS + 4000)

    def test_a_team_shares_its_callers(self) -> None:
        trace = Trace(2)
        trace.threads[0].event(PARALLEL, 3)
        stacks = ["GOMP_parallel", "forces", "step", "main"], ["Unresolved (libgomp.so.1)", "start_thread"]
        for thread, stack, heavy in zip(trace.threads, stacks, (1, 5)):
            thread.enter("region", 30, PARALLEL_FUNCTION)
            for function in ["light"] * 3 + ["heavy"] * heavy:
                names = enumerate([function, "forces", *stack], SAMPLE)
                thread.run(MS // 2).event(*(n for kind, name in names for n in (kind, trace.value(SAMPLE, name))))
                thread.run(MS // 2)
            thread.leave(PARALLEL_FUNCTION).state((5 - heavy) * MS + 10, SYNCHRONIZATION)
        trace.threads[0].event(PARALLEL, 0)
        trace.values.update({SAMPLE + level: trace.values[SAMPLE] for level in range(6)})
        self.save(trace)
        self.assertEqual(self.causes(), {(0, "heavy"): 4 * MS})
        self.assertEqual(self.predict("--speedup", "step=2"), 4 * MS + 10)

    def test_a_throttled_function(self) -> None:
        trace = Trace(1, 1)
        trace.threads[0].enter("driver").run(10 * MS).event(
            THROTTLED, trace.value(THROTTLED, "leaf"), THROTTLED_LINE, trace.value(THROTTLED_LINE, "10 (a.c)"),
            UNTRACED_TIME, 8 * MS, UNTRACED_CALLS, 5000).leave().run(3 * MS, "culprit").mpi("MPI_Barrier", 10)
        trace.threads[1].enter("driver").run(2 * MS).run(8 * MS, "leaf").leave().mpi("MPI_Barrier", 3 * MS + 10)
        self.save(trace)
        self.assertEqual(self.causes(), {(0, "culprit"): 3 * MS})
        self.assertEqual(self.predict("--speedup", "leaf=2"), 9 * MS + 10)


class Withheld(Graph):
    def test_chosen_ranks(self) -> None:
        trace = steps((300, 100))
        trace.notes.append("2 of the run's 4 ranks were chosen")
        self.save(trace)
        self.assert_withheld("only some of the ranks")

    def test_a_pause(self) -> None:
        trace = steps((300, 100))
        trace.threads[0].state(100, DISABLED)
        self.save(trace)
        self.assert_withheld("rank 0 does not record from 310 ns to 410 ns")
        self.assertEqual(self.predict("--to", "310ns"), 310)

    def test_missing_messages(self) -> None:
        trace = steps((300, 100))
        trace.threads[1].mpi("MPI_Recv", MS)
        self.save(trace)
        self.assert_withheld("rank 1 waits 1.00 ms for partners that the trace does not show")

    def test_a_collective_that_one_rank_made_unseen(self) -> None:
        for first in "MPI_Barrier", "MPI_Bcast":
            with self.subTest(first):
                trace = Trace(1, 1)
                unseen, seen = trace.threads
                unseen.run(10)
                seen.mpi(first, 10, INSTANCE, 1)
                for instance in 1, 2, 3:
                    unseen.run(100).mpi("MPI_Barrier", 210, INSTANCE, instance)
                    seen.run(300).mpi("MPI_Barrier", 10, INSTANCE, instance + 1)
                self.save(trace)
                self.assert_withheld("collective calls do not line up")

    def test_a_clock_that_is_behind_withholds_nothing(self) -> None:
        trace = Trace(1, 1)
        for instance in 1, 2, 3:
            trace.threads[0].run(100).mpi("MPI_Barrier", 10, INSTANCE, instance).run(20)
            trace.threads[1].run(120).mpi("MPI_Barrier", 10, INSTANCE, instance)
        self.save(trace)
        self.assertEqual(self.predict(), 390)

    def test_bursts(self) -> None:
        trace = steps((300, 100))
        trace.threads[0].event(40000018, 2).run(5)
        self.save(trace)
        self.assert_withheld("only bursts")

    def test_damage(self) -> None:
        self.save(exchange())
        self.write("app.prv", exchange().prv()[:-25])
        self.assert_withheld("the trace is damaged")


if __name__ == "__main__":
    sandbox.main()
