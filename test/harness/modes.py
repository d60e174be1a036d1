"""What the scenarios of functions and modes share."""

import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import sandbox

PROGRAMS = sandbox.ROOT / "test/runtime/core/modes/programs"
USER_FUNCTION, TRACING_MODE = 60000019, 40000018
MPI_TIME = 54000009
RUNNING = 1
MS = 1_000_000
PROFILE, BURST = {"TRACECC_MODE": "profile"}, {"TRACECC_MODE": "burst", "TRACECC_BURST": "15ms"}


def totals(trace):
    """The sum of each type's values."""
    sums = Counter()
    for (event_type, value), count in trace.events.items():
        sums[event_type] += value * count
    return sums


def bursts(trace, row):
    return [(begin, end) for begin, end, state in trace.states[row] if state == RUNNING]


def by_name(rows):
    return {row["name"].split("::")[-1].split("(")[0]: row for row in rows}


class Modes(sandbox.Sandbox):
    kept = tempfile.TemporaryDirectory(prefix="tracecc-built-")

    def use(self, source, *flags):
        """Puts a program, built once, in the folder as app."""
        program = Path(self.kept.name, source + "".join(flags))
        if not program.exists():
            self.build(PROGRAMS / source, "-g", "-J" + self.kept.name if source.endswith("f90") else "-pthread",
                       *flags, output=program)
        shutil.copy(program, self.folder / "app")

    def work(self, *actions, env=None, **options):
        self.use("work.c", "-fopenmp", "--trace-functions=all")
        return self.command("./app", *actions, env=env, **options)

    def profile(self, name="app.profile.json"):
        return json.loads((self.folder / name).read_text())

    def profile_of_trace(self, name="app.prv"):
        self.trace(name)
        return json.loads(self.command("traceprv", "profile", name, "--format", "json").stdout)

    def functions(self, name="app.prv"):
        return by_name(self.profile_of_trace(name)["functions"])
