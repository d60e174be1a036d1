"""Tiny, hot functions are throttled, and every call is still counted, with its time."""

import signal

import sandbox
from modes import MS, PROFILE, USER_FUNCTION, Modes, by_name


class Throttle(Modes):
    def calls(self, name):
        """All of a function's calls, and whether some were only counted."""
        function = self.functions()[name]
        return function["calls"], function["untraced_calls"] > 0

    def test_is_said_and_counted(self):
        self.work("tiny=500000")
        self.assertEqual(self.calls("leaf"), (500000, True))
        self.assertEqual(self.calls("tiny"), (1, False))
        self.assertIn("# tracecc: throttled, being tiny and hot: leaf", self.trace().comments)

    def test_time_stays_with_each_function(self):
        calls = 600000
        for env in {}, PROFILE:
            with self.subTest(env):
                self.work(f"nested={calls}", env=env)
                profile = self.profile() if env else self.profile_of_trace()
                functions = by_name(profile["functions"])
                self.assertGreater(functions["busy"]["untraced_calls"], 0)
                self.assertGreater(functions["busy"]["exclusive_ns"], 0.7 * 600 * calls)
                self.assertGreater(functions["shell"]["exclusive_ns"], 0.7 * 100 * calls)
                self.assertGreater(functions["shell"]["inclusive_ns"], 0.7 * 700 * calls)
                self.assertEqual(sum(row["exclusive_ns"] for row in profile["functions"]) + profile["flush_ns"],
                                 functions["main"]["inclusive_ns"])
                self.assertEqual({row["path"] for row in profile["call_paths"] if row["name"] == "busy"},
                                 {"main > nested > shell > busy", "main > nested > shell > busy > busy"})

    def test_a_few_long_calls_after_many_tiny_ones(self):
        self.work("tiny=500000", "grown=8")
        self.assertGreater(self.functions()["leaf"]["exclusive_ns"], 500 * MS)

    def test_can_be_switched_off(self):
        self.work("tiny=50000", env={"TRACECC_THROTTLE": "0"})
        self.assertEqual(self.calls("leaf"), (50000, False))

    def test_spares_user_regions(self):
        self.work("regions=50000")
        self.assertEqual(self.trace().entries(USER_FUNCTION, "region"), 50000)

    def test_within_recursion(self):
        self.work("recurse=27", "deep=3")
        self.assertEqual(self.calls("fibonacci"), (635621, True))
        paths = {row["path"] for row in self.profile_of_trace()["call_paths"] if row["name"] == "deep"}
        self.assertEqual(len(min(paths, key=len)), len("main > deep"))

    def test_threads_that_end_and_that_live_on(self):
        self.work("team=300000", "threads=100000")
        self.assertEqual(self.calls("leaf"), (1300000, True))

    def test_counts_nothing_in_a_pause_and_loses_nothing_to_it(self):
        self.work("tiny=500000", "hold=1", "tiny=1000", "hold=0", "tiny=7", "hold=1")
        self.assertEqual(self.calls("leaf"), (500007, True))

    def test_a_function_that_grows_is_traced_again(self):
        self.work("tiny=500000", "slow=300")
        self.assertEqual(self.calls("leaf"), (500300, True))
        paths = self.profile_of_trace()["call_paths"]
        traced = sum(row["calls"] for row in paths if row["path"].endswith("slow > leaf"))
        self.assertGreaterEqual(traced, 300 - 150)

    def test_closes_what_longjmp_left(self):
        self.work("jumps=60000")
        self.assertEqual([self.calls("catcher")[0], self.calls("thrower")[0]], [60000, 60000])
        self.assertLessEqual(max(row["depth"] for row in self.profile_of_trace()["call_paths"]), 4)

    def test_a_killed_run_says_so(self):
        self.work("tiny=500000", f"die={signal.SIGKILL:d}", status=-signal.SIGKILL)
        self.command("traceprv", "merge", "app.spool")
        self.assertTrue(self.calls("leaf")[1])


if __name__ == "__main__":
    sandbox.main()
