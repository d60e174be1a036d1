"""One build serves Open MPI and MPICH, and the wrappers and tracerun choose between them."""

import shutil
import unittest

import sandbox

RING = sandbox.ROOT / "test/runtime/mpi/programs/ring.c"
TITLES = {"openmpi": "Open MPI", "mpich": "the MPICH family"}
BOTH = [("openmpi", "mpich"), ("mpich", "openmpi")]
UNNAMED = {"TRACECC_MPI": ""}
PART = "#include <mpi.h>\nint part(void) { return MPI_Barrier(MPI_COMM_WORLD); }\n"
MAIN = "#include <mpi.h>\nint part(void);\nint main(void) { MPI_Init(0, 0); part(); return MPI_Finalize(); }\n"


@sandbox.needs_mpi
@unittest.skipUnless(all(shutil.which(f"mpicc.{mpi}") for mpi in TITLES), "needs Debian's Open MPI and MPICH")
class Layers(sandbox.Sandbox):
    def run_on(self, mpi, *words, env=None):
        for path in self.folder.glob("app.[pr]*"):
            path.unlink()
        return self.command(f"mpiexec.{mpi}", "-n", 2, *words, env=env)

    def assert_ring(self, mpi, *words, env=None):
        self.run_on(mpi, *words, "./app", env=env)
        self.assertEqual(len(self.trace().messages), 4)

    def test_the_wrappers_choose(self):
        for mpi, other in BOTH:
            mpicc = shutil.which(f"mpicc.{mpi}")
            self.write(f"{mpi}/mpicc", f'#!/bin/sh\nexec {mpicc} "$@"\n').chmod(0o755)
            for way, words, env in (
                    ("named", [], {"TRACECC_MPI": mpicc}),
                    ("compiler", [], {"TRACECC_CC": mpicc, "TRACECC_MPI": f"mpicc.{other}"}),
                    ("options", self.command(mpicc, "-show").stdout.split()[1:], {"TRACECC_MPI": f"mpicc.{other}"}),
                    ("path", [], {**UNNAMED, "PATH": f"{self.folder / mpi}:{sandbox.ENVIRONMENT['PATH']}"})):
                with self.subTest(mpi=mpi, way=way):
                    self.build(RING, *words, env=env)
                    self.assert_ring(mpi)

    def test_a_shared_library_decides(self):
        self.write("part.c", PART)
        self.write("main.c", MAIN)
        for mpi in TITLES:
            self.command(f"mpicc.{mpi}", "-shared", "-fPIC", "part.c", "-o", "libpart.so")
            self.build("main.c", "./libpart.so", env=UNNAMED)
            self.run_on(mpi, "./app")
            self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 2)

    def test_tracerun_and_the_merge_choose(self):
        for mpi in TITLES:
            self.command(f"mpicc.{mpi}", RING, "-o", "app")
            self.run_on(mpi, "tracerun", "./app", env={"TRACECC_MERGE": "0"})
            self.assertNotIn("alone", self.run_on(mpi, "traceprv", "merge", "app.spool").stderr)
            self.assertEqual(len(self.trace().messages), 4)

    def test_an_object_for_another_mpi_is_named(self):
        self.write("part.c", PART)
        self.write("main.c", MAIN)
        for mpi, other in BOTH:
            self.command(f"mpicc.{other}", "-c", "part.c")
            self.command("ar", "r", "libpart.a", "part.o")
            for name in "part.o", "libpart.a":
                said = self.command("tracecc", "main.c", name, "-o", "app", env={"TRACECC_MPI": f"mpicc.{mpi}"},
                                    status=1).stderr
                self.assertIn(f"{name} was compiled for {TITLES[other]}, but this link is for {TITLES[mpi]}", said)
                self.assertNotIn("app", self.files())

    def test_a_wrong_name_is_refused(self):
        said = self.command("tracecc", RING, env={"TRACECC_MPI": "no-such-mpi"}, status=1).stderr
        self.assertIn("TRACECC_MPI=no-such-mpi is neither", said)
        self.assertIn("links no MPI library", self.command("tracecc-mpi", "add", "--user", "cc", status=1,
                                                           env={"XDG_DATA_HOME": str(self.folder)}).stderr)

    def test_a_user_adds_a_layer_to_an_installation(self):
        prefix = self.folder / "prefix"
        self.command("cmake", "--install", sandbox.BUILD, "--prefix", prefix)
        for layer in prefix.glob("lib/tracecc/mpi/mpich*"):
            shutil.rmtree(layer)
        env = {"PATH": f"{prefix}/bin:{sandbox.ENVIRONMENT['PATH']}", "XDG_DATA_HOME": str(self.folder / "my data"),
               "TRACECC_MPI": "mpicc.mpich"}
        self.command("mpicc.mpich", RING, "-o", "app")
        self.assertEqual(self.run_on("mpich", "tracerun", "./app", env=env).stderr.count("tracecc-mpi add"), 1)
        self.command("tracecc-mpi", "add", "--user", "mpicc.mpich", "none", env={**env, "TRACECC_CC": "cc -O0"})
        self.assertRegex(self.command("tracecc-mpi", "list", env=env).stdout, r"mpich-[\d.]+ +mpich +c ")
        self.assert_ring("mpich", "tracerun", env=env)
        self.build(RING, env=env)
        self.assert_ring("mpich")


if __name__ == "__main__":
    sandbox.main()
