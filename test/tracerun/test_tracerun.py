"""tracerun: what it passes on, whom it traces, and what it says that it cannot see."""

import json
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import prv
import sandbox

IO = {"TRACECC_RECORD": "+io"}
PYTHON = "/usr/bin/python3"
RING = """
    #include <mpi.h>
    #include <stdio.h>
    int ring(void) {
        int rank, got;
        MPI_Init(0, 0);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Sendrecv(&rank, 1, MPI_INT, !rank, 5, &got, 1, MPI_INT, !rank, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Finalize();
        return got == rank;
    }
    int main(void) { return ring(); }"""
CLOSER = "#include <unistd.h>\nint main(void) { return !close(1000); }"


def has_mpi4py():
    """Debian's is for Open MPI."""
    return ("mpich" not in sandbox.MPICC and Path(PYTHON).exists()
            and subprocess.run([PYTHON, "-c", "import mpi4py"], capture_output=True).returncode == 0)


class Base(sandbox.Sandbox):
    def plain(self, source, *flags, compiler="cc", name="app.c", output="app"):
        self.command(compiler, "-O1", self.write(name, source), *flags, "-o", output)

    def traces(self):
        return [name for name in self.files() if name.endswith((".prv", ".spool"))]

    def assert_ring(self, name="app.prv"):
        trace = self.trace(name)
        self.assertEqual(sorted((m.source, m.dest, m.tag, m.size) for m in trace.messages),
                         [(0, 1, 5, 4), (1, 0, 5, 4)])
        self.assertEqual(trace.entries(50000001, "MPI_Sendrecv"), 2)
        self.assertEqual(self.traces(), [name])


