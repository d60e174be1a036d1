"""The findings of `efficiency`: on constructed traces, with exact gains, and on programs with a planted fault."""

import random

import sandbox
from traces import (BARRIER, DEPEND_OUT, IO, PARALLEL, PARALLEL_FUNCTION, PEER, POLLING, SCHEDULING, STATES,
                    SYNCHRONIZATION, TAG, TASK, TASK_CREATION, TASK_IDENTIFIER, TASKWAIT, Analysis, Trace, exchange,
                    parallel)

SAMPLE, CALLER, CRITICAL, KERNEL, DEVICE_CALL = 30000000, 70000001, 60000006, 64200000, 64000000
TEAM, PTHREAD_CALL, PTHREAD_FUNCTION = 60000090, 61000000, 60000020


def meet(threads, call="MPI_Allreduce", cost=1, **options):
    end = max(thread.now for thread in threads) + cost
    for thread in threads:
        thread.mpi(call, end - thread.now, **options)


def steps(*rows):
    """Each row is a step that ends in a collective: regions, each followed by every rank's time in it."""
    trace = Trace(*[1] * len(rows[0][1]))
    for row in rows:
        for name, lengths in zip(row[::2], row[1::2]):
            for thread, length in zip(trace.threads, lengths):
                if length:
                    thread.run(length, name, 44)
        meet(trace.threads)
    return trace


class Findings(Analysis):
    def findings(self, trace, *words):
        self.save(trace)
        return self.json("efficiency", "app.prv", *words)[0]["findings"]

    def assert_findings(self, trace, *expected, words=()):
        """Each is a kind, a gain, a rank and a region."""
        findings = self.findings(trace, *words)
        self.assertEqual([tuple(finding[key] for key in ("kind", "gain_ns", "rank", "region")) for finding in findings],
                         list(expected), [finding["text"] for finding in findings])
        return findings


