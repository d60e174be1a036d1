"""The tracer's own threads do not change what a program can do, and the trace stays whole without them."""

import os

import sandbox
from scenario import PROGRAMS, Scenario

REGIONS = 200000


class OwnThreads(Scenario):
    SOURCE = "confined.c"

    def as_plain(self, deed, *before, status=0, env=None):
        """Runs the program plainly and traced, and keeps the spool."""
        if not (self.folder / "plain").exists():
            self.command("cc", PROGRAMS / self.SOURCE, "-o", "plain")
        expected = self.command(*before, "./plain", deed, status=status).stdout
        done = self.command(*before, "./app", deed, status=status, env={"TRACECC_MERGE": "0", **(env or {})})
        self.assertEqual(done.stdout, expected)
        self.assertNotRegex(done.stderr, "stopped|Sanitizer")

    def assert_whole(self, regions=REGIONS):
        self.assertNotIn("damaged", self.recover())
        stats = self.command("traceprv", "stats", "app.prv", "--by", "region", "--format", "csv").stdout
        self.assertIn(f",step,{regions},", stats)
        (self.folder / "app.prv").unlink()

    def test_deeds(self):
        for deed in "unshare", "setns", "seccomp", "closefrom", "wait":
            with self.subTest(deed):
                self.as_plain(deed)
                self.assert_whole()

    def test_a_new_namespace_in_profile_mode_and_on_a_network(self):
        self.as_plain("unshare", env={"TRACECC_MODE": "profile", "TRACECC_MERGE": "1"})
        self.as_plain("unshare", env=self.fault(network=1))
        self.assert_whole()

    def test_they_take_no_signal(self):
        self.as_plain("signal")
        self.assert_whole(REGIONS * 3 // 2)

    def test_they_stay_on_the_programs_processors(self):
        self.as_plain("affinity", "taskset", "-c", min(os.sched_getaffinity(0)))

    def test_they_do_not_outlive_the_program(self):
        self.as_plain("exit-thread", status=7)
        self.assert_whole()

    def test_they_do_not_keep_rights_that_the_program_gives_up(self):
        if os.geteuid():
            self.skipTest("needs root")
        self.as_plain("setuid")
        self.assert_whole()

    def test_static_link_and_sanitizers(self):
        for option in "-static", "-fsanitize=address", "-fsanitize=thread":
            with self.subTest(option):
                self.build(PROGRAMS / self.SOURCE, option)
                self.as_plain("closefrom", "setarch", "-R")
                self.assert_whole()


if __name__ == "__main__":
    sandbox.main()
