"""A pomp directive never stops a build that works plainly, nor costs the rest of the file its hooks."""

import shutil

import prv
import sandbox

PARALLEL_REGIONS = 60000001
COMPILERS = [compiler for compiler in ("gcc", "clang") if shutil.which(compiler)]
C = """int count;
{outside}
int main(void) {{
#pragma pomp inst begin(good)
#pragma omp parallel
;
#pragma pomp inst end(good)
{inside}
return count != 1;
}}
"""
FORTRAN = """module state
{outside}
end module
subroutine other
{other}
end subroutine
program main
integer :: count = 0, a(2) = 0
!$pomp inst begin(good)
!$omp parallel
!$omp end parallel
!$pomp inst end(good)
{inside}
if (count /= 1) stop 1
end
"""
MISPLACED = "the compiler allows no call"


def spell(text, pomp, omp):
    """Lines are separated by |. One that starts with @ is a pomp directive, and with $ an OpenMP one."""
    return text.replace("|", "\n").replace("@", pomp).replace("$omp ", omp)


class Unusable(sandbox.Sandbox):
    def check(self, wrapper, source, message, env=None):
        flags = ["-fopenmp", "-Werror", "-Wunknown-pragmas" if source.suffix != ".f90" else "-g", source.name]
        said = self.command(wrapper, *flags, "-o", "app", env=env).stderr
        self.assertRegex(said, rf"{wrapper}: warning: {source.name}:\d+: not traced: .*{message}")
        self.assertNotIn("ignored", self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}).stderr)
        trace = self.trace()
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "good"), 1)
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "bad"), 0)
        self.assertGreaterEqual(trace.events[PARALLEL_REGIONS, 3], 1)

    def check_c(self, inside, message, outside="", suffix="c", env=None):
        with self.subTest(inside or outside, env=env):
            text = spell(C.format(inside=inside, outside=outside), "#pragma pomp inst ", "#pragma omp ")
            self.check("tracecc", self.write(f"bad.{suffix}", text), message, env)

    def test_ends_that_do_not_pair(self):
        self.check_c("@begin(bad)|count++;", r"begin\(bad\) has no end")
        self.check_c("count++;|@end(bad)", r"end\(bad\) has no begin")
        self.check_c("count++;|@altend(bad)", r"altend\(bad\) has no begin")
        self.check_c("@begin(a)|@begin(bad)|count++;|@end(a)|@end(bad)", "after the end of a region that encloses")
        self.check_c("$omp parallel|{|@begin(bad)|}|count++;|@end(bad)", "not in the same OpenMP construct")

    def test_wrong_words_and_places(self):
        self.check_c("@begin|count++;", '"pomp inst begin" is not a directive')
        self.check_c("count++;", "among a function's statements", outside="@begin(bad)", suffix="cpp")
        self.check_c("count = (|@on|1);", "among a function's statements")
        self.check_c("$omp simd|for (int i = 0; i < 1; i++) {|@begin(bad)|count++;|@end(bad)|}", "within simd")

    def test_places_where_the_compiler_allows_no_call(self):
        self.check_c("if (count)|count = 5;|@begin(bad)|else|count++;|@end(bad)", MISPLACED)
        self.check_c("count = ({|@begin(bad)|1;|@end(bad)|});", MISPLACED)
        self.check_c("int a[] = {|@off|1};|count = *a;", MISPLACED)
        self.check_c("$omp parallel for collapse(2)|for (int i = 0; i < 1; i++) {|@begin(bad)|"
                     "for (int j = 0; j < 1; j++)|count++;|@end(bad)|}", MISPLACED)

    def test_strictly_it_is_an_error(self):
        self.write("bad.c", "void f(void) {\n#pragma pomp inst end(bad)\n}\n")
        self.assertIn("error: bad.c:2", self.command("tracecc", "--trace-strict", "-c", "bad.c", status=1).stderr)
        self.assertEqual(self.files(), ["bad.c"])

    def test_one_after_a_label_is_no_statement(self):
        self.build(self.write("label.c", spell(C.format(
            outside="", inside="if (count)|here:|@begin(a)|count = 5;|@end(a)|count++;"),
            "#pragma pomp inst ", "#pragma omp ")), "-fopenmp")
        self.command("./app")

    @sandbox.needs_fortran
    def test_fortran(self):
        for parts, message in (
                ({"inside": "$omp parallel|@begin(bad)|$omp end parallel|@end(bad)"}, "not in the same OpenMP"),
                ({"other": "@begin(bad)", "inside": "@end(bad)"}, "not in the same procedure"),
                ({"outside": "@begin(bad)"}, "among a function's statements"),
                ({"inside": "@strat(bad)"}, "is not a directive"),
                ({"inside": "where (a > 0)|@begin(bad)|a = 1|@end(bad)|end where"}, MISPLACED),
                ({"inside": "select case (count)|@begin(bad)|case (1)|end select|@end(bad)"}, MISPLACED)):
            with self.subTest(parts):
                parts = {"outside": "", "other": "", **parts, "inside": parts.get("inside", "") + "|count = 1"}
                text = FORTRAN.format(**{name: spell(part, "!$pomp inst ", "!$omp ") for name, part in parts.items()})
                self.check("tracef90", self.write("bad.f90", text), message)


