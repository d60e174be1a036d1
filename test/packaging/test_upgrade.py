"""What another release linked goes on when this release's libraries have taken the place of its own.

The other release is this one with other names between its modules. Each of those names must differ between real
releases too, and all that users' objects call must stay."""

import re
import shutil

import sandbox

USER_FUNCTION, COLLECTIVE = 60000019, 50000002
RELINK = "was linked with another release of Tracecc; link it again"
MAIN = """#include <stdio.h>
int api(void);
int main(void) {
#pragma pomp inst begin(in_main)
    printf("%d\\n", api());
#pragma pomp inst end(in_main)
}
"""
LIBRARY = """int api(void) {
    int sum = 0;
#pragma omp parallel for reduction(+:sum)
    for (int i = 0; i < 10; i++)
        sum += i;
    return sum;
}
"""
MPI_LIBRARY = """#include <mpi.h>
int api(void) { return MPI_Init(0, 0) || MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize() ? 0 : 45; }
"""
# Apart from the documented interfaces, what release 0.1.0 made users' shared libraries call.
HOOKS = """address_enter address_exit function_enter function_enter_ function_exit function_exit_ before_longjmp
before_setjmp before_swapcontext before_vfork makecontext closing_barrier_enter closing_barrier_exit construct_enter
construct_enter_ construct_exit construct_exit_ parallel_begin parallel_begin_ taskgroup_wait taskgroup_wait_
taskloop_claim taskloop_task_begin taskloop_task_end whole_begin whole_begin_ whole_claim whole_end whole_end_
whole_member_begin whole_member_end whole_region whole_release whole_team_begin whole_team_end
0.1.0_loader_rebind_fresh""".split()


class Upgrade(sandbox.Sandbox):
    def link_with_other_release(self, *libraries):
        tag = sandbox.tag_of().encode()
        prefix = self.folder / "prefix"
        for path in *sandbox.BUILD.glob("lib/*"), *sandbox.BUILD.glob("bin/*"), *sandbox.BUILD.glob("*"):
            copy = prefix / path.relative_to(sandbox.BUILD)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".a":
                copy.write_bytes(path.read_bytes().replace(tag, tag[:-1] + b"x"))
            elif path.name == "tracecc" and path.is_file():
                shutil.copy(path, copy)
            elif not copy.exists():
                copy.symlink_to(path)
        self.command(prefix / "bin/tracecc", self.write("main.c", MAIN), *libraries, "-o", "app")

    def assert_goes_on(self, *words, env=None):
        done = self.command(*words, env={"TRACECC_OUTPUT": "app.prv", **(env or {})})
        self.assertEqual([done.stdout, done.stderr.count(RELINK)], ["45\n", 1], done.stderr)
        self.assertEqual(self.trace().entries(USER_FUNCTION, "in_main"), 1)
        self.assertNotIn("SAMPLING", done.stderr)

    def test_a_program_says_to_link_again_and_records_its_own_code(self):
        self.build(self.write("api.c", LIBRARY), "-fopenmp", "-fPIC", "-shared", "--trace-functions=all",
                   output="libapi.so")
        self.link_with_other_release("./libapi.so")
        self.assert_goes_on("./app")
        self.assert_goes_on("tracerun", "./app")
        self.assert_goes_on("./app", env={"TRACECC_RECORD": "+pthread,+io,+memory,+syscall"})
        self.assert_goes_on("./app", env={"TRACECC_RECORD": "+rusage,+opencl,+cuda", "TRACECC_CALLERS": "2",
                                          "TRACECC_COUNTERS": "task-clock", "TRACECC_SAMPLING": "1ms"})

    def exported(self):
        names = self.command("nm", "-D", "--defined-only", *(sandbox.BUILD / "lib").rglob("*.so")).stdout
        return set(re.findall(r" tracecc_(\S+)", names))

    def test_modules_share_no_name_with_another_release(self):
        shared = {name for name in self.exported() if re.match("core|loader|mpi_(?!tell)|preload|openmp", name)}
        self.assertEqual(shared, {"core_process_settings", "loader_rebind_all"})

    def test_a_changed_header_makes_another_release(self):
        source, build = self.folder / "source", self.folder / "build"
        shutil.copytree(sandbox.ROOT, source, ignore=shutil.ignore_patterns("build", "build-*", ".git", "test"))
        self.command("cmake", "-S", source, "-B", build, "-G", "Ninja", "-DBUILD_TESTING=OFF",
                     "-DTRACECC_WITH_TOOLS=OFF", "-DTRACECC_WITH_MPI=OFF")
        before = sandbox.tag_of(build)
        with open(source / "runtime/core/record/row.h", "a") as header:
            header.write("\n")
        self.command("cmake", "--build", build, "--target", "tracecc-glue")
        self.assertNotEqual(sandbox.tag_of(build), before)
        names = self.command("nm", build / "lib/libtracecc-glue.a").stdout
        self.assertIn(f"tracecc_{sandbox.tag_of(build)}_core", names)

    def test_a_library_calls_no_name_of_one_release(self):
        self.build(self.write("api.c", LIBRARY), "-fopenmp", "-fPIC", "-shared", "--trace-functions=all",
                   output="libapi.so")
        self.assertNotIn(sandbox.tag_of(), self.command("nm", "-D", "libapi.so").stdout)

    def test_the_hooks_of_earlier_releases_stay(self):
        self.assertEqual(set(HOOKS) - self.exported(), set())

    @sandbox.needs_mpi
    def test_a_library_that_got_mpi_through_the_runtime(self):
        lib = sandbox.BUILD / "lib"
        self.command(sandbox.MPICC, "-c", "-fPIC", self.write("api.c", MPI_LIBRARY))
        self.command("cc", "-shared", "api.o", "-o", "libapi.so", f"-L{lib}", f"-Wl,-rpath,{lib},--no-as-needed",
                     "-ltracecc-mpi")
        self.command("cc", self.write("main.c", MAIN), "./libapi.so", "-o", "app")
        self.assertEqual(self.command("./app", ranks=2).stdout, "45\n45\n")
        self.assertEqual(self.trace().entries(COLLECTIVE, "MPI_Barrier"), 2)


if __name__ == "__main__":
    sandbox.main()