class Ranks(Findings):
    def test_the_uneven_region_is_named_not_the_largest(self):
        trace = steps(*[("large", (10000,) * 3, "uneven", (1000, 1000, 4000))] * 3,
                      ("large", (10000,) * 3, "uneven", (1000, 1000, 7000)))
        [finding] = self.assert_findings(trace, ("imbalance", 10000, 2, "uneven"))
        self.assertEqual([finding[key] for key in ("location", "from_ns", "to_ns")], ["a.c:44", 53003, 59003])
        self.assertEqual(self.json("whatif", "app.prv", "--balance", "uneven")["gain_ns"], 10000)
        self.assert_findings(trace, ("imbalance", 8000, 2, "uneven"), words=("--from", "14001ns"))

    def test_the_cause_is_found_however_far_from_the_wait(self):
        trace = Trace(1, 1, 1, 1)
        for thread, length in zip(trace.threads, (50000, 10000, 10000, 10000)):
            thread.run(length, "solve")
        for sender, receiver in zip(trace.threads, trace.threads[1:]):
            arrival = sender.now + 1
            sender.send(receiver, 1, receiver.now, arrival)
            receiver.mpi("MPI_Recv", arrival - receiver.now)
        meet(trace.threads)
        self.assert_findings(trace, ("imbalance", 30000, 0, "solve"))

    def test_two_causes_have_a_gain_each(self):
        self.assert_findings(steps(("minor", (2000, 6000)), ("major", (9000, 1000))),
                             ("imbalance", 4000, 0, "major"), ("imbalance", 2000, 1, "minor"))

    def test_one_region_alone(self):
        self.assert_findings(steps(("minor", (2000, 6000)), ("major", (9000, 1000))),
                             ("imbalance", 2000, 1, "minor"), words=("--region", "minor"))

    def test_causes_that_hide_each_other_are_one_finding(self):
        for ice, gain in (9004, 4003), (9000, 4000):
            [finding] = self.findings(steps(("ice", (ice, 1000, 1000, 1000), "ocean", (1000, 9000, 1000, 1000))))
            self.assertEqual((finding["kind"], finding["gain_ns"]), ("imbalance", gain))
            for words in "Ranks 0-1", "in 'ice'", "in 'ocean'":
                self.assertIn(words, finding["text"])

    def test_a_gain_that_needs_two_changes_names_both(self):
        [finding] = self.findings(steps(("ice", (45000, 5000, 5000, 5000), "ocean", (2000, 24000, 2000, 2000))))
        self.assertEqual(finding["gain_ns"], 24500)
        self.assertRegex(finding["text"], "in 'ice'.* in 'ocean'")

    def test_polling_a_request_that_a_later_call_completes(self):
        for links in (PEER, 1, TAG, 7), ():
            trace = Trace(1, 1)
            sender, receiver = trace.threads
            sender.mpi("MPI_Comm_rank", 1).run(90000, "solve").send(receiver, 1, 1, 90003)
            receiver.mpi("MPI_Irecv", 1).run(10000, "solve").state(80000, POLLING)
            receiver.mpi("MPI_Request_get_status", 1, *links).mpi("MPI_Wait", 1).run(30000, "use")
            sender.run(30000, "use")
            [finding] = self.findings(trace)
            self.assertEqual(finding["region"], "solve")
            self.assertAlmostEqual(finding["gain_ns"], 40000, delta=5)

    def test_polling_that_is_interrupted_is_one_wait(self):
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        sender.mpi("MPI_Comm_rank", 1).run(900000, "solve").send(receiver, 1, 1, 900002).run(300000, "use")
        receiver.mpi("MPI_Irecv", 1).run(100000, "solve").state(700000, POLLING).run(20000).state(80000, POLLING)
        receiver.mpi("MPI_Test", 1).run(300000, "use")
        self.assertAlmostEqual(self.findings(trace)[0]["gain_ns"], 390000, delta=10005)

    def test_a_larger_cause_does_not_crowd_those_out(self):
        findings = self.findings(steps(("air", (1000, 1000, 1000, 9000)),
                                       ("ice", (9000, 1000, 1000, 1000), "ocean", (1000, 9000, 1000, 1000))))
        self.assertEqual([finding["gain_ns"] for finding in findings], [6000, 4000])
        self.assertNotIn("'air'", findings[1]["text"])

    def test_the_gains_add_up_to_the_imbalance_however_the_ranks_tie(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                choose, ranks = random.Random(seed), 4
                rows = [[item for name in names for item in (name, choose.choices((4000, 12000), (2, 1), k=ranks))]
                        for names in (("ice", "ocean"), ("air", "land"))]
                totals = [[sum(times) for times in zip(*row[1::2])] for row in rows]
                runtime = sum(map(max, totals))
                imbalance = runtime - sum(map(sum, totals)) // ranks
                found = sum(finding["gain_ns"] for finding in self.findings(steps(*rows))
                            if finding["kind"] != "computation")
                self.assertLessEqual(found, imbalance)
                self.assertGreaterEqual(found, imbalance - 0.05 * runtime)

    def test_the_average_is_of_the_ranks_that_share_the_work(self):
        [finding] = self.assert_findings(steps(("air", (0, 0, 2000, 6000), "land", (3000, 200, 0, 0))),
                                         ("imbalance", 2000, 3, "air"))
        self.assertIn("2.00 us longer than the average of the 2 ranks", finding["text"])

    def test_equal_work_in_the_wrong_order_is_a_late_receiver(self):
        trace = Trace(1, 1, 1, 1)
        receiver = trace.threads[0].run(40000, "own")
        for sender in trace.threads[1:]:
            sender.send(receiver, receiver.now + 1, receiver.now, receiver.now + 1, size=10**6).run(40000, "update")
            receiver.mpi("MPI_Recv", 1)
        meet(trace.threads)
        self.assertEqual(self.findings(trace)[0]["kind"], "late_receiver")

    def test_waits_for_messages_that_were_left_out_withhold_the_findings(self):
        trace = Trace(1, 1)
        trace.threads[0].run(10**5, "solve").mpi("MPI_Waitall", 10**5)
        trace.threads[1].run(2 * 10**5, "solve")
        trace.notes.append("unmatched messages, left out: 1 sends and 1 receives")
        self.save(trace)
        self.assertIn("rank 0 waits 100 us", self.json("efficiency", "app.prv")[0]["findings_withheld"])

    def test_regions_that_even_each_other_out_are_no_loss(self):
        findings = self.findings(steps(("ice", (9000, 1000), "ocean", (1000, 9000))))
        self.assertEqual([finding["kind"] for finding in findings if finding["kind"] != "computation"], [])

    def test_an_imbalance_that_moves_blames_no_rank(self):
        [finding] = self.assert_findings(steps(*[("push", (9000, 3000)), ("push", (3000, 9000))] * 2),
                                         ("imbalance", 12000, None, "push"))
        self.assertIn("another rank", finding["text"])

    def test_ranks_that_take_turns(self):
        self.assert_findings(steps(("dump", (6000, 0)), ("dump", (0, 6000))), ("serialisation", 6000, None, "dump"))

    def test_work_of_one_rank(self):
        self.assert_findings(steps(("solve", (3000,) * 3, "decide", (9000, 0, 0))), ("serial", 6000, 0, "decide"))

    def test_a_chain_is_not_an_imbalance(self):
        trace = Trace(1, 1)
        for sender, receiver in [trace.threads, trace.threads[::-1]] * 3:
            arrival = sender.run(10000, "sweep").now + 1
            sender.send(receiver, 1, receiver.now, arrival)
            receiver.mpi("MPI_Recv", arrival - receiver.now)
        [finding] = self.findings(trace)
        self.assertEqual((finding["kind"], finding["region"]), ("serialisation", "sweep"))
        self.assertAlmostEqual(finding["gain_ns"], 30000, delta=10)

    def test_balancing_an_uneven_chain_gains_nothing(self):
        trace = Trace(1, 1)
        first, second = trace.threads
        for sender, receiver, length in [(first, second, 14000), (second, first, 6000)] * 3 + [(first, second, 100)]:
            arrival = sender.run(length, "sweep").now + 1
            sender.send(receiver, 1, receiver.now, arrival)
            receiver.mpi("MPI_Recv", arrival - receiver.now)
        self.assertEqual([finding["kind"] for finding in self.findings(trace)], ["serialisation"])

    def test_a_receiver_that_stays_outside_mpi(self):
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        receiver.mpi("MPI_Irecv", 1).run(10**6, "overlap").mpi("MPI_Wait", 10)
        sender.run(100).send(receiver, 10**6 - 89, 1, 10**6 + 11, size=10**6).run(10**6, "update")
        meet(trace.threads)
        [finding] = self.findings(trace)
        self.assertEqual([finding[key] for key in ("kind", "rank", "region")], ["progress", 1, "overlap"])
        self.assertAlmostEqual(finding["gain_ns"], 10**6, delta=200)

    def stalled_steps(self, overlap, update):
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        for _ in range(3):
            posted = receiver.mpi("MPI_Irecv", 1).now
            arrival = receiver.run(overlap, "overlap").mpi("MPI_Wait", 10).now
            sender.run(5000, "pack").send(receiver, arrival - sender.now, posted, arrival, size=10**6)
            sender.run(update, "update")
            receiver.run(10, "check")
            meet(trace.threads)
        return self.findings(trace)

    def test_a_stalled_transfer_is_not_taken_for_an_imbalance(self):
        for overlap, update in (50_000, 45_000), (80_000, 60_000), (50_000, 70_000):
            first = self.stalled_steps(overlap, update)[0]
            self.assertEqual([first[key] for key in ("kind", "rank", "region")], ["progress", 1, "overlap"])
            self.assertAlmostEqual(first["gain_ns"], 3 * min(overlap - 5000, update), delta=200)

    def test_balancing_that_needs_two_regions_names_both(self):
        first = self.stalled_steps(125_000, 50_000)[0]
        self.assertIn("'overlap'", first["text"])
        self.assertIn("'update'", first["text"])

    def test_a_helper_is_blamed_only_where_it_is_uneven(self):
        trace = Trace(1, 1)
        for thread, length in zip(trace.threads, (1000, 9000)):
            thread.enter("transport").run(20000, "spin").leave().enter("chemistry").run(length, "spin").leave()
        meet(trace.threads)
        self.assertIn("'spin' (a.c:10) within 'chemistry'", self.findings(trace)[0]["text"])

    def test_one_piece_of_work_is_one_finding(self):
        trace = Trace(1, 1)
        for thread, factor in zip(trace.threads, (1, 3)):
            thread.enter("physics").run(5000 * factor, "rain").run(3000 * factor, "snow").leave()
        meet(trace.threads)
        [finding] = self.assert_findings(trace, ("imbalance", 8000, 1, "physics"))
        self.assertIn("38% in 'snow'", finding["text"])

    def test_without_regions_the_call_site_names_the_work(self):
        trace = Trace(1, 1)
        site = CALLER, trace.value(CALLER, "step"), CALLER + 10**7, trace.value(CALLER + 10**7, "77 (a.c)")
        for thread, length in zip(trace.threads, (9000, 3000)):
            thread.run(length).mpi("MPI_Allreduce", 9001 - length, *site)
        [finding] = self.assert_findings(trace, ("imbalance", 3000, 0, "the code before MPI_Allreduce"))
        self.assertEqual(finding["location"], "a.c:77")

    def test_without_lines_the_calling_function_names_the_work(self):
        trace = Trace(1, 1)
        trace.values[CALLER + 10**7] = {"Unresolved": 1}
        for caller, lengths in ("even", (5000, 5000)), ("step", (9000, 3000)):
            site = CALLER, trace.value(CALLER, caller), CALLER + 10**7, 1
            for thread, length in zip(trace.threads, lengths):
                thread.run(length).mpi("MPI_Allreduce", max(lengths) + 1 - length, *site)
        [finding] = self.assert_findings(trace, ("imbalance", 3000, 0, "the code before MPI_Allreduce (in step)"))
        self.assertIsNone(finding["location"])
        prediction = self.json("whatif", "app.prv", "--speedup", "the code before MPI_Allreduce=2")
        self.assertEqual(prediction["gain_ns"], 7000)

    def test_without_regions_samples_name_the_work(self):
        trace = Trace(1, 1)
        for thread, names in zip(trace.threads, (["even"] * 4 + ["force"] * 2, ["even"] * 4 + ["force"] * 8)):
            for name in names:
                thread.run(500).event(SAMPLE, trace.value(SAMPLE, name)).run(500)
        meet(trace.threads)
        self.assert_findings(trace, ("imbalance", 3000, 1, "force"))

    def test_what_ranks_do_before_a_send_is_balanced_with_what_others_do_before_a_receive(self):
        for polling in 0, 40_000:
            trace = Trace(1, 1)
            sender, receiver = trace.threads
            sender.run(50_000).send(receiver, 1, 10_000 + polling, 50_001)
            receiver.run(10_000).state(polling, POLLING).mpi("MPI_Recv", 40_001 - polling)
            self.assert_findings(trace, ("imbalance", 20_000, 0, "the code before MPI_Send"))

    def test_a_stray_sample_does_not_name_a_long_sleep(self):
        trace = Trace(1, 1)
        for step in range(10):
            trace.threads[0].run(1000)
            if step == 3:
                trace.threads[0].event(SAMPLE, trace.value(SAMPLE, "waking"))
            trace.threads[0].run(9_999_000)
            trace.threads[1].run(2_000_000)
            meet(trace.threads)
        self.assert_findings(trace, ("imbalance", 40_000_000, 0, "the code before MPI_Allreduce"))

    def test_the_start_of_a_thread_is_not_named_among_callers(self):
        trace = Trace(1, 1)
        stack = [item for depth, name in enumerate(["crunch", "work", "start_thread", "__clone3"])
                 for item in (SAMPLE + depth, trace.value(SAMPLE, name))]
        for thread, length in zip(trace.threads, (5000, 500)):
            thread.run(length).event(*stack).run(length)
        meet(trace.threads)
        for depth in 1, 2, 3:
            trace.values[SAMPLE + depth] = trace.values[SAMPLE]
        self.assertIn("in 'crunch' within 'work', and", self.findings(trace)[0]["text"])

    def test_samples_stay_with_their_own_stretch_between_calls_that_do_not_wait(self):
        trace = Trace(1)
        for name, length, call in ("short", 500, "MPI_Comm_rank"), ("long", 4000, "MPI_Comm_size"):
            trace.threads[0].run(length).event(SAMPLE, trace.value(SAMPLE, name)).run(length).mpi(call, 1)
        self.assert_findings(trace, ("computation", 4000, 0, "long"))

    def test_no_time_is_counted_twice(self):
        findings = self.findings(exchange())
        self.assertEqual([findings[0][key] for key in ("kind", "gain_ns")], ["imbalance", 600])
        ideal = self.json("whatif", "app.prv", "--balance", "solve", "--network", "ideal")
        self.assertLessEqual(sum(finding["gain_ns"] for finding in findings), ideal["gain_ns"])
        gains = [finding["gain_ns"] for finding in findings]
        self.assertEqual(gains, sorted(gains, reverse=True))


class Costs(Findings):
    def test_mpi_beyond_waiting(self):
        trace = Trace(1, 1)
        for thread in trace.threads:
            thread.run(7000, "solve")
        meet(trace.threads, cost=3000)
        self.assert_findings(trace, ("mpi", 3000, None, "MPI_Allreduce"))

    def test_the_allocator_is_named_by_its_caller(self):
        trace = Trace(1)
        for stack in [("__brk", "__libc_free", "release", "main")] * 3 + [("solve", "main")] * 7:
            links = [item for depth, name in enumerate(stack) for item in (SAMPLE + depth, trace.value(SAMPLE, name))]
            trace.threads[0].run(500).event(*links).run(500)
        for depth in 1, 2, 3:
            trace.values[SAMPLE + depth] = trace.values[SAMPLE]
        self.assert_findings(trace, ("memory", 3000, 0, "release"))

    def test_recorded_calls_of_the_allocator_are_not_openmps(self):
        trace = Trace(1)
        trace.threads[0].run(7000, "solve").enter("release").state(3000, STATES["FREEING"]).leave()
        self.assert_findings(trace, ("memory", 3000, 0, "release"))

    def test_input_and_output(self):
        trace = Trace(1)
        trace.threads[0].run(7000, "solve").enter("save").state(3000, IO).leave()
        [finding] = self.findings(trace)
        self.assertEqual((finding["kind"], finding["gain_ns"]), ("io", 3000))
        self.assertIn("'save'", finding["text"])

    def test_with_no_loss_the_longest_code_is_named(self):
        self.assert_findings(steps(("hot", (8000, 8000), "cool", (2000, 2000))), ("computation", 4000, None, "hot"))


class Scaling(Findings):
    def series(self, *words):
        """On 4 ranks 'solve' scales, while every rank repeats 'mesh'."""
        self.save(steps(("solve", (40000,), "mesh", (5000,))), "one")
        self.save(steps(("solve", (10000,) * 4, "mesh", (5000,) * 4)), "four")
        return self.json("efficiency", "four.prv", "one.prv", *words)

    def test_the_work_that_grows_is_named(self):
        four, one = self.series()
        self.assertEqual([(finding["title"], finding["region"], finding["gain_ns"]) for finding in four["findings"]],
                         [("Computation that does not scale", "mesh", 3750)])
        self.assertIn("speed-up is 3.00 of a possible 4. These factors fall: computation scalability by 25%.",
                      four["scaling_loss"])
        self.assertIsNone(one["scaling_loss"])

    def test_in_weak_scaling_it_may_grow_with_the_ranks(self):
        self.assertEqual(self.series("--scaling", "weak")[0]["findings"], [])


class Threads(Findings):
    def test_imbalance(self):
        trace = Trace(3)
        parallel(trace.threads, 1000, 4000, 1000)
        [finding] = self.assert_findings(trace, ("imbalance", 2000, 0, "loop"))
        self.assertEqual(finding["location"], "a.c:30")
        self.assertIn("Thread 1 ", finding["text"])

    def team_steps(self, *stretches):
        """A region without loops. Each stretch is its barrier's line, a sampled function and each thread's time."""
        trace = Trace(len(stretches[0][2]))
        trace.threads[0].event(PARALLEL, 3)
        for thread in trace.threads:
            thread.enter("region", 30, PARALLEL_FUNCTION)
        for line, function, lengths in stretches:
            for thread, length in zip(trace.threads, lengths):
                thread.run(length // 2).event(*((SAMPLE, trace.value(SAMPLE, function)) if function else (1, 1)))
                thread.run(length // 2).event(BARRIER, 1, BARRIER + 100, trace.value(BARRIER + 100, f"{line} (a.c)"))
                thread.state(max(lengths) - length + 1, SYNCHRONIZATION).event(BARRIER, 0, BARRIER + 100, 0)
        for thread in trace.threads:
            thread.leave(PARALLEL_FUNCTION)
        trace.threads[0].event(PARALLEL, 0)
        return trace

    def test_loops_that_show_only_their_barriers_are_told_apart(self):
        for function in None, "kernel":
            findings = self.findings(self.team_steps(*[(41, function, (9000, 1000)), (45, function, (2000, 6000))] * 2))
            self.assertEqual([[finding[key] for key in ("kind", "gain_ns", "location")] for finding in findings],
                             [["imbalance", 8000, "a.c:41"], ["imbalance", 4000, "a.c:45"]])

    def test_work_is_serial_whichever_thread_does_it(self):
        findings = self.findings(self.team_steps((41, None, (9000, 2)), (41, None, (9000, 2)), (41, None, (2, 9000))))
        self.assertEqual([finding["kind"] for finding in findings], ["serial"])

    def test_a_chain_of_tasks_that_moves_between_threads(self):
        trace = Trace(2)
        trace.threads[0].event(PARALLEL, 3)
        for thread in trace.threads:
            thread.enter("region", 30, PARALLEL_FUNCTION).run(1)
        for number in range(1, 5):
            trace.threads[0].event(TASK_CREATION, 3, TASK_IDENTIFIER, number, DEPEND_OUT, 8).run(1)
            trace.threads[0].event(TASK_CREATION, 0)
        for thread in trace.threads:
            thread.run(10 - thread.now).event(BARRIER, 1)
        for number, thread in enumerate(trace.threads * 2):
            thread.state(11 + 10001 * number - thread.now, SYNCHRONIZATION).enter("task", 40, TASK)
            thread.event(TASK_IDENTIFIER, number + 1).run(10000).leave(TASK)
        for thread in trace.threads:
            thread.state(40020 - thread.now, SYNCHRONIZATION).event(BARRIER, 0).leave(PARALLEL_FUNCTION)
        trace.threads[0].event(PARALLEL, 0)
        [finding] = self.findings(trace)
        self.assertEqual(finding["kind"], "serialisation")
        self.assertAlmostEqual(finding["gain_ns"], 20000, delta=20)

    def test_tasks_that_are_awaited_one_by_one(self):
        trace = Trace(2)
        creator, worker = trace.threads
        creator.event(PARALLEL, 3)
        for thread in trace.threads:
            thread.enter("region", 30, PARALLEL_FUNCTION).run(1)
        worker.event(BARRIER, 1)
        for number in range(1, 5):
            creator.event(TASK_CREATION, 3, TASK_IDENTIFIER, number).run(1).event(TASK_CREATION, 0).run(1)
            creator.event(TASKWAIT, 1)
            runner = trace.threads[number % 2]
            runner.state(creator.now + 1 - runner.now, SYNCHRONIZATION).enter("task", 40, TASK)
            runner.event(TASK_IDENTIFIER, number).run(10000).leave(TASK)
            creator.state(runner.now + 1 - creator.now, SYNCHRONIZATION).event(TASKWAIT, 0).run(1)
        creator.event(BARRIER, 1)
        for thread in trace.threads:
            thread.state(40030 - thread.now, SYNCHRONIZATION).event(BARRIER, 0).leave(PARALLEL_FUNCTION)
        creator.event(PARALLEL, 0)
        [finding] = self.findings(trace)
        self.assertEqual(finding["kind"], "serialisation")
        self.assertAlmostEqual(finding["gain_ns"], 20000, delta=30)

    def test_the_thread_that_only_joins_is_not_in_the_average(self):
        trace = Trace(3)
        trace.threads[0].run(10).event(PTHREAD_CALL, 2).state(1, SCHEDULING).event(PTHREAD_CALL, 0).run(1)
        for thread, length in zip(trace.threads[1:], (1000, 9000)):
            thread.idle(12).enter("member", 20, PTHREAD_FUNCTION).run(length).leave(PTHREAD_FUNCTION)
        trace.threads[0].event(PTHREAD_CALL, 3).state(9001, SYNCHRONIZATION).event(PTHREAD_CALL, 0).run(1)
        [finding] = self.assert_findings(trace, ("imbalance", 4000, 0, "member"))
        self.assertIn("4.00 us longer than the average thread", finding["text"])

    def test_an_uneven_nested_team(self):
        trace = Trace(2)
        trace.threads[0].event(PARALLEL, 3).enter("outer", 20, PARALLEL_FUNCTION).run(1).event(PARALLEL, 3, TEAM, 1)
        for thread, length in zip(trace.threads, (1000, 9000)):
            thread.idle(1 - thread.now).enter("inner", 30, PARALLEL_FUNCTION).event(TEAM, 1).run(length)
            thread.leave(PARALLEL_FUNCTION).state(9001 - length, SYNCHRONIZATION)
        trace.threads[0].event(PARALLEL, 0).run(1).leave(PARALLEL_FUNCTION).event(PARALLEL, 0)
        self.assert_findings(trace, ("imbalance", 4000, 0, "inner"))

    def test_an_imbalance_off_the_critical_path_gains_nothing(self):
        trace = Trace(2, 2)
        parallel(trace.threads[:2], 5000, 5000)
        parallel(trace.threads[2:], 4500, 100)
        meet(trace.threads[::2])
        self.assertNotIn(1, [finding["rank"] for finding in self.findings(trace)])

    def test_serial_code_before_and_after(self):
        trace = Trace(4)
        trace.threads[0].run(4000, "setup")
        parallel(trace.threads, *[1000] * 4)
        trace.threads[0].run(8000, "output")
        self.assert_findings(trace, ("serial", 6000, 0, "output"), ("serial", 3000, 0, "setup"))

    def test_a_lock(self):
        trace = Trace(2)
        trace.threads[0].event(PARALLEL, 3)
        for thread, wait in zip(trace.threads, (1, 5002)):
            thread.enter("loop", 30, PARALLEL_FUNCTION).event(CRITICAL, 3).state(wait, SYNCHRONIZATION)
            thread.event(CRITICAL, 6).run(5000, "tally").event(CRITICAL, 5).state(1, SYNCHRONIZATION)
            thread.event(CRITICAL, 0).leave(PARALLEL_FUNCTION)
        trace.threads[0].state(5001, SYNCHRONIZATION).event(PARALLEL, 0)
        self.assert_findings(trace, ("lock", 5001, 0, "tally"))

    def test_host_and_device_can_overlap_only_as_far_as_the_device_allows(self):
        trace = Trace(2)
        host, queue = trace.threads
        trace.names[queue] = "OpenCL-D1.Q1"
        host.run(20000, "prepare").event(DEVICE_CALL, 1).state(80001, SYNCHRONIZATION).event(DEVICE_CALL, 0)
        queue.idle(20000).enter("saxpy", kind=KERNEL).run(80000).leave(KERNEL)
        self.assert_findings(trace, ("accelerator", 20001, 0, "saxpy"))


@sandbox.needs_mpi
class Programs(Analysis):
    def test_the_planted_fault_comes_first(self):
        self.build(sandbox.ROOT / "test/analyzer/programs/planted.c", "-fopenmp")
        for fault, ranks, kind, place in [
                ("ranks", 3, "imbalance", "'uneven' (planted.c:"),
                ("sender", 3, "late_sender", "'prepare' (planted.c:"),
                ("root", 3, "serial", "before MPI_Bcast"), ("threads", 1, "imbalance", "uneven_threads (parallel at"),
                ("serial", 1, "serial", "'alone' (planted.c:"), ("lock", 1, "lock", "contended_lock (parallel at")]:
            with self.subTest(fault):
                self.command("./app", fault, ranks=ranks, env={"TRACECC_OUTPUT": "app.prv", "OMP_NUM_THREADS": "3"})
                first = self.json("efficiency", "app.prv")[0]["findings"][0]
                self.assertEqual(first["kind"], kind, first)
                self.assertIn(place, first["text"])


sandbox.main()
