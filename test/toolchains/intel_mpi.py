"""Intel MPI under tracerun. conda-forge has only its libraries, so programs take MPICH's headers."""

import sandbox

INTEL = sandbox.ROOT / "build-conda/intel"
ENV = {"I_MPI_ROOT": str(INTEL), "I_MPI_FABRICS": "shm", "I_MPI_PIN": "0", "I_MPI_HYDRA_BOOTSTRAP": "fork",
       "PATH": f"{sandbox.ENVIRONMENT['PATH']}:{INTEL}/bin"}
FORTRAN = """include 'mpif.h'
integer :: rank, got, e
call MPI_Init(e)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 5, got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, &
                  MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
call MPI_Finalize(e)
end
"""


class IntelMpi(sandbox.Sandbox):
    def build_plainly(self, compiler, source, *libraries):
        headers = self.command("pkg-config", "--cflags-only-I", "mpich").stdout.split()
        self.command(compiler, *headers, source, "-o", "app", f"-L{INTEL}/lib", f"-Wl,-rpath,{INTEL}/lib", *libraries)

    def launch(self, *words, env=None):
        return self.command(INTEL / "bin/mpiexec.hydra", "-n", 2, *words, env={**ENV, **(env or {})}).stderr

    def test_c(self):
        self.build_plainly("cc", sandbox.ROOT / "test/runtime/mpi/programs/ring.c", "-lmpi")
        self.launch("tracerun", "./app")
        self.assertEqual(len(self.trace().messages), 4)
        self.launch("tracerun", "./app", env={"TRACECC_MERGE": "0"})
        self.assertNotIn("alone", self.launch("traceprv", "merge", "app.spool", "-o", "late.prv"))
        self.assertEqual(len(self.trace("late.prv").messages), 4)

    def test_fortran(self):
        self.build_plainly("gfortran", self.write("app.f90", FORTRAN), "-lmpifort", "-lmpi")
        self.launch("tracerun", "./app")
        self.assertEqual([(message.tag, message.size) for message in self.trace().messages], [(5, 4)] * 2)


if __name__ == "__main__":
    sandbox.main()
