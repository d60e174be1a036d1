"""Jobs that are not one traced program: spawned, partly traced, with a PMPI tool, or not rebuilt."""

import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox, traffic

RING = {(0, 1, 7, 4): 1, (1, 0, 7, 4): 1, (0, 1, 7, 8): 1, (1, 0, 7, 8): 1}
TOOL = """#include <mpi.h>
#include <stdio.h>
int MPI_Comm_size(MPI_Comm comm, int *size) { puts("tool"); return PMPI_Comm_size(comm, size); }
int MPI_Finalize(void) { return PMPI_Finalize(); }
#ifdef INIT
int MPI_Init(int *argc, char ***argv) { return PMPI_Init(argc, argv); }
#endif
"""


class Jobs(MpiSandbox):
    def merged(self):
        self.command("traceprv", "merge", "app.spool", "-o", "app.prv")
        return self.trace()

    def test_spawned_processes_get_a_trace_of_their_own(self):
        self.build_plainly("spawn.c")
        if self.command("./plain", ranks=2, status=None).returncode:
            self.skipTest("this MPI cannot spawn here")
        self.build(PROGRAMS / "spawn.c")
        self.command("./app", ranks=2)
        traces = [self.trace(path.name) for path in self.folder.glob("*.prv")]
        self.assertCountEqual([traffic(trace) for trace in traces], [{(0, 1, 0, 4): 1}, {(0, 1, 1, 4): 1}])

    def test_solo_beside_an_untraced_program(self):
        self.build(PROGRAMS / "ring.c")
        self.build_plainly("ring.c")
        self.command("./app", ":", "-n", 1, "./plain", ranks=2, env={"TRACECC_SOLO": "1"})
        self.assertIn("unmatched", self.command("traceprv", "merge", "app.spool", "-o", "app.prv").stderr)
        self.assertEqual(traffic(sandbox.prv.read(self.folder / "app.prv")), {(0, 1, 7, 4): 1, (0, 1, 7, 8): 1})

    def test_a_program_may_define_mpi_functions(self):
        done, trace = self.traced("ring.c", flags=[self.write("tool.c", TOOL)])
        self.assertEqual(done.stdout.count("tool"), 2)
        self.assertEqual(traffic(trace), RING)

    def test_a_program_may_define_mpi_init(self):
        _, trace = self.traced("ring.c", flags=["-DINIT", self.write("tool.c", TOOL)])
        self.assertEqual(traffic(trace), RING)

    def test_a_program_may_start_mpi_by_its_profiling_name(self):
        self.build(PROGRAMS / "ring.c", "-DMPI_Init=PMPI_Init")
        self.assertIn("traceprv merge", self.command("./app", ranks=2).stderr)
        self.assertEqual(traffic(self.merged()), RING)

    def test_two_solo_runs_are_told_apart(self):
        self.build(PROGRAMS / "ring.c")
        for _ in range(2):
            self.command("./app", ranks=2, env={"TRACECC_SOLO": "1"})
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual([traffic(self.trace(name)) for name in ("app.prv", "app.1.prv")], [RING, RING])

    def test_a_c_program_does_not_need_fortran(self):
        self.build(PROGRAMS / "ring.c")
        self.assertNotRegex(self.command("ldd", "./app").stdout, "fort|mpifh|usempi")

    def test_a_rank_that_records_nothing_hangs_nobody(self):
        self.build(PROGRAMS / "ring.c")
        for setting in "TRACECC_MODE=off", "TRACECC_RECORD=-mpi":
            with self.subTest(setting):
                self.command("./app", ":", "-n", 1, "env", setting, "./app", ranks=1, env={"TRACECC_OUTPUT": "app.prv"})
                trace = sandbox.prv.read(self.folder / "app.prv")
                self.assertEqual(trace.entries(50000001, "MPI_Sendrecv"), 2)


if __name__ == "__main__":
    sandbox.main()
