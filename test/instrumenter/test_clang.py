"""Clang with libomp, whose untied tasks really move, and linkers other than the usual one."""

import shutil
import sys
import unittest

import prv
import sandbox

CLANG = {"TRACECC_CC": "clang", "TRACECC_CXX": "clang++"}
CASES = sandbox.ROOT / "test/cases/openmp"
MOVING = """#include <omp.h>
int main(void) {
    int moves = 0;
#pragma omp parallel num_threads(4)
#pragma omp single
    for (int i = 0; i < 200; i++) {
#pragma omp task untied shared(moves)
        {
#pragma pomp inst begin(moving)
            int first = omp_get_thread_num();
            for (int j = 0; j < 10; j++) {
#pragma omp task
                for (volatile int k = 0; k < 2000; k++)
                    ;
#pragma omp taskyield
            }
#pragma omp taskwait
#pragma omp atomic
            moves += first != omp_get_thread_num();
#pragma pomp inst end(moving)
        }
    }
    return 0;
}
"""


@unittest.skipUnless(shutil.which("clang"), "needs Clang")
class Clang(sandbox.Sandbox):
    def test_the_cases_whose_directives_clang_knows(self):
        for name in ("cancel.c", "cancel_kinds.c", "device_code.c", "early_exit.cpp", "macro_pragma.c",
                     "own_barrier.c", "region_exits.c",
                     "taskloop_tasks.cpp", "text_is_not_a_directive.cpp", "unbraced.c", "untraced_team.c",
                     "league.c", "computed_goto.c"):
            with self.subTest(name):
                self.command(sys.executable, "-B", sandbox.ROOT / "test/harness/run_case.py", CASES / name,
                             env={"TEST_CC": "clang", "TEST_CXX": "clang++"})

    def test_an_untied_task_keeps_its_open_region(self):
        self.build(self.write("moving.c", MOVING), "-fopenmp", env=CLANG)
        self.assertNotIn("ignored", self.command("./app").stderr)
        self.assertGreaterEqual(self.trace().entries(prv.USER_FUNCTION, "moving"), 200)

    def test_no_step_draws_a_warning_about_unused_arguments(self):
        self.write("empty.s", '.section .note.GNU-stack,"",@progbits\n')
        done = self.build(CASES / "unbraced.c", "-fopenmp", "-Werror", "-I.", "-DX", "-mllvm",
                          "-inline-threshold=9", "-lm",
                          "-rdynamic", "-g3", env=CLANG)
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.command("tracecc", "-Werror", "-c", "empty.s", env=CLANG).stderr, "")

    def test_coverage_and_split_debug_information_in_one_step(self):
        self.build(CASES / "unbraced.c", "-fopenmp", "--coverage", "-g", "-gsplit-dwarf", env=CLANG)
        self.command("./app")
        self.assertLessEqual({"unbraced.gcno", "unbraced.gcda", "unbraced.dwo"}, set(self.files()))


class Linkers(sandbox.Sandbox):
    def test_taskloops_link(self):
        for flags in ["-flto"], ["-fuse-ld=gold"], ["-static"]:
            with self.subTest(flags):
                self.build(CASES / "combined.c", "-fopenmp", "-g3", *flags)
                self.command("./app", env={"TRACECC_OUTPUT": "app.prv"})
                self.assertEqual(self.trace().entries(60000023, "main (taskloop at combined.c:17)"), 8)

    def test_a_constructs_own_barrier_links(self):
        self.command("tracecc", "-fopenmp", "-shared", "-fPIC", "-Wl,-z,defs", CASES / "own_barrier.c", "-o", "libo.so")
        for words, barriers in (([CASES / "own_barrier.c", "-static"], 8), ([CASES / "own_barrier.c", "-flto"], 8),
                                (["./libo.so"], 8)):
            with self.subTest(words):
                self.command("tracecc", "-fopenmp", *words, "-o", "app")
                self.command("./app", env={"TRACECC_OUTPUT": "app.prv"})
                self.assertEqual(self.trace().events[60000005, 1], barriers)


sandbox.main()
