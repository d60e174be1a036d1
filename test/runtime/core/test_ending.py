"""The job ends as it would plainly: its status, its output and its files, and then there is a trace."""

import shutil
import subprocess
import time

import sandbox
from scenario import CUT_SHORT, PROGRAMS, USER_FUNCTION, Scenario

STATUS, MANY = 7, 100000
TRACE = ["app", "app.pcf", "app.prv", "app.row"]
LIBRARY = """
#include <stdio.h>
#include <stdlib.h>
#include <tracecc.h>
static void last_words(int status, void *text) { printf("%s %d\\n", (char *)text, status); }
__attribute__((constructor)) static void start(void) { on_exit(last_words, "status"); }
__attribute__((destructor)) static void end(void) { tracecc_begin("late"); tracecc_end("late"); }
"""


class Ending(Scenario):
    SOURCE = "ending.c"

    def ends(self, way, env=None, regions=MANY):
        done = self.command("./app", way, status=STATUS, env=env, timeout=60)
        self.assertEqual(done.stdout, "done\n")
        if regions:
            self.assertIn("tracecc: wrote app.prv", done.stderr)
            self.assertEqual(self.command("grep", "-c", f":{USER_FUNCTION}:0", "app.prv").stdout, f"{regions}\n")
        return done.stderr

    def clear(self):
        for path in self.folder.glob("app.*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def slow_merge(self, microseconds=100000):
        return self.fault(files=".prv.part", delay=microseconds)

    def start(self, way, env=None):
        process = subprocess.Popen(["./app", way], cwd=self.folder, text=True, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   env={**sandbox.ENVIRONMENT, **(env or {})})
        self.addCleanup(process.__exit__, None, None, None)
        return process

    def test_exit_from_anywhere_in_every_mode(self):
        for way in "small_stack", "alternate_stack", "in_malloc", "reading_thread", "floating_point_traps":
            for mode, file in ("trace", "app.prv"), ("burst", "app.prv"), ("profile", "app.profile.txt"):
                with self.subTest(way=way, mode=mode):
                    self.clear()
                    said = self.ends(way, {"TRACECC_MODE": mode}, MANY + (way == "in_malloc") if mode == "trace" else 0)
                    self.assertIn(f"tracecc: wrote {file}", said)
                    self.assertNotIn("app.spool", self.files())

    def test_no_floating_point_flag_is_raised(self):
        for mode in "trace", "burst", "profile":
            self.ends("floating_point_flags", {"TRACECC_MODE": mode}, 0)

    def test_other_threads_do_not_outlive_the_destructors(self):
        self.ends("other_thread", self.slow_merge())

    def test_a_thread_cannot_crash_in_the_time_that_the_tracer_adds(self):
        self.ends("crashing_thread", self.slow_merge())

    def test_threads_that_exit_at_once(self):
        for _ in range(5):
            self.clear()
            self.ends("many_exits")

    def test_a_timer_that_expires_during_the_merge(self):
        self.ends("timer", self.slow_merge())

    def test_a_program_that_has_run_out_of_memory(self):
        self.ends("no_memory", regions=MANY + 1)

    def test_a_program_that_ignores_its_children(self):
        self.assertNotIn("spool", self.ends("ignoring_children"))

    def test_results_are_written_before_the_merge(self):
        process = self.start("buffered_result", self.slow_merge(30_000_000))
        while not list(self.folder.glob("*.part")):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        self.assertEqual((self.folder / "result.txt").read_text(), "the answer\n")
        process.terminate()
        output, said = process.communicate()
        self.assertEqual([output, process.returncode], ["done\n", STATUS])
        self.command("sh", "-c", said.split("finish with: ")[1])
        self.assertEqual(self.files(), TRACE + ["result.txt"])

    def test_messages_stay_out_of_a_file_on_descriptor_2(self):
        for command in "./app closed_standard_error", "./app buffered_result 2>&-":
            with self.subTest(command):
                self.clear()
                self.command("sh", "-c", command, status=STATUS)
                self.assertEqual((self.folder / "result.txt").read_text(), "the answer\n")
                self.command("traceprv", "check", "app.prv")

    def test_a_closed_pipe_kills_as_it_does_plainly(self):
        process = self.start("closed_descriptors")
        process.stdout.readline()
        process.stdout.close()
        process.stdin.close()
        self.assertEqual([process.wait(), self.files()], [-13, TRACE])

    def test_a_running_spool_is_left_alone_after_closefrom(self):
        for env in {}, self.fault(network=2, files=".events"):
            self.clear()
            process = self.start("closed_descriptors", env)
            self.assertEqual(process.stdout.readline(), "ready\n")
            self.assertIn("still running", self.command("traceprv", "merge", "app.spool", status=1, env=env).stderr)
            process.communicate("")
            self.assertEqual(self.files(), TRACE)

    def test_a_killed_run_lasts_until_it_died(self):
        for env in {}, {"TRACECC_MODE": "burst"}, {"TRACECC_CLOCK": "posix"}:
            with self.subTest(env):
                self.clear()
                self.command("./app", "hang", status=-9, env=env)
                self.recover()
                self.assertGreater(self.trace().state_time[1, 1, 1], 350_000_000)

    def test_a_rank_that_died_early_ends_early(self):
        for rank, way in enumerate(["die", "hang"]):
            self.command("./app", way, status=-9, env={"PMI_RANK": str(rank), "PMI_SIZE": "2", "PMI_JOBID": "1"})
        self.recover()
        trace = self.trace()
        (death,) = [time for time, kind, _ in trace.timeline[1, 1] if kind == CUT_SHORT]
        self.assertGreater(trace.duration - death, 350_000_000)

    def test_libraries_end_first_and_late_handlers_still_run(self):
        self.write("late.c", LIBRARY)
        self.build("late.c", "-shared", "-fPIC", output="liblate.so")
        self.write("app.c", "int main(void) { return 3; }")
        self.build("app.c", "-Wl,--no-as-needed", self.folder / "liblate.so")
        self.assertEqual(self.command("./app", status=3).stdout, "status 3\n")
        self.assertEqual(self.count("late"), 1)

    def test_a_static_program_merges_by_itself(self):
        self.build(PROGRAMS / self.SOURCE, "-static", "-pthread", "-lm")
        self.ends("small_stack")
        self.clear()
        said = self.ends("in_malloc", regions=0)
        self.command("sh", "-c", said.split("finish with: ")[1])
        self.assertEqual(self.files(), TRACE)

    def test_valgrind_finds_nothing_of_ours(self):
        done = self.command("valgrind", "--error-exitcode=1", "--leak-check=full", "./app", status=STATUS)
        self.assertEqual([done.stderr.count("ERROR SUMMARY"), done.stderr.count("Warning")], [1, 0], done.stderr)
        self.assertEqual(self.files(), TRACE)

    def test_every_warning_is_said(self):
        said = self.ends("plain", {**{f"TRACECC_MODE{i}": "1" for i in range(40)}, "TRACECC_MAX_SIZE": "1MB"}, 0)
        self.assertEqual([said.count("is not a setting"), said.count("recording stopped at")], [40, 1])


if __name__ == "__main__":
    sandbox.main()
