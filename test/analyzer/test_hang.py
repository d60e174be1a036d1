"""traceprv hang: on constructed traces of killed jobs, and on jobs that really hang."""

import json
import subprocess
import time

import sandbox
from traces import CALLS, Analysis, Thread, Trace

CUT_SHORT, UNFINISHED, AWAITED = 40000100, 50200007, 50200008
INSTANCE, GROUP, PEER, TAG = 50200003, 50200004, 50200005, 50200006
CALLER, CALLER_LINE = 70000001, 80000001
SEND, RECEIVE, UNRECEIVED = 1, 2, 6
SECOND = 10**9


def operation(kind, rank, tag=7, awaited=True):
    """`rank` is None for any source."""
    return (UNFINISHED, kind, *(() if rank is None else (PEER, rank + 1)), TAG, tag, GROUP, 1,
            *((AWAITED, 1) if awaited else ()))


def killed(*ranks):
    """Each rank is a call or a region in which it stays until the kill, followed by its unfinished operations."""
    trace = Trace(*[1] * len(ranks))
    trace.notes.append("cut short: some ranks did not reach the end")
    for thread, (place, *operations) in zip(trace.threads, ranks):
        thread.run(1000)
        if place in CALLS:
            thread.mpi(place, 3 * SECOND, *((INSTANCE, 1) if CALLS[place][0] == 50000002 else ()))
        else:
            thread.run(3 * SECOND, place, 44)
        thread.event(CUT_SHORT, 1, *(number for fields in operations for number in fields))
    return trace


def ranks_by_kind(result):
    return {kind: [item["ranks"] for item in items] for kind, items in result.items() if items and kind != "places"}


