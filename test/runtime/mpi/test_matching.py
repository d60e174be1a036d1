"""Every message in the trace joins its own send and receive."""

import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox, calls, linked_calls, traffic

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
        self.check_links(trace, logs)

    def check_links(self, trace, logs):
        groups, instances = {0: 1}, {}
        for rank, log in enumerate(logs):
            made = linked_calls(trace, rank)
            sends = iter([call for before, call in zip(made, made[1:])
                          if call.name in SENDING or (call.name, before.name) == ("MPI_Start", "MPI_Send_init")])
            barriers = iter([call for call in made if call.name == "MPI_Barrier"])
            pending, completes, round_number = [], False, 0
            for kind, *fields in log:
                if kind == "S" and fields[3]:
                    call = next(sends)
                    links = dict(call.links)
                    self.assertEqual(groups.setdefault(fields[4], links.get("group", 1)), links.get("group", 1))
                    if call.name == "MPI_Start":
                        self.assertEqual((links["peer"], links["tag"]), (fields[1] + 1, fields[2]))
                    self.assertTrue("started" in links or call.name == "MPI_Isend")
                    pending += [(links["started"], call.exit)] if "started" in links else []
                elif kind == "C":
                    completes = fields[0]
                elif kind == "B":
                    round_number += 1
                    if fields[1]:
                        own, world = next(barriers), next(barriers)
                        group = dict(own.links)["group"]
                        self.assertEqual(groups.setdefault(fields[0], group), group)
                        self.assertEqual(instances.setdefault(round_number, own.links + world.links),
                                         own.links + world.links)
                    if completes and pending:
                        done = [number for call in made if pending[0][1] <= call.entry < own.entry
                                for link, number in call.links if link == "completed"]
                        self.assertEqual(sorted(done), sorted(number for number, _ in pending))
                        self.assertEqual(len(set(done)), len(done))
                    pending = []
        self.assertEqual(len(set(groups.values())), len(groups))
        self.assertEqual(len({tuple(links[:2]) for links in instances.values()}), len(instances))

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

    def test_ends_that_bypass_the_wrappers_give_no_wrong_partner(self):
        self.build(PROGRAMS / "bypass.c")
        for sizes, sends, receives, paced, shown in [("1234", "mmPm", "mmmm", 0, [0, 1]),
                                                     ("1234", "mmmm", "mPmm", 0, [0]),
                                                     ("1111", "Pmmm", "mmmm", 0, []),
                                                     ("1111", "mmmm", "mmPm", 1, [0, 1]),
                                                     ("1213", "mmmm", "PPmm", 0, []),
                                                     ("1234", "Pmmm", "mmmP", 0, [])]:
            with self.subTest(sizes=sizes, sends=sends, receives=receives):
                said = self.command("./app", sizes, sends, receives, paced, ranks=2,
                                    env={"TRACECC_OUTPUT": "app.prv"}).stderr
                trace = self.trace()
                sent = [time for time, name in calls(trace, 0) if name == "MPI_Send"]
                self.assertEqual([message.logical_send for message in trace.messages], [sent[i] for i in shown])
                self.assertIn("bypassed the tracer", said)
                self.assertIn("bypassed the tracer", " ".join(trace.comments))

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

    def test_a_chain_of_communicators_has_a_bounded_header(self):
        self.build(PROGRAMS / "chain.c")
        for way in "dup", "split", "group":
            with self.subTest(way):
                self.command("./app", way, 2000, ranks=1, env={"TRACECC_OUTPUT": "app.prv"})
                trace = self.trace()
                self.assertEqual([message.size for message in trace.messages], [2, 1] * 2000)
                self.assertLessEqual(len(trace.communicators), 1 + 16 + 256)
                self.assertLessEqual({value for kind, value in trace.events if kind == 50100004},
                                     set(trace.communicators))

    def test_messages_in_the_callbacks_of_finalize_are_counted(self):
        self.build(PROGRAMS / "unshown.c")
        for way in ["self", "world"] if "mpich" in sandbox.MPIEXEC else ["self"]:
            said = self.command("./app", way, ranks=2, env={"TRACECC_OUTPUT": "app.prv"}).stderr
            self.assertIn("messages within another MPI call, left out: 2.", said)
            self.assertIn("within another MPI call, left out: 2\n", (self.folder / "app.prv").read_text())

    if "mpich" not in sandbox.MPIEXEC:
        def test_callbacks_that_come_after_the_merge_are_counted_by_each_rank(self):
            self.build_plainly("unshown.c")
            if self.command("./plain", "world", ranks=2, status=None).returncode:
                self.skipTest("this MPI does not let them communicate")
            done, _ = self.traced("unshown.c", "world")
            self.assertEqual(done.stderr.count("whose messages are left out: 1."), 2)

    def test_communicators_that_are_made_and_freed_unseen(self):
        done, trace = self.traced("unshown.c", "reused")
        self.assertEqual(traffic(trace), {(0, 1, 0, 1): 1, (1, 0, 0, 2): 1})
        self.assertNotIn("told apart", done.stderr)
        self.assertEqual(self.command("./app", "twins", ranks=2).stderr.count("cannot be told apart"), 1)

    def test_a_blocking_call_that_another_thread_overtakes(self):
        self.build(PROGRAMS / "overtaken.c", "-pthread")
        # MPICH holds its lock in an error handler.
        for way in ["send"] if "mpich" in sandbox.MPIEXEC else ["send", "receive"]:
            with self.subTest(way):
                said = self.command("./app", way, "return", env={"TRACECC_OUTPUT": "app.prv"}, ranks=1).stderr
                self.assertEqual(len(self.trace().messages), 2)
                self.assertRegex(said, "may have each other's partners.*: 1")
                self.assertNotIn("left out", said)

                self.assertNotEqual(self.command("./app", way, "die", ranks=1, status=None).returncode, 0)
                said = self.command("traceprv", "merge", "app.spool", "-o", "app.prv").stderr
                self.assertIn("never completed: 1", said)
                self.assertEqual(self.trace().messages, [])

    def test_receives_that_are_pending_at_a_switch_of_modes(self):
        self.build(PROGRAMS / "switch.c")
        for way, sizes in {"to bursts": [2, 4], "to detail": [4]}.items():
            with self.subTest(way):
                self.command("./app", way, ranks=2, env={"TRACECC_OUTPUT": "app.prv"})
                trace = sandbox.prv.read(self.folder / "app.prv")
                sent = [time for time, name in calls(trace, 0) if name == "MPI_Send"]
                self.assertEqual([(message.logical_send, message.size) for message in trace.messages],
                                 [(sent[size - 1], size) for size in sizes])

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

    def test_a_program_that_uses_sessions_is_traced_with_or_without_mpi_init(self):
        self.build(PROGRAMS / "sessions.c")
        for arguments in [], ["init"]:
            done = self.command("./app", *arguments, ranks=2, env={"TRACECC_OUTPUT": "app.prv"})
            if "has sessions" not in done.stdout:
                self.skipTest("the library has no sessions")
            trace = self.trace()
            self.assertEqual(traffic(trace), {(rank, 1 - rank, tag, 4): 1 for rank in (0, 1) for tag in (1, 2, 3)})
            self.assertEqual(trace.entries(50000003, "MPI_Session_finalize"), 2 if arguments else 4)
            self.assertNotIn(40000100, trace.rows)
            self.assertNotIn("app.spool", self.files())
            if "has MPI 4.1" in done.stdout:
                made = {call.name: dict(call.links) for call in linked_calls(trace, 0)}
                for form in "any", "all", "some":
                    self.assertEqual([made[f"MPI_Request_get_status_{form}"][key] for key in ("peer", "tag")], [2, 3])
                self.assertLess({"MPI_Comm_flush_buffer", "MPI_Comm_iflush_buffer", "MPI_Comm_detach_buffer"},
                                set(made))

    @sandbox.needs_fortran
    def test_a_fortran_program_that_uses_only_sessions(self):
        self.build(PROGRAMS / "sessions.c")
        if "has sessions" not in self.command("./app", ranks=1, env={"TRACECC_MODE": "off"}).stdout:
            self.skipTest("the library has no sessions")
        for binding in "-DUSE_MPIF_H", "-DUSE_MPI", "-DUSE_F08":
            with self.subTest(binding):
                self.build(PROGRAMS / "sessions.F90", binding, "-fallow-argument-mismatch", "-w")
                self.command("./app", ranks=2, env={"TRACECC_OUTPUT": "app.prv"})
                trace = self.trace()
                self.assertEqual(traffic(trace), {(0, 1, 5, 4): 1, (1, 0, 5, 4): 1})
                self.assertEqual([name[4:] for _, name in calls(trace, 1)],
                                 ["Session_init", "Comm_create_from_group", "Comm_rank", "Comm_size", "Irecv", "Isend",
                                  "Waitany", "Waitall", "Barrier", "Comm_free", "Session_finalize"])


if __name__ == "__main__":
    sandbox.main()
