"""The merge on spools that are made up: many ranks, bad clocks, damage."""

import gzip
import random

import sandbox
import spool
from spool import ENTER, LEAVE, POST, RECEIVE, RECEIVED, SEND, Process

MS = 10**6


def ping_pong(a, b, start, rounds, period, latency=2000):
    """Messages both ways, each truly taking `latency`."""
    calls = {p: (p.define("MPI_Send", 50000001, 1, 4), p.define("MPI_Recv", 50000001, 2, 3)) for p in (a, b)}
    for i in range(2 * rounds):
        sender, receiver = (a, b) if i % 2 == 0 else (b, a)
        time = start + i * period
        sender.frame(calls[sender][0], time, time + 100)
        sender.message(SEND, receiver.rank, time, time + 100)
        receiver.frame(calls[receiver][1], time - 500, time + latency)
        receiver.message(RECEIVE, sender.rank, time - 500, time + latency)
        if i % 1000 == 999:
            a.flush(time + latency)
            b.flush(time + latency)


class Merging(sandbox.Sandbox):
    @property
    def spool(self):
        return self.folder / "app.spool"

    def merge(self, *options, **how):
        return self.command("traceprv", "merge", "app.spool", *options, **how).stderr


class Clocks(Merging):
    def latencies(self, syncs, killed, **clock):
        a, b = Process(0, 2, "near"), Process(1, 2, "far", **clock)
        for process in a, b:
            for time in syncs:
                process.sync(time)
        ping_pong(a, b, 10 * MS, 100, 5 * MS)
        for process in a, b:
            process.write(self.spool, 1100 * MS, killed)
        self.said = self.merge()
        trace = self.trace()
        self.assertEqual(len(trace.messages), 200)
        return [message.physical_recv - message.logical_send for message in trace.messages]

    def test_offset_and_drift_are_removed(self):
        for latency in self.latencies([MS, 1090 * MS], False, offset=-7 * 10**9, drift=3e-4):
            self.assertAlmostEqual(latency, 2000, delta=3)
        self.assertNotIn("corrected", self.said)

    def test_killed_job_learns_its_drift_from_messages(self):
        latencies = self.latencies([MS], True, offset=5 * 10**9, drift=-3e-4)
        self.assertLess(max(latencies), 4100)
        self.assertRegex(self.said, r"clocks were corrected .*: 100\.")
        self.assertNotIn("arrivals corrected", self.said)

    def test_solo_job_learns_its_offset_from_messages(self):
        self.assertLess(max(self.latencies([], False, offset=3 * MS)), 4100)
        self.assertNotIn("arrivals corrected", self.said)

    def test_what_no_line_can_mend_is_counted(self):
        self.assertEqual(min(self.latencies([], False, offset=3 * MS, drift=1e-3)), 0)
        self.assertRegex(self.said, r"arrivals corrected to the time of their send: \d+")


class Matching(Merging):
    def test_a_call_quicker_than_the_clock_still_lasts(self):
        process = Process(0, 0)
        process.frame(process.define("MPI_Irecv", 50000001, 4, 11), 500, 500)
        process.write(self.spool, 1000)
        self.merge()
        self.assertIn(self.trace().state_time[1, 1, 11], (1, 2))

    def test_calls_at_one_reading_of_the_clock_stay_apart_and_keep_their_messages(self):
        a, b = Process(0, 2), Process(1, 2)
        blocking_receive = (2 | 8 | 16) << 8 | POST
        entry = b.store(b.define("MPI_Recv", 50000001, 2, 3) << 8 | ENTER, blocking_receive, 0, 0)
        leave = b.store(1 << 8 | RECEIVED, 0, 8)
        for _ in range(3):
            a.message(SEND, 1, 100, 100)
            b.event(500, ENTER, entry)
            b.event(500, LEAVE, leave)
        for process in a, b:
            process.write(self.spool, 1000)
        self.merge()
        trace = self.trace()
        times = [time for time, kind, _ in trace.timeline[2, 1] if kind == 50000001]
        self.assertEqual(len(set(times)), 6)
        self.assertEqual(sorted(time for each in trace.messages for time in (each.logical_recv, each.physical_recv)),
                         times)

    def test_hidden_and_lone_ends_shift_nothing(self):
        a, b = Process(0, 2), Process(1, 2)
        a.message(SEND, 1, 10, 10, hidden=3)
        for i in range(3):
            a.message(SEND, 1, 100 + i, 100 + i)
        for i in range(5):
            b.message(RECEIVE, 0, 200, 200 + i, size=2**33 + i)
        b.message(RECEIVE, 0, 300, 300, tag=9)
        a.write(self.spool, 1000)
        b.write(self.spool, 1000)
        said = self.merge()
        self.assertEqual([message.size for message in self.trace().messages], [2**33 + 3, 2**33 + 4])
        self.assertIn("1 sends and 1 receives", said)
        self.assertIn("one end was not recorded, left out: 3", said)


