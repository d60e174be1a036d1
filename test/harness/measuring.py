"""What the tests of counters, callers, sampling and placement share."""

import re
from collections import Counter

import prv
import sandbox

PROGRAMS = sandbox.ROOT / "test/runtime/programs"
# perf::PAGE-FAULTS and perf::TASK-CLOCK: 44000000 and the last six digits of the name's MurmurHash2.
FAULTS, CLOCK = 44731460, 44838979
COUNTER_SET = 41999999


def marks(name):
    """The line of each "mark: NAME" in a program."""
    return {found[1]: number for number, line in enumerate((PROGRAMS / name).read_text().split("\n"), 1)
            if (found := re.search(r"mark: (\w+)", line))}


def values(trace, row, event_type):
    return [value for _, kind, value in trace.timeline[row] if kind == event_type]


def labels(trace, event_type):
    """Counts the events of a type by their label."""
    return sum((Counter({trace.value_labels[kind][value]: count}) for (kind, value), count in trace.events.items()
                if kind == event_type and value), Counter())


def by_region(trace, row, counter):
    """Sums a counter by the innermost region of the interval that ends at each reading."""
    sums, stack, before, now = Counter(), [None], None, None
    for time, kind, value in trace.timeline[row]:
        if time != now:
            before, now = stack[-1], time
        if kind == counter:
            sums[before] += value
        elif kind == prv.USER_FUNCTION and value:
            stack.append(trace.value_labels[kind][value])
        elif kind == prv.USER_FUNCTION:
            stack.pop()
    return sums


def by_state(trace, row, counter):
    """Likewise by state."""
    sums, states, index = Counter(), trace.states[row], 0
    for time, kind, value in trace.timeline[row]:
        while index + 1 < len(states) and states[index][1] < time:
            index += 1
        if kind == counter:
            sums[states[index][2] if states[index][0] < time <= states[index][1] else 0] += value
    return sums


def notes(trace, start):
    return [note.removeprefix("# tracecc: ") for note in trace.comments if note.startswith("# tracecc: " + start)]


class Measuring(sandbox.Sandbox):
    def tool(self, name):
        """Builds one of the programs without the tracer."""
        self.command("cc", PROGRAMS / f"{name}.c", "-o", name)
        return f"./{name}"

    def need_symbols(self):
        if not (sandbox.BUILD / "lib/libtracecc-symbols.so").exists():
            self.skipTest("built without libdw")

    def need_papi(self):
        """Returns the environment in which PAPI counts the kernel's events, whatever the CPU."""
        self.need_perf()
        if b"PAPI_read" not in (sandbox.BUILD / "lib/libtracecc-counters.so").read_bytes():
            self.skipTest("built without PAPI")
        self.command("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", sandbox.ROOT / "bench/any_cpu.c", "-o", "any_cpu.so",
                     "-Wl,--no-as-needed", "-lpfm")
        return {"LD_PRELOAD": str(self.folder / "any_cpu.so")}

    def record(self, *words, ranks=None, env=None, said=(), **settings):
        """Runs a program with TRACECC_ settings. Besides "wrote", it must say just the given lines."""
        settings = {f"TRACECC_{name}": str(value) for name, value in {"OUTPUT": "app.prv", **settings}.items()}
        lines = self.command(*words or ["./app"], ranks=ranks, env={**settings, **(env or {})}).stderr.splitlines()
        lines.remove(next(line for line in lines if line.startswith("tracecc: wrote app.prv")))
        self.assertEqual(len(lines), len(said), lines)
        for line, pattern in zip(lines, said):
            self.assertRegex(line, pattern)
        return self.trace()

    def assertBetween(self, value, least, most):
        self.assertTrue(least <= value <= most, f"{value} is not from {least} to {most}")
