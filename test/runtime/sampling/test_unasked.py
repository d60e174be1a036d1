"""tracerun samples a program that was not rebuilt, with no setting, and the program cannot tell."""

import json

import sandbox
from measuring import PROGRAMS, Measuring, labels, notes

SAMPLE = 30000000


class Unasked(Measuring):
    def setUp(self):
        super().setUp()
        self.need_symbols()

    def plain(self, name, output="app"):
        self.command("cc", "-O2", "-g", "-pthread", "-Wl,-z,now", PROGRAMS / f"{name}.c", "-o", output, "-lrt")

    def test_the_profile_names_the_hot_function_and_its_callers(self):
        self.plain("shares")
        found = labels(self.record("tracerun", "./app"), SAMPLE)
        # 300 ms and 100 ms of CPU time
        self.assertBetween(found["heavy"], 12, 45)
        self.assertGreater(found["heavy"], found["light"])
        profile = json.loads(self.command("traceprv", "profile", "--format", "json", "app.prv").stdout)
        self.assertEqual(profile["sampled_functions"][0]["name"], "heavy")
        self.assertIn("main", json.dumps(profile["sampled_paths"]))

    def test_who_is_not_sampled(self):
        self.plain("shares")
        self.write("extrae.xml", '<trace enabled="yes"/>')
        for settings in {"SAMPLING": "off"}, {"MODE": "burst"}, {"env": {"EXTRAE_CONFIG_FILE": "extrae.xml"}}:
            with self.subTest(settings):
                self.assertFalse(labels(self.record("tracerun", "./app", said=["no event"], **settings), SAMPLE))
        self.build(PROGRAMS / "steps.c")
        self.record("tracerun", "./app", 20, 5)
        self.assertFalse(labels(self.trace(), SAMPLE))

    def test_threads_that_compute_get_rows_and_no_frame_of_the_tracers(self):
        self.plain("plain_threads")
        trace = self.record("tracerun", "./app")
        self.assertEqual(trace.threads, [3])
        self.assertBetween(labels(trace, SAMPLE)["compute"], 25, 70)
        self.assertEqual({name for level in range(1, 9) for name in labels(trace, SAMPLE + level)} & {"run"}, set())
        figures = json.loads(self.command("traceprv", "efficiency", "--format", "json", "app.prv").stdout)
        self.assertIn("null", json.dumps(figures))

    def test_the_program_is_not_disturbed(self):
        self.plain("sensitive")
        for case in "handles_all", "blocks_all", "sleeps", "changes_identity", "small_stack", "signal_stack", "forks":
            self.command("./app", case)
            for period in "auto", "100us":
                with self.subTest(case, period=period):
                    trace = self.record("tracerun", "./app", case, SAMPLING=period)
                    self.assertGreater(labels(trace, SAMPLE)["compute"], 3)

    def test_a_signal_stack_without_room_ends_the_sampling(self):
        self.plain("sensitive")
        trace = self.record("tracerun", "./app", "tiny_signal_stack")
        self.assertEqual(len(notes(trace, "some thread was not sampled to its end: the program's alternate")), 1)

    def test_a_launcher_that_computes_is_still_a_launcher(self):
        self.plain("sensitive", "launcher")
        self.plain("shares")
        self.command("tracerun", "./launcher", "launches", "./app")
        self.assertEqual(self.files(), ["app", "app.pcf", "app.prv", "app.row", "launcher"])
        self.assertEqual({"heavy", "compute"} & set(labels(self.trace(), SAMPLE)), {"heavy"})


sandbox.main()
