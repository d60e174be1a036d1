"""CC=tracecc is all that a build system needs."""

import shutil
import unittest

import sandbox
from sandbox import needs_fortran, needs_mpi

WRAPPERS = {"CC": "tracecc", "CXX": "tracecxx", "FC": "tracef90", "TRACECC_FLAGS": "--trace-strict"}


def needs(*programs):
    return unittest.skipUnless(all(map(shutil.which, programs)), f"needs {' and '.join(programs)}")


class BuildSystems(sandbox.Sandbox):
    def setUp(self):
        super().setUp()
        self.write("work.c", "void work(void)\n{\n#pragma omp parallel\n;\n}\n")
        self.write("main.c", "void work(void);\nint main(void)\n{\n#pragma omp parallel\n;\nwork();\n}\n")

    def run_all(self, *commands, env=None):
        return [self.command(*command.split(), env={**WRAPPERS, **(env or {})}) for command in commands]

    def assert_traced(self, program, regions=2, **options):
        self.command(program, env={"TRACECC_OUTPUT": "app.prv"}, **options)
        self.assertEqual(self.trace().events[60000001, 3], regions)

    @needs("make", "ccache")
    def test_make_with_ccache(self):
        self.write("Makefile", "CFLAGS = -fopenmp -MMD\napp: main.o work.o\n\t$(CC) -fopenmp $^ -o $@\n")
        env = {"CC": "ccache tracecc", "CCACHE_DIR": str(self.folder / "cache")}
        *_, statistics = self.run_all("make -j2", "make -j2 -B", "ccache --print-stats", env=env)
        self.assertIn("direct_cache_hit\t2", statistics.stdout)
        self.assertEqual(self.files(), "Makefile app cache main.c main.d main.o work.c work.d work.o".split())
        self.assert_traced("./app")

    @needs_mpi
    @needs_fortran
    @needs("ninja")
    def test_cmake_with_ninja(self):
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(app C Fortran)
            find_package(MPI REQUIRED COMPONENTS Fortran)
            find_package(OpenMP REQUIRED)
            add_library(work SHARED work.c)
            target_link_libraries(work PRIVATE OpenMP::OpenMP_C)
            add_executable(app main.f90 steps.f90)
            target_link_libraries(app work MPI::MPI_Fortran OpenMP::OpenMP_Fortran)""")
        self.write("steps.f90", "module steps\ninterface\nsubroutine work() bind(c)\nend subroutine\nend interface\n"
                   "contains\nsubroutine step\n!$omp parallel\n!$omp end parallel\ncall work\nend subroutine\nend\n")
        self.write("main.f90", "use mpi\nuse steps\ncall mpi_init(i)\ncall step\ncall mpi_finalize(i)\nend\n")
        self.run_all("cmake -B out -G Ninja", "ninja -C out -j2")
        self.assertEqual(list(self.folder.rglob("*.prv")), [])
        self.assert_traced("out/app", ranks=1)
        self.assertEqual(self.trace().entries(50000003, "MPI_Init"), 1)

    @needs("make")
    def test_cmake_with_makefiles_and_a_precompiled_header(self):
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(app C)
            add_executable(app main.c work.c)
            target_precompile_headers(app PRIVATE <stdio.h>)""")
        self.run_all("cmake -B out -DCMAKE_C_FLAGS=-fopenmp", "make -C out -j2")
        self.assert_traced("out/app")

    @needs("meson", "ninja")
    def test_meson(self):
        self.write("meson.build", """project('app', 'c')
            openmp = dependency('openmp')
            executable('app', 'main.c', dependencies: openmp,
                       link_with: library('work', 'work.c', dependencies: openmp))""")
        self.run_all("meson setup out", "ninja -C out -j2")
        self.assert_traced("out/app")

    @needs("autoreconf", "automake", "libtoolize", "make")
    def test_autotools_with_libtool(self):
        self.write("configure.ac", "AC_INIT([app], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_OPENMP\nLT_INIT\n"
                   "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
        self.write("Makefile.am", "AM_CFLAGS = $(OPENMP_CFLAGS)\nlib_LTLIBRARIES = libwork.la\n"
                   "libwork_la_SOURCES = work.c\n"
                   "bin_PROGRAMS = app\napp_SOURCES = main.c\napp_LDADD = libwork.la\n")
        self.run_all("autoreconf -i", "./configure", "make -j2")
        self.assertEqual([name for name in self.files() if name.startswith("conftest")], [])
        self.assert_traced("./app")


sandbox.main()