class Constructed(Analysis):
    def diagnose(self, trace):
        self.save(trace)
        return self.json("hang", "app.prv")

    def test_each_cycle_is_reported_without_its_victims(self):
        result = self.diagnose(killed(*(("MPI_Recv", operation(RECEIVE, peer)) for peer in (1, 2, 0, 4, 3, 0))))
        self.assertEqual(ranks_by_kind(result), {"deadlocks": [[3, 4], [0, 1, 2]]})
        self.assertEqual([place["ranks"] for place in result["places"]], [[0, 1, 2, 3, 4, 5]])

    def test_a_wildcard_receive_is_stuck_only_if_every_sender_is(self):
        pair = ("MPI_Recv", operation(RECEIVE, None)), ("MPI_Recv", operation(RECEIVE, 0))
        self.assertEqual(ranks_by_kind(self.diagnose(killed(*pair))), {"deadlocks": [[0, 1]]})
        self.assertEqual(ranks_by_kind(self.diagnose(killed(*pair, ("solve",)))), {"awaited": [[2]]})

    def test_a_message_on_its_way_is_no_deadlock(self):
        result = self.diagnose(killed(("MPI_Recv", operation(RECEIVE, 1), operation(UNRECEIVED, 1, awaited=False)),
                                      ("MPI_Recv", operation(RECEIVE, 0))))
        self.assertEqual(ranks_by_kind(result), {})

    def test_a_send_that_nearly_fits(self):
        result = self.diagnose(killed(("MPI_Send", operation(SEND, 1, tag=8)), ("MPI_Recv", operation(RECEIVE, 0))))
        self.assertEqual(ranks_by_kind(result), {"near_misses": [[0, 1]], "deadlocks": [[0, 1]]})
        self.assertIn("only its tag differs", result["near_misses"][0]["text"])

    def test_a_call_without_a_line_is_named_by_its_caller(self):
        trace = Trace(1, 1)
        trace.notes.append("cut short: some ranks did not reach the end")
        for thread, peer, name in zip(trace.threads, (1, 0), ("exchange", "gather")):
            site = CALLER, trace.value(CALLER, name), CALLER_LINE, trace.value(CALLER_LINE, "Unresolved")
            thread.run(1000).mpi("MPI_Recv", 3 * SECOND, *site).event(CUT_SHORT, 1, *operation(RECEIVE, peer))
        self.assertRegex(self.diagnose(trace)["deadlocks"][0]["text"], r"MPI_Recv \(in exchange\).*\(in gather\)")

    def test_mismatched_collectives(self):
        result = self.diagnose(killed(("MPI_Barrier",), ("MPI_Bcast",), ("MPI_Barrier",)))
        self.assertRegex(result["mismatches"][0]["text"], "rank 0 called MPI_Barrier where rank 1 called MPI_Bcast")

    def test_the_rank_that_all_wait_for(self):
        result = self.diagnose(killed(("MPI_Barrier",), ("solve",), ("MPI_Recv", operation(RECEIVE, 1))))
        self.assertEqual(ranks_by_kind(result), {"awaited": [[1]]})
        self.assertEqual(result["awaited"][0]["location"], "a.c:44")
        self.assertIn("Ranks 0, 2 wait for rank 1", result["awaited"][0]["text"])

    def test_a_rank_that_died_before_the_other_waited_is_no_deadlock(self):
        trace = killed(("MPI_Recv", operation(RECEIVE, 1)), ("solve",))
        trace.records = [record for record in trace.records if f":{CUT_SHORT}:1" not in record[1][-11:]]
        trace.threads[1].run(SECOND).mpi("MPI_Recv", SECOND).event(CUT_SHORT, 1, *operation(RECEIVE, 0))
        self.assertEqual(ranks_by_kind(self.diagnose(trace)), {"died_first": [[0]]})

    def test_a_loop_of_tests_waits_unless_it_works_too(self):
        for work, expected in (SECOND // 100, {"deadlocks": [[0, 1]]}), (SECOND * 2 // 5, {"awaited": [[1]]}):
            trace = killed(("MPI_Recv", operation(RECEIVE, 1)))
            trace.shape = (1, 1)
            trace.threads.append(poller := Thread(trace, 2, 1).run(1000))
            for _ in range(6):
                poller.state(SECOND // 2 - work, 8).run(work)
            poller.event(CUT_SHORT, 1, *operation(RECEIVE, 0, awaited=False))
            self.assertEqual(ranks_by_kind(self.diagnose(trace)), expected)

    def test_a_thread_that_waits_for_a_lock(self):
        trace = killed(("solve",))
        trace.shape = (2,)
        trace.threads.append(thread := Thread(trace, 1, 2).run(1000))
        thread.event(60000006, 3, 60000106, trace.value(60000106, "9 (a.c)")).state(3 * SECOND, 5)
        thread.event(60000006, 6, 60000106, 0).event(CUT_SHORT, 1)
        self.assertIn("thread 1: waiting for a lock (a.c:9), for 3.00 s", self.diagnose(trace)["places"][1]["text"])

    def test_a_long_ring(self):
        count = 5000
        trace = killed(*(("MPI_Send", operation(SEND, (rank + 1) % count)) for rank in range(count)))
        self.assertEqual(ranks_by_kind(self.diagnose(trace)), {"deadlocks": [list(range(count))]})
        self.assertLess(len(self.traceprv("hang", "app.prv").stdout), 2000)

    def test_what_is_no_hung_job(self):
        trace = Trace(1)
        trace.threads[0].run(10)
        self.save(trace)
        self.assertEqual(self.traceprv("hang", "app.prv").stdout, "The job reached its end.\n")
        self.assertIn("holds no spool", self.traceprv("hang", ".", status=1).stderr)


@sandbox.needs_mpi
class Jobs(Analysis):
    def start(self, way, **env):
        job = subprocess.Popen([sandbox.MPIEXEC, "-n", "3", "./app", way], cwd=self.folder, stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                               env={**sandbox.ENVIRONMENT, "TRACECC_SPOOL": f"{way}.spool", **env})
        self.addCleanup(job.wait)
        self.addCleanup(job.terminate)
        return job

    def await_diagnosis(self, way, expected):
        """Asks until the job has come to rest, with no rank left on its way."""
        deadline, result = time.monotonic() + 60, {}
        while time.monotonic() < deadline:
            result = json.loads(self.traceprv("hang", f"{way}.spool", "--format", "json", status=None).stdout or "{}")
            if ranks_by_kind(result) == expected:
                break
            time.sleep(0.1)
        self.assertEqual(ranks_by_kind(result), expected, result)
        return result

    def setUp(self):
        super().setUp()
        self.build(sandbox.ROOT / "test/analyzer/programs/hangs.c", "-g")

    def test_ways_to_hang(self):
        pair = {"deadlocks": [[0, 1]]}
        for way, expected, words in [
                ("sends", pair, "use MPI_Sendrecv"), ("polls", pair, "polls for a message from rank 1 with tag 7"),
                ("naps", pair, "polls for a message from rank 1 with tag 7"),
                ("any", pair, "from rank 1 with tag 7, or for a message from rank 1 with tag 8"),
                ("some", pair, "MPI_Waitsome (hangs.c:"),
                ("wildcard", pair, "MPI_Recv (hangs.c:"),
                ("communicator", {**pair, "near_misses": [[0, 1]]}, "only its communicator differs"),
                ("skipped", {"deadlocks": [[0, 1, 2]]}, "MPI_Finalize")]:
            with self.subTest(way):
                job = self.start(way)
                self.assertIn(words, str(self.await_diagnosis(way, expected)))
                job.terminate()

    def test_a_running_job_is_not_disturbed(self):
        job = self.start("asleep")
        self.assertIn("'converge' (hangs.c:", str(self.await_diagnosis("asleep", {"awaited": [[1]]})["awaited"]))
        self.write("go", "")
        self.assertEqual(job.wait(), 0)
        self.trace()

    def test_burst_mode_tells_only_the_kind_of_call(self):
        self.start("asleep", TRACECC_MODE="burst")
        expected = ["Rank 1: running", "Ranks 0, 2: mostly in collective calls of MPI"]
        deadline, places = time.monotonic() + 60, []
        while places != expected and time.monotonic() < deadline:
            result = self.await_diagnosis("asleep", {"warnings": [[]]})
            places = [place["text"].split(", for")[0] for place in result["places"]]
        self.assertEqual(places, expected)

    def test_merge_and_report_say_the_same(self):
        job = self.start("receives")
        [deadlock] = self.await_diagnosis("receives", {"deadlocks": [[0, 1]]})["deadlocks"]
        job.terminate()
        job.wait()
        while "still running" in (said := self.traceprv("merge", "receives.spool", "--keep", "-o", "app.prv",
                                                        status=None).stderr):
            time.sleep(0.1)
        self.assertIn(deadlock["text"], said)
        self.assertIn(deadlock, self.json("hang", "receives.spool")["deadlocks"])
        self.assertIn(deadlock["text"], self.json("efficiency", "app.prv")[0]["hang"])
        self.traceprv("report", "app.prv")
        self.assertIn("Deadlock of ranks 0-1", (self.folder / "app.html").read_text())


sandbox.main()
