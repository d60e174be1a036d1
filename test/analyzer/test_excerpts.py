"""cut, filter and export, and Paraver's own reader on their output and on our configurations, where it is installed."""

import random
import re
import shutil
import unittest

import sandbox
from traces import CYCLES, INSTRUCTIONS, PARALLEL_FUNCTION, TYPE_LABELS, Analysis, exchange

CONFIGURATIONS = sandbox.BUILD / "share/tracecc/cfgs"


class Excerpts(Analysis):
    def setUp(self):
        super().setUp()
        self.made = exchange(5)
        self.made.notes.append("a note")
        self.save(self.made)

    def test_any_cut_is_valid_and_equals_the_window(self):
        choose = random.Random(1)
        for _ in range(15):
            start = choose.randrange(0, 3900, 50)
            end = start + choose.randrange(1000, 2000, 50)
            window = "--from", f"{start}ns", "--to", f"{end}ns"
            self.traceprv("cut", "app.prv", *window)
            self.assertEqual(self.trace("app.cut.prv").duration, min(end, 5000) - start)
            for by in "state", "mpi", "region":
                self.assertEqual(self.stats(by, name="app.cut.prv"), self.stats(by, *window))

    def test_cut_between_calls_of_a_region(self):
        self.traceprv("cut", "app.prv", "--region", "step", "--calls", "2-3", "-o", "two.prv.gz")
        cut = self.trace("two.prv.gz")
        self.assertEqual((cut.duration, cut.entries(60000019, "step")), (2000, 4))
        self.assertEqual([(message.logical_send, message.physical_recv) for message in cut.messages],
                         [(600, 800), (1600, 1800)])
        self.assertIn("a note", self.traceprv("stats", "two.prv.gz").stdout)
        self.assertIn("more than 5 times",
                      self.traceprv("cut", "app.prv", "--region", "step", "--calls", "6", status=1).stderr)

    def test_a_collective_keeps_its_line(self):
        self.traceprv("cut", "app.prv", "--from", "1us")
        self.assertIn("2:0:1:1:1:800:50000002:10:50100001:8:50100002:8:50100004:1\n",
                      (self.folder / "app.cut.prv").read_text())

    def test_filter_tasks(self):
        self.traceprv("filter", "app.prv", "--tasks", "2", "-o", "one.prv")
        one = self.trace("one.prv")
        self.assertEqual((one.threads, one.messages, one.state_time[1, 1, 3]), ([1], [], 3000))
        self.assertIn("\nc:1:1:1:1\n", (self.folder / "one.prv").read_text())
        self.assertIn("THREAD 1.2.1", (self.folder / "one.row").read_text())
        self.assertIn("tasks 1-2", self.traceprv("filter", "app.prv", "--tasks", "0-1", status=2).stderr)

    def test_filter_types_and_states(self):
        self.traceprv("filter", "app.prv", "--types", "mpi,User function", "--drop-types", "50100001-50100003",
                      "--min-state", "150ns")
        kept = self.trace("app.filtered.prv")
        self.assertEqual(set(kept.rows), {50000001, 50000002, 50100004, 60000019})
        self.assertEqual((kept.state_time[1, 1, 1], kept.state_time[1, 1, 4], len(kept.messages)), (3000, 0, 5))
        self.assertIn("shorter than 150ns", " ".join(self.json("efficiency", "app.filtered.prv")[0]["warnings"]))

    def test_a_disordered_trace_without_labels_comes_out_valid(self):
        self.write("bare.prv", self.made.prv(sorted(self.made.lines(), key=lambda line: line.split(":")[3])))
        self.traceprv("filter", "bare.prv", "--tasks", "1-2", "-o", "sorted.prv")
        self.assertEqual(self.trace("sorted.prv").events, self.trace("app.prv").events)


class Configurations(Analysis):
    def test_they_find_types_by_our_labels(self):
        filters = [found for path in CONFIGURATIONS.glob("*.cfg")
                   for found in re.findall(r"evt_type \d+ ([\d ]+)\n.*evt_type_label \d+ (.*)", path.read_text())]
        self.assertTrue(filters)
        for numbers, labels in filters:
            self.assertEqual([TYPE_LABELS[int(number)] for number in numbers.split()], re.findall('"(.*?)"', labels))

    @unittest.skipUnless(shutil.which("paramedir"), "Paraver's paramedir is not on PATH")
    def test_paraver_gives_our_figures_for_a_cut(self):
        trace = exchange()
        for thread in trace.threads:
            thread.event(INSTRUCTIONS, 0, CYCLES, 0).enter("loop", 3, PARALLEL_FUNCTION).run(5000)
            thread.leave(PARALLEL_FUNCTION).event(INSTRUCTIONS, 3010, CYCLES, 2000).mpi("MPI_Barrier", 1000)
        for thread, kernel in zip(trace.threads, (63000006, 64200000)):
            thread.event(kernel, trace.value(kernel, "saxpy")).idle(700).event(kernel, 0)
        self.save(trace)
        self.traceprv("cut", "app.prv", "--from", "1us")
        expected = {"states": "6.40", "useful_duration": "5.00", "mpi_calls": "0.60\t2.00", "mpi_profile": "1.20",
                    "openmp": "5.00", "regions": "1.60", "ipc": "5.00", "kernels": "0.70"}
        self.assertEqual(set(expected), {path.stem for path in CONFIGURATIONS.glob("*.cfg")})
        for name, figure in expected.items():
            self.assertEqual(self.command("paramedir", "app.cut.prv", CONFIGURATIONS / f"{name}.cfg", name).stderr, "")
            self.assertIn(f"\t{figure}", next(self.folder.glob(f"{name}*")).read_text(), name)


sandbox.main()
