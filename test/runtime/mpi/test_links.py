"""The links that say what each call waits for, and what a job that hangs leaves unfinished."""

import subprocess
import time
from collections import Counter

import sandbox
from mpi_sandbox import LINKS, PROGRAMS, MpiSandbox, linked_calls

CUT_SHORT, CALLER_LINE, ORIGIN, DISPLACEMENT = 40000100, 80000001, 50001002, 50001003
START = ["Init", "Comm_rank", "Comm_split group W instance 1"]


class Links(MpiSandbox):
    def check(self, trace, expected):
        """Groups are named W for the world, and A, B and so on as rank 0 meets them. {next} and {previous} are
        tasks. What stands in brackets is absent if the library completes a request at once."""
        names = {1: "W"}
        for rank in range(3):
            shown = []
            for call in linked_calls(trace, rank):
                for kind, value in call.links:
                    if kind == "group":
                        names.setdefault(value, chr(ord("A") + len(names) - 1))
                shown.append(" ".join([call.name.removeprefix("MPI_"), *(
                    f"{kind} {names[value] if kind == 'group' else value}" for kind, value in call.links)]))
            wanted = [line.format(next=(rank + 1) % 3 + 1, previous=(rank + 2) % 3 + 1)
                      for line in [*START, *expected(rank), "Finalize"]]
            at_once = [line.partition(" [")[0] for line in wanted]
            self.assertEqual([line if line != short else long.replace("[", "").replace("]", "")
                              for line, short, long in zip(shown, at_once, wanted, strict=True)],
                             [line.replace("[", "").replace("]", "") for line in wanted])
        for number in names:
            self.assertEqual(sorted(trace.communicators[number]), [1, 2, 3])

    def test_messages_name_their_request_their_communicator_and_what_a_probe_found(self):
        _, trace = self.traced("links.c", "messages", ranks=3)
        self.check(trace, lambda rank: [
            "Issend started 1 group A", "Issend started 2", "Probe group A peer {previous} tag 5",
            "Iprobe peer {previous} tag 5 group A", "Mprobe group A peer {previous} tag 5", "Mrecv group A", "Irecv",
            "Request_get_status peer {previous} tag 6", "Wait", "Test completed 2", "Waitany completed 1",
            "Sendrecv group A", "Ssend_init", "Recv_init", "Startall started 1 peer {next} tag 8 group A",
            "Waitall completed 1", "Request_free", "Request_free"])

    def test_all_members_give_a_collective_the_same_group_and_instance(self):
        def expected(rank):
            first, second = "FE" if rank == 1 else "EF"
            return ["Barrier group A instance 1", *["Barrier group A instance 2"] * (rank != 1),
                    "Ibarrier group A instance 3 started 1", "Comm_idup group A instance 4 started 2",
                    "Waitall completed 1 completed 2", "Cart_create group A instance 5",
                    "Neighbor_allgather group B instance 1 " + ["peer 2", "peer 3 peer 1", "peer 2"][rank],
                    "Comm_create_group group C instance 1", "Comm_free group C instance 2",
                    "Barrier_init group D instance 1", "Allreduce_init group D instance 2",
                    *(line for turn in (1, 2) for line in (
                        f"Startall started 1 group {first} instance {turn} started 2 group {second} instance {turn}",
                        "Waitall completed 1 completed 2")), "Request_free", "Request_free"]

        self.check(self.traced("links.c", "collectives", ranks=3)[1], expected)

    def test_accesses_and_epochs_name_their_peers_and_are_in_the_matrix(self):
        _, trace = self.traced("links.c", "windows", ranks=3)
        self.check(trace, lambda rank: [
            "Win_allocate group A instance 1", "Win_fence group B instance 1", "Put peer {next}",
            "Win_fence group B instance 2", "Win_post group B peer {next}", "Win_start group B peer {previous}",
            "Get peer {previous}", "Win_complete group B peer {previous}", "Win_wait group B peer {next}",
            "Barrier group A instance 2", "Win_lock group B peer {next}", "Rput peer {next} [started 1]",
            "Wait [completed 1]", "Win_flush group B peer {next}", "Win_unlock group B peer {next}",
            "Win_free group B instance 3"])
        matrix = self.command("traceprv", "stats", "--matrix", "--format", "csv", "app.prv").stdout.split()
        self.assertEqual(matrix[1:], ["1,2,3,24", "2,3,3,24", "3,1,3,24"])

    def test_a_file_is_a_group_of_its_own(self):
        _, trace = self.traced("links.c", "files", ranks=3)
        self.check(trace, lambda rank: [
            "File_open group A instance 1", "File_write_at_all group B instance 1", "File_write_at",
            "File_iread_at started 1", "Wait completed 1", "File_iwrite_at_all group B instance 2 started 1",
            "Wait completed 1", "File_close group B instance 3"])

    @sandbox.needs_fortran
    def test_fortran_has_the_same_links(self):
        for flags in [], ["-DF08"]:
            with self.subTest(flags):
                _, trace = self.traced("links.F90", ranks=3, flags=flags, env={"TRACECC_OUTPUT": "app.prv"})
                self.check(trace, lambda rank: [
                    "Issend started 1 group A", "Probe group A peer {previous} tag 5", "Irecv group A",
                    "Request_get_status peer {previous} tag 5 group A", "Wait", "Wait completed 1",
                    "Win_create group A instance 1", "Win_post group B peer {previous}",
                    "Win_start group B peer {next}", "Put peer {next}", "Win_complete group B peer {next}",
                    "Win_wait group B peer {previous}",
                    "Win_free group B instance 1", "File_open group A instance 2",
                    "File_write_at_all group C instance 1", "File_close group C instance 2"])

    def test_each_call_has_its_line_unless_callers_are_off(self):
        _, trace = self.traced("ring.c", flags=["-g"])
        source = (PROGRAMS / "ring.c").read_text().splitlines()
        lines = [trace.value_labels[kind][value] for _, kind, value in trace.timeline[1, 1] if kind == CALLER_LINE]
        for call, line in zip(linked_calls(trace, 0), lines, strict=True):
            self.assertIn(call.name, source[int(line.split()[0]) - 1])
        self.command("./app", ranks=2, env={"TRACECC_CALLERS": "off", "TRACECC_OUTPUT": "app.prv"})
        self.assertNotIn(CALLER_LINE, self.trace().rows)

    def test_a_call_may_have_more_links_than_a_line_or_a_block_holds(self):
        count = 40_000
        _, trace = self.traced("many.c", count, ranks=1)
        made = linked_calls(trace, 0)
        started = [call.links for call in made if call.name == "MPI_Issend"]
        self.assertEqual(started, [[("started", number + 1)] for number in range(count)])
        self.assertEqual(next(call.links for call in made if call.name == "MPI_Waitall"),
                         [("completed", number + 1) for number in range(count)])
        self.assertEqual(len(trace.messages), count)
        origins, displacements = ([value for _, kind, value in trace.timeline[1, 1] if kind == wanted]
                                  for wanted in (ORIGIN, DISPLACEMENT))
        self.assertEqual(displacements, [i if i < count // 2 else i * i % count for i in range(count)])
        self.assertEqual(origins, [origins[999] if i % 1000 == 999 else origins[0] + 4 * i for i in range(count)])

    def spool_bytes(self, steps):
        self.command("./app", steps, ranks=1, env={"TRACECC_MERGE": "0", "TRACECC_SPOOL": f"{steps}.spool"})
        return sum(path.stat().st_size for path in self.folder.glob(f"{steps}.spool/**/*.events"))

    def test_a_step_that_repeats_takes_two_words_a_call(self):
        self.build(sandbox.ROOT / "bench/mpi_ring.c")
        self.assertLess(self.spool_bytes(60_000) - self.spool_bytes(10_000), 50_000 * 66)

    def is_stuck(self):
        said = self.command("traceprv", "hang", "app.spool", status=None).stdout
        return "Deadlock of ranks 1-2" in said and "from rank 1 with any tag" in said

    def unfinished(self):
        """Each rank's operations, as the trace of the killed job has them."""
        trace = self.trace()
        found = []
        for rank in range(3):
            events = [(kind, value) for _, kind, value in trace.timeline[rank + 1, 1]]
            cut = next((at for at, (kind, _) in enumerate(events) if kind == CUT_SHORT), len(events))
            text = " ".join(f"{LINKS[kind]} {value}" for kind, value in events[cut:] if kind in LINKS)
            found.append(Counter(part.strip() for part in text.split("unfinished ")[1:]))
        return found

    def test_a_job_that_hangs_lists_what_each_rank_waits_for(self):
        self.build(PROGRAMS / "stuck.c")
        expected = [Counter(["2 tag 9", "2 peer 2 group 2 awaited 1", "1 peer 2 tag 2 group 2 size 8 awaited 1",
                             "4 group 2 instance 11 awaited 1", "6 peer 2 tag 2 group 2 size 8"]),
                    Counter(["2 peer 3 tag 4 group 2 awaited 1"]), Counter(["1 peer 2 tag 5 size 12 awaited 1"])]
        with subprocess.Popen([sandbox.MPIEXEC, "-n", "3", "./app"], cwd=self.folder, env=sandbox.ENVIRONMENT,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
            try:
                deadline = time.monotonic() + 120
                while not self.is_stuck():
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.2)
            finally:
                job.terminate()
        while not (self.folder / "app.prv").exists():
            self.command("traceprv", "merge", "app.spool", "-o", "app.prv", status=None)
            self.assertLess(time.monotonic(), deadline, "the ranks outlive their launcher")
            time.sleep(0.2)
        self.assertEqual(self.unfinished(), expected)


if __name__ == "__main__":
    sandbox.main()
