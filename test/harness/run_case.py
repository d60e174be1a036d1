"""Builds one case with the wrappers, runs it, and checks its trace.

usage: run_case.py CASE

A case is one program that exits 0 when its own result is right. Its comments say how to build and run it and what the
trace must hold (counts are over all ranks and threads):

    flags: -fopenmp                     options for the wrapper
    run: ranks=2 threads=2 NAME=VALUE   no ranks: no mpirun; the rest is environment, for the build too
    expect: threads 4
    expect: event TYPE VALUE COUNT      VALUE * is any value but 0
    expect: region NAME COUNT           entries of a user region or function
    expect: depth COUNT                 the deepest nesting of those
    expect: messages COUNT
    expect: message FROM TO TAG BYTES COUNT     world ranks
    expect: waited TAG BYTES MS         from that message's send to its receive
    expect: state STATE MS              time in a state
    expect: label TYPE TEXT COUNT       events whose value's label starts with TEXT
    expect: counter NAME COUNT          readings of a counter
    expect: said TEXT COUNT             lines of standard error that contain TEXT

A number may be a range: 3+ or 150..400.
"""

import re
import sys
from itertools import accumulate
from pathlib import Path

import prv
import sandbox

CASE = Path(sys.argv[1]).resolve()


def directives(key):
    source = CASE.read_text(errors="replace")
    return [found.split() for found in re.findall(rf"\b{key}: (.*?)\s*(?:\*/)?$", source, re.M)]


def count(trace, errors, what, args):
    if what == "threads":
        return sum(trace.threads)
    if what == "event":
        return sum(n for (t, v), n in trace.events.items()
                   if t == int(args[0]) and (v != 0 if args[1] == "*" else v == int(args[1])))
    if what == "region":
        return trace.entries(prv.USER_FUNCTION, args[0])
    if what == "depth":
        return max(max(accumulate((1 if v else -1 for _, t, v in events if t == prv.USER_FUNCTION), initial=0))
                   for events in trace.timeline.values())
    if what == "messages":
        return len(trace.messages)
    if what == "message":
        return sum([m.source, m.dest, m.tag, m.size] == list(map(int, args)) for m in trace.messages)
    if what == "waited":
        waits = [m.physical_recv - m.logical_send for m in trace.messages if [m.tag, m.size] == list(map(int, args))]
        return min(waits, default=0) // 1_000_000
    if what == "state":
        return sum(time for (_, _, state), time in trace.state_time.items() if state == int(args[0])) // 1_000_000
    if what == "label":
        return trace.entries(int(args[0]), args[1])
    if what == "counter":
        return sum(n for (t, v), n in trace.events.items() if v and trace.type_labels.get(t, "").startswith(args[0]))
    if what == "said":
        return sum(args[0] in line for line in errors.splitlines())
    raise ValueError(f"unknown expectation: {what}")


SETTINGS = dict(word.split("=", 1) for words in directives("run") for word in words)


class Case(sandbox.Sandbox):
    def test_holds(self):
        env = dict(SETTINGS)
        ranks = env.pop("ranks", None)
        env["OMP_NUM_THREADS"] = env.pop("threads", "2")
        flags = [word for words in directives("flags") for word in words]
        if "flang" in sandbox.ENVIRONMENT.get("TRACECC_FC", ""):
            flags = [flag for flag in flags if not flag.startswith(("-std=", "-W", "-pedantic"))]
        self.build(CASE, *flags, output="case", env=env)
        errors = self.command("./case", ranks=ranks, env=env).stderr
        trace = self.trace("case.prv")
        for what, *args, wanted in directives("expect"):
            with self.subTest(expect=" ".join([what, *args, wanted])):
                got = count(trace, errors, what, args)
                least, _, most = wanted.replace("+", "..inf").partition("..")
                self.assertTrue(float(least) <= got <= float(most or least), f"got {got}\n{errors}")


if "ranks" in SETTINGS:
    Case = sandbox.needs_mpi(Case)
if sandbox.WRAPPERS[CASE.suffix] == "tracef90":
    Case = sandbox.needs_fortran(Case)

if __name__ == "__main__":
    sandbox.main(argv=sys.argv[:1])
