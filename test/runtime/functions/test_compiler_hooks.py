"""Code built with -finstrument-functions reaches our hooks, and not the C library's empty ones, wherever it lies."""

import sandbox
from modes import Modes, by_name

HOOKS = "-g", "-finstrument-functions"
LIBRARY = "static int NAME(int x)\n{ return x + 1; }\nint api(int x) { return NAME(NAME(x)); }\n"
CALLER = "int api(int); int main(void) { return api(1) != 3; }\n"
LOADER = """#include <dlfcn.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (((int (*)(int))dlsym(library, "api"))(1) != 3 || dlclose(library))
            return 1;
    }
}
"""
OWN_HOOKS = """static int calls;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *a, void *b) { calls++; }
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *a, void *b) {}
int main(void) { return calls != 1; }
"""


class CompilerHooks(Modes):
    def library(self, compiler, name="inner"):
        self.write(f"{name}.c", LIBRARY.replace("NAME", name))
        self.command(compiler, *HOOKS, "-shared", "-fPIC", f"{name}.c", "-o", f"lib{name}.so")
        return f"./lib{name}.so"

    def check(self, **wanted):
        rows = self.profile_of_trace()["functions"]
        self.assertEqual({name: sum(row["calls"] for row in rows if row["name"] == name) for name in wanted}, wanted)
        self.assertEqual(by_name(rows)["inner"]["location"][:8], "inner.c:")
        for suffix in "prv", "pcf", "row":
            (self.folder / f"app.{suffix}").unlink()

    def test_libraries_and_plug_ins(self):
        for program, library in ("tracecc", "cc"), ("cc", "tracecc"), ("tracecc", "tracecc"):
            with self.subTest(program=program, library=library):
                first, second = self.library(library), self.library(library, "other")
                self.command(program, self.write("caller.c", CALLER), first, "-o", "app")
                self.command("./app")
                self.check(inner=2, api=1)

                self.command(program, self.write("loader.c", LOADER), "-ldl", "-o", "app")
                self.command("./app", first, second, first)
                self.check(inner=4, other=2, api=3)

    def test_objects_of_a_plain_compiler(self):
        self.write("inner.c", LIBRARY.replace("NAME", "inner"))
        self.command("cc", *HOOKS, "-c", "inner.c", self.write("caller.c", CALLER))
        for option in "-pie", "-no-pie":
            self.command("tracecc", option, "inner.o", "caller.o", "-o", "app")
            self.command("./app")
            self.check(inner=2, api=1, main=1)

    def test_preloaded(self):
        self.command("cc", *HOOKS, self.write("caller.c", CALLER), self.library("cc"), "-o", "app")
        self.command("./app", env={"LD_PRELOAD": str(sandbox.BUILD / "lib/libtracecc-functions.so")})
        self.check(inner=2, api=1, main=1)

    def test_a_program_keeps_hooks_of_its_own(self):
        self.build(self.write("own.c", OWN_HOOKS), *HOOKS, "--trace-functions=all")
        self.command("./app")


if __name__ == "__main__":
    sandbox.main()
