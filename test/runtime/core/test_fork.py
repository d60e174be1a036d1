"""A forked child that goes on working is traced, or else named."""

import sandbox
from scenario import Scenario

UNTRACED = "a process that the program forked goes on working, and is not traced"


class Fork(Scenario):
    SOURCE = "forking.c"

    def test_a_daemon_is_traced(self):
        self.command("./app", "daemon")
        self.assertEqual([self.count("child"), self.files()], [1, ["app", "app.pcf", "app.prv", "app.row"]])

    def test_each_worker_of_a_pool_has_a_trace(self):
        said = self.command("./app", "pool", env={"TRACECC_OUTPUT": "run.prv"}).stderr
        self.assertEqual([said.count("has a trace of its own"), said.count(UNTRACED)], [1, 0])
        self.assertEqual([self.count("parent", "run.prv"), self.count("child", "run.prv")], [1, 0])
        self.assertEqual([self.count("child", f"run.forked{number}.prv") for number in ("", ".1", ".2")], [1, 1, 1])

    def test_children_of_a_parent_that_has_recorded_are_named_once(self):
        for way in "daemon", "pool":
            with self.subTest(way):
                said = self.command("./app", way, "records", env={"TRACECC_OUTPUT": "app.prv"}).stderr
                self.assertEqual([said.count(UNTRACED), self.count("child")], [1, 0])
                self.assertIn(UNTRACED, (self.folder / "app.prv").read_text())

    def test_children_that_call_exec_are_not_mentioned(self):
        self.assertEqual(self.command("./app", "exec", "records").stderr.count("\n"), 1)
        self.assertNotIn(UNTRACED, (self.folder / "app.prv").read_text())


if __name__ == "__main__":
    sandbox.main()
