"""--trace-functions and --trace-filter."""

import shutil
import unittest

import prv
import sandbox
from sandbox import needs_fortran

C = """#include <setjmp.h>
#include <stdlib.h>
static jmp_buf back;
static int tiny(int x) { return x + 1; }
static int short_loop(int x) { for (int i = 0; i < 3; i++) do { x++; } while (0); return x; }
static int loop(int n) { int sum = 0; while (n--) sum += tiny(n); return sum; }
static int phase(void) { return loop(2) + loop(3); }
static int factorial(n) int n; { return n ? n * factorial(n - 1) : 1; }
static void leap(void) { __label__ go; goto go; go: longjmp(back, 1); }
static void attempt(void) { if (!setjmp(back)) leap(); }
static void (*choose(void))(void) { return attempt; }
static void stop(int status) { exit(status); }
int main(void) { choose()(); stop(phase() + short_loop(0) + factorial(3) != 18); }
"""
CXX = """#include <algorithm>
#include <coroutine>
#include <stdexcept>
#include <vector>
namespace sim { namespace {
template <class T> struct Mesh {
    std::vector<T> cells; int size;
    Mesh(int n) : cells(n), size{n} { for (T &cell : cells) cell = 1; }
    ~Mesh() {}
    T &operator[](int i) { return cells[i]; }
    explicit operator bool() const noexcept { return size; }
    void check() const;
};
template <class T> void Mesh<T>::check() const try { throw std::range_error("bad"); } catch (int) { }
} }
constexpr int square(int x) { int sum = 0; for (int i = 0; i < x; i++) sum += x; return sum; }
static_assert(square(3) == 9);
template <class T> concept Sized = requires(T t) { t.size; };
template <class T> int count(T &t) requires requires(T u) { u.size; } { return t.size; }
struct Task { struct promise_type {
    constexpr Task get_return_object() { return {}; }
    constexpr std::suspend_never initial_suspend() { return {}; }
    constexpr std::suspend_never final_suspend() noexcept { return {}; }
    constexpr void return_void() {}
    constexpr void unhandled_exception() {} }; };
Task resumable(int n) { while (n--) co_await std::suspend_never{}; }
int one(1), two{2};
int main() {
    sim::Mesh<int> mesh(square(two));
    std::sort(mesh.cells.begin(), mesh.cells.end());
    resumable(2);
    try { mesh.check(); } catch (const std::exception &) { return !(mesh && mesh[0] == one && count(mesh) == 4); }
    return 1;
}
"""
SIZES = """#define FOUR x++; if (x) { x++; } else x--; do { x++; } while (0);
int x, one(1), pair[]{1, 2};
void large() { FOUR FOUR FOUR }
void small() { FOUR for (int i = 0; i < 32; i++) x++; int more[] = {1, 2}; x += more[1]; }
inline void large_inline() { FOUR FOUR FOUR }
struct Mesh {
    void large_inline() { FOUR FOUR FOUR }
    void loop() const { for (int i = 0; i < 33; i++) x++; }
};
auto two_calls() -> void { Mesh().loop(); large(); }
void one_call() { large(); small(); }
void team() {
#pragma omp parallel
    ;
}
int main() { large_inline(); Mesh().large_inline(); two_calls(); one_call(); team(); }
"""
SIZES_WORTH_SEEING = {"main": 1, "large": 2, "Mesh::loop": 1, "two_calls": 1, "team": 1}
FORTRAN = """module physics
contains
  recursive subroutine relax(n)
    integer :: n, i
    real :: half, x
    half(x) = x / 2
    do i = 1, n
      if (i == 2) return
      call relax(int(half(real(n))))
    end do
  end subroutine
  pure integer function twice(n)
    integer, intent(in) :: n
    twice = 2 * n
  end function
end module
subroutine tiny(n)
  if (n > 0) goto 9
  n = 5
9 end
program app
  use physics
  call relax(twice(1))
  call inner
contains
  subroutine inner; call tiny(1); end subroutine
end
"""


