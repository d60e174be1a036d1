"""The merge at MPI_Finalize, when ranks die, differ, or live on other hosts."""

import sandbox
from scenario import CUT_SHORT, EXITED, KILLED, PROGRAMS, STOPPED, USER_FUNCTION, Scenario


@sandbox.needs_mpi
class Job(Scenario):
    SOURCE = "job.c"

    def launch(self, *settings, arguments=(10,), status=0):
        """Runs one rank for each dictionary of variables."""
        words = [sandbox.MPIEXEC]
        for variables in settings:
            assignments = [f"{name}={value}" for name, value in variables.items()]
            words += ["-n", 1, "env", *assignments, "./app", *arguments, ":"]
        return self.command(*words[:-1], status=status).stderr

    def test_regions_around_init_and_finalize_balance(self):
        self.assertRegex(self.launch({}, {}), r"\Atracecc: wrote app\.prv [^\n]*\n\Z")
        trace = self.trace()
        self.assertEqual([trace.entries(USER_FUNCTION, "whole"), len(trace.messages)], [2, 40])
        self.assertEqual(trace.communicators, {1: [1, 2]})
        self.assertEqual(self.files(), ["app", "app.pcf", "app.prv", "app.row"])

    def test_64_ranks(self):
        if "mpich" in sandbox.MPIEXEC:
            self.skipTest("MPICH's ranks never yield, so it takes minutes on a small machine")
        self.command("./app", 20, ranks=64)
        trace = self.trace()
        self.assertEqual([len(trace.threads), len(trace.messages)], [64, 64 * 40])

    def test_one_rank_dies(self):
        for fate in "abort", "kill", "term", "exit":
            with self.subTest(fate):
                self.launch({}, {}, arguments=(100, fate, 1), status=None)
                self.assertIn("cut short", self.recover())
                trace = self.trace()
                self.assertEqual(len(trace.messages), 200)
                self.assertEqual(trace.events[CUT_SHORT, KILLED], 1 if fate == "exit" else 2)
                self.assertEqual(trace.events[CUT_SHORT, EXITED], fate == "exit")
                for row, events in trace.timeline.items():
                    entry, _, call = [event for event in events if event[1] // 10 == 5000000 and event[2]][-1]
                    self.assertLess(entry, trace.duration, f"call {call} of {row} has no length")
                (self.folder / "app.prv").unlink()

    def test_a_spool_that_is_deleted_during_the_run_is_still_merged(self):
        self.assertRegex(self.launch({}, {}, arguments=(10000, "clear", 1)), r"\Atracecc: wrote [^\n]*\n\Z")
        self.assertEqual(len(self.trace().messages), 40000)
        self.assertEqual(self.files(), ["app", "app.pcf", "app.prv", "app.row"])

    def test_killed_during_the_merge(self):
        self.launch({}, self.fault(files=".prv.part", kill=0), arguments=(10000,), status=None)
        self.recover()
        self.assertEqual(len(self.trace().messages), 40000)
        self.assertEqual(self.files(), ["app", "app.pcf", "app.prv", "app.row"])

    def test_merge_fails_on_one_rank(self):
        said = self.launch({}, self.fault(files=".prv.part", full=0), arguments=(10000,))
        self.assertRegex(said, r"\Atracecc: .*\ntracecc: .*\n\Z")
        self.assertIn("No space left", said)
        self.assertEqual(self.files(), ["app", "app.spool"])
        self.recover()
        self.assertEqual(len(self.trace().messages), 40000)

    def test_size_limit_is_the_jobs_and_is_said_once(self):
        said = self.launch(*[{"TRACECC_MAX_SIZE": "2MB"}] * 2, arguments=(100000,))
        self.assertEqual(said.count("TRACECC_MAX_SIZE"), 1)
        trace = self.trace()
        self.assertEqual(trace.events[CUT_SHORT, STOPPED], 2)
        self.assertTrue(5000 < len(trace.messages) < 2_000_000 / 16)

    def test_settings_that_differ(self):
        said = self.launch({"TRACECC_MODE": "off"}, {"TRACECC_CLOCK": "posix", "TRACECC_OUTPUT": "other.prv"},
                           {"TRACECC_MERGE": "maybe"})
        self.assertRegex(said, "rank 2: TRACECC_MERGE=maybe")
        self.assertIn("nothing was recorded on 1 of 3 ranks", said)
        self.assertEqual([(m.source, m.dest) for m in self.trace().messages], [(1, 2)] * 20)
        self.assertNotIn("app.spool", self.files())

    def test_one_rank_cannot_record(self):
        said = self.launch({}, {"TRACECC_SPOOL": "app/spool"})
        self.assertRegex(said, "rank 1: app/spool: Not a directory")
        self.assertEqual(self.count("step"), 20)

    def test_one_rank_declines_the_merge(self):
        self.assertEqual(self.launch({}, {"TRACECC_MERGE": "0"}).count("traceprv merge app.spool"), 1)
        self.recover()
        self.assertEqual(self.count("step"), 40)

    def test_spools_need_no_shared_folder(self):
        for rank in range(3):
            (self.folder / f"node{rank}").mkdir()
        self.launch(*[{"TRACECC_SPOOL": f"node{rank}/spool"} for rank in range(3)], arguments=(100,))
        self.assertEqual([len(self.trace().messages), [self.files(f"node{n}") for n in range(3)]], [600, [[]] * 3])

    def hosts(self):
        return [{"TRACECC_CLOCK": "posix", **self.fault(host=host, offset=offset, drift=drift)}
                for host, offset, drift in (("a", 1, 0), ("b", 9 * 10**9, 2000), ("c", -4 * 10**9, -3000))]

    def assert_aligned(self, messages):
        trace = self.trace()
        self.assertEqual(len(trace.messages), messages)
        self.assertIn("LEVEL NODE SIZE 3\na\nb\nc\n", (self.folder / "app.row").read_text())
        # Offsets of seconds would show in the first receives.
        self.assertLess(max(message.physical_recv - message.logical_send for message in trace.messages), 2 * 10**9)

    def test_hosts_with_offset_and_drift(self):
        self.launch(*self.hosts())
        self.assert_aligned(60)

    def test_killed_job_on_hosts_with_offset_and_drift(self):
        self.launch(*self.hosts(), arguments=(10, "kill", 0), status=None)
        self.recover()
        self.assertIn(len(self.trace().messages), (30, 31))
        self.assert_aligned(len(self.trace().messages))

    def on_two_hosts(self, *words):
        isolated = ["unshare", "--user", "--map-root-user", "--mount", "--net"]
        if "mpich" in sandbox.MPIEXEC or self.command(*isolated, "--time", "true", status=None).returncode:
            self.skipTest("needs Open MPI, and namespaces")
        self.command(*isolated, PROGRAMS / "hosts.sh", "run", sandbox.MPIEXEC, *words)

    def test_some_ranks_on_hosts_with_nothing_shared(self):
        self.command(sandbox.MPICC, sandbox.ROOT / "test/runtime/mpi/programs/wary.c", "-o", "plain")
        traced = ["env", "TRACECC_CLOCK=posix", "TRACECC_OUTPUT=local/app.prv", "tracerun", "./plain"]
        self.on_two_hosts("-n", 1, "./plain", ":", "-n", 2, *traced, ":", "-n", 1, "./plain")
        self.assertEqual([(m.source, m.dest) for m in self.trace("disk1/app.prv").messages], [(1, 2)])
        self.assertEqual(self.files("disk2"), [])

    def test_hosts_in_namespaces_with_nothing_shared(self):
        self.on_two_hosts("-n", 4, "env", "TRACECC_CLOCK=posix", "TRACECC_OUTPUT=local/app.prv", "./app", 2000)
        trace = self.trace("disk1/app.prv")
        self.assertEqual(len(trace.messages), 16000)
        self.assertLess(trace.duration, 500 * 10**9)
        self.assertIn("LEVEL NODE SIZE 2\nhost1\nhost2\n", (self.folder / "disk1/app.row").read_text())
        self.assertEqual([self.files("disk1"), self.files("disk2")], [["app.pcf", "app.prv", "app.row"], []])


if __name__ == "__main__":
    sandbox.main()
