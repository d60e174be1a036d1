"""An installed prefix that was moved does the main job, and other projects find it."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import sandbox

PUBLIC = re.compile(r"(tracecc|pomp2|p?mpi|extrae|o?mpi?trace|seqtrace|__cyg_profile_func|__gmon|__tracecc)", re.I)
RING = sandbox.ROOT / "test/runtime/mpi/programs/ring.c"
PLAIN_USER = """#include <tracecc.h>
int main(void) { tracecc_begin("work"); tracecc_end("work"); return 0; }
"""


class Installed(sandbox.Sandbox):
    @classmethod
    def setUpClass(cls):
        kept = tempfile.TemporaryDirectory(prefix="tracecc-prefix-")
        cls.addClassCleanup(kept.cleanup)
        subprocess.run(["cmake", "--install", sandbox.BUILD, "--prefix", Path(kept.name, "first")], check=True,
                       stdout=subprocess.DEVNULL)
        cls.prefix = Path(shutil.move(Path(kept.name, "first"), Path(kept.name, "moved")))
        cls.env = {"PATH": sandbox.ENVIRONMENT["PATH"].replace(str(sandbox.BUILD), str(cls.prefix), 1),
                   "PKG_CONFIG_PATH": str(cls.prefix / "lib/pkgconfig")}

    @sandbox.needs_mpi
    def test_main_job(self):
        example = self.prefix / "share/doc/tracecc/examples/heat.c"
        self.command("tracecc", "-fopenmp", "-O2", example, "-o", "app", "-lm", env=self.env)
        self.command("./app", 3, ranks=2, env={**self.env, "TRACECC_MERGE": "0", "TRACECC_CALLERS": "1"})
        self.command("traceprv", "merge", "app.spool", ranks=2, env=self.env)
        self.command("traceprv", "report", "app.prv", env=self.env)
        trace = self.trace()
        self.assertEqual([trace.threads, trace.entries(60000019, "step"), len(trace.messages)], [[2, 2], 6, 6])
        self.assertGreater(trace.entries(70000001, "exchange_edges") + trace.entries(70000001, "main"), 30)
        self.assertIn("app.html", self.files())

    def test_nothing_refers_to_the_checkout(self):
        for path in self.prefix.rglob("*"):
            if path.is_file():
                with self.subTest(path.name):
                    self.assertFalse(any(bytes(folder) + b"/" in path.read_bytes()
                                         for folder in (sandbox.BUILD, sandbox.ROOT)))

    def test_no_library_is_sought_in_the_current_folder(self):
        files = [path for prefix in (self.prefix, sandbox.BUILD) for folder in ("bin", "lib", "libexec")
                 for path in (prefix / folder).rglob("*") if path.suffix in ("", ".so") and path.is_file()]
        listing = self.command("readelf", "--dynamic", *files, status=None).stdout
        entries = {entry for path in re.findall(r"PATH\).*\[(.*)\]", listing) for entry in path.split(":")}
        self.assertIn("$ORIGIN", entries)
        self.assertEqual([entry for entry in entries if not entry.startswith(("/", "$ORIGIN"))], [])

    def assert_traces(self, program):
        self.command(program, env={"TRACECC_OUTPUT": "app.prv"})
        self.assertEqual(self.trace().entries(60000019, "work"), 1)

    def test_cmake_package(self):
        self.write("user.c", PLAIN_USER)
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(User C)
            find_package(Tracecc 0.1 REQUIRED)
            add_executable(user user.c)
            target_link_libraries(user Tracecc::runtime)
            add_custom_command(TARGET user POST_BUILD COMMAND Tracecc::traceprv --version)""")
        self.command("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.command("cmake", "--build", "build")
        self.assert_traces("build/user")

    def test_a_traced_program_needs_only_the_c_library(self):
        self.build(self.write("user.c", PLAIN_USER), env=self.env)
        self.assertEqual(re.findall(r"NEEDED.*\[lib(\w+)", self.command("readelf", "-d", "app").stdout), ["c"])

    def test_pkg_config(self):
        self.write("user.c", PLAIN_USER)
        self.command("sh", "-c", "cc user.c $(pkg-config --cflags --libs tracecc) -o user", env=self.env)
        self.assert_traces("./user")

    @sandbox.needs_mpi
    def test_pkg_config_with_mpi(self):
        self.command("sh", "-c", '"$0" "$1" $(pkg-config --cflags --libs tracecc) -o app', sandbox.MPICC, RING,
                     env=self.env)
        self.command("./app", ranks=2)
        self.assertEqual(len(self.trace().messages), 4)

    @sandbox.needs_mpi
    @unittest.skipUnless(shutil.which("mpicc.mpich"), "needs Debian's MPICH")
    def test_a_static_mpi(self):
        layer = next(self.prefix.glob("lib/tracecc/mpi/mpich-*")).name
        headers = self.command("pkg-config", "--cflags-only-I", "mpich").stdout.strip()
        mpi = "-l:libmpich.a -l:libhwloc.so.15 -l:libucp.so.0 -l:libucs.so.0 -lm"
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.20)
            project(User C)
            find_package(Tracecc REQUIRED)
            add_executable(app {RING})
            target_compile_options(app PRIVATE {headers})
            target_link_libraries(app Tracecc::{layer} {mpi})""")

        def link(archive):
            return f"cc {headers} {RING} {archive} $(pkg-config --cflags --libs tracecc) {mpi} -o app"

        for script, is_traced in ((link(""), False), ("cmake -B build; cmake --build build; cp build/app .", True),
                                  (link(f"$(pkg-config --variable=layers tracecc)/{layer}/libtracecc-mpi.a"), True),
                                  (f"tracecc {headers} {RING} {mpi} -o app", True)):
            with self.subTest(script):
                self.command("sh", "-ec", script, env={**self.env, "CMAKE_PREFIX_PATH": str(self.prefix)})
                said = self.command("mpiexec.mpich", "-n", 2, "./app", env={"TRACECC_OUTPUT": "app.prv"}).stderr
                self.assertEqual(said.count("the calls of a static MPI are not recorded"), 0 if is_traced else 1, said)
                if is_traced:
                    self.assertEqual(len(self.trace().messages), 4)
                    (self.folder / "app.prv").unlink()

    @sandbox.needs_mpi
    def test_without_libdw_only_names_that_were_asked_for_are_missed(self):
        prefix = shutil.copytree(self.prefix, self.folder / "prefix", ignore=lambda *_: ["libtracecc-symbols.so"])
        self.command(prefix / "bin/tracecc", RING, "-o", "app")
        self.assertNotIn("Unresolved", self.command("./app", ranks=2).stderr)
        self.assertIn("built with libdw", self.command("./app", ranks=2, env={"TRACECC_CALLERS": "3"}).stderr)

    def test_every_command_explains_itself(self):
        for command in (self.prefix / "bin").iterdir():
            with self.subTest(command.name):
                is_wrapper = command.name in sandbox.WRAPPERS.values()
                self.assertIn(command.name, self.command(command, "--trace-help" if is_wrapper else "--help").stdout)
                self.assertRegex(self.command(command, "--version").stdout, r"\d+\.\d+\.\d+")
                self.assertTrue((self.prefix / f"share/man/man1/{command.name}.1").exists())
                completion = self.prefix / "share/bash-completion/completions" / command.name
                self.command("bash", "-c", f"source '{completion}' && complete -p {command.name}")

    def test_the_runtime_exports_only_its_public_names(self):
        symbols = self.command("nm", "--defined-only", "--extern-only", self.prefix / "lib/libtracecc.a").stdout
        symbols += self.command("nm", "--defined-only", "--dynamic", self.prefix / "lib/libtracecc.so").stdout
        names = [line.split()[2] for line in symbols.splitlines() if len(line.split()) == 3]
        self.assertIn("POMP2_Begin", names)
        self.assertEqual([name for name in names if not PUBLIC.match(name)], [])


if __name__ == "__main__":
    sandbox.main()
