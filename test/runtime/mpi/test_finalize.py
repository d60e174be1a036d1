"""The end of an MPI job: the program's results, MPI_Finalize from a library, and a hang."""

import sandbox

RESULT_C = """
#include <fenv.h>
#include <mpi.h>
#include <stdio.h>
int main(void) {
    MPI_Init(0, 0);
    feclearexcept(FE_ALL_EXCEPT);
    for (int i = 0, found; i < 1000; i++)
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    fputs("the answer\\n", fopen("result.txt", "w"));
    MPI_Finalize();
    return fetestexcept(FE_ALL_EXCEPT);
}
"""
RESULT_FORTRAN = """
use mpi
call MPI_Init(i)
open(10, file='result.txt')
write(10, '(a)') 'the answer'
call MPI_Finalize(i)
end
"""
RESULT_CXX = """
#include <fcntl.h>
#include <iostream>
#include <mpi.h>
#include <unistd.h>
int main() {
    std::ios::sync_with_stdio(false);
    MPI_Init(0, 0);
    dup2(creat("result.txt", 0666), 1);
#pragma omp parallel num_threads(2)
#pragma omp single
    std::cout << "the answer\\n";
    MPI_Finalize();
}
"""
# Plainly the process is gone long before the thread could see the merge's file.
FINALIZE_IN_EXIT = """
#include <glob.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static void *watch(void *unused) {
    for (glob_t found; glob("*.part", 0, 0, &found);)
        usleep(1000);
    _exit(1);
}
static void end(void) { MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }
int main(void) {
    int rank;
    atexit(end);
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        pthread_create(&(pthread_t){0}, 0, watch, 0);
}
"""
LIBRARY = """
#include <mpi.h>
__attribute__((destructor)) static void end(void) { MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }
void start(void) { MPI_Init(0, 0); }
"""
HANG = """
#include <mpi.h>
#include <unistd.h>
int main(void) {
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        alarm(2);
        MPI_Recv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    pause();
}
"""


@sandbox.needs_mpi
class Finalize(sandbox.Sandbox):
    def survives_a_kill_in_the_merge(self, source, *flags):
        self.command("cc", "-shared", "-fPIC", sandbox.FAULTS, "-o", "faults.so")
        self.build(source, "-lm", *flags)
        done = self.command("env", f"LD_PRELOAD={self.folder}/faults.so", "FAULT_FILES=.prv.part", "FAULT_KILL=0",
                            "./app", ranks=1, status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual((self.folder / "result.txt").read_text(), "the answer\n")

    def test_streams_are_flushed_before_the_merge(self):
        self.survives_a_kill_in_the_merge(self.write("app.c", RESULT_C))

    def test_an_unsynchronised_cout_is_flushed_before_the_merge(self):
        self.survives_a_kill_in_the_merge(self.write("app.cpp", RESULT_CXX), "-fopenmp")

    def test_threads_do_not_run_during_a_merge_within_exit(self):
        self.command("cc", "-shared", "-fPIC", sandbox.FAULTS, "-o", "faults.so")
        self.build(self.write("app.c", FINALIZE_IN_EXIT), "-pthread")
        done = self.command("env", f"LD_PRELOAD={self.folder}/faults.so", "FAULT_FILES=.prv.part", "FAULT_DELAY=100000",
                            "./app", ranks=3)
        self.assertRegex(done.stderr, r"\Atracecc: wrote ")
        self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 3)
        self.assertFalse((self.folder / "app.spool").exists())

    @sandbox.needs_fortran
    def test_units_are_flushed_before_the_merge(self):
        self.survives_a_kill_in_the_merge(self.write("app.f90", RESULT_FORTRAN))

    def test_no_floating_point_flag_is_raised(self):
        self.build(self.write("app.c", RESULT_C), "-lm")
        self.command(sandbox.MPICC, "app.c", "-lm", "-o", "plain")
        flags = self.command("./plain", ranks=2, status=None).returncode  # MPICH itself raises "inexact"
        for mode in "trace", "profile":
            self.command("./app", ranks=2, env={"TRACECC_MODE": mode}, status=flags)

    def test_finalize_in_a_librarys_destructor(self):
        self.build(self.write("library.c", LIBRARY), "-shared", "-fPIC", output="libend.so")
        self.build(self.write("app.c", "void start(void); int main(void) { start(); }"), self.folder / "libend.so")
        self.assertRegex(self.command("./app", ranks=2).stderr, r"\Atracecc: wrote [^\n]*\n\Z")
        self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 2)

    def test_a_hang_has_its_true_length(self):
        self.build(self.write("app.c", HANG))
        self.assertNotEqual(self.command("./app", ranks=2, status=None).returncode, 0)
        self.command("traceprv", "merge", "app.spool")
        self.assertGreater(self.trace().state_time[1, 1, 3], 1_500_000_000)


if __name__ == "__main__":
    sandbox.main()
