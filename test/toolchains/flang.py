"""flang's own preprocessor and modules."""

import sandbox
from prv import USER_FUNCTION

FREE = """#include "limit.h"
program app
  use tracecc
  implicit none
  integer :: i, total
  total = 0
  !$pomp inst begin(A region whose name makes this line longer than seventy-two columns)
  !$omp parallel do reduction(+:total) schedule(static) default(shared) private(i) num_threads(2)
  do i = 1, LIMIT
    total = total + i
  end do
  !$pomp inst end(A region whose name makes this line longer than seventy-two columns)
#ifdef NEVER
  !$pomp inst begin(never)
#endif
  call tracecc_begin('api')
  call tracecc_end('api')
  if (total /= 10) stop 1
end
"""
FIXED = """#define LIMIT 4
      program app
      n = 0
c$pomp inst begin(fixed)
c$omp parallel do
c$omp& reduction(+:n)
      do 10 i = 1, LIMIT
         n = n + i + len('a text that makes this line much longer than the usual width') * 0
   10 continue
c$pomp inst end(fixed)
      if (n .ne. 10 .or. __LINE__ .ne. 11) stop 1
      end
"""
SAVED = """subroutine count(total)
  integer total
  save
  data calls /5/
  twice(k) = 2 * k
  !$pomp inst begin(inner)
  !$omp single
  calls = calls + twice(1)
  total = calls
  !$omp end single
  if (total > 0) goto 9
  !$pomp inst end(inner)
9 end
recursive subroutine descend(n)
  save
  !$pomp inst begin(descend)
  if (n > 0) call descend(n - 1)
  !$pomp inst end(descend)
end
!$omp parallel
call count(n)
!$omp end parallel
call descend(1)
if (n /= 7) stop 1
end
"""


class Flang(sandbox.Sandbox):
    def traced(self, name, text, *flags, **options):
        self.build(self.write(name, text), "-fopenmp", *flags)
        self.assertNotIn("OMP:", self.command("./app", env={"TRACECC_OUTPUT": "app.prv"}, **options).stderr)
        return self.trace()

    def test_free_form(self):
        self.write("source/limit.h", "#define LIMIT 4\n")
        for name in "source/app.F90", "source/app.f90":
            trace = self.traced(name, FREE)
            self.assertEqual(trace.threads, [2])
            self.assertEqual(sorted(set(trace.value_labels[USER_FUNCTION].values()) - {"End"}),
                             ["A region whose name makes this line longer than seventy-two columns", "api"])
            self.assertRegex((self.folder / "app.pcf").read_text(), r"\b8 \(app\.[Ff]90")

    def test_fixed_form(self):
        trace = self.traced("app.F", FIXED, "-ffixed-line-length=132")
        self.assertEqual([trace.threads, trace.entries(USER_FUNCTION, "fixed")], [[2], 1])

    def test_under_tracerun(self):
        self.write("app.F", FIXED)
        self.command(*sandbox.ENVIRONMENT["TRACECC_FC"].split(), "-fopenmp", "-ffixed-line-length=132", "app.F", "-o",
                     "app")
        self.assertRegex(self.command("tracerun", "./app").stderr, r"\Atracecc: wrote .*\n\Z")
        self.assertEqual(self.trace().events[60000002, 4], 2)

    def test_a_blanket_save(self):
        trace = self.traced("app.f90", SAVED, "--trace-functions=all")
        self.assertEqual([trace.entries(USER_FUNCTION, name) for name in ("count", "inner", "descend")], [2, 2, 4])

    def test_mpi(self):
        text = ("include 'mpif.h'\ncall MPI_Init(i)\n!$omp parallel\n!$omp end parallel\n"
                "call MPI_Barrier(MPI_COMM_WORLD, i)\ncall MPI_Finalize(i)\nend\n")
        trace = self.traced("app.f90", text, ranks=2)
        self.assertEqual([trace.threads, trace.entries(50000002, "MPI_Barrier")], [[2, 2], 2])


if __name__ == "__main__":
    sandbox.main()
