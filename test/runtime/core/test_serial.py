"""A run without MPI: what it writes and says, and what it survives."""

import os
import pty
import subprocess
import time
from pathlib import Path

import sandbox
from scenario import CUT_SHORT, KILLED, STOPPED, USER_FUNCTION, Scenario

TRACE = ["app", "app.pcf", "app.prv", "app.row"]
MANY = 40000  # regions that fill more than two blocks


class Output(Scenario):
    def test_one_line_and_three_files(self):
        done = self.command("./app", "plain", MANY)
        self.assertEqual(done.stdout, "done\n")
        self.assertRegex(done.stderr, r"\Atracecc: wrote app\.prv [^\n]*\n\Z")
        self.assertEqual(self.files(), TRACE)
        trace = self.trace()
        self.assertEqual(trace.entries(USER_FUNCTION, "step"), 2 * MANY)
        self.assertEqual(trace.events[40000003, 1], 4)
        self.assertEqual([state for _, _, state in trace.states[1, 1]], [1, 12] * 4 + [1])

    def test_nothing_recorded_writes_nothing(self):
        for fate, env in ("nothing", {}), ("plain", {"TRACECC_MODE": "off"}), ("plain", {"TRACECC_RECORD": "-user"}):
            self.assertEqual(self.command("./app", fate, env=env).stderr, "")
            self.assertEqual(self.files(), ["app"])

    def test_earlier_traces_stay(self):
        for regions in 1, 2, 3:
            self.command("./app", "plain", regions)
        self.assertEqual([self.count("step", name) for name in ("app.prv", "app.1.prv", "app.2.prv")], [2, 4, 6])

    def test_a_given_name_is_replaced(self):
        for regions in 1, 2:
            self.command("./app", "plain", regions, env={"TRACECC_OUTPUT": "a b.prv.gz"})
        self.assertEqual(self.files(), ["a b.pcf", "a b.prv.gz", "a b.row", "app"])
        self.assertEqual(self.count("step", "a b.prv.gz"), 4)

    def test_output_may_be_a_folder(self):
        (self.folder / "out").mkdir()
        self.command("./app", "plain", env={"TRACECC_OUTPUT": "out", "TRACECC_SPOOL": "deep/er/spool"})
        self.assertEqual(self.files("out"), TRACE[1:])
        self.assertEqual(self.files("deep/er"), [])

    def test_unwritable_folder(self):
        done = self.command("./app", "plain", env={"TRACECC_OUTPUT": "app/x.prv"})
        self.assertRegex(done.stderr, r"\Atracecc: app/app.spool: Not a directory; nothing is recorded[^\n]*\n\Z")
        self.assertEqual(done.stdout, "done\n")

    def test_unwritable_output_keeps_a_spool_elsewhere(self):
        done = self.command("./app", "plain", env={"TRACECC_OUTPUT": "no/x.prv", "TRACECC_SPOOL": "it's here"})
        (self.folder / "no").mkdir()
        self.command("sh", "-c", done.stderr.split("finish with: ")[1])
        self.assertEqual(self.count("step", "no/x.prv"), 200)

    def test_bad_settings_are_named(self):
        done = self.command("./app", "plain", env={"TRACECC_MAX_SIZE": "12", "TRACECC_OUTPTU": "x.prv"})
        self.assertRegex(done.stderr, "TRACECC_MAX_SIZE=12 is not understood.*such as 2MB")
        self.assertIn("did you mean TRACECC_OUTPUT?", done.stderr)
        self.assertEqual(self.count("step"), 200)

    def test_posix_clock(self):
        self.command("./app", "pause", env={"TRACECC_CLOCK": "posix"})
        self.assertGreaterEqual(self.trace().state_time[1, 1, 14], 20_000_000)

    def test_misuse_is_named_and_harmless(self):
        said = self.command("./app", "misuse").stderr
        self.assertEqual(said.count("has no begin"), 1)
        self.assertIn("sscl is not FILE:LINE:LINE", said)
        self.assertEqual([self.count(name) for name in ("step", "two lines", "garbage", "outer")], [200, 1, 1, 1])

    def test_pause_acts_on_the_process(self):
        self.command("./app", "pause")
        self.assertEqual([self.count("other"), self.count("step")], [0, 200])
        self.assertGreaterEqual(self.trace().state_time[1, 1, 14], 20_000_000)

    def test_finalize_ends_recording(self):
        self.assertEqual(self.command("./app", "finalize").stderr.count("\n"), 1)
        self.assertEqual([self.count("step"), self.trace().events[CUT_SHORT, STOPPED]], [100, 0])

    def test_closed_standard_error_raises_no_signal(self):
        reader, writer = os.pipe()
        os.close(reader)
        status = subprocess.call(["./app", "plain"], cwd=self.folder, stderr=writer, stdout=subprocess.DEVNULL)
        os.close(writer)
        self.assertEqual([status, self.count("step")], [0, 200])