class PassingOn(Base):
    def test_arguments_input_environment_and_status(self):
        self.plain("""
            #include <stdio.h>
            extern char **environ;
            int main(int argc, char **argv) {
                for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
                for (char **variable = environ; *variable; variable++) puts(*variable);
                return getchar() - '0';
            }""")
        words = ["./app", "--help", "", "a b", "--config"]
        for env in {}, {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "detect_leaks=0"}:
            self.assertEqual(self.command("tracerun", *words, stdin="7", status=7, env=env).stdout,
                             self.command(*words, stdin="7", status=7, env=env).stdout)

    def test_a_signal_reaches_the_program_and_its_events_are_kept(self):
        self.plain('#include <unistd.h>\nint main(void) { close(1000); return write(1, "\\n", 1) + pause(); }')
        with subprocess.Popen(["tracerun", "./app"], cwd=self.folder, env={**sandbox.ENVIRONMENT, **IO},
                              stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.command("traceprv", "merge", "app.spool", "-o", "app.prv")
        self.assertEqual(self.trace().entries(40000004, "close()"), 1)

    def test_no_message_goes_into_a_file_that_took_the_place_of_stderr(self):
        self.command("cc", "-o", "app", self.write("app.c", """
            #include <stdio.h>
            int main(void) { fclose(stderr); return fputs("data", fopen("data", "w")) < 0; }"""))
        self.command("tracerun", "./app")
        self.trace()
        self.assertEqual((self.folder / "data").read_text(), "data")

    def test_wrong_use(self):
        self.write("text", "")
        for words, status, said in [([], 2, "no program"), (["--nonsense", "true"], 2, "--nonsense"),
                                    (["--config"], 2, "--config"), (["./absent"], 127, "./absent: No such file"),
                                    (["./text"], 126, "Permission denied")]:
            self.assertIn(said, self.command("tracerun", *words, status=status).stderr)
        self.assertIn("--print-settings", self.command("tracerun", "--help").stdout)
        self.assertRegex(self.command("tracerun", "--version").stdout, r"^tracerun \d")

    def test_a_prefix_with_a_blank(self):
        for folder in "bin", "lib":
            shutil.copytree(sandbox.BUILD / folder, self.folder / "my tools" / folder)
        self.plain(CLOSER)
        self.command(self.folder / "my tools/bin/tracerun", "./app", env=IO)
        self.assertEqual(self.trace().entries(40000004, "close()"), 1)


class WhoIsTraced(Base):
    def test_not_the_helpers_of_a_program(self):
        self.plain(CLOSER, output="helper")
        self.plain('#include <stdlib.h>\nint main(void) { return system("./helper; cat app.c | wc"); }')
        self.command("tracerun", "./app", env={"TRACECC_RECORD": "+io,+syscall"})
        self.assertEqual(self.traces(), ["app.prv"])

    def test_the_program_behind_a_script_or_a_launcher(self):
        self.plain(CLOSER)
        self.plain("#include <unistd.h>\nint main(int n, char **argv) { execvp(argv[1], argv + 1); }", output="own")
        self.write("job", "#!/bin/bash\nmkdir -p out; cat job > out/copy\n./app\nrm -r out\ntrue").chmod(0o755)
        for words in ["./job"], ["env", "A=b", "./app"], ["timeout", "100", "./app"], ["./own", "./app"]:
            with self.subTest(words[0]):
                self.command("tracerun", *words, env=IO)
                self.assertEqual((self.traces(), self.trace().entries(40000004, "close()")), (["app.prv"], 1))
                self.command("rm", "app.prv", "app.pcf", "app.row")

    def test_every_thread_is_sampled(self):
        self.plain("""
            #include <time.h>
            int main(void) {
                #pragma omp parallel num_threads(2)
                for (struct timespec used = {0}; used.tv_nsec < 100000000 && !used.tv_sec;) {
                    for (volatile int i = 0; i < 100000; i++) {}
                    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
                }
            }""", "-fopenmp")
        self.command("tracerun", "./app", env={"TRACECC_SAMPLING": "1ms"})
        self.assertEqual(self.trace().rows[30000000], {(1, 1), (1, 2)})

    def test_hooks_and_extrae_calls_that_a_binary_already_has(self):
        self.plain("void Extrae_event(unsigned type, unsigned long long value) {}", "-shared", "-fPIC",
                   output="libseqtrace.so")
        self.plain("void Extrae_event(unsigned, unsigned long long);\nint main(void) { Extrae_event(1000, 3); }",
                   "-finstrument-functions", "./libseqtrace.so")
        self.command("tracerun", "./app")
        self.assertEqual((self.trace().events[1000, 3], self.trace().entries(prv.USER_FUNCTION, "main")), (1, 1))


class WhatCannotBeSeen(Base):
    def test_a_static_program(self):
        self.plain("int main(void) { return 3; }", "-static")
        self.assertIn("linked statically", self.command("tracerun", "./app", status=3).stderr)

    def load_balance(self):
        return json.loads(self.command("traceprv", "efficiency", "app.prv", "--format=json").stdout)[0]["load_balance"]

    def test_threads_that_work_unseen(self):
        self.plain("""
            #include <pthread.h>
            #include <time.h>
            void *work(void *unused) { while (clock() < CLOCKS_PER_SEC / 5) {} return unused; }
            int main(void) { pthread_t id; pthread_create(&id, 0, work, 0); return pthread_join(id, 0); }""")
        self.command("tracerun", "./app")
        self.assertIsNone(self.load_balance())
        self.command("tracerun", "./app", env={"TRACECC_RECORD": "+pthread", "TRACECC_OUTPUT": "app.prv"})
        self.assertIsNotNone(self.load_balance())
        self.build(self.write("app.c", "#include <tracecc.h>\n" + (self.folder / "app.c").read_text().replace(
            "pthread_t id;", "pthread_t id; tracecc_event(1, 1);")))
        self.command("./app", env={"TRACECC_OUTPUT": "app.prv"})
        self.assertIsNone(self.load_balance())

    def test_an_end_by_underscore_exit(self):
        self.plain("#include <unistd.h>\nint main(void) { close(1000); _exit(3); }")
        self.assertIn("traceprv merge", self.command("tracerun", "./app", env=IO, status=3).stderr)
        self.command("traceprv", "merge", "app.spool", "-o", "app.prv")
        self.assertEqual(self.trace().entries(40000004, "close()"), 1)

    def test_a_program_with_no_events(self):
        self.assertIn("no event was seen", self.command("tracerun", "true").stderr)
        self.assertEqual(self.trace("true.prv").threads, [1])

    def test_a_source_that_was_chosen_too_late(self):
        self.plain(CLOSER)
        loader = self.command("readelf", "-p", ".interp", "app").stdout.split()[-1]
        self.assertIn("set them before", self.command("tracerun", "env", "TRACECC_RECORD=+io", loader, "./app").stderr)


@sandbox.needs_mpi
class Mpi(Base):
    def test_c_and_its_callers(self):
        self.plain(RING, "-g", "-fno-inline", compiler=sandbox.MPICC)
        self.command("tracerun", "./app", ranks=2, env={"TRACECC_CALLERS": "1"})
        self.assert_ring()
        self.assertEqual(self.trace().entries(70000001, "main"), 0)
        self.assertGreater(self.trace().entries(70000001, "ring"), 0)

    def test_nothing_twice_in_a_program_built_with_the_wrappers(self):
        self.build(self.write("app.c", RING))
        self.command("tracerun", "./app", ranks=2)
        self.assert_ring()

    @sandbox.needs_fortran
    def test_fortran(self):
        compiler = sandbox.MPICC.replace("mpicc", "mpif90")
        for module in "mpi", "mpi_f08":
            self.plain(f"""
                use {module}
                integer :: rank, got, e
                call MPI_Init(e)
                call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
                call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 5, got, 1, MPI_INTEGER, 1 - rank, 5, &
                                  MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
                call MPI_Finalize(e)
                if (got == rank) stop 1
                end""", compiler=compiler, name="app.f90")
            self.command("tracerun", "./app", ranks=2, env={"TRACECC_OUTPUT": "app.prv"})
            self.assert_ring()

    def test_mpi_in_a_plug_in(self):
        self.plain(RING, "-shared", "-fPIC", compiler=sandbox.MPICC, output="ring.so")
        self.plain('#include <dlfcn.h>\n'
                   'int main(void) { return ((int (*)(void))dlsym(dlopen("./ring.so", RTLD_NOW), "ring"))(); }')
        self.command("tracerun", "./app", ranks=2)
        self.assert_ring()

    def test_another_mpi_is_named_and_works(self):
        self.plain("int MPI_Init(void) { return 0; } int PMPI_Init(void) { return 0; }"
                   "int MPI_Barrier(int c) { return c; }",
                   "-shared", "-fPIC", output="libother.so")
        self.plain("int MPI_Init(void), MPI_Barrier(int); int main(void) { return MPI_Init() + MPI_Barrier(9); }",
                   "./libother.so")
        said = self.command("tracerun", "./app", status=9).stderr
        self.assertEqual(said.count("no layer for the C interface of ./libother.so"), 1)

    def test_tracerun_before_mpirun(self):
        self.plain(RING, compiler=sandbox.MPICC)
        self.assertIn("put tracerun after it", self.command("tracerun", sandbox.MPIEXEC, "-n", 2, "./app").stderr)
        self.assertEqual(self.traces(), [])


class DebianBinaries(Base):
    EVERYTHING = {"TRACECC_RECORD": "+pthread,+io,+memory,+syscall", "TRACECC_OUTPUT": "app.prv"}

    @unittest.skipUnless(shutil.which("xz"), "needs xz")
    def test_xz(self):
        self.write("data", "".join(f"{n * n}\n" for n in range(100_000)))
        words = ["xz", "-T2", "-0", "--block-size=100000", "-k", "data"]
        self.command(*words, "-S", ".plain")
        self.command("tracerun", *words, env=self.EVERYTHING)
        self.assertEqual((self.folder / "data.xz").read_bytes(), (self.folder / "data.plain").read_bytes())
        trace = self.trace()
        moved = sum(value * n for (kind, value), n in trace.events.items() if kind == 40000120)
        self.assertGreaterEqual(moved, sum((self.folder / name).stat().st_size for name in ("data", "data.xz")))
        self.assertEqual(trace.threads, [1 + trace.entries(61000000, "pthread_create")])

    @sandbox.needs_mpi
    @unittest.skipUnless(has_mpi4py(), "needs mpi4py")
    def test_mpi4py(self):
        self.write("ring.py", """if True:
            import array, subprocess
            from mpi4py import MPI
            other, got = 1 - MPI.COMM_WORLD.rank, array.array("i", [0])
            MPI.COMM_WORLD.Sendrecv(array.array("i", [7]), other, 5, got, other, 5)
            print(subprocess.check_output(["echo", str(got[0])], text=True), end="")""")
        self.assertEqual(self.command("tracerun", PYTHON, "ring.py", ranks=2, env=self.EVERYTHING).stdout, "7\n7\n")
        self.assert_ring()

    @sandbox.needs_mpi
    @unittest.skipUnless(shutil.which("hpcc") and "mpich" not in sandbox.MPICC, "needs hpcc")
    def test_hpcc(self):
        hpl = "HPL.out 8 1 100 1 20 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 1 0 1".split()
        self.write("hpccinf.txt", "\n".join(["title", "title", *hpl, ""]))
        self.command("tracerun", "hpcc", ranks=2, env=self.EVERYTHING)
        self.assertIn("Success=1", (self.folder / "hpccoutf.txt").read_text())
        self.command("traceprv", "check", "app.prv")


if __name__ == "__main__":
    sandbox.main()
