"""What only compilers newer than Debian's have."""

import sandbox
from prv import USER_FUNCTION

IS_CLANG = "clang" in sandbox.ENVIRONMENT["TRACECC_CC"]
PARALLEL = "#pragma omp parallel\n;\n"
SUM = """(int n) {
    int s = 0;
    #pragma pomp inst begin(NAME)
    #pragma omp parallel for reduction(+ : s)
    for (int i = 0; i < n; i++) s += i;
    #pragma pomp inst end(NAME)
    return s;
}
"""
TILED = """program tiled
integer :: a(8, 8), i, j
!$omp unroll &
!$omp partial(2)
do i = 1, 8
  a(:, i) = 1
end do
!$omp parallel do
!$omp tile sizes(2, 2)
do i = 1, 8
  do j = 1, 8
    a(j, i) = a(j, i) + i
  end do
end do
!$omp end tile
if (sum(a) /= 352) stop 1
end
"""


class NewerLanguage(sandbox.Sandbox):
    def traced(self, name, text, *flags):
        self.build(self.write(name, text), "-fopenmp", *flags)
        self.command("./app")
        trace = self.trace()
        self.assertEqual(trace.threads, [2])
        return trace

    def test_embed(self):
        self.traced("app.c", "static const char data[] = {\n#embed __FILE__ limit(99)\n};\n"
                             f"int main(void) {{\n{PARALLEL}return sizeof data != 99 || *data != 's'; }}", "-std=c23")

    def test_allocate_in_a_traced_function(self):
        text = f"int main(void) {{\nint x[4] = {{0}};\n#pragma omp allocate(x)\n{PARALLEL}return x[0]; }}"
        self.assertEqual(self.traced("app.c", text, "--trace-functions").entries(USER_FUNCTION, "main"), 1)

    def test_intrinsics_that_libclang_does_not_know(self):
        text = f"#include <immintrin.h>\nint main(void) {{\n{PARALLEL}}}"
        self.assertEqual(self.traced("app.c", text, "--trace-functions").entries(USER_FUNCTION, "main"), 1)

    def test_a_strict_taskloop(self):
        trace = self.traced("app.c", "int main(void) {\n#pragma omp parallel\n#pragma omp single\n"
                                     "#pragma omp taskloop grainsize(strict : 2)\nfor (int i = 0; i < 8; i++);\n}",
                            *["-fopenmp-version=52"] * IS_CLANG)
        self.assertEqual(sum(n for (kind, value), n in trace.events.items() if kind == 60000023 and value), 4)

    if IS_CLANG:
        def test_a_clause_of_openmp_6(self):
            self.traced("app.c", 'int main(void) {\n#pragma omp parallel for severity(warning) message("x")\n'
                                 "for (int i = 0; i < 8; i++);\n}", "-fopenmp-version=60")
    else:
        def test_loop_transformations_in_fortran(self):
            trace = self.traced("app.f90", TILED, "--trace-functions")
            self.assertEqual([trace.entries(USER_FUNCTION, "tiled"), trace.events[60000002, 4]], [1, 2])

    def test_modules(self):
        self.write("m.cppm", "export module m;\nexport int second(int);\nexport int first" + SUM.replace("NAME", "one"))
        self.write("n.cpp", "module;\n#include <stddef.h>\nmodule m;\nint second" + SUM.replace("NAME", "two"))
        flags = ["--trace-strict", "-std=c++20", "-fopenmp", "-fprebuilt-module-path=." if IS_CLANG else "-fmodules"]
        if IS_CLANG:
            self.assertEqual(self.command("tracecxx", *flags, "-Werror", "--precompile", "m.cppm").stderr, "")
        self.command("tracecxx", *flags, "-c", "m.pcm" if IS_CLANG else "m.cppm")
        self.command("tracecxx", *flags, "-c", "n.cpp")
        trace = self.traced("app.cpp", "import m;\nint main() { return first(4) + second(5) != 16; }", *flags,
                            "m.o", "n.o")
        self.assertEqual([trace.entries(USER_FUNCTION, name) for name in ("one", "two")], [1, 1])


if __name__ == "__main__":
    sandbox.main()
