"""The base of the runtime's scenarios: a program and the library of faults, each built once."""

import shutil
import tempfile
from pathlib import Path

import sandbox

PROGRAMS = Path(__file__).resolve().parent / "programs"
USER_FUNCTION, CUT_SHORT = 60000019, 40000100
KILLED, STOPPED, EXITED = 1, 2, 4


class Scenario(sandbox.Sandbox):
    SOURCE = "program.c"
    kept = tempfile.TemporaryDirectory(prefix="tracecc-built-")

    def setUp(self):
        super().setUp()
        self.faults = Path(self.kept.name, "faults.so")
        program = Path(self.kept.name, self.SOURCE + ".app")
        if not self.faults.exists():
            self.command("cc", "-shared", "-fPIC", sandbox.FAULTS, "-o", self.faults)
        if not program.exists():
            self.build(PROGRAMS / self.SOURCE, "-pthread", "-lm", output=program)
        shutil.copy(program, self.folder / "app")

    def fault(self, **variables):
        return {"LD_PRELOAD": str(self.faults), **{f"FAULT_{name.upper()}": str(v) for name, v in variables.items()}}

    def count(self, region, name="app.prv"):
        return self.trace(name).entries(USER_FUNCTION, region)

    def recover(self, spool="app.spool"):
        self.assertNotIn("app.prv", self.files())
        said = self.command("traceprv", "merge", spool, "-o", "app.prv").stderr
        self.assertFalse((self.folder / spool).exists())
        return said
