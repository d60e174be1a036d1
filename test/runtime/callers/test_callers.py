"""Addresses of code get the right function, file and line, or none."""

import os
import shutil

import prv
import sandbox
from measuring import PROGRAMS, Measuring, labels, marks

CALLER, LINE, ALLREDUCE = 70000000, 80000000, (50000002, 10)


@sandbox.needs_mpi
class Callers(Measuring):
    def setUp(self):
        super().setUp()
        self.need_symbols()

    def stacks(self, trace, depth):
        """The functions and lines at each MPI_Allreduce of the first rank."""
        events = trace.timeline[1, 1]
        lines = [{kind: value for when, kind, value in events if when == time}
                 for time, *call in events if tuple(call) == ALLREDUCE]
        self.assertTrue(all(CALLER + depth + 1 not in line for line in lines))
        return [[(trace.value_labels[CALLER + level][line[CALLER + level]],
                  trace.value_labels[LINE + level][line[LINE + level]].split(" [")[0])
                 for level in range(1, depth + 1)] for line in lines]

    def check(self, source, names, depth=3, ranks=1):
        trace = self.record(ranks=ranks, CALLERS=depth)
        lines = marks("callers.f90" if source.endswith(".f90") else "callers.c")
        stack = [(name, f"{lines[mark]} ({source})") for name, mark in zip(names, ("reduce", "step", "main"))]
        self.assertEqual(self.stacks(trace, depth), [stack[:depth]] * 3)
        return trace

    def test_c(self):
        self.build(PROGRAMS / "callers.c", "-O2", "-g")
        trace = self.check("callers.c", ["reduce", "step", "main"], ranks=2)
        self.assertEqual(labels(trace, CALLER + 1), {"reduce": 6, "main": 4})
        self.assertEqual([trace.type_labels[kind] for kind in (CALLER + 1, CALLER + 3, LINE + 2)],
                         ["Caller at level 1", "Caller at level 3", "Caller line at level 2"])
        self.check("callers.c", ["reduce"], depth=1)

    def test_cxx(self):
        source = self.write("callers.cpp", (PROGRAMS / "callers.c").read_text())
        for compiler in filter(shutil.which, ["g++", "clang++"]):
            with self.subTest(compiler):
                self.build(source, "-O2", "-g", "-no-pie", "-DOMPI_SKIP_MPICXX", env={"TRACECC_CXX": compiler})
                self.check("callers.cpp", ["solver::reduce", "solver::step", "main"])

    @sandbox.needs_fortran
    def test_fortran(self):
        for optimization in "-O0", "-O3":
            self.build(PROGRAMS / "callers.f90", optimization, "-g")
            self.check("callers.f90", ["solver::reduce", "step", "callers"])
        self.build(PROGRAMS / "callers.f90", "-O0")
        self.assertEqual(self.stacks(self.record(ranks=1, CALLERS=2), 2),
                         [[("solver::reduce", "Unresolved"), ("step", "Unresolved")]] * 3)

    def test_a_separate_debug_file_is_used_only_if_it_is_the_programs(self):
        self.build(PROGRAMS / "callers.c", "-O2", "-g")
        self.command("objcopy", "--only-keep-debug", "app", "app.debug")
        self.command("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.check("callers.c", ["reduce", "step", "main"])
        self.build(PROGRAMS / "callers.c", "-O0", "-g", output="app.debug")
        self.assertEqual(self.stacks(self.record(ranks=1, CALLERS=1), 1), [[("Unresolved (app)", "Unresolved")]] * 3)

    def test_deep_recursion_is_cut_at_the_depth(self):
        self.build(self.write("deep.c", """
            #include <mpi.h>
            static void down(int n) { if (n) down(n - 1); else MPI_Allreduce(MPI_IN_PLACE, &n, 1, MPI_INT, MPI_SUM,
                                                                             MPI_COMM_WORLD); }
            int main(void) { MPI_Init(0, 0); down(500); MPI_Finalize(); }"""), "-O0")
        self.assertEqual(self.stacks(self.record(ranks=1, CALLERS=64), 64), [[("down", "Unresolved")] * 64])


class Binaries(Measuring):
    def setUp(self):
        super().setUp()
        self.need_symbols()

    def library(self, function, *flags, output=None):
        source = self.write(f"{function}.c", f"\nstatic void {function}()\n{{}}\nvoid run() {{ {function}(); }}")
        self.command("cc", "-g", "-shared", "-fPIC", "-finstrument-functions", *flags, source, "-o",
                     output or f"lib{function}.so")

    def host(self, *libraries, **settings):
        self.build(PROGRAMS / "host.c", "-g", "-finstrument-functions")
        return self.command("./app", *libraries, env={f"TRACECC_{name}": value for name, value in settings.items()})

    def test_libraries_that_take_turns_at_one_address(self):
        for flags in [], ["-Wl,--build-id=none"]:
            self.library("aaaa", *flags)
            self.library("bbbb", *flags)
            self.host("./libaaaa.so", "./libbbbb.so", "./libaaaa.so", OUTPUT="app.prv")
            trace = self.trace()
            self.assertEqual(labels(trace, prv.USER_FUNCTION), {"main": 1, "run": 3, "aaaa": 2, "bbbb": 1})
            self.assertIn(f"2 (bbbb.c) [2 ({self.folder}/bbbb.c)]", labels(trace, prv.USER_FUNCTION + 100))

    def test_a_binary_that_changed_or_is_gone_gives_no_name(self):
        self.library("aaaa")
        self.library("bbbb", "-Wl,--build-id=none")
        self.library("cccc")
        self.library("dddd", "-Wl,--build-id")
        self.host(*(f"./lib{letter * 4}.so" for letter in "abcd"), MERGE="0")
        self.library("wrong", output="libaaaa.so")
        self.library("wrong", "-Wl,--build-id=none", output="libbbbb.so")
        (self.folder / "libcccc.so").unlink()
        os.utime(self.folder / "libdddd.so", (0, 0))
        said = self.command("traceprv", "merge", "app.spool").stderr
        self.assertRegex(said, "libaaaa.so .* has changed.*\n.*libbbbb.so .* has changed.*\n.*libcccc.so .* is gone")
        trace = self.trace()
        self.assertEqual(labels(trace, prv.USER_FUNCTION), {"main": 1, "run": 1, "dddd": 1, "Unresolved": 6})
        self.assertEqual(trace.events[prv.USER_FUNCTION, 1], 6)

    def test_a_program_that_is_rebuilt_while_it_runs_keeps_its_names(self):
        self.build(self.write("app.c", """
            #include <stdio.h>
            static int replace(void) { return rename("other", "app"); }
            int main(void) { return replace(); }"""), "-finstrument-functions")
        self.command("cp", "/bin/true", "other")
        self.assertEqual(labels(self.record(), prv.USER_FUNCTION), {"main": 1, "replace": 1})

    def test_no_debuginfod_client_is_loaded(self):
        self.library("aaaa", "-g0")
        self.host("./libaaaa.so", MERGE="0")
        loaded = self.command("traceprv", "merge", "app.spool",
                              env={"LD_DEBUG": "files", "DEBUGINFOD_URLS": self.folder.as_uri(),
                                   "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache")}).stderr
        self.assertIn("libdw", loaded)
        self.assertNotIn("libdebuginfod", loaded)


sandbox.main()
