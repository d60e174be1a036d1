"""The archive on a system that has only glibc 2.28, a shell, a compiler and an MPI."""

import os
import re

import sandbox

CONDA = sandbox.ROOT / "build-conda"
SYSTEM = CONDA / "gcc/x86_64-conda-linux-gnu/sysroot"
HEAT = "/tracecc/share/doc/tracecc/examples/heat.c"
PLUG_IN = """#include <mpi.h>
int ring(void) {
    int rank, got;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    #pragma omp parallel
    got = 0;
    MPI_Sendrecv(&rank, 1, MPI_INT, !rank, 5, &got, 1, MPI_INT, !rank, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}"""
HOST = """#include <dlfcn.h>
int main(void) { return ((int (*)(void))dlsym(dlopen("./ring.so", RTLD_NOW), "ring"))(); }"""


class BareSystem(sandbox.Sandbox):
    def inside(self, script, mpi="mpich"):
        self.write("etc/passwd", f"user:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/sh\n")
        self.write("etc/hosts", "127.0.0.1 localhost\n")
        mounts = {"/lib64": SYSTEM / "lib64", "/usr/lib64": SYSTEM / "usr/lib64", "/etc": self.folder / "etc",
                  "/tracecc": sandbox.BUILD, CONDA / "gcc": CONDA / "gcc", CONDA / mpi: CONDA / mpi}
        links = {"/bin/sh": "bash", "/bin/bash": "bash", "/usr/bin/env": "env"}
        return self.command(
            "bwrap", "--tmpfs", "/tmp",  # first, since the checkout may lie there
            *(word for place, source in mounts.items() for word in ("--ro-bind", source, place)),
            *(word for place, name in links.items() for word in ("--symlink", CONDA / "gcc/bin" / name, place)),
            "--bind", self.folder, "/job", "--chdir", "/job", "--dev", "/dev", "--proc", "/proc",
            "--ro-bind", "/sys", "/sys", "--unshare-pid", "--unshare-uts", "--hostname", "localhost",
            "--die-with-parent", "--setenv", "PATH", f"/tracecc/bin:{CONDA}/{mpi}/bin:{CONDA}/gcc/bin",
            "--setenv", "HOME", "/tmp", "--unsetenv", "TRACECC_MPI", "/bin/sh", "-ec", script)

    def test_the_system_is_old(self):
        self.write("version.c", "int puts(const char *); const char *gnu_get_libc_version(void);\n"
                                "int main(void) { puts(gnu_get_libc_version()); }")
        self.assertEqual(self.inside("cc version.c; ./a.out").stdout, "2.28\n")

    def test_the_main_job(self):
        for mpi in "mpich", "openmpi":
            with self.subTest(mpi):
                self.inside(f"tracecc -fopenmp -O2 -g {HEAT} -o app -lm; TRACECC_OUTPUT=app.prv "
                            "TRACECC_CALLERS=1 TRACECC_SAMPLING=1ms TRACECC_RECORD=+io,+rusage "
                            "mpiexec -n 2 ./app 3; traceprv report app.prv; "
                            f"traceprv export --format otf2 app.prv -o {mpi}.otf2", mpi)
                trace = self.trace()
                self.assertEqual([trace.threads, trace.entries(60000019, "step"), len(trace.messages)], [[2, 2], 6, 6])
                self.assertGreater(trace.entries(70000001, "exchange_edges") + trace.entries(70000001, "main"), 30)
                self.assertIn("app.html", self.files())
                self.assertEqual(self.command("otf2-print", f"{mpi}.otf2/traces.otf2").stdout.count("MPI_ISEND "), 6)

    def test_a_traced_program_needs_no_further_library(self):
        listing = self.inside(f"tracecc -fopenmp {HEAT} -o app -lm; mpicc -fopenmp {HEAT} -o plain -lm").stdout
        traced, plain = (set(re.findall(r"NEEDED.*\[(lib\w+)", self.command("readelf", "-d", name).stdout))
                         for name in ("app", "plain"))
        self.assertLessEqual(traced - plain, {"libdl", "libpthread"}, listing)

    def test_tracerun_and_a_plug_in(self):
        self.write("ring.c", PLUG_IN)
        self.write("host.c", HOST)
        self.write("extrae.xml", '<trace enabled="yes"><mpi enabled="yes"/></trace>')
        self.inside("cc host.c -o app -ldl; "
                    f"mpicc -fopenmp -shared -fPIC ring.c -o ring.so -Wl,-rpath,{CONDA}/mpich/lib; "
                    "TRACECC_OUTPUT=plain.prv mpiexec -n 2 tracerun --config extrae.xml ./app; "
                    "tracecc -fopenmp -shared -fPIC ring.c -o ring.so; TRACECC_MERGE=0 mpiexec -n 2 ./app; "
                    "mpiexec -n 2 traceprv merge app.spool")
        self.assertEqual([len(self.trace(name).messages) for name in ("plain.prv", "app.prv")], [2, 2])
        self.assertEqual(self.trace().threads, [2, 2])

    def test_fortran_and_the_merge_at_exit(self):
        self.write("app.f90", "use tracecc\ncall tracecc_begin('work')\ncall tracecc_end('work')\nend\n")
        self.inside("tracef90 app.f90 -o app; ./app")
        self.assertEqual(self.trace().entries(60000019, "work"), 1)

    def test_each_library_has_its_licence(self):
        licences = sandbox.BUILD / "share/doc/tracecc/licences"
        self.assertRegex((licences / "README").read_text(), r"libglib .*LGPL(.|\n)*libdeflate")
        for folder in filter(os.path.isdir, licences.iterdir()):
            self.assertTrue(any(folder.glob("licenses/*")) or (folder / "copyright").exists(), folder)


if __name__ == "__main__":
    sandbox.main()
