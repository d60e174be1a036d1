"""To whoever calls them, the wrappers are the compiler."""

import shutil
import unittest

import sandbox
from sandbox import needs_fortran, needs_mpi

PARALLEL = 60000001
SUM = """int sum(void)
{
\tint total = 0;
#pragma omp parallel for reduction(+ : total)
\tfor (int i = 0; i < 4; i++)
\t\ttotal += i;
\treturn total;
}
"""
MAIN = "int sum(void);\nint main(void) { return sum() != 6; }\n"
FORTRAN_SUM = """  n = 0
  !$omp parallel do reduction(+:n)
  do i = 0, 3
    n = n + i
  end do
  if (n /= 6) stop 1
"""


class Wrappers(sandbox.Sandbox):
    def setUp(self):
        super().setUp()
        self.write("sum.c", SUM)
        self.write("main.c", MAIN)

    def cc(self, *words, wrapper="tracecc", **options):
        return self.command(wrapper, "--trace-strict", "-fopenmp", *words, **options)

    def fc(self, *words, **options):
        return self.cc(*words, wrapper="tracef90", **options)

    def assert_regions(self, count, program="app"):
        self.command(f"./{program}", env={"TRACECC_OUTPUT": "app.prv"})
        self.assertEqual(sum(n for (kind, value), n in self.trace().events.items()
                             if kind == PARALLEL and value), count)

    def is_traced(self, name):
        return b"pomp2_parallel_fork" in (self.folder / name).read_bytes().lower()


