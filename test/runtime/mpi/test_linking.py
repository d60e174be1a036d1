"""However a program is linked, every MPI call is traced once, and a PMPI library is still called."""

import shutil
from collections import Counter

import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox, calls, traffic
from sandbox import MPICC

MPIF90 = MPICC.replace("mpicc", "mpif90")
MAIN, TOOL = PROGRAMS / "two_sends.c", PROGRAMS / "tool.c"
HERE = ["-L.", "-Wl,-rpath,$ORIGIN"]
LINKERS = [f"-fuse-ld={name}" for name in ("gold", "lld") if shutil.which(f"ld.{name}")]
FORWARD, BACKWARD = ({(source, 1 - source, 0, size): 1 for size in (4, 8)} for source in (0, 1))
TOOL_OUTPUT = ["1 starts, 0 sends, 1 barriers", "1 starts, 1 sends, 1 barriers"]

SEND = "#include <mpi.h>\nvoid send_8(void) { MPI_Send((int[2]){0}, 2, MPI_INT, 1, 0, MPI_COMM_WORLD); }"
FORTRAN_SEND = """subroutine send_8() bind(c)
  use mpi
  integer :: data(2), error
  call MPI_Send(data, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
end
"""
FORTRAN_MAIN = """use mpi
  integer :: data(2), rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) call MPI_Send(data, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  if (rank == 0) call MPI_Ssend(data, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  do i = 1, 2 * rank
    call MPI_Recv(data, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end
"""
FORTRAN_TOOL = """#include <unistd.h>
void pmpi_send_(), pmpi_finalize_();
void mpi_send_(void *a, void *b, void *c, void *d, void *e, void *f, void *error)
{ write(1, "send\\n", 5); pmpi_send_(a, b, c, d, e, f, error); }
void mpi_finalize_(void *error) { write(1, "end\\n", 4); pmpi_finalize_(error); }
"""
LOADER = """#define _GNU_SOURCE
#include <dlfcn.h>
int ENTRY(void) { return ((int (*)(void))dlsym(dlopen("./plug.so", FLAGS), "inner"))(); }
"""


class Linking(MpiSandbox):
    def library(self, compiler, output, *words):
        self.command(compiler, "-shared", "-fPIC", *words, *HERE, "-o", output)

    def check(self, *launcher, messages=FORWARD, output=()):
        """Runs ./app, which does what two_sends.c does."""
        done = self.command(*launcher, "./app", ranks=2, env={"TRACECC_OUTPUT": "app.prv"})
        self.assertEqual(sorted(done.stdout.splitlines()), list(output))
        self.assertEqual([name for name in self.files() if name.endswith((".prv", ".spool"))], ["app.prv"])
        trace = self.trace()
        self.assertEqual(traffic(trace), messages)
        counts = Counter(name for rank in (0, 1) for _, name in calls(trace, rank))
        names = "Init", "Comm_rank", "Send", "Ssend", "Recv", "Barrier", "Finalize"
        self.assertEqual(counts, {f"MPI_{name}": 1 if "end" in name else 2 for name in names})
        (self.folder / "app.prv").unlink()

    def check_both_ways(self, *words, wrapper="tracecc", plain=MPICC, launcher=(), **expected):
        """Builds ./app with the wrapper, and then plainly for tracerun."""
        for compiler, tracer in (wrapper, []), (plain, ["tracerun"]):
            with self.subTest(compiler, words=words):
                self.command(compiler, *words, *HERE, "-o", "app")
                self.check(*launcher, *tracer, **expected)


class Tools(Linking):
    def test_shared(self):
        for style in "COMPOSE", "LOOK_UP":
            self.library(MPICC, f"lib{style}.so", f"-D{style}", TOOL)
            self.check_both_ways(MAIN, f"-l{style}", output=TOOL_OUTPUT)

    def test_preloaded_and_changing_the_world(self):
        self.library(MPICC, "libtool.so", "-DREVERSE", TOOL)
        self.check_both_ways(MAIN, launcher=["env", "LD_PRELOAD=./libtool.so"], messages=BACKWARD, output=TOOL_OUTPUT)

    def test_preloaded_before_tracerun_and_looking_for_the_next(self):
        self.library(MPICC, "libtool.so", "-DLOOK_UP", TOOL)
        self.command(MPICC, MAIN, "-o", "app")
        self.check("tracerun", "sh", "-c", 'LD_PRELOAD=./libtool.so:$LD_PRELOAD exec "$0"', output=TOOL_OUTPUT)

    def test_static(self):
        self.command(MPICC, "-c", TOOL)
        self.command("ar", "rcs", "libtool.a", "tool.o")
        self.check_both_ways(MAIN, "-ltool", "-Wl,-z,now", output=TOOL_OUTPUT)

    def test_other_linkers_keep_it(self):
        self.library(MPICC, "libtool.so", TOOL)
        for linker in LINKERS:
            with self.subTest(linker):
                self.build(MAIN, linker, "-Wl,--as-needed,--gc-sections", "-ltool", *HERE)
                self.check(output=TOOL_OUTPUT)
        self.check("tracerun", output=TOOL_OUTPUT)

    def test_hidden_in_a_library(self):
        self.write("send.map", "{ global: send_8; local: *; };")
        tool = "int MPI_Send(const void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f)\n" \
               "{ return PMPI_Send(a, b, c, d, e, f); }"
        self.library(MPICC, "libsend.so", self.write("send.c", SEND + tool), "-Wl,--version-script=send.map")
        self.build(MAIN, "-DFIRST_SEND=send_8", "-lsend", *HERE)
        self.check()

    def test_of_a_plug_in_that_comes_after_mpi(self):
        self.library(MPICC, "libtool.so", TOOL)
        self.library(MPICC, "plug.so", MAIN, "-Dmain=inner", "-ltool")
        self.library(MPICC, "first.so", self.write("send.c", SEND))
        host = self.write("host.c", LOADER + 'int main(void) { dlopen("./first.so", RTLD_NOW); return load(); }')
        self.check_both_ways(host, "-DENTRY=load", "-DFLAGS=RTLD_NOW", plain="cc", output=TOOL_OUTPUT)

    @sandbox.needs_fortran
    def test_fortran_tool(self):
        self.library(MPIF90, "libtool.so", self.write("tool.c", FORTRAN_TOOL))
        for tool in "-ltool", "tool.c":
            self.check_both_ways(self.write("main.f90", FORTRAN_MAIN), tool, wrapper="tracef90", plain=MPIF90,
                                 output=["end", "end", "send"])

    @sandbox.needs_fortran
    def test_c_tool_under_fortran(self):
        """MPICH's Fortran calls reach it, and Open MPI's do not."""
        self.library(MPICC, "libtool.so", "-DREVERSE", TOOL)
        launcher = ["env", "LD_PRELOAD=./libtool.so"]
        self.command(MPIF90, self.write("main.f90", FORTRAN_MAIN), "-o", "plain")
        output = sorted(self.command(*launcher, "./plain", ranks=2).stdout.splitlines())
        self.check_both_ways("main.f90", wrapper="tracef90", plain=MPIF90, launcher=launcher, output=output,
                             messages=BACKWARD if output else FORWARD)


