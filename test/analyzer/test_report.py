"""The report, opened from its file in a real browser."""

import json
import re
import shlex

import report_page
import sandbox
from report_page import BLUE, NOTHING
from traces import Trace, exchange


class Report(report_page.PageTests):
    def address(self, trace, *options, status=0):
        self.said = self.traceprv("report", trace, "-o", "app.html", *options, status=status).stderr
        self.assertNotRegex((self.folder / "app.html").read_text(), r"https?:|<[^<>\n]* src=")
        return (self.folder / "app.html").as_uri()

    def test_a_window_marks_the_calls_that_it_cuts_and_keeps_the_colours(self):
        self.show(exchange())
        self.click("#views button", "Regions")
        colours = self.swatches()
        self.show(exchange(), "--from", "1700ns", "--to", "2500ns")
        self.click("#views button", "Regions")
        self.assertEqual(self.swatches(), colours)
        self.click("#views button", "MPI calls")
        self.assertIn("MPI_Recv\nat least 100 ns (cut: it begins before 1.7 µs)", self.hover(1720, 1.9))
        self.assertIn("MPI_Recv\nat least 300 ns, from 2.2 µs (cut: it ends after 2.5 µs)", self.hover(2400, 1.9))
        self.assertIn("MPI_Allreduce\n200 ns, from 1.8 µs", self.hover(1900, 1.9))
        self.click("#profile-tabs button", "MPI calls")
        self.assertEqual(self.texts("#profile td:first-child"), ["MPI_Allreduce", "MPI_Recvcut"])

    def test_a_large_trace_is_reduced_truthfully_and_gives_a_command_for_an_exact_window(self):
        threads, steps = 1000, 1100
        header = f"#Paraver (x):{steps * 4000}_ns:0:1:{threads}({','.join(['1:0'] * threads)})\n"
        with self.write("my app.prv", header).open("a") as prv:
            running = "".join(f"1:0:1:{task + 1}:1:BEGIN:END:1\n" for task in range(threads))
            for time in range(0, steps * 4000, 4000):
                prv.write(running.replace("BEGIN", str(time)).replace("END", str(time + 1000)))
        self.load(self.address("my app.prv"))
        self.assertIn("reduced", self.said)
        self.assertLess((self.folder / "app.html").stat().st_size, 20e6)
        self.assertRegex(self.text("#legend"), r"Idle\s7[45]\.\d%\sRunning\s2[45]\.\d%")
        self.assertRegex(self.hover(2000000, 1), r"Idle, about [67]\d%\nRunning, about [23]\d%")
        self.assertIn("This timeline is reduced", self.save_picture())
        self.command(*shlex.split(self.text("#exact-command")))
        data = re.search("type='application/json'>(.*?)</script>", (self.folder / "window.html").read_text(), re.S)
        self.assertEqual([track["binLength"] for track in json.loads(data[1])["runs"][0]["timeline"]["tracks"]], [0])

    def test_a_report_says_that_it_has_source(self):
        self.write("a.c", "code\n" * 30)
        for options, notices in ([], ["Contains lines of source code"]), (["--no-source"], []):
            self.show(exchange(), *options)
            self.assertEqual((self.texts("#has-source"), len(self.texts(".source"))), (notices, len(notices)))

    def test_several_traces_are_plotted_as_a_series(self):
        for ranks, work in (4, 400), (1, 1000), (2, 500):
            trace = Trace(*[1] * ranks)
            for thread in trace.threads:
                thread.run(work, "solve").mpi("MPI_Barrier", work // 4)
            self.save(trace, f"on{ranks}")
        self.load(self.address("on2.prv", "on4.prv", "on1.prv"))
        rows = self.texts("#scaling-table tr")
        for row in ("on1 on2 on4", "Speed-up 1.00 2.00 2.50", "Global efficiency 80.0% 80.0% 50.0%",
                    "Computation scalability 100.0% 100.0% 62.5%"):
            self.assertIn(row, [text.strip() for text in rows])
        self.assertEqual(self.text("#name"), "on4.prv")
        largest = self.json("efficiency", "on1.prv", "on2.prv", "on4.prv")[-1]
        self.assertEqual(self.text("#scaling-loss"), largest["scaling_loss"])
        self.assertIn(largest["findings"][0]["text"], self.text("#findings"))
        # The plot's lines of ticks are 1, 2 and 4 times; 2.5 lies 0.66 of the way up.
        box = self.box("#speedup")
        self.assertEqual(self.colour_at((box["right"] - 18, box["y"] + 178 - 0.66 * 166), "#speedup"), BLUE)
        self.load(self.address("on1.prv", "on4.prv", "--scaling", "weak"))
        self.assertIn("Speed-up 1.00 10.00", self.texts("#scaling-table tr"))

    def test_a_comparison_has_both_timelines_aligned(self):
        for name, start_up, work in ("a", 5000, 600), ("b", 70000, 900):
            trace = Trace(1, 1)
            for thread, own in zip(trace.threads, (work, 100)):
                thread.mpi("MPI_Init", start_up)
                for _ in range(10):
                    thread.run(own, "<b>force").mpi("MPI_Barrier", work + 400 - own)
                thread.mpi("MPI_Finalize", 10)
            self.save(trace, name)
        self.traceprv("compare", "a.prv", "b.prv", "--html", "ab.html")
        self.load((self.folder / "ab.html").as_uri())
        self.assertIn("+30.0%", self.text("#change"))
        self.assertRegex(self.text("#profile tbody"), r"^<b>force\s?a.c:10 6 µs 9 µs \+3 µs\s+\+50.0% slower")
        self.assertEqual(self.window(), [0, 13000])
        self.assertEqual(self.hover(1400, 0.5, rows=4), "Running\n600 ns, from 1 µs\nbefore · rank 0")
        self.assertEqual(self.hover(1400, 2.5, rows=4), "Running\n900 ns, from 1.3 µs\nafter · rank 0")
        self.assertEqual([self.colour(12000, row, rows=4) for row in (0.5, 2.5)], [NOTHING, BLUE])
        self.click("#profile .name")
        self.assertRegex(self.text("#selection"), "^<b>force · (at least )?900 ns.* after · rank 0")

        self.traceprv("profile", "a.prv", "--format", "json", "-o", "a.json")
        self.traceprv("compare", "a.json", "b.prv", "--html", "ab.html")
        self.load((self.folder / "ab.html").as_uri())
        self.assertEqual((self.texts("#timeline-panel"), len(self.texts("#profile tbody tr"))), ([], 1))

    def test_devices_and_damage_are_shown(self):
        trace = Trace(2)
        trace.names[trace.threads[1]] = "CUDA-D1.S7"
        trace.threads[0].run(100)
        trace.threads[1].event(63000006, trace.value(63000006, "gemm")).run(40).event(63000006, 0)
        trace.add(50, "garbage")
        self.save(trace)
        self.load(self.address("app.prv", status=1))
        self.assertIn("At line 7", self.text("#warnings"))
        self.assertNotIn("No loss", self.text("#findings"))
        self.click("#profile-tabs button", "Devices")
        self.assertIn("40.0%", self.text("#profile"))
        self.click("#profile-tabs button", "Kernels")
        self.click("#profile .name", "gemm")
        self.assertEqual(self.text("#selection"), "gemm · 40 ns, from 0 ns · CUDA-D1.S7")


sandbox.main()