class Deaths(Scenario):
    def test_every_event_survives(self):
        for fate, status in ("kill", -9), ("term", -15), ("segfault", -11), ("_exit", 3), ("exec", 0):
            with self.subTest(fate):
                self.command("./app", fate, MANY, status=status)
                self.assertIn("cut short", self.recover())
                trace = self.trace()
                self.assertEqual([trace.entries(USER_FUNCTION, name) for name in ("outer", "step")], [1, MANY])
                self.assertEqual(trace.events[CUT_SHORT, KILLED], 1)
                (self.folder / "app.prv").unlink()

    def test_exit_closes_what_is_open(self):
        self.command("./app", "exit", status=3)
        self.assertEqual([self.count("outer"), self.trace().events[CUT_SHORT, KILLED]], [1, 0])

    def test_killed_in_the_middle_of_a_block(self):
        self.command("./app", "plain", MANY, env=self.fault(files=".events", kill=300000), status=-9)
        self.assertNotIn("damaged", self.recover())
        self.assertGreater(self.count("step"), 32100)

    def test_killed_during_the_merge(self):
        said = self.command("./app", "plain", MANY, env=self.fault(files=".prv.part", kill=1500000)).stderr
        self.assertIn("the merge did not finish, so the spool is kept; finish with: traceprv merge app.spool", said)
        self.assertNotIn("cut short", self.recover())
        self.assertEqual(self.count("step"), 2 * MANY)
        self.assertEqual(self.files(), TRACE)

    def test_a_later_run_points_to_what_was_left(self):
        self.command("./app", "kill", 7, status=-9)
        self.assertIn("traceprv merge app.spool", self.command("./app", "plain", 1).stderr)
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual([self.count("step"), self.count("step", "app.1.prv")], [2, 7])

    def start_waiting(self, regions, env=None):
        process = subprocess.Popen(["./app", "wait", str(regions)], cwd=self.folder, text=True, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                   env={**sandbox.ENVIRONMENT, **(env or {})})
        self.addCleanup(process.__exit__, None, None, None)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def test_two_runs_at_once(self):
        first = self.start_waiting(5)
        self.assertIn("still running", self.command("traceprv", "merge", "app.spool", status=1).stderr)
        self.assertEqual(self.command("./app", "plain", 3).stderr.count("\n"), 1)
        first.communicate("\n")
        self.assertEqual([self.count("step"), self.count("step", "app.1.prv")], [6, 10])
        self.assertNotIn("app.spool", self.files())

    def live_in_memory(self):
        (events,) = (self.folder / "app.spool").iterdir()
        live = Path(f"/dev/shm/tracecc-{events.stem}.live")
        self.addCleanup(live.unlink, missing_ok=True)
        return events, live

    def test_network_file_system_keeps_live_blocks_in_memory(self):
        self.command("./app", "kill", env=self.fault(network=1), status=-9)
        _, live = self.live_in_memory()
        self.recover()
        self.assertEqual([self.count("step"), live.exists()], [100, False])

    def test_a_wiped_node_loses_only_seconds(self):
        process = self.start_waiting(500, self.fault(network=1))
        events, live = self.live_in_memory()
        while events.stat().st_size < 8000:
            time.sleep(0.1)
        process.kill()
        process.wait()
        live.unlink()
        self.assertIn("last seconds", self.command("traceprv", "merge", "app.spool").stderr)
        self.assertEqual([self.count("step"), events.exists()], [500, True])
        self.assertGreater(self.trace().state_time[1, 1, 1], 2_900_000_000)


