"""The base of every scenario: an empty folder in which the built commands run as a user would run them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import prv

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD_DIR", ROOT / "build"))
FAULTS = ROOT / "test/harness/faults.c"
MPICC = os.environ.get("TEST_MPICC") or shutil.which("mpicc") or "NOTFOUND"
MPIEXEC = os.environ.get("TEST_MPIEXEC", "mpiexec".join(MPICC.removesuffix("_abi").rsplit("mpicc", 1)))
WRAPPERS = {".c": "tracecc", ".cpp": "tracecxx", ".f": "tracef90", ".F": "tracef90", ".f90": "tracef90",
            ".F90": "tracef90"}
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("TRACECC_", "OMP_", "SLURM_"))},
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "TRACECC_MPI": "" if MPICC.endswith("NOTFOUND") else MPICC,
    **{f"TRACECC_{name}": os.environ[f"TEST_{name}"] for name in ("CC", "CXX", "FC") if f"TEST_{name}" in os.environ},
    "XDG_DATA_HOME": "/nonexistent",  # the user's own layers
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "passive",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",  # probing for faster networks takes longer than most tests
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "PMIX_MCA_gds": "hash",  # the shared store of PMIx 5 fails under some layouts of the address space
}

needs_mpi = unittest.skipUnless(MPICC and not MPICC.endswith("NOTFOUND"), "built without MPI")
needs_fortran = unittest.skipUnless(os.environ.get("TEST_FORTRAN", "ON") == "ON", "built without Fortran")


def tag_of(build=BUILD):
    """What tells one release's modules from another's."""
    return re.search(r"^tag=(.*)", (build / "share/tracecc/layer/build.sh").read_text(), re.M)[1]


def layer_file(name):
    """The path of a file in the layer of the MPI under test."""
    return next(path.with_name(name) for path in BUILD.glob("lib/tracecc/mpi/*/description")
                if f"compiler={MPICC}\n" in path.read_text())


class Sandbox(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tracecc-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        """Creates a file from text or bytes and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, *words, ranks=None, env=None, status=0, cwd=".", stdin="", timeout=240):
        """Runs a command, on `ranks` ranks if given, and checks its exit status unless that is None."""
        words = [str(word) for word in ([MPIEXEC, "-n", ranks] if ranks else []) + list(words)]
        done = subprocess.run(words, cwd=self.folder / cwd, env={**ENVIRONMENT, **(env or {})}, input=stdin,
                              capture_output=True, text=True, errors="replace", timeout=timeout)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{' '.join(words)}\n{done.stdout}{done.stderr}")
        return done

    def build(self, source, *flags, output="app", env=None):
        """Builds a program with the wrapper of its language."""
        wrapper = WRAPPERS[Path(source).suffix]
        return self.command(wrapper, "--trace-strict", "-O1", source, *flags, "-o", output, env=env)

    def need_perf(self, *hardware):
        """Skips the test if a program that has nothing of the tracer cannot count either."""
        self.command("cc", ROOT / "test/harness/can_count.c", "-o", "can_count")
        allowed = self.command("./can_count", *hardware, status=None).returncode == 0
        (self.folder / "can_count").unlink()
        if not allowed:
            self.skipTest("this machine does not allow these counters")

    def trace(self, name="app.prv"):
        """Reads a trace, which must break no rule."""
        self.assertTrue((self.folder / name).exists(), f"no {name} among {self.files()}")
        trace = prv.read(self.folder / name)
        self.assertEqual(dict(trace.faults), {})
        return trace

    def files(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())


def main(**options):
    """Runs the calling module's tests. The status is 77, CTest's "skipped", if none failed but one could not run."""
    result = unittest.main(exit=False, **options).result
    if "TEST_SKIP_LIST" in os.environ:
        with open(os.environ["TEST_SKIP_LIST"], "a") as listing:
            for test, reason in result.skipped:
                print(f"Skipped in {os.environ['TEST_NAME']} ({result.testsRun} tests): "
                      f"{test.id().replace('__main__.', '')}: {reason}", file=listing)
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0 if result.testsRun else 1)
