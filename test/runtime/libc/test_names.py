"""A program may define any name that ISO C and POSIX do not reserve, and the runtime must not call it."""

import re

import sandbox
from prv import USER_FUNCTION

ISO_C = set("""abort atexit calloc fclose ferror fflush fgets fopen fprintf fputc fputs fread free fwrite getc getenv
    longjmp malloc qsort realloc snprintf sscanf stderr stdin stdout ungetc vsnprintf""".split())
RESERVED = re.compile(r"_|(str|mem)[a-z]|(pthread|posix|sched|clock|timer)_|sig(\w+set|ismember|action|pending)$")
OF_LIBRARIES = re.compile(r"(tracecc|P?MPIX?|p?mpix?|ompi|OMPI|MPIR|GOMP|omp)_")
# A program defines one of these only to stand in for the C library's, with the same meaning.
REPLACED = set("""dl_iterate_phdr dladdr dladdr1 dlclose dlerror dlinfo dlopen dlsym dlvsym environ localtime_r
    open_memstream program_invocation_short_name setenv unsetenv""".split())
# Those that are in every process that is traced.
LIBRARIES = ["libtracecc.a", "libtracecc.so", *(f"libtracecc-{name}.so" for name in (
    "api", "extrae", "functions", "loader", "mpi", "openmp", "preload", "user"))]
COMMON = ("access basename close dup flock kill link mkdir on_exit open read rename rmdir stat syscall time unlink "
          "write").split()
PROGRAM = """
int puts(const char *);
void tracecc_begin(const char *), tracecc_end(const char *);
int main(void) { tracecc_begin("work"); tracecc_end("work"); return puts("done") < 0; }
"""
OWN_STRINGS = """
unsigned long strlen(const char *text) { return *text ? 1 + strlen(text + 1) : 0; }
int strcmp(const char *a, const char *b) { return *a && *a == *b ? strcmp(a + 1, b + 1) : *a - *b; }
unsigned long strspn(const char *text, const char *set) {
    for (const char *c = set; *c; c++) if (*c == *text) return 1 + strspn(text + 1, set);
    return 0;
}
char *getenv(const char *name) {
    extern char **environ;
    for (char **entry = environ; *entry; entry++)
        if (!__builtin_strncmp(*entry, name, strlen(name)) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return 0;
}
void *memcpy(void *to, const void *from, unsigned long n) {
    while (n--) ((volatile char *)to)[n] = ((const char *)from)[n];
    return to;
}
"""


class Names(sandbox.Sandbox):
    def symbols(self, library, *options):
        listing = self.command("nm", *options, *(["-D"] if library.suffix == ".so" else []), library).stdout
        return set(re.findall(r"^[0-9a-f ]+ [A-Za-z] (\w+)", listing, re.MULTILINE))

    def test_the_runtime_calls_no_name_that_a_program_may_define(self):
        libraries = [path for name in LIBRARIES if (path := sandbox.BUILD / "lib" / name).exists()]
        self.assertGreater(len(libraries), 5)
        for library in libraries:
            with self.subTest(library.name):
                called = self.symbols(library, "-u") - self.symbols(library, "--defined-only", "-g")
                self.assertEqual([name for name in sorted(called - ISO_C - REPLACED)
                                  if not RESERVED.match(name) and not OF_LIBRARIES.match(name)], [])

    def test_a_program_with_arrays_of_such_names(self):
        self.write("names.c", "".join(f"double {name}[9] = {{1}};\n" for name in COMMON))
        self.write("app.c", PROGRAM)
        self.command("cc", "-shared", "-fPIC", "names.c", "-o", "libnames.so")
        for way in ["names.c"], ["names.c", "-static"], ["-Wl,--no-as-needed", self.folder / "libnames.so"]:
            with self.subTest(way[-1]):
                if "-static" in way:  # the C library has these in the same objects as names that it needs itself
                    self.write("names.c", "double flock[9], link[9], access[9], rename[9], rmdir[9];")
                self.build("app.c", *way)
                self.assertEqual(self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}).stdout, "done\n")
                self.assertEqual(self.trace().entries(USER_FUNCTION, "work"), 1)
                self.assertNotIn("app.spool", self.files())
                (self.folder / "app.prv").unlink()

    def test_a_program_whose_own_string_functions_are_traced(self):
        self.write("app.c", OWN_STRINGS + PROGRAM)
        for option in "--trace-functions=all", "-finstrument-functions":
            with self.subTest(option):
                self.build("app.c", "-fno-builtin", option)
                self.assertEqual(self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}, timeout=30).stdout, "done\n")
                self.assertEqual([self.trace().entries(USER_FUNCTION, name) for name in ("main", "work")], [1, 1])


if __name__ == "__main__":
    sandbox.main()
