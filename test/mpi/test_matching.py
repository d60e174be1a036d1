"""Every message in the trace joins its own send and receive."""

import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox, calls, traffic

SENDING = {"MPI_Isend", "MPI_Issend"}


class Matching(MpiSandbox):
    def check_random_traffic(self, seed, ranks, rounds):
        done = self.command("./app", seed, rounds, ranks=ranks, env={"TRACECC_OUTPUT": "app.prv"})
        self.assertNotIn("unmatched messages, left out", done.stderr)
        trace = self.trace()
        logs = [[(kind, *map(int, rest)) for kind, *rest in self.log(rank)] for rank in range(ranks)]
        received = {line[1]: rank for rank, log in enumerate(logs) for line in log if line[0] == "R" and line[2]}
        expected = []
        for rank, log in enumerate(logs):
            named = calls(trace, rank)
            times = [time for (time, name), (_, before) in zip(named[1:], named)
                     if name in SENDING or (name, before) == ("MPI_Start", "MPI_Send_init")]
            sends = [line[1:4] for line in log if line[0] == "S" and line[4]]
            expected += [(4 * number, rank, dest, tag, time) for (number, dest, tag), time
                         in zip(sends, times, strict=True) if received.get(number) == dest]
        self.assertGreater(len(expected), rounds)
        self.assertEqual(sorted((m.size, m.source, m.dest, m.tag, m.logical_send) for m in trace.messages),
                         sorted(expected))

    def test_random_traffic_agrees_with_its_payloads(self):
        self.build(PROGRAMS / "random_traffic.c")
        for seed, ranks, rounds in (1, 2, 150), (2, 2, 150), (3, 3, 30), (4, 4, 30):
            with self.subTest(seed=seed):
                self.check_random_traffic(seed, ranks, rounds)

    def test_a_pause_on_one_side_shifts_nothing(self):
        _, trace = self.traced("ring.c", 50)
        self.assertEqual(traffic(trace), {(0, 1, 7, 4): 1, (1, 0, 7, 4): 1, (0, 1, 7, 8): 1, (1, 0, 7, 8): 1})

    def test_a_long_pause_takes_little_spool(self):
        self.build(PROGRAMS / "ring.c")
        self.command("./app", 200_000, ranks=1, env={"TRACECC_MERGE": "0"})
        self.assertLess(sum(path.stat().st_size for path in self.folder.glob("app.spool/**/*.events")), 20_000)
        self.command("traceprv", "merge", "app.spool", "-o", "app.prv")
        self.assertEqual(traffic(self.trace()), {(0, 0, 7, 4): 1, (0, 0, 7, 8): 1})

    def test_the_ends_lie_on_the_edges_of_their_calls(self):
        _, trace = self.traced("ring.c")
        for message in trace.messages:
            sent = {time for time, name in calls(trace, message.source) if name == "MPI_Sendrecv"}
            received = [(time, value) for time, kind, value in trace.timeline[message.dest + 1, 1] if kind == 50000001]
            self.assertIn(message.logical_send, sent)
            self.assertEqual(message.physical_send, message.logical_send)
            self.assertEqual(received[received.index((message.logical_recv, 41)) + 1], (message.physical_recv, 0))
        self.assertEqual(len(trace.messages), 4)

    def test_nothing_is_paired_behind_a_receive_whose_outcome_is_unknown(self):
        self.build(PROGRAMS / "doubts.c")
        for way, sizes in {"wait": [1, 2, 3, 4], "any wait": [1, 2, 3, 4], "any wait kill": [1, 2, 3, 4],
                           "cancel wait": [1, 2, 3, 4], "free": [1, 3, 4], "forget": [1, 3, 4], "free kill": [1, 3, 4],
                           "any free": [1], "any": [1], "cancel": [1], "kill": [1], "any kill": [1],
                           "exit": [1]}.items():
            with self.subTest(way):
                dies = way.endswith(("kill", "exit"))
                said = self.command("./app", way, ranks=2, env={"TRACECC_OUTPUT": "app.prv"},
                                    status=None if dies else 0).stderr
                if dies:
                    said = self.command("traceprv", "merge", "app.spool", "-o", "app.prv").stderr
                trace = self.trace()
                sent = [time for time, name in calls(trace, 0) if name == "MPI_Send"]
                self.assertEqual([(message.logical_send, message.size) for message in trace.messages],
                                 [(sent[size - 1], size) for size in sizes] + [(sent[4], 1)])
                self.assertEqual("never completed" in said, sizes == [1])

    def test_a_cancelled_send_is_nobodys_partner(self):
        self.build(PROGRAMS / "doubts.c")
        done = self.command("./app", "send", ranks=1)
        self.assertNotIn("left out", done.stderr)
        self.assertEqual([message.size for message in self.trace().messages],
                         [2] if "cancelled" in done.stdout else [1, 2])

    def test_communicators_made_in_a_loop_share_numbers_but_not_messages(self):
        _, trace = self.traced("siblings.c", 1000, ranks=1)
        self.assertEqual([message.size for message in trace.messages], [2] + [1] * 1000)
        self.assertEqual(len(trace.communicators), 1 + 2 * 256)
        self.assertLessEqual({value for kind, value in trace.events if kind == 50100004}, set(trace.communicators))

    def test_mpi_4(self):
        done, trace = self.traced("mpi4.c")
        if "persistent" not in done.stdout:
            self.skipTest("the library has nothing of MPI-4")
        self.assertEqual(trace.entries(50000002, "MPI_Allreduce_init"), 2)
        self.assertEqual(trace.events[50100001, 12], 2)
        if "standard" in done.stdout:
            self.assertEqual(traffic(trace), {(0, 1, 1, 8): 1, (1, 0, 1, 8): 1, (0, 1, 2, 12): 1, (1, 0, 2, 12): 1,
                                              (0, 1, 3, 4): 1, (0, 1, 3, 32): 2})
            self.assertEqual([m.size for m in trace.messages if m.tag == 3], [4, 32, 32])
            self.assertEqual(trace.events[50100002, 12], 4)


if __name__ == "__main__":
    sandbox.main()
