"""A precompiled header keeps its directives."""

import shutil
import unittest

import sandbox

COMPILERS = [compiler for compiler in ("gcc", "clang") if shutil.which(compiler)]


class Precompiled(sandbox.Sandbox):
    def setUp(self):
        super().setUp()
        self.write("include/solve.h", "#pragma once\n#include <library.h>\nstatic inline void solve(void) {\n"
                   "#pragma omp parallel\n;\nlibrary();\n}\n")
        self.write("system/library.h", "static inline void library(void) {\n#pragma omp parallel\n;\n}\n")
        self.write("main.c", "int main(void) { solve(); }\n")

    def assert_both_regions(self, program):
        self.command(program, env={"TRACECC_OUTPUT": "app.prv"})
        # The system header's region is seen through the OpenMP library.
        self.assertEqual(self.trace().events[60000001, 3], 2)
        self.assertEqual(self.trace().entries(60000018, "solve (parallel at solve.h:4)"), 2)
        (self.folder / "app.prv").unlink()

    @unittest.skipUnless(shutil.which("make"), "needs make")
    def test_cmake(self):
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(app C)
            add_executable(app main.c)
            target_include_directories(app SYSTEM PRIVATE system)
            target_precompile_headers(app PRIVATE <stdio.h> include/solve.h)""")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                env = {"CC": "tracecc", "TRACECC_CC": compiler, "TRACECC_FLAGS": "--trace-strict"}
                self.command("cmake", "-B", compiler, "-DCMAKE_C_FLAGS=-fopenmp", env=env)
                self.command("make", "-C", compiler, env=env)
                self.assert_both_regions(f"{compiler}/app")

    def test_by_hand(self):
        self.write("user.c", '#include "solve.h"\nint main(void) { solve(); }\n')
        (self.folder / "out").mkdir()
        common = ["-fopenmp", "-isystem", "system"]
        for compiler, header, words in (
                ("gcc", "include/solve.h.gch", ["-include", "include/solve.h", "main.c"]),
                ("gcc", "out/solve.h.gch", ["-Iout", "-Iinclude", "-fpch-preprocess", "user.c"]),
                ("gcc", "out/solve.h.gch", ["-Iout", "-include", "solve.h", "-fpch-preprocess", "main.c"]),
                ("gcc", "out/solve.h.gch", ["-include", "out/solve.h", "main.c"]),
                ("gcc", "out/solve.h.gch", ["-Iout", "user.c"]),
                ("clang", "include/solve.h.gch", ["-include", "include/solve.h", "main.c"]),
                ("clang", "out/solve.pch", ["-include-pch", "out/solve.pch", "main.c"])):
            if compiler not in COMPILERS:
                continue
            with self.subTest(compiler, words=words):
                env = {"TRACECC_CC": compiler}
                self.command("tracecc", *common, "-x", "c-header", "include/solve.h", "-o", header, env=env)
                self.command("tracecc", "--trace-strict", *common, *words, "-o", "app", env=env)
                self.assert_both_regions("./app")
            (self.folder / header).unlink()


sandbox.main()