class Scale(Merging):
    def ring(self, ranks, steps=1):
        shuffle = random.Random(1)
        for rank in range(ranks):
            process = Process(rank, ranks, f"node{rank // 128}")
            regions = [process.define(f"region {number}") for number in shuffle.sample(range(50), 3)]
            for step in range(steps):
                time = 1000 + step * 1000
                process.frame(regions[step % 3], time + shuffle.randrange(3), time + 900)
                process.message(SEND, (rank + 1) % ranks, time + 10, time + 20, tag=step % 5, size=rank)
                process.message(RECEIVE, (rank - 1) % ranks, time + 10, time + 800, tag=step % 5, size=rank)
                if step % 1000 == 999:
                    process.flush(time + 900)
            process.write(self.spool, 1000 * steps + 2000)

    def test_16384_ranks_within_1024_open_files(self):
        self.ring(16384)
        self.command("sh", "-c", "ulimit -n 1024; traceprv merge app.spool --threads 4")
        trace = self.trace()
        self.assertEqual(len(trace.threads), 16384)
        self.assertEqual(sorted((m.source + 1) % 16384 for m in trace.messages if m.size == m.dest), list(range(16384)))
        self.assertFalse(self.spool.exists())

    def test_more_rows_than_paraver_holds(self):
        for rank in 0, 1, 99999:
            Process(rank, 100000).write(self.spool, 1000)
        self.assertRegex(self.merge(status=1), "100000 rows.*65535.*--ranks")
        self.assertEqual(self.files(), ["app.spool"])
        self.assertIn("3 of the run's 100000 ranks", self.merge("--ranks", "0-1,99999"))
        self.assertEqual(self.trace().threads, [1, 1, 1])
        self.assertIn("RANK 99999", (self.folder / "app.row").read_text())
        self.assertEqual(len(self.files("app.spool")), 3)

    def merged(self, *options, **how):
        self.merge("--keep", "-o", "out.prv", *options, **how)
        return (self.folder / "out.prv").read_bytes(), (self.folder / "out.pcf").read_bytes()

    def test_same_bytes_however_it_is_merged(self):
        self.ring(7, steps=9000)
        expected = self.merged("--threads", 1)
        self.assertGreater(len(expected[0]), 5 << 20)
        self.command("traceprv", "check", "out.prv")
        for threads in 2, 3, 11:
            self.assertEqual(self.merged("--threads", threads), expected)
        self.merge("--keep", "--threads", 3, "-o", "packed.prv.gz")
        self.assertEqual(gzip.decompress((self.folder / "packed.prv.gz").read_bytes()), expected[0])

    @sandbox.needs_mpi
    def test_under_mpirun_with_and_without_shared_folders(self):
        self.ring(6, steps=4000)
        expected = self.merged("--threads", 1)
        self.assertEqual(self.merged(ranks=3), expected)

        for number, path in enumerate(sorted(self.spool.iterdir())):
            self.write(f"node{number % 3}/app.spool/{path.name}", path.read_bytes())
        self.command("sh", "-c", "cd node${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; traceprv merge app.spool", ranks=3)
        self.assertEqual((self.folder / "node0/app.prv").read_bytes(), expected[0])
        self.assertEqual([self.files(f"node{n}") for n in range(3)], [["app.pcf", "app.prv", "app.row"], [], []])


