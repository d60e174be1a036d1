"""Python under tracerun. TEST_PYTHONS names further interpreters, with colons between them."""

import json
import os
import sys
import unittest
from pathlib import Path

import sandbox
from prv import USER_FUNCTION

PROGRAMS = Path(__file__).resolve().parent / "programs"
PYTHONS = ["/usr/bin/python3" if Path("/usr/bin/python3").exists() else sys.executable,
           *filter(None, os.environ.get("TEST_PYTHONS", "").split(":"))]
ON = {"TRACECC_RECORD": "+python"}
SYNCHRONIZATION = 5
CALLS = {"Solver.step": 15, "Solver.step.<locals>.inner": 30, "work": 3, "count_to": 5, "fail": 3, "catch": 1,
         "interrupted": 3, "nap": 2, "Solver": 1, "<module calls>": 1}

REGIONS = """
import asyncio, sys
path = list(sys.path)
import tracecc
assert sys.path == path

@tracecc.region
def step(value):
    with tracecc.region("innér"):
        tracecc.event(1000, value)

@tracecc.region("numbers")
def numbers():
    yield 1

@tracecc.region("naps")
async def nap():
    await asyncio.sleep(0)
    return 7

tracecc.label_type(1000, "Step")
tracecc.label_value(1000, 2, "second")
for value in 1, 2, 2 ** 40:
    step(value)
tracecc.pause()
step(1)
tracecc.resume()
tracecc.events([(1001, 5), (1002, -6)])
try:
    with tracecc.region("fails"):
        tracecc.event(1000, 3)
        raise KeyError
except KeyError:
    print(step.__name__, list(numbers()), asyncio.run(nap()))
"""
EXTRAE = """
import pyextrae.sequential as pyextrae
from pyextrae.common.extrae import event
pyextrae.event(1000, 1)
pyextrae.eventandcounters(1000, 1)
pyextrae.nevent([1000, 1001], [1, 2])
pyextrae.neventandcounters([1000, 1001], [1, 2])
pyextrae.shutdown()
event(1000, 1)
pyextrae.restart()
event(1000, 1)
"""
OWN_TOOLS = """
import cProfile, pstats, sys
def work(): pass
def watch(frame, event, argument):
    seen.append(event)
    return watch
profile = cProfile.Profile()
profile.runcall(work)
print(sorted((name, row[0]) for (_, _, name), row in pstats.Stats(profile).stats.items()))
for choose in sys.setprofile, sys.settrace:
    seen = []
    choose(watch)
    work()
    choose(None)
    print(seen)
work()
"""
ENDINGS = """
import atexit, os, sys, threading, time
def last(): print("last")
def spin():
    while True:
        time.sleep(0.001)
def fail(): raise RuntimeError("meant")
atexit.register(last)
if not os.fork():
    print("child")
    sys.exit(4)
print(os.wait()[1])
threading.Thread(target=spin, daemon=True).start()
fail()
"""
DEEP = """
import sys
def down(depth): return depth and down(depth - 1) + 1
def after(): pass
def limit(depth=0):
    try: return limit(depth + 1)
    except RecursionError: return depth
print(limit())
sys.setrecursionlimit(10 ** 6)
print(down(200000 if sys.version_info >= (3, 11) else 8000))
after()
"""
RANKS = """
import multiprocessing
from mpi4py import MPI
def exchange(world): world.sendrecv(1, 1 - world.rank, source=1 - world.rank)
def aside(): pass
for _ in range(3):
    exchange(MPI.COMM_WORLD)
child = multiprocessing.get_context("fork").Process(target=aside)
child.start()
child.join()
"""