class WithoutTheCxxLibrary(sandbox.Sandbox):
    REGION = """#include <stdio.h>
static int (*volatile may_throw)(const char *) = puts;
int main(void) {
#pragma pomp inst begin(say)
    may_throw("1");
#pragma pomp inst end(say)
#pragma omp parallel
    ;
}
"""

    def test_the_c_driver_links_what_it_links_plainly(self):
        for compiler in COMPILERS:
            for name, flags in (("a.cpp", []), ("a.cpp", ["--trace-functions", "-O2", "-no-pie", "-fno-pie"]),
                                ("a.cpp", ["-flto"]), ("a.c", ["-fexceptions", "--trace-functions"])):
                with self.subTest(compiler, name=name, flags=flags):
                    self.command("tracecc", "--trace-strict", "-fopenmp", self.write(name, self.REGION), *flags,
                                 "-o", "app", env={"TRACECC_CC": compiler})
                    self.assertEqual(self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}).stdout, "1\n")
                    self.assertEqual(self.trace().entries(prv.USER_FUNCTION, "say"), 1)

    def test_an_exception_from_elsewhere_still_closes_the_region(self):
        self.write("middle.cpp", "void fail();\nvoid middle() {\n#pragma pomp inst begin(a)\nfail();\n"
                   "#pragma pomp inst end(a)\n}\n")
        self.write("main.cpp", "void middle();\nvoid fail() { throw 1; }\n"
                   "int main() { try { middle(); } catch (int) {}\n"
                   "#pragma pomp inst begin(b)\n#pragma pomp inst end(b)\n}\n")
        self.build("middle.cpp", "main.cpp")
        self.command("./app")
        events, = self.trace().timeline.values()
        self.assertEqual([value != 0 for _, kind, value in events if kind == prv.USER_FUNCTION], [True, False] * 2)

    @sandbox.needs_fortran
    def test_a_fortran_object_needs_no_fortran_library(self):
        self.write("work.f90", "subroutine work(n) bind(c)\n!$pomp inst begin(say)\n!$omp parallel do\ndo i = 1, n\n"
                   "end do\n!$pomp inst end(say)\nend\n")
        self.write("main.c", "void work(int *);\nint main(void) { work(&(int){4}); }\n")
        self.command("tracef90", "--trace-functions", "-fopenmp", "-c", "work.f90")
        self.build("main.c", "work.o", "-fopenmp")
        self.command("./app")
        self.assertEqual(self.trace().entries(prv.USER_FUNCTION, "say"), 1)


sandbox.main()
