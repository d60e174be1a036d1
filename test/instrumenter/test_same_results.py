"""Generated OpenMP programs print the same, built plainly and traced.

For a longer run, SEEDS=FROM:TO chooses the routines, and FLAGS replaces the options, as in FLAGS="-O2 --trace-atomics".
"""

import os
import re
import shutil
import unittest

import generator
import sandbox

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:40").split(":")))
FLAGS = os.environ.get("FLAGS", "-O0").split()
ROUTINES_IN_A_FILE = 150
ENVIRONMENT = {"OMP_NUM_THREADS": "3", "KMP_BLOCKTIME": "0", "TRACECC_OUTPUT": "app.prv"}
COMPILER_VARIABLES = ["TRACECC_CC", "TRACECC_CXX", "TRACECC_FC"]
needs_clang = unittest.skipUnless(shutil.which("clang"), "needs Clang")


class SameResults(sandbox.Sandbox):
    def build_plainly(self, seeds):
        """Returns the seeds of the routines that the compiler accepts, of which it has built `plain`."""
        text = generator.program(seeds, self.language, self.clang)
        self.write(self.source, text)
        done = self.command(self.compiler, *[flag for flag in self.flags if not flag.startswith("--trace")],
                            self.source, "-lm", "-o", "plain",
                            status=None)
        if done.returncode == 0 or not seeds:
            return seeds
        lines = text.splitlines(keepends=True)
        faulty = [int(line) for line in re.findall(rf"{self.source}:(\d+):", done.stderr)]
        refused = {int(number) for line in faulty
                   for number in re.findall(r"(?:void|subroutine) routine(\d+)", "".join(lines[:line]))[-1:]}
        self.assertTrue(refused, done.stderr)
        return self.build_plainly([seed for seed in seeds if seed not in refused])

    def outputs(self, program, seeds):
        """Returns each routine's line, or how it crashed."""
        lines = []
        while len(lines) < len(seeds):
            done = self.command(program, len(lines), status=None, env=ENVIRONMENT)
            lines += done.stdout.splitlines() + [f"crashed with status {done.returncode}: {done.stderr}"]
        return dict(zip(seeds, lines))

    def assert_some_are_split(self):
        """The wrappers leave every construct whole if the compiler refuses their first text."""
        text = next(self.folder.glob("generated.traced.*")).read_text().replace("&\n     &", "")
        self.assertTrue(re.search(r"POMP2_(For|Do)_enter\(.*regionType=parallel", text))

    def compare(self, language, compiler):
        self.language, self.compiler, self.clang = language, compiler, "clang" in compiler
        self.source = f"generated.{language}"
        self.flags = ["-fopenmp", "-w", *FLAGS] + (["-ffree-line-length-none"] if language == "f90" else [])
        self.flags += ["-fopenmp-version=51", "-ferror-limit=0", "-fno-crash-diagnostics"] if self.clang else []
        compared = 0
        for start in range(0, len(SEEDS), ROUTINES_IN_A_FILE):
            seeds = self.build_plainly(list(SEEDS[start:start + ROUTINES_IN_A_FILE]))
            self.command(sandbox.WRAPPERS["." + language], "--trace-strict", "--trace-keep", *self.flags, self.source,
                         "-lm", "-o", "traced", env=dict.fromkeys(COMPILER_VARIABLES, compiler))
            self.assert_some_are_split()
            plain, traced = self.outputs("./plain", seeds), self.outputs("./traced", seeds)
            for seed in [seed for seed in seeds if not plain[seed].startswith("crashed")]:
                compared += 1
                with self.subTest(seed=seed):
                    self.assertTrue(plain[seed] == traced[seed], "\n".join(
                        ["", generator.routine(seed, language, self.clang), plain[seed], traced[seed]]))
            self.assertTrue(self.trace().events)
        print(f"{compiler}: {compared} of {len(SEEDS)} routines compared")
        self.assertGreater(compared, len(SEEDS) * .8)

    def test_c(self):
        self.compare("c", "gcc")

    def test_cxx(self):
        self.compare("cpp", "g++")

    @sandbox.needs_fortran
    def test_fortran(self):
        self.compare("f90", "gfortran")

    @needs_clang
    def test_c_under_clang(self):
        self.compare("c", "clang")

    @needs_clang
    def test_cxx_under_clang(self):
        self.compare("cpp", "clang++")


sandbox.main()