@unittest.skipUnless((sandbox.BUILD / "lib/libtracecc-python.so").exists(), "built without Python")
class Python(sandbox.Sandbox):
    python = PYTHONS[0]

    def run_traced(self, *words, env=ON, **options):
        return self.command("tracerun", self.python, "-B", *words, env={"TRACECC_OUTPUT": "app.prv", **env}, **options)

    def run_both(self, *words, status=0, stdin=""):
        """Checks that the tracer adds only its own lines to what the program prints."""
        plain = self.command(self.python, "-B", *words, status=status, stdin=stdin)
        traced = self.run_traced(*words, status=status, stdin=stdin)
        self.assertEqual(traced.stdout, plain.stdout)
        self.assertEqual([line for line in traced.stderr.splitlines() if not line.startswith("tracecc: wrote")],
                         plain.stderr.splitlines())

    def calls(self, file, mode="trace", trace="app.prv"):
        if mode == "trace":
            self.trace(trace)
        profile = json.loads((self.folder / "app.profile.json").read_text() if mode == "profile"
                             else self.command("traceprv", "profile", trace, "--format", "json").stdout)
        self.functions = {row["name"]: row for row in profile["functions"] if row["location"].startswith(file + ":")}
        return {name: row["calls"] for name, row in self.functions.items()}

    def test_calls(self):
        self.run_both("-X", "dev", PROGRAMS / "calls.py")
        self.assertEqual(self.calls("calls.py"), CALLS)
        self.assertEqual(self.functions["Solver.step"]["location"], "calls.py:9")
        trace = self.trace()
        self.assertFalse(trace.entries(USER_FUNCTION, "_find_and_load"))
        self.assertTrue(trace.state_time[1, 1, SYNCHRONIZATION])
        has_gil = "free-threading" not in self.command(self.python, "-VV").stdout
        self.assertEqual("GIL" in "".join(trace.comments), has_gil)
        for command in "check", "efficiency", "path", "stats", "report":
            self.command("traceprv", command, "app.prv")

    def test_modes(self):
        self.run_traced("-I", "-S", PROGRAMS / "calls.py", env={**ON, "TRACECC_MODE": "profile"})
        self.assertEqual(self.calls("calls.py", "profile"), CALLS)
        self.run_traced(PROGRAMS / "calls.py", env={**ON, "TRACECC_MODE": "burst"})
        self.assertEqual(self.calls("calls.py"), {})

    def test_functions_are_off_by_default(self):
        self.run_traced(PROGRAMS / "calls.py", env={})
        self.assertEqual(self.calls("calls.py"), {})

    def test_multiprocessing(self):
        for method, mode in ("fork", "trace"), ("spawn", "trace"), ("forkserver", "trace"), ("fork", "profile"):
            with self.subTest(method=method, mode=mode):
                done = self.run_traced(PROGRAMS / "pool.py", method, env={**ON, "TRACECC_MODE": mode})
                self.assertEqual(done.stdout.split(), ["1140", "-15", "3"])
                self.assertRegex(done.stderr, r"\Atracecc: wrote .*\n\Z")
                calls = self.calls("pool.py", mode)
                self.assertEqual([calls[name] for name in ("task", "tiny", "hang", "nest")], [22, 60000, 1, 1])
                self.assertFalse([name for name in self.files() if name.endswith(".spool")])
                if mode == "trace":
                    trace = self.trace()
                    self.assertEqual(len(trace.threads), 6)
                    self.assertLess(trace.entries(USER_FUNCTION, "tiny"), 60000)
                    self.assertNotIn(40000100, trace.rows)

    def test_regions_and_events(self):
        self.write("app.py", REGIONS)
        plain = self.command(self.python, "-B", "app.py", env={"PYTHONPATH": sandbox.BUILD / "share/tracecc/python"})
        self.assertEqual(plain.stdout, "step [1] 7\n")
        for env in {}, ON:
            self.assertEqual(self.run_traced("app.py", env=env).stdout, plain.stdout)
            calls = self.calls("app.py")
            self.assertEqual([calls[name] for name in ("step", "innér", "naps", "fails")], [3, 3, 2, 1])
            trace = self.trace()
            events = (1000, 1), (1000, 2), (1000, 3), (1000, 2 ** 40), (1001, 5), (1002, -6)
            self.assertEqual({key: n for key, n in trace.events.items() if key[0] < 2000}, dict.fromkeys(events, 1))
            self.assertEqual((trace.type_labels[1000], trace.value_labels[1000][2]), ("Step", "second"))

    def test_pyextrae(self):
        self.write("app.py", EXTRAE)
        self.write("extrae/pyextrae/__init__.py", "raise SystemExit('the other tracer')")
        self.run_traced("app.py", env={"PYTHONPATH": "extrae"})
        events = self.trace().events
        self.assertEqual((events[1000, 1], events[1001, 2]), (5, 2))

    def test_beside_a_profiler_and_a_debugger(self):
        self.write("app.py", OWN_TOOLS)
        self.run_both("app.py")
        self.assertEqual(self.calls("app.py")["work"], 4)
        self.write("app.py", "def work():\n    return 1\nbreakpoint()\nwork()\nwork()\n")
        self.run_both("app.py", stdin="next\nstep\nwhere\nstep\ncontinue\n")
        self.assertEqual(self.calls("app.py")["work"], 2)

    def test_fork_traceback_and_shutdown(self):
        self.write("app.py", ENDINGS)
        self.run_both("-u", "app.py", status=1)
        self.assertEqual(self.calls("app.py"), {"<module app>": 1, "last": 1, "spin": 1, "fail": 1})
        self.assertIn("os.fork", "".join(self.trace().comments))

    def test_deep_recursion(self):
        self.write("app.py", DEEP)
        self.run_both("app.py")
        self.assertEqual(self.trace().entries(USER_FUNCTION, "after"), 1)

    @sandbox.needs_mpi
    def test_mpi4py(self):
        self.python = PYTHONS[0]
        if self.command(self.python, "-c", "import mpi4py", status=None).returncode:
            self.skipTest("mpi4py is not installed")
        self.write("app.py", RANKS)
        self.run_traced("app.py", ranks=2)
        self.assertEqual(self.calls("app.py")["exchange"], 6)
        self.assertEqual(len(self.trace().messages), 6)
        for name in "app.child.prv", "app.child.1.prv":
            self.assertEqual(self.calls("app.py", trace=name), {"aside": 1})


for number, python in enumerate(PYTHONS[1:], 1):
    globals()[f"Python{number}"] = type(f"Python{number}", (Python,), {"python": python, "test_mpi4py": None})

if __name__ == "__main__":
    sandbox.main()
