"""Links that succeed plainly succeed traced, and give a process one runtime."""

import platform
import shutil
import unittest

import prv
import sandbox

LINKERS = [f"-fuse-ld={name}" for name in ("bfd", "gold", "lld") if shutil.which(f"ld.{name}")]
HERE = ["-L.", "-Wl,-rpath,$ORIGIN"]


def function(name, body=""):
    """A function with a region of its name."""
    region = f"#pragma pomp inst begin({name})\n{body};\n#pragma pomp inst end({name})"
    return f"int {name}(void) {{\n{region}\nreturn 0; }}\n"


class Links(sandbox.Sandbox):
    def link(self, *words, wrapper="tracecc", output="app"):
        self.assertEqual(self.command(wrapper, *words, "-o", output).stderr, "")

    def file(self, name):
        return self.command("cc", f"-print-file-name={name}").stdout.strip()

    def assert_regions(self, *names):
        self.assertNotIn("hid the runtime's names", self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}).stderr)
        self.assertEqual([name for name in self.files() if name.endswith((".prv", ".spool"))], ["app.prv"])
        trace = self.trace()
        self.assertEqual([trace.entries(prv.USER_FUNCTION, name) for name in names], [1] * len(names))
        (self.folder / "app.prv").unlink()


class DefaultLibraries(Links):
    def test_programs_that_name_their_libraries(self):
        self.link("-c", "-fPIE", self.write("main.c", function("main")), output="main.o")
        start = [self.file(name) for name in ("Scrt1.o", "crti.o", "crtn.o")]
        static = ["-nodefaultlibs", "-Wl,--start-group", "-lc", "-lgcc", "-lgcc_eh", "-Wl,--end-group"]
        for words in (["-nodefaultlibs", "-lc"], ["-nodefaultlibs", "-l", "c", "-flto"],
                      ["-nodefaultlibs", self.file("libc.so.6"), "-Wl,--gc-sections,--no-undefined"],
                      ["-nodefaultlibs", "-Wl,-lc"], ["-nolibc", "-l:libc.so.6"], ["-nostartfiles", *start],
                      *(["-nostdlib", *start, "-lc", linker] for linker in LINKERS),
                      ["-static", *static], ["-static-pie", *static]):
            with self.subTest(words):
                self.link("main.o", *words)
                self.assert_regions("main")

    def test_cxx(self):
        self.write("main.cpp", function("main", "try { throw 1; } catch (int) {}"))
        self.link("main.cpp", "-nodefaultlibs", "-lstdc++", "-lgcc_s", "-lc", wrapper="tracecxx")
        self.assert_regions("main")

    def test_a_shared_library(self):
        self.link("-shared", "-fPIC", "-nostdlib", "-Wl,--no-undefined", self.write("work.c", function("work")),
                  output="libwork.so")
        self.link(self.write("main.c", "int work(void);" + function("main", "work()")), "-lwork", *HERE)
        self.assert_regions("main", "work")

    def test_a_program_whose_only_openmp_is_in_a_library(self):
        self.write("work.c", function("work", "\n#pragma omp parallel num_threads(2)\n;\n"))
        self.link("-shared", "-fPIC", "-fopenmp", "work.c", output="libwork.so")
        self.link(self.write("main.c", "int work(void);" + function("main", "work()")), "-lwork", *HERE)
        self.assert_regions("main", "work")
        self.assertIn("LEVEL THREAD SIZE 2", (self.folder / "app.row").read_text())

    def test_an_entry_point_of_its_own(self):
        self.write("own.c", "#include <stdlib.h>\n" + function("work") + "void _start(void) { exit(work()); }")
        self.link("own.c", "-nostdlib", "-lc", *(["-mincoming-stack-boundary=3"] * (platform.machine() == "x86_64")))
        self.assert_regions("work")

    @unittest.skipUnless(platform.machine() == "x86_64", "has x86 assembly")
    def test_a_program_without_the_c_library_runs_untraced(self):
        self.write("bare.c", function("work") + 'void _start(void) { work(); asm("syscall" :: "a"(60), "D"(7)); }')
        for words in ["-nostdlib"], ["-nostdlib", "-static"], ["-nostartfiles", "-static"]:
            with self.subTest(words):
                self.assertIn("not traced", self.command("tracecc", "bare.c", *words, "-o", "app").stderr)
                self.command("./app", status=7)

    def test_a_static_openmp_library_stays_static(self):
        self.write("main.c", function("main", "#pragma omp parallel\n"))
        self.link("-c", "-fopenmp", "main.c", output="main.o")
        self.link("main.o", "-Wl,-Bstatic", "-lgomp", "-Wl,-Bdynamic")
        self.assertNotIn("libgomp", self.command("ldd", "app").stdout)
        self.assert_regions("main")


