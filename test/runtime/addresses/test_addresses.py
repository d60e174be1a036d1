"""TRACECC_RECORD=+addresses, with real page faults. Loads and stores come from a constructed trace."""

import json
import os
import re
import unittest
from pathlib import Path

import sandbox
from measuring import Measuring, notes

HERE = Path(__file__).parent
ON = {"TRACECC_RECORD": "+addresses"}
FIGURES = "page_faults", "threads", "leading_thread", "leading_share"


def place(function, mark, file="touch.c"):
    line = next(number for number, text in enumerate((HERE / file).read_text().split("\n"), 1)
                if re.search(rf"mark: {mark}\b", text))
    return f"{function} ({file}:{line})"


@unittest.skipUnless(os.sysconf("SC_PAGESIZE") == 4096, "the counts are for pages of 4 KiB")
class PageFaults(Measuring):
    def setUp(self):
        super().setUp()
        self.need_perf()
        self.need_symbols()

    def objects(self, profile=None):
        if not profile:
            self.trace()
            profile = self.command("traceprv", "profile", "app.prv", "--format", "json").stdout
        return {row["caller"] or row["name"]: row for row in json.loads(profile)["data"]}

    def check(self, objects, ranks=1):
        def figures(name):
            return [round(objects[name][key], 2) for key in FIGURES]

        # The allocating thread touches a block's first page, with malloc's header.
        self.assertEqual(figures(place("main", "serial")), [1000 * ranks, ranks, 1, 1])
        self.assertEqual(figures(place("main", "shared"))[::3], [900 * ranks, .33])
        self.assertEqual(figures(place("main", "shared"))[1], 3 * ranks)
        self.assertEqual(figures(place("main", "lone")), [500 * ranks, 2 * ranks, 3, 1])
        self.assertEqual(figures(place("main", "again")), [400 * ranks, ranks, 1, 1])
        self.assertEqual(figures(place("main", "grown")), [300 * ranks, ranks, 1, 1])
        self.assertEqual(figures("table"), [200 * ranks, ranks, 1, 1])
        self.assertEqual(objects[place("main", "serial")]["name"], place("checked_malloc", "checked"))
        self.assertEqual(objects[place("main", "serial")]["first_touched_in"], place("main", "memset"))
        self.assertEqual(objects["table"]["first_touched_in"], place("touch", "touch"))

    def test_rebuilt(self):
        self.build(HERE / "touch.c", "-g", "-fopenmp")
        self.record(env=ON)
        self.check(self.objects())
        self.assertRegex(self.command("traceprv", "profile", "app.prv").stdout,
                         rf"\n +500 +2 +3 +99.8% +{re.escape(place('main', 'lone'))} +touch ")

    def test_under_tracerun_beside_other_sources(self):
        self.command("cc", "-O2", "-g", "-fopenmp", HERE / "touch.c", "-o", "app")
        for settings in {"RECORD": "+addresses"}, {"RECORD": "+addresses,+memory,+pthread", "SAMPLING": "100us"}:
            self.record("tracerun", "./app", **settings)
            self.check(self.objects())

    def test_modes(self):
        self.build(HERE / "touch.c", "-g", "-fopenmp")
        self.record(env=ON, MODE="burst")
        self.check(self.objects())
        for record in "+addresses", "+addresses,+pthread":
            self.command("./app", env={"TRACECC_RECORD": record, "TRACECC_MODE": "profile",
                                       "TRACECC_OUTPUT": "app.prv"})
            self.check(self.objects((self.folder / "app.profile.json").read_text()))

    @sandbox.needs_mpi
    def test_mpi(self):
        self.build(HERE / "touch.c", "-g", "-fopenmp", "-DWITH_MPI")
        # With this, no transport of MPI's takes mremap's place.
        env = {**ON, "UCX_MEM_EVENTS": "no"}
        self.record(env=env, ranks=2)
        self.check(self.objects(), 2)
        self.command("./app", env={**env, "TRACECC_MODE": "profile"}, ranks=2)
        self.check(self.objects((self.folder / "app.profile.json").read_text()), 2)

    def test_many_faults_are_thinned(self):
        self.build(HERE / "touch.c", "-g", "-fopenmp")
        trace = self.record("./app", 30000, env=ON)
        self.assertBetween(self.objects()[place("main", "serial")]["page_faults"], 29900, 30100)
        self.assertLess(sum(count for (kind, _), count in trace.events.items() if kind == 32000010), 19000)
        self.assertEqual(len(notes(trace, "addresses: a thread with many page faults went on with one in 31")), 1)
        self.assertNotIn("addresses:", self.command("traceprv", "efficiency", "app.prv").stdout)
        self.record("./app", 30000, env=ON, THROTTLE=0)
        self.assertEqual(self.objects()[place("main", "serial")]["page_faults"], 30000)

    def test_containers_are_named_by_the_code_that_uses_them(self):
        for level in "-O0", "-O2":
            self.command("c++", level, "-g", HERE / "containers.cpp", "-o", "app")
            self.record("tracerun", "./app", env=ON)
            faults = {name: row["page_faults"] for name, row in self.objects().items()}
            self.assertEqual([faults.get(name) for name in (place("main", "first", "containers.cpp"),
                                                            place("main", "second", "containers.cpp"),
                                                            "physics::field")], [300, 200, 64], faults)


class LoadsAndStores(sandbox.Sandbox):
    def test_table(self):
        def sample(kind, target, code, level, cycles, outcome=1):
            return (f"{kind}:4096:32000002:{level}:32000003:{outcome}:32000006:{cycles}:32000007:{target}:"
                    f"32000012:{code}")

        load, store = 32000000, 32000001
        samples = [sample(load, 1, 1, 1, 4), sample(load, 1, 2, 7, 296), sample(load, 1, 2, 8, 400),
                   sample(load, 1, 1, 4, 200, outcome=2), sample(store, 1, 1, 1, 0), sample(load, 2, 1, 5, 100),
                   "32000007:2:32000001:4096"]
        self.write("app.prv", "#Paraver (01/02/2027 at 10:00):100_ns:1(1):1:1(1:1),0\n1:1:1:1:1:0:100:1\n"
                   + "".join(f"2:1:1:1:1:{10 + index // 2}:{text}\n" for index, text in enumerate(samples)))
        self.write("app.pcf", "EVENT_TYPE\n0 32000007 Object\nVALUES\n1 grid\n2 halo\n\n"
                              "EVENT_TYPE\n0 32000012 Code\nVALUES\n1 pack\n2 solve\n")
        rows = json.loads(self.command("traceprv", "profile", "app.prv", "--format", "json").stdout)["data"]
        keys = "name", "loads", "stores", "latency_share", "cycles_per_load", "from_memory", "from_remote", "slowest_in"
        self.assertEqual([[row[key] for key in keys] for row in rows],
                         [["grid", 4, 1, .9, 225, .75, .25, "solve"], ["halo", 1, 1, .1, 100, 0, 1, "pack"]])


if __name__ == "__main__":
    sandbox.main()