class Limits(Scenario):
    def stops(self, cause, env, command=("./app", "plain", 4 * MANY)):
        done = self.command(*command, env=env)
        self.assertEqual(done.stdout, "done\n")
        self.assertEqual(done.stderr.count("recording stopped at"), 1)
        self.assertIn(cause, done.stderr)
        return done.stderr

    def assert_shorter_trace(self, least, most):
        trace = self.trace()
        self.assertTrue(least < trace.entries(USER_FUNCTION, "step") < most)
        self.assertEqual(trace.events[CUT_SHORT, STOPPED], 1)
        self.assertEqual(self.files(), TRACE)

    def test_size_limit(self):
        self.stops("TRACECC_MAX_SIZE", {"TRACECC_MAX_SIZE": "1MB"})
        self.assert_shorter_trace(30000, 10**6 / 16)

    def test_default_limit_leaves_room_for_the_merge(self):
        self.stops("kept for the merge", self.fault(free=30_000_000))
        self.assert_shorter_trace(30000, 10**6 / 16)
        self.assertLess((self.folder / "app.prv").stat().st_size, 15_000_000)

    def test_full_disk(self):
        self.stops("No space left", self.fault(files=".events", full=400000))
        self.assert_shorter_trace(32000, 120000)

    def test_a_real_disk_that_fills_up(self):
        isolated = ["unshare", "--user", "--map-root-user", "--mount"]
        if self.command(*isolated, "true", status=None).returncode:
            self.skipTest("needs namespaces")
        script = f"mkdir disk; mount -t tmpfs -o size=1m none disk; ./app plain {4 * MANY}"
        self.stops("No space left", {"TRACECC_SPOOL": "disk/app.spool", "TRACECC_MAX_SIZE": "1GB"},
                   (*isolated, "sh", "-c", script))
        self.command("rmdir", "disk")
        self.assert_shorter_trace(48000, 65000)

    def test_a_long_merge_shows_progress_on_a_terminal(self):
        terminal, program_side = pty.openpty()
        subprocess.run(["./app", "plain", str(MANY)], cwd=self.folder, stdout=program_side, stderr=program_side,
                       env={**sandbox.ENVIRONMENT, **self.fault(files=".prv.part", delay=900000)}, check=True)
        os.close(program_side)
        self.assertRegex(os.read(terminal, 4096), rb"\rwriting the trace: \d+%.*\r\x1b\[Ktracecc: wrote")
        os.close(terminal)

    def test_no_room_for_the_first_block(self):
        self.assertIn("No space left", self.command("./app", "plain", env=self.fault(files=".live", full=0)).stderr)
        self.assertEqual(self.files(), ["app"])

    def test_file_size_limit_raises_no_signal(self):
        said = self.stops("File too large", {}, ("bash", "-c", f"ulimit -f 600; ./app plain {MANY}"))
        self.assertIn("finish with: traceprv merge app.spool", said)
        self.recover()
        self.assert_shorter_trace(48000, 49000)

    def test_a_merge_that_cannot_succeed_leaves_the_spool(self):
        for cause, env in [("No space left", self.fault(files=".prv.part", full=100000)),
                           ("the trace needs", {**self.fault(free=100000), "TRACECC_MAX_SIZE": "1GB"}),
                           ("half of the free space", {**self.fault(free=2_000_000), "TRACECC_MAX_SIZE": "1GB"})]:
            with self.subTest(cause):
                said = self.command("./app", "plain", 10000, env=env).stderr
                self.assertRegex(said, f"{cause}.*\n.*finish with: traceprv merge app.spool\n")
                self.assertEqual(self.files(), ["app", "app.spool"])
                self.command("traceprv", "merge", "app.spool", "-o", "late.prv")
                self.assertEqual(self.count("step", "late.prv"), 20000)
                self.command("rm", "late.prv", "late.pcf", "late.row")

    def test_only_a_deadline_that_is_near_stops_the_merge(self):
        self.write("near.c", """#include <stdio.h>
            #include <stdlib.h>
            #include <time.h>
            #include <tracecc.h>
            int main(int argc, char **argv) {
                char end[32];
                tracecc_begin("work"), tracecc_end("work");
                sprintf(end, "%ld", time(0) + atol(argv[argc - 1]));
                return setenv("SLURM_JOB_END_TIME", end, 1);
            }""")
        self.build("near.c")
        self.assertRegex(self.command("./app", 4).stderr, "SLURM_JOB_END_TIME.*\n.*finish with: traceprv merge")
        self.assertIn("wrote app.prv", self.command("./app", -60).stderr)

    def test_a_disk_that_hangs_holds_nobody_up_and_loses_nothing(self):
        self.command("./app", "kill", MANY, env=self.fault(files=".events", delay=600_000_000), status=-9, timeout=60)
        self.assertEqual([path.stat().st_size for path in self.folder.glob("app.spool/*.events")], [0])
        self.assertNotIn("damaged", self.recover())
        self.assertEqual([self.count("outer"), self.count("step")], [1, MANY])

    def test_a_disk_that_is_slower_than_the_program(self):
        self.command("./app", "plain", 4 * MANY, env=self.fault(files=".events", delay=20000))
        self.assertEqual(self.count("step"), 8 * MANY)

    def test_with_little_room_a_slow_disk_shows_as_flushes(self):
        self.command("./app", "plain", 10000,
                     env={**self.fault(files=".events", delay=20000), "TRACECC_MAX_SIZE": "2MB"})
        trace = self.trace()
        self.assertEqual(trace.entries(USER_FUNCTION, "step"), 20000)
        self.assertGreaterEqual(trace.state_time[1, 1, 12], 20_000_000)