class Libraries(Linking):
    def behind_another_library(self, compiler, source, inner):
        """libouter.so has `outer`, which calls `inner` in a library that the program does not name."""
        self.library(compiler, "libinner.so", *source)
        self.library("cc", "libouter.so", self.write("outer.c", f"int {inner}(); int outer() {{ return {inner}(); }}"),
                     "-linner")

    @sandbox.needs_fortran
    def test_fortran_behind_another_library(self):
        self.behind_another_library(MPIF90, [self.write("send.f90", FORTRAN_SEND)], "send_8")
        self.check_both_ways(MAIN, "-DFIRST_SEND=outer", "-louter")

    def test_only_a_library_calls_mpi(self):
        self.behind_another_library(MPICC, [MAIN, "-Dmain=inner", "-Wl,-z,now", "-fno-plt"], "inner")
        self.build(self.write("host.c", "int outer(void); int main(void) { return outer(); }"), "-louter", *HERE)
        self.check()

    def test_a_program_that_hides_its_names(self):
        self.write("hide.map", "{ local: *; };")
        for compiler, words in (("tracecc", ["-Wl,--exclude-libs,ALL"]), (MPICC, ["-Wl,--version-script=hide.map"])):
            with self.subTest(compiler):
                self.behind_another_library(compiler, [self.write("send.c", SEND), "-Wl,-Bsymbolic"], "send_8")
                self.build(MAIN, "-DFIRST_SEND=outer", "-louter", "-fvisibility=hidden", *words, *HERE)
                self.check()

    def test_a_plain_host_of_a_traced_library(self):
        self.library("tracecc", "libsend.so", self.write("send.c", SEND))
        self.command(MPICC, MAIN, "-DFIRST_SEND=send_8", "-lsend", *HERE, "-o", "app")
        self.check()

    def test_mpi_in_a_plain_plug_in(self):
        self.library(MPICC, "plug.so", MAIN, "-Dmain=inner")
        self.build(self.write("host.c", LOADER), "-DENTRY=main", "-DFLAGS=RTLD_LAZY")
        self.assertNotIn("libmpi", self.command("ldd", "app").stdout)
        self.check()
        self.check("tracerun")

    def test_calls_that_cannot_be_seen_are_reported(self):
        self.library(MPICC, "plug.so", self.write("send.c", SEND))
        self.build(self.write("host.c", """#include <dlfcn.h>
            #define CALL(name) ((int (*)())dlsym(dlopen("./plug.so", RTLD_NOW | RTLD_GLOBAL), name))
            int main(void) { return CALL("MPI_Init")(0L, 0L) + CALL("MPI_Finalize")(); }"""))
        self.assertEqual(self.command("./app", ranks=2).stderr.count("none of its calls was recorded"), 1)

    def test_plug_ins_that_bind_deeply(self):
        for compiler in MPICC, "tracecc":
            self.library(compiler, "plug.so", self.write("send.c", SEND), "-Dsend_8=inner")
            self.check_both_ways(MAIN, self.write("load.c", LOADER), "-DFIRST_SEND=load", "-DENTRY=load",
                                 "-DFLAGS=RTLD_LAZY|RTLD_DEEPBIND", "-fPIC")

    def test_plug_ins_that_do_not_announce_their_start(self):
        self.write("load.c", LOADER)
        host = [MAIN, "load.c", "-DFIRST_SEND=load", "-DENTRY=load", "-DFLAGS=RTLD_NOW|RTLD_DEEPBIND", "-fPIC"]
        for of_plug_in, of_host in (["-nostartfiles"], []), ([], ["-pg"]):
            with self.subTest(of_plug_in + of_host):
                self.library(MPICC, "plug.so", self.write("send.c", SEND), "-Dsend_8=inner", *of_plug_in)
                self.build(*host, *of_host)
                self.check()
                self.command(MPICC, *host, *of_host, "-o", "plain")
                self.assertIn("the MPI calls of plug.so are not recorded",
                              self.command("tracerun", "./plain", ranks=2, env={"TRACECC_OUTPUT": "app.prv"}).stderr)


if __name__ == "__main__":
    sandbox.main()