class OneRuntime(Links):
    def host(self, flags, *words, load="dlopen("):
        self.write("work.map", "{ global: work; local: *; };")
        self.link("-shared", "-fPIC", "-Wl,-Bsymbolic,--exclude-libs,ALL,--version-script,work.map",
                  self.write("work.c", function("work")), *words, output="work.so")
        call = f'((int (*)(void))dlsym({load}"./work.so", {flags}), "work"))()'
        self.write("main.c", "#include <dlfcn.h>\n" + function("main", call))
        self.link("-c", "-D_GNU_SOURCE", "main.c", output="main.o")

    def test_version_scripts(self):
        self.host("RTLD_NOW")
        for script in ("{ local: *; };", "/* { */ V1 {\n# all\n global: main; local: *; }; V2 { } V1;",
                       "V1 { main; }; V2 { local: *; };"):
            for linker in LINKERS:
                with self.subTest(script, linker=linker):
                    self.link("main.o", linker, "-Xlinker", "-version-script", "-Xlinker", self.write("map", script))
                    self.assert_regions("main", "work")

    def test_a_version_script_within_another_file(self):
        self.host("RTLD_NOW")
        self.write("script.ld", "/* VERSION { { */ VERSION { { local: *; }; }")
        self.write("more/inputs.ld", "INPUT(moved.o) VERSION{V1{local:*;};}")
        shutil.copy(self.folder / "main.o", self.folder / "more/moved.o")
        self.write("map", "{ local: *; };")
        self.write("outer", "-z now @inner")
        self.write("inner", "--version-script 'map' --exclude-libs ALL")
        self.write("whole.ld", self.command("ld.bfd", "-pie", "--verbose").stdout.split("=" * 50)[1] +
                   "VERSION { { local: *; }; }")
        for words in (*(["main.o", "-Wl,-O1,@outer", linker] for linker in LINKERS), ["main.o", "script.ld"],
                      ["main.o", "-Xlinker", "@outer"], ["more/inputs.ld"], ["main.o", "-Twhole.ld"],
                      ["main.o", "-Wl,--script=whole.ld"]):
            with self.subTest(words):
                self.link(*words)
                self.assert_regions("main", "work")

    def test_names_that_stay_hidden_are_reported(self):
        self.write("inner.ld", "VERSION { { local: *; }; }")
        self.link(self.write("main.c", function("main")), self.write("script.ld", "INCLUDE inner.ld"))
        self.assertIn("hid the runtime's names", self.command("./app").stderr)

    def test_excluded_archives_stay_hidden(self):
        self.host("RTLD_NOW")
        self.command("cc", "-c", self.write("secret.c", "int secret;"))
        self.command("ar", "rcs", "libsecret.a", "secret.o")
        for linker in LINKERS:
            with self.subTest(linker):
                self.link("main.o", linker, "-rdynamic", "-Wl,-u,secret", "-L.", "-lsecret", "-Wl,--exclude-libs=ALL")
                self.assertNotIn("secret", self.command("nm", "-D", "app").stdout)
                self.assert_regions("main", "work")

    def test_a_plug_in_that_binds_deeply(self):
        self.host("RTLD_LAZY | RTLD_DEEPBIND")
        for words in [], ["-no-pie"]:
            with self.subTest(words):
                self.link("main.o", *words)
                self.assert_regions("main", "work")

    def test_a_plug_in_without_start_files(self):
        self.host("RTLD_LAZY | RTLD_DEEPBIND", "-nostartfiles")
        self.link("main.o")
        self.assert_regions("main", "work")

    def test_a_plug_in_in_another_namespace_is_reported(self):
        self.host("RTLD_NOW", load="dlmopen(LM_ID_NEWLM, ")
        self.link("main.o")
        self.assertIn("./work.so is loaded into a namespace of its own", self.command("./app").stderr)
        self.assertIn("namespace", (self.folder / "app.prv").read_text())
        self.assert_regions("main")

    def test_gprof_still_gets_its_profile(self):
        self.host("RTLD_NOW | RTLD_DEEPBIND")
        self.write("step.c", "void step(void) {} __attribute__((constructor)) void first(void) { step(); }")
        for linker in LINKERS:
            with self.subTest(linker):
                self.link("-pg", "main.o", "step.c", linker)
                self.assert_regions("main", "work")
                self.assertRegex(self.command("gprof", "-b", "-p", "app").stdout, r" 1 .* step")
                (self.folder / "gmon.out").unlink()


if __name__ == "__main__":
    sandbox.main()