class Functions(sandbox.Sandbox):
    def calls(self, name, text, *flags, env=None):
        """Returns how often each function was entered."""
        self.build(self.write(name, text).name, *flags, env=env)
        self.command("./app", env={"TRACECC_OUTPUT": "app.prv"})
        trace = self.trace()
        return {trace.value_labels[kind][value]: n for (kind, value), n in trace.events.items()
                if kind == prv.USER_FUNCTION and value}

    def test_those_worth_seeing(self):
        self.assertEqual(self.calls("app.c", C, "--trace-functions"), {"main": 1, "phase": 1, "loop": 2})

    def test_sizes_loops_and_calls(self):
        self.assertEqual(self.calls("app.cpp", SIZES, "--trace-functions", "-fopenmp"), SIZES_WORTH_SEEING)

    def test_all(self):
        self.assertEqual(self.calls("app.c", C, "--trace-functions=all"),
                         {"main": 1, "phase": 1, "loop": 2, "tiny": 5, "short_loop": 1, "factorial": 4, "leap": 1,
                          "attempt": 1, "choose": 1, "stop": 1})

    def check_cxx(self, env):
        self.assertEqual(self.calls("app.cpp", CXX, "--trace-functions=all", "-std=c++20", env=env),
                         {"main": 1, "count": 1, "sim::Mesh::Mesh": 1, "sim::Mesh::~Mesh": 1, "sim::Mesh::check": 1,
                          "sim::Mesh::operator[]": 1, "sim::Mesh::operator bool": 1})

    def test_cxx(self):
        self.check_cxx({})

    @unittest.skipUnless(shutil.which("clang++"), "needs Clang")
    def test_cxx_under_clang(self):
        self.check_cxx({"TRACECC_CXX": "clang++"})

    def test_a_function_that_libclang_cannot_read(self):
        text = ("int f(int n) { int nested(int x) { return x; } while (nested(n)) n--; return n; }\n"
                "int main() { return f(2); }")
        self.assertEqual(self.calls("app.c", text, "--trace-functions"), {"main": 1, "f": 1})

    def test_libclang_survives_the_vectors_of_newer_compilers(self):
        self.write("app.c", "#if defined __x86_64__ && !defined __BFLT16_MAX__\ntypedef short __bf16;\n"
                            "typedef __bf16 vector __attribute__((vector_size(32)));\n#endif\nint main(void) {}")
        self.assertEqual(self.command("tracecc", "--trace-functions", "-c", "app.c").stderr, "")

    @needs_fortran
    def test_fortran(self):
        self.assertEqual(self.calls("app.f90", FORTRAN, "--trace-functions"), {"app": 1, "physics::relax": 3})
        self.assertEqual(self.calls("app.f90", FORTRAN, "--trace-functions=all"),
                         {"app": 1, "physics::relax": 3, "app::inner": 1, "tiny": 1})

    @needs_fortran
    def test_fortran_hooks_go_before_whatever_belongs_to_the_first_statement(self):
        text = ("subroutine unrolled(a)\nreal a(8)\n!GCC$ unroll 2\ndo i = 1, 8; a(i) = 0; end do\nend\n"
                "program app\nreal a(8)\n!$pomp inst begin(first)\ncall unrolled(a)\n!$pomp inst end(first)\nend\n")
        self.assertEqual(self.calls("app.f90", text, "--trace-functions"), {"app": 1, "first": 1, "unrolled": 1})
        self.assertNotIn("ignored", self.command("./app").stderr)

    @needs_fortran
    def test_module_procedures_beside_pure_ones(self):
        names = [f"{kind}{number}" for number in range(15) for kind in ("pure", "other")]
        text = "\n".join([
            "module m", "interface",
            *(f"{'pure' * ('pure' in name)} module subroutine {name}(x)\nreal, intent(out) :: x\nend"
              for name in names),
            "end interface", "end", "submodule (m) s", "contains",
            *(f"module procedure {name}\nx = 0\nend procedure" for name in names),
            "end", "program app", "use m", *(f"call {name}(x)" for name in names), "end\n"])
        calls = self.calls("app.f90", text, "--trace-functions=all", "-fmax-errors=8")
        self.assertEqual({name.split("::")[-1] for name in calls}, {"app", *names[1::2]})

    def test_letters_beyond_ascii(self):
        text = "int main(void) {\n#pragma pomp inst begin(año: *1)\n#pragma pomp inst end(año: *1)\n}"
        self.assertEqual(self.calls("app.c", text), {"año: *1": 1})

    def test_filter(self):
        self.write("rules", "\ufeff# the last match wins\r\nexclude file *.c\r\n\r\n"
                   "  Include function\t*loop  # both\r\n"
                   'exclude "short_*"\r\ninclude tiny')
        self.assertEqual(self.calls("app.c", C, "--trace-filter=rules"), {"loop": 2, "tiny": 5})

    def test_a_wrong_filter(self):
        for content, message in (("exclude a\nskip b\n", 'rules:2: "skip b" is not a rule'),
                                 ("exclude a".encode("utf-16"), "UTF-8")):
            self.write("rules", content)
            self.assertIn(message, self.command("tracecc", "--trace-filter=rules", "-c", "a.c", status=1).stderr)


class WithoutLibclang(Functions):
    """The scanner alone makes the same choices. The wrappers are copied to a prefix that lacks list-functions."""

    def setUp(self):
        super().setUp()
        shutil.copytree(sandbox.BUILD / "bin", self.folder / "prefix/bin")
        for name in ("include", "lib", "share"):
            (self.folder / "prefix" / name).symlink_to(sandbox.BUILD / name)

    def build(self, source, *flags, output="app", env=None):
        path = f"{self.folder / 'prefix/bin'}:{sandbox.ENVIRONMENT['PATH']}"
        self.said = super().build(source, *flags, output=output, env={**(env or {}), "PATH": path}).stderr

    def assert_openmp_and_functions_are_traced(self):
        self.assertEqual(self.calls("app.cpp", SIZES, "--trace-functions", "-fopenmp"), SIZES_WORTH_SEEING)
        self.assertEqual(self.trace().threads, [2])

    def test_openmp_is_traced_without_a_message(self):
        self.assert_openmp_and_functions_are_traced()
        self.assertEqual(self.said, "")

    def test_when_libclang_fails_or_crashes(self):
        for ending in ("exit 1", "ulimit -c 0; kill -SEGV $$"):
            with self.subTest(ending):
                self.write("prefix/libexec/tracecc/list-functions", f"#!/bin/sh\necho error 1; {ending}").chmod(0o755)
                self.assert_openmp_and_functions_are_traced()
                self.assertRegex(self.said, r"\Atracecxx: note: app.cpp: libclang failed.*\n\Z")


sandbox.main()