class Habits(Scenario):
    def test_fork_system_and_chdir(self):
        said = self.command("./app", "children", MANY).stderr
        self.assertRegex(said, r"\Atracecc: a process that the program forked .* not traced.*\ntracecc: wrote .*\n\Z")
        self.assertEqual([self.count("step"), self.count("other")], [2 * MANY, 0])

    def test_closed_descriptors(self):
        self.command("./app", "close", MANY)
        self.assertEqual([self.count("step"), (self.folder / "own.txt").stat().st_size], [2 * MANY, 0])

    def test_short_threads_share_a_row(self):
        self.command("./app", "short-threads")
        trace = self.trace()
        self.assertEqual([trace.threads, trace.entries(USER_FUNCTION, "other")], [[2], 100000])

    def test_a_thread_that_exits_within_a_region(self):
        self.command("./app", "thread-exit")
        self.assertEqual(self.count("other"), 2)

    def test_threads_still_running_at_exit(self):
        self.command("./app", "running-threads", env={"TRACECC_MAX_SIZE": "20MB"})
        self.command("traceprv", "check", "app.prv")
        self.assertIn("SIZE 4\n", (self.folder / "app.row").read_text())

    def test_events_from_signal_handlers(self):
        regions = int(self.command("./app", "signals").stdout.split()[0])
        trace = self.trace()
        self.assertEqual(trace.entries(USER_FUNCTION, "other"), regions)
        self.assertGreater(trace.entries(USER_FUNCTION, "handler"), 0)

    def test_deep_nesting(self):
        self.command("./app", "nest")
        self.assertEqual(self.count("other"), 50000)


if __name__ == "__main__":
    sandbox.main()