class Damage(Merging):
    def three_blocks(self):
        process = Process(0, 0)
        outer, inner = process.define("outer"), process.define("inner")
        process.event(10, spool.ENTER, outer)
        for block in range(3):
            for i in range(100):
                process.frame(inner, 1000 + 10000 * block + 10 * i, 1005 + 10000 * block + 10 * i)
            process.flush(10000 * (block + 1))
        process.event(30500, spool.LEAVE)
        self.path = process.write(self.spool, 31000)
        return bytearray(self.path.read_bytes())

    def recovered(self, data, named):
        self.path.write_bytes(data)
        said = self.merge(status=1)
        self.assertRegex(said, f"{self.path.name}.*{named}")
        self.assertTrue(self.path.exists())
        return self.trace()

    def test_one_wrong_byte_costs_one_block(self):
        data = self.three_blocks()
        data[len(data) // 2] ^= 1
        trace = self.recovered(data, "bytes cannot be read")
        self.assertEqual(trace.entries(60000019, "inner"), 200)
        self.assertEqual(trace.events[40000100, 3], 1)
        self.assertAlmostEqual(trace.state_time[1, 1, 14], 21000 - 1995, delta=2)

    def test_truncated(self):
        data = self.three_blocks()
        self.assertEqual(self.recovered(data[:-1000], "end is missing").entries(60000019, "inner"), 200)

    def test_lost_header(self):
        data = self.three_blocks()
        data[:32] = bytes(32)
        self.path.write_bytes(data)
        self.merge("-o", "app.prv", status=1)
        self.assertEqual(self.trace().entries(60000019, "inner"), 300)

    def test_chunks_of_a_newer_version(self):
        data = self.three_blocks() + spool.chunk(2, bytes(64), version=3)
        self.assertEqual(self.recovered(data, "version 3").entries(60000019, "inner"), 300)

    def test_nothing_readable_does_not_hold_up_a_good_run(self):
        self.three_blocks()
        self.write("app.spool/junk.events", "not a spool")
        self.assertIn("no event that can be read", self.merge("-o", "app.prv", status=1))
        self.assertEqual(self.trace().entries(60000019, "inner"), 300)
        self.assertEqual(self.files("app.spool"), ["junk.events"])

    def test_missing_rank_keeps_the_spool(self):
        Process(1, 2).write(self.spool, 1000)
        self.assertIn("nothing from 1 of 2 ranks", self.merge())
        trace = self.trace()
        self.assertEqual(trace.states[1, 1], [(0, 1, 1), (1, trace.duration, 14)])
        self.assertTrue(self.spool.exists())

    def test_one_run_in_several_folders(self):
        Process(0, 2).write(self.spool, 1000)
        Process(1, 2).write(self.folder / "other.spool", 1000)
        self.assertNotIn("nothing from", self.merge("other.spool"))
        self.assertEqual([self.trace().threads, self.files()], [[1, 1], ["app.pcf", "app.prv", "app.row"]])

    def test_runs_that_share_a_number_do_not_mix(self):
        for start, name in (0, "first"), (10**9, "second"):
            for rank in range(2):
                process = Process(rank, 2, start=start + rank)
                process.frame(process.define(name), start + 100, start + 200)
                process.write(self.spool, start + 1000)
        self.merge("-o", "x.prv")
        self.assertEqual(self.trace("x.prv").entries(60000019, "first"), 2)
        self.assertEqual(self.trace("x.1.prv").entries(60000019, "second"), 2)

    def test_bad_command_lines(self):
        self.assertIn("No such file", self.merge(status=1))
        self.spool.mkdir()
        self.assertIn("no spool", self.merge(status=1))
        self.assertIn("--ranks takes", self.merge("--ranks", "3-1", status=2))
        self.three_blocks()
        self.assertIn("nowhere: No such file", self.merge("-o", "nowhere/x.prv", status=1))
        self.assertTrue(self.path.exists())


if __name__ == "__main__":
    sandbox.main()