class Arguments(Wrappers):
    def test_several_sources_leave_only_their_objects(self):
        (self.folder / "tmp").mkdir()
        self.cc("-c", "sum.c", "main.c", env={"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(self.files(), ["main.c", "main.o", "sum.c", "sum.o", "tmp"])
        self.assertEqual(self.files("tmp"), [])
        self.cc("main.o", "sum.o", "-oapp")
        self.assert_regions(1)

    def test_standard_input_and_a_forced_language(self):
        self.write("main.txt", MAIN)
        self.cc("-x", "c", "-", "main.txt", "-o", "app", stdin=SUM)
        self.assert_regions(1)

    def test_response_files_and_flags_from_the_environment(self):
        self.write("a folder/it's #1.c", SUM)
        self.write("inner.rsp", "'a folder/it\\'s #1.c'\r\n")
        self.write("outer.rsp", "@inner.rsp main.c\n-o app")
        self.cc("@outer.rsp", env={"TRACECC_FLAGS": "--trace-keep"})
        self.assert_regions(1)
        self.assertIn("it's #1.traced.i", self.files())

    def test_more_arguments_than_the_system_takes(self):
        self.write("long.rsp", f"-L{'x' * 200}\n" * 2 + f"-Wl,--defsym={'y' * 100}=0\n" * 25000)
        self.cc("@long.rsp", "sum.c", "main.c", "-o", "app")
        self.assert_regions(1)

    def test_preprocessing_is_the_compilers(self):
        done = self.cc("-E", "-P", "-x", "c", "-", stdin="#include <opari2/pomp2_user_lib.h>\nflag TRACECC\n" + SUM)
        self.assertIn("flag 1\n", done.stdout)
        self.assertIn("#pragma omp parallel for", done.stdout)

    def test_assembly_and_preprocessed_sources(self):
        self.cc("-E", "sum.c", "-o", "pre.i")
        self.cc("-S", "pre.i")
        self.cc("pre.s", "main.c", "-o", "app")
        self.assert_regions(1)

    def test_dependency_files_are_the_compilers(self):
        self.write("include/loop.h", SUM)
        self.write("src/user.c", '#include "loop.h"\n')
        (self.folder / "out").mkdir()
        for flags, name in ((["-MMD"], "user.d"), (["-MMD", "-MP", "-o", "out/a$b.o"], "out/a$b.d"),
                            (["-MMD", "-MF", "deps", "-MT", "x y"], "deps"),
                            (["-Wp,-MMD,deps", "-o", "out/u.o"], "deps")):
            with self.subTest(flags):
                words = ["-I", "include", "-c", "src/user.c", *flags]
                self.command("cc", "-fopenmp", *words)
                plain = (self.folder / name).read_text()
                (self.folder / name).unlink()
                self.cc(*words)
                self.assertEqual((self.folder / name).read_text(), plain)
        self.assertTrue(self.is_traced("user.o"))

    def test_directives_that_the_source_itself_does_not_show(self):
        body = "void f(void) {\nPARALLEL\n;}\n"
        self.write("forced.h", '#define PARALLEL _Pragma("omp parallel")\n')
        self.write("deep/outer.h", "#  include <inner.h>\n")
        self.write("deeper/inner.h", '#include "../forced.h"\n')
        for first, flags in (("", ['-DPARALLEL=_Pragma("omp parallel")']), ("", ["-include", "forced.h"]),
                             ("#include NAME\n", ['-DNAME="forced.h"']), ('#include "deep/outer.h"\n', ["-Ideeper"]),
                             ("#include <inner.h>\n", ["-isystem", "deeper"])):
            with self.subTest(flags):
                self.write("hidden.c", first + body)
                self.cc("-c", "hidden.c", *flags)
                self.assertTrue(self.is_traced("hidden.o"))

    def test_a_directive_from_a_macro_in_one_of_the_compilers_own_folders(self):
        self.write("system/library.h", '#define PARALLEL _Pragma("omp parallel")\n')
        self.write("hidden.c", "#include <library.h>\nvoid f(void) {\nPARALLEL\n;}\n")
        self.cc("-c", "hidden.c", env={"C_INCLUDE_PATH": str(self.folder / "system")})
        self.assertTrue(self.is_traced("hidden.o"))

    def test_a_file_with_nothing_to_trace_takes_one_step(self):
        self.write("plain.c", "#include <omp.h>\n/* computes */\nint threads(void) { return omp_get_max_threads(); }\n")
        self.assertEqual(len(self.cc("--trace-verbose", "-c", "plain.c").stderr.splitlines()), 1)

    def test_without_openmp_only_user_regions_are_traced(self):
        self.write("both.c", SUM.replace("#pragma omp", "#pragma pomp inst begin(r)\n#pragma omp").replace(
            "\treturn", "#pragma pomp inst end(r)\n\treturn"))
        self.build("both.c", "main.c")
        self.assert_regions(0)
        self.assertEqual(self.trace().entries(60000019, "r"), 1)

    def test_the_long_name_of_the_openmp_option(self):
        self.command("tracecc", "--openmp", "sum.c", "main.c", "-o", "app")
        self.assert_regions(1)

    def test_atomics_on_request(self):
        self.write("atomic.c",
                   "int main(void) {\nint n = 0;\n#pragma omp atomic\nn++;\n#pragma omp flush\nreturn !n; }")
        self.cc("--trace-atomics", "atomic.c", "-o", "app")
        self.command("./app")
        self.assertEqual([self.trace().events[kind, 1] for kind in (60000080, 60000081)], [1, 1])

    def test_link_time_optimisation_and_coverage(self):
        self.cc("-O2", "-flto", "--coverage", "sum.c", "main.c", "-o", "app")
        self.assert_regions(1)
        self.assertIn("app-sum.gcda", self.files())

    def test_version_and_help(self):
        version = self.command("tracecc", "--version").stdout
        self.assertTrue(version.startswith(self.command("cc", "--version").stdout))
        self.assertIn("(Tracecc)", version)
        for option in "--trace-help", "--help":
            self.assertIn("--trace-filter=FILE", self.command("tracecxx", option).stdout)


class Diagnostics(Wrappers):
    def test_messages_and_status_are_the_compilers(self):
        sources = {"warning": SUM.replace("total += i;", "{ int unused; total += i; }"),
                   "error": SUM.replace("total += i;", "total += missing;"),
                   "unbalanced": SUM.replace("total += i;", "total += (i;"),
                   "preprocessor": "#warning careful\n" + SUM,
                   "sharing": SUM.replace("reduction(+ : total)", "default(none)")}
        for name, text in sources.items():
            for flags in [], ["-Werror"]:
                with self.subTest(name, flags=flags):
                    words = ["-Wall", "-c", self.write(f"{name}.c", text).name, *flags]
                    plain = self.command("cc", "-fopenmp", *words, status=None)
                    self.assertNotEqual(plain.stderr, "")
                    self.assertEqual(self.cc(*words, status=plain.returncode).stderr, plain.stderr)
                    self.assertEqual(plain.returncode == 0, (self.folder / f"{name}.o").exists())

    def test_warnings_that_only_preprocessed_text_draws(self):
        self.write("quiet.c", SUM + "#define SAME(a, b) ((a) == (b))\nint f(int x) {\nswitch (x) {\ncase 0: x++;\n"
                   "/* fall through */\ndefault: x++; }\nreturn SAME(x, x); }\n")
        self.assertEqual(self.cc("-Wall", "-Wextra", "-Werror", "-c", "quiet.c").stderr, "")
        self.assertTrue(self.is_traced("quiet.o"))

    def test_errors_that_only_the_original_text_draws(self):
        for name, text in (("misleading-indentation", "int f(int x) {\n\tif (x)\n\t\tx++;\n\t\tx++;\n\treturn x; }\n"),
                           ("multistatement-macros", "#define TWO x++; x++\nint f(int x) { if (x) TWO;\nreturn x; }")):
            with self.subTest(name):
                self.write("layout.c", SUM + text)
                self.assertEqual(self.cc("-Wall", "-Werror", "-c", "layout.c", status=1).stderr.count(name), 1)
                self.assertNotIn("layout.o", self.files())

    @needs_fortran
    def test_hoisted_bounds_neither_add_nor_hide_a_warning(self):
        text = "subroutine s(a, n)\ninteger({}) n\ninteger a(n)\n" \
               "!$omp parallel do\ndo i = 1, n\na(i) = 1\nenddo\nend\n"
        for kind in 4, 8:
            words = ["-Wall", "-c", self.write("s.f90", text.format(kind)).name]
            self.assertEqual(self.fc(*words).stderr, self.command("gfortran", "-fopenmp", *words).stderr)
            self.assertEqual(self.fc("--trace-verbose", *words).stderr.count("original.o\n"), kind == 8)

    def test_a_pomp_directive_is_no_error_whatever_else_is_said(self):
        self.write("both.c", "#warning old\nvoid f(void) {\n#pragma pomp inst begin(a)\n#pragma pomp inst end(a)\n}\n")
        said = self.cc("-Wall", "-Werror", "-Wno-error=cpp", "-c", "both.c").stderr
        self.assertEqual(said.count("warning: #warning old"), 1)

    def test_bad_input(self):
        self.write("loop.rsp", "@loop.rsp")
        for words, env, message in ((["--trace-fnuctions"], {}, "unknown option --trace-fnuctions"),
                                    ([], {"TRACECC_CC": "no-such-cc"}, "cannot find the compiler no-such-cc"),
                                    ([], {"TRACECC_CC": "tracecc"}, "calls tracecc again"),
                                    (["--trace-filter=absent"], {}, "absent"),
                                    (["@loop.rsp"], {}, "does one name itself"),
                                    (["-o", "no/folder.o"], {}, "no/folder.o"),
                                    (["-I"], {}, "-I")):
            with self.subTest(message):
                self.assertIn(message, self.cc("-c", "sum.c", *words, env=env, status=1).stderr)

    def test_opari2_is_not_run(self):
        self.write("bin/opari2", "#!/bin/sh\nexit 1\n").chmod(0o755)
        env = {"PATH": f"{self.folder / 'bin'}:{sandbox.ENVIRONMENT['PATH']}"}
        self.assertNotIn("bin/opari2", self.cc("--trace-verbose", "--trace-keep", "-c", "sum.c", env=env).stderr)
        self.assertIn("POMP2_Parallel_fork", (self.folder / "sum.traced.i").read_text())

    def test_the_safety_net(self):
        self.write("sum.c", SUM + f"int deep = {'(' * 600}1{')' * 600};\n")
        self.assertIn("cannot be traced", self.cc("-c", "sum.c", status=1).stderr)
        self.assertNotIn("sum.o", self.files())
        said = self.command("tracecc", "-fopenmp", "-Werror", "sum.c", "main.c", "-o", "app").stderr
        self.assertRegex(said, r"\Atracecc: warning: sum.c is compiled untraced: .*500 deep\n\Z")
        self.command("./app")

    def test_a_region_in_a_constexpr_function_is_said_to_be_left_out(self):
        self.write("constant.cpp", "constexpr int f() {\n#pragma pomp inst begin(a)\n#pragma pomp inst end(a)\n"
                   "return 1; }\nstatic_assert(f());\n")
        self.assertIn("constant.cpp:2: not traced", self.command("tracecxx", "-c", "constant.cpp").stderr)
        self.command("tracecxx", "--trace-strict", "-c", "constant.cpp", status=1)


class Objects(Wrappers):
    def assert_reproducible(self, compile_it, source, line):
        objects = []
        for _ in range(2):
            compile_it("-g", "-c", source, "-o", "same.o")
            objects.append((self.folder / "same.o").read_bytes())
        self.assertEqual(objects[0], objects[1])
        self.assertNotIn(b"/tracecc-", objects[0].replace(bytes(self.folder), b""))
        self.assertRegex(self.command("readelf", "--debug-dump=info", "same.o").stdout, rf"DW_AT_name .*: {source}\n")
        self.assertRegex(self.command("readelf", "--debug-dump=decodedline", "same.o").stdout, rf"{source} +{line} ")

    def test_debug_information_and_sameness(self):
        self.assert_reproducible(self.cc, "sum.c", 6)

    @unittest.skipUnless(shutil.which("clang"), "needs Clang")
    def test_the_same_under_clang(self):
        self.assert_reproducible(lambda *words: self.cc(*words, env={"TRACECC_CC": "clang"}), "sum.c", 6)

    @needs_fortran
    def test_the_same_in_fortran(self):
        self.write("sum.f90", FORTRAN_SUM + "end\n")
        self.assert_reproducible(self.fc, "sum.f90", 4)

    def test_mapped_paths(self):
        self.cc("-g", "-c", self.folder / "sum.c", f"-ffile-prefix-map={self.folder}=/elsewhere")
        self.assertNotIn(bytes(self.folder), (self.folder / "sum.o").read_bytes())


class Libraries(Wrappers):
    HOST = """#include <dlfcn.h>
int main(void) {
    int total = 0;
    const char *names[] = {"./one.so", "./two.so"};
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        total += ((int (*)(void))dlsym(library, "sum"))();
    }
#pragma omp parallel
    ;
    return total != 12;
}
"""

    def test_static_and_shared(self):
        self.cc("-c", "-fPIC", "sum.c")
        self.command("ar", "rcs", "libstatic.a", "sum.o")
        self.cc("-shared", "-Wl,--no-undefined", "sum.o", "-o", "libshared.so")
        for words in ["-lstatic"], ["-lshared", "-Wl,-rpath,$ORIGIN"], ["-static", "-lstatic"]:
            with self.subTest(words):
                self.cc("main.c", "-L.", *words, "-o", "app")
                self.assert_regions(1)

    def test_plug_ins_share_one_runtime(self):
        self.write("host.c", self.HOST)
        for name in "one.so", "two.so":
            self.cc("-shared", "-fPIC", "sum.c", "-o", name)
        for compiler in "tracecc", "cc":
            with self.subTest(compiler):
                self.command(compiler, "-fopenmp", "host.c", "-o", "app", "-ldl")
                self.assert_regions(3)
                self.assertEqual([name for name in self.files() if name.endswith(".prv")], ["app.prv"])

    def test_no_mpi_unless_it_is_called(self):
        self.cc("sum.c", "main.c", "-o", "app")
        self.assertNotRegex(self.command("readelf", "-d", "app").stdout, "libmpi")

    @needs_mpi
    def test_through_the_mpi_compiler(self):
        self.write("mpi.cpp",
                   "#include <mpi.h>\nint main() { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }")
        libraries = [word for word in self.command(sandbox.MPICC, "-show").stdout.split()
                     if word.startswith(("-l", "-L"))]
        for words, env in ((["tracecc", "-xc", "mpi.cpp"], {"TRACECC_CC": sandbox.MPICC}),
                           (["tracecxx", *libraries, "mpi.cpp", "-Wall", "-Wextra", "-Werror"], {})):
            with self.subTest(words):
                self.command(*words, "-o", "app", env=env)
                self.command("./app", ranks=1, env={"TRACECC_OUTPUT": "app.prv"})
                self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 1)

    @needs_mpi
    def test_the_questions_that_mpicc_answers(self):
        self.write("mpi.c", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }")
        self.command("sh", "-ec", 'eval "$(tracecc -show mpi.c -o shown)"; cc $(tracecc --showme:compile) -c mpi.c;'
                                  "cc mpi.o $(tracecc --showme:link) -o linked")
        for program in "./shown", "./linked":
            self.command(program, ranks=1)
        self.assertNotIn(" -l", self.command("tracecxx", "--showme", "-c").stdout)
        self.assertIn("mpi", self.command("tracecc", "--showme:libs").stdout)

    @needs_mpi
    def test_another_mpi_is_refused(self):
        self.command("cc", "-shared", "-fPIC", "sum.c", "-o", "libmpi.so.99")
        (self.folder / "libmpi.so").symlink_to("libmpi.so.99")
        self.write("mpicc", '#!/bin/sh\n[ "$1" = -show ] && echo cc -L. -lmpi || exec cc "$@" -L. -lmpi\n').chmod(0o755)
        for words, env in (["-L.", "-lmpi"], {}), (["libmpi.so.99"], {}), ([], {"TRACECC_CC": "./mpicc"}):
            self.assertIn("another MPI", self.cc("main.c", *words, env=env, status=1).stderr)


class Sources(Wrappers):
    def variants(self, text, comment):
        return {"crlf": text.replace("\n", "\r\n").encode(), "mark": b"\xef\xbb\xbf" + text.encode(),
                "latin": (comment + " caf\xe9 l'\xe9t\xe9\n" + text).encode("latin-1"),
                "unended": text.rstrip().encode()}

    def test_a_cxx_module(self):
        body = "export int sum(int n) {\nint s = 0;\n#pragma omp parallel for reduction(+ : s)\n" \
               "for (int i = 0; i < n; i++) s += i;\nreturn s;\n}\n"
        self.write("app.cpp", "import m;\nint main() { return sum(4) != 6; }\n")
        for head in "", "module;\n#include <stddef.h>\n":
            with self.subTest(head):
                self.write("m.cpp", f"{head}export module m;\n{body}")
                self.command("tracecxx", "--trace-strict", "-std=c++20", "-fmodules-ts", "-fopenmp", "m.cpp",
                             "app.cpp", "-o", "app")
                self.assert_regions(1)

    def test_c_as_people_save_it(self):
        for name, content in self.variants(SUM, "//").items():
            with self.subTest(name):
                self.cc(self.write(f"año: *{name}\"/s:1.c", content), "main.c", "-o", "app")
                self.assert_regions(1)
                self.assertEqual(self.trace().entries(60000018, f"sum (parallel at s:1.c:{4 + (name == 'latin')})"), 2)

    @needs_fortran
    def test_fortran_as_people_save_it(self):
        for name, content in self.variants(FORTRAN_SUM.replace("  ", "\t") + "end\n", "!").items():
            for suffix in "f90", "F90":
                with self.subTest(name, suffix=suffix):
                    self.fc(self.write(f"año: *{name}'/s.{suffix}", content), "-o", "app")
                    self.assert_regions(1)

    @needs_fortran
    def test_source_form_and_standard_by_flag(self):
        fixed = "".join("!$omp" + line.split("!$omp")[1] if "!$omp" in line else " " * 70 + line
                        for line in (FORTRAN_SUM + "end\n").splitlines(keepends=True))
        for name, text, flags in (("free.f", FORTRAN_SUM + "end\n", ["-ffree-form", "-std=f95", "-fno-underscoring"]),
                                  ("fixed.f90", fixed, ["-ffixed-form", "-ffixed-line-length-132"]),
                                  ("fixed.txt", fixed, ["-ffixed-line-length-none", "-x", "f77"]),
                                  ("macro.f90", "#define LAST end\n" + FORTRAN_SUM + "LAST\n", ["-cpp"])):
            with self.subTest(name):
                self.fc(*flags, self.write(name, text), "-o", "app")
                self.assert_regions(1)

    @needs_fortran
    def test_includes_and_modules(self):
        self.write("inc/loop.inc", FORTRAN_SUM)
        self.write("src/rules.inc", "implicit integer (a-z)\n")
        self.write("src/work.F90", "module work\ncontains\nsubroutine run\nINCLUDE 'rules.inc'\n"
                   "!$ include \"omp_lib.h\"\ninclude 'loop.inc' ! the loop\nend subroutine\nend module\n")
        self.write("src/main.f90", "use work\ncall run\nend\n")
        (self.folder / "mod").mkdir()
        words = ["-Iinc", "-J", "mod", "-MMD", "-c", "src/work.F90"]
        self.command("gfortran", "-fopenmp", *words)
        plain = (self.folder / "work.d").read_text()
        self.fc(*words)
        self.assertEqual((self.folder / "work.d").read_text(), plain)
        self.fc("-Iinc", "-Jmod", "src/work.F90", "src/main.f90", "-o", "app")
        self.assertEqual(self.files("mod"), ["work.mod"])
        self.assertNotIn("work.mod", self.files())
        self.assert_regions(1)
        self.assertEqual(self.trace().entries(60000018, "work::run (parallel at loop.inc:2)"), 2)


sandbox.main()
