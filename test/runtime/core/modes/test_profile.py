"""TRACECC_MODE=profile."""

import signal

import sandbox
from modes import BURST, MS, PROFILE, Modes, by_name

BOTH = ["app.profile.json", "app.profile.txt"]


class Profile(Modes):
    def calls(self, name, profile="app.profile.json"):
        return by_name(self.profile(profile)["functions"])[name]["calls"]

    def test_leaves_two_files_and_replaces_none(self):
        self.assertIn("wrote app.profile.txt and app.profile.json.", self.work("tiny=3", env=PROFILE).stderr)
        self.assertEqual(self.files(), ["app", *BOTH])
        self.assertRegex((self.folder / "app.profile.txt").read_text(), r"\n +3 .* leaf \(work.c:\d+\)")
        self.work("tiny=4", env=PROFILE)
        self.assertEqual([self.calls("leaf"), self.calls("leaf", "app.1.profile.json")], [3, 4])

    def test_a_name_that_was_given_is_replaced(self):
        for calls in 3, 4:
            self.work(f"tiny={calls}", env={**PROFILE, "TRACECC_OUTPUT": "mine.prv.gz"})
        self.assertEqual(self.files(), ["app", "mine.profile.json", "mine.profile.txt"])
        self.assertEqual(self.calls("leaf", "mine.profile.json"), 4)

    def test_is_kept_if_it_cannot_be_written(self):
        env = {**PROFILE, "TRACECC_OUTPUT": "missing/x.prv", "TRACECC_SPOOL": "kept"}
        self.assertIn("finish with: traceprv merge kept", self.work("tiny=3", env=env).stderr)
        self.command("traceprv", "merge", "kept")
        self.assertEqual([self.files(), self.calls("leaf")], [["app", *BOTH], 3])

    def test_memory_and_disk_are_constant(self):
        env = {**PROFILE, "TRACECC_THROTTLE": "0", "TRACECC_MAX_SIZE": "1MB"}
        done = self.work("tiny=100000", "peak", "tiny=5000000", "peak", env=env)
        early, late = map(int, done.stdout.split())
        self.assertLess(late - early, 2000)
        self.assertEqual(self.calls("leaf"), 5100000)

    def test_agrees_with_a_trace(self):
        actions = "phases=2", "threads=10", "hold=1", "phases=1", "hold=0", "recurse=8", "jumps=3", "regions=5"
        self.work(*actions)
        self.work(*actions, env=PROFILE)
        traced, profiled = self.profile_of_trace(), self.profile()
        self.assertEqual([traced["threads"], traced.keys()], [profiled["threads"], profiled.keys()])
        for table in "functions", "call_paths":
            self.assertEqual(*[sorted((row["kind"], str(row["path"]), row["name"], row["location"], row["calls"])
                                      for row in profile[table]) for profile in (traced, profiled)])
        states = by_name(profiled["states"])
        self.assertEqual(states["Tracing Disabled"]["threads"], 2)
        self.assertGreaterEqual(states["Running"]["time_ns"], 4 * 29 * MS)

    def test_blocks_that_fill_in_a_signal_handler(self):
        self.work("threads=1", "interrupt=100", env={**PROFILE, "TRACECC_THROTTLE": "0"})
        self.assertEqual([self.calls("handler"), self.calls("leaf"), self.calls("deep")], [100, 2000004, 5150])

    def test_a_killed_run_leaves_a_snapshot(self):
        self.work("tiny=5", "snapshot", f"die={signal.SIGKILL:d}", env=PROFILE, status=-signal.SIGKILL)
        snapshot, = (self.folder / "app.spool").glob("*.profile")
        whole = snapshot.read_bytes()
        snapshot.write_bytes(whole[:-1])
        self.assertIn("is damaged", self.command("traceprv", "merge", "app.spool", status=1).stderr)
        snapshot.write_bytes(whole)
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual([self.files(), self.calls("leaf")], [["app", *BOTH], 5])
        self.assertGreater(by_name(self.profile()["functions"])["main"]["inclusive_ns"], 900 * MS)
        self.assertIn("cut short", (self.folder / "app.profile.txt").read_text())

    def test_snapshots_leave_nothing_and_keep_no_process_alive(self):
        self.work("tiny=5", "snapshot", "leave", env={**PROFILE, "TRACECC_WINDOW": "0s-1000s"})
        self.assertEqual([self.files(), self.calls("leaf")], [["app", *BOTH], 5])


@sandbox.needs_mpi
class Ranks(Modes):
    def launch(self, *environments):
        self.use("known.c", "--trace-functions=all")
        words = []
        for env in environments:
            words += [":", "-n", 1, "env", *[f"{name}={value}" for name, value in env.items()], "./app"]
        return self.command(sandbox.MPIEXEC, *words[1:]).stderr

    def test_five_ranks_are_combined(self):
        self.assertEqual(self.launch(*[PROFILE] * 5).count("tracecc:"), 1)
        solve = by_name(self.profile()["functions"])["solve"]
        self.assertEqual([self.files(), solve["calls"], solve["ranks"]], [["app", *BOTH], 25, 5])

    def test_modes_may_differ(self):
        self.launch({"TRACECC_MODE": "off"}, PROFILE, {}, BURST, PROFILE)
        self.assertEqual([self.profile()["ranks"], len(self.trace().threads)], [2, 5])
        self.assertIn("only 2 of 5 ranks", (self.folder / "app.profile.txt").read_text())

    def test_solo(self):
        self.assertEqual(self.launch(*[{**PROFILE, "TRACECC_SOLO": "1"}] * 2).count("traceprv merge app.spool"), 1)
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual([self.files(), self.profile()["ranks"]], [["app", *BOTH], 2])


if __name__ == "__main__":
    sandbox.main()
