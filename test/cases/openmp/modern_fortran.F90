! Submodules, default(private), a continued directive with a blank line, sections, workshare and structured blocks.
! flags: -fopenmp -std=f2018 -fdefault-integer-8 -Wall -Werror
! expect: event 60000001 * 6
! expect: label 60000018 solver::fill 2
! expect: event 60000029 * 1
! expect: event 60000027 * 1
! expect: event 60000023 * 4+
#define THREADS 2
module solver
  implicit none (type, external)
  type grid
    real :: cells(8) = 0
  contains
    procedure :: fill
  end type
  interface
    module subroutine fill(self)
      class(grid), intent(inout) :: self
    end subroutine
  end interface
end module

submodule (solver) implementation
contains
  module procedure fill
    integer :: i
    !$OMP Parallel Do Default(None) &

    !$omp   shared(self) & ! a comment
    !$omp & num_threads(THREADS)
    do i = 1, 8
      self%cells(i) = 1
    enddo
  end procedure
end submodule

program modern
  use solver
  !$ use omp_lib
  implicit none (type, external)
  type(grid) :: g
  integer :: i, last, total, chunk, end, do(2)
  logical :: wide
  call g%fill()
  total = 0; chunk = 2; wide = .true.; end = 1; do(1) = 1
  !$omp parallel default(private) private(last) shared(total, g) num_threads(THREADS)
  !$omp sections reduction(+:total)
  total = total + 1
  !$omp section
  total = total + 2
  !$omp end sections
  !$omp single
  last = 7
  !$omp taskgroup
  block
    integer :: j
    do j = 1, 4
      !$omp task default(none) shared(total) untied
      !$omp critical (Sum)
      total = total + 1
      !$omp end critical (SUM)
      !$omp end task
    end do
  end block
  !$omp end single copyprivate(last)
  !$omp workshare
  g%cells = g%cells + 1
  !$omp end workshare nowait
  if (last /= 7) error stop 1
  !$omp end parallel
  !$omp parallel workshare
  g%cells = g%cells * 2
  !$omp end parallel workshare
  !$omp parallel do simd if(wide) schedule(static, chunk) lastprivate(i, last)
  do i = 1, 8
    last = i
  end do
  !$omp parallel masked taskloop default(none) reduction(+:total)
  do i = 1, 8
    total = total + 1
  end do
  !$omp parallel num_threads(THREADS) reduction(+:total)
  block
    total = total + end + do(1)
  end block
  if (total /= 19 .or. last /= 8 .or. nint(sum(g%cells)) /= 32) error stop 2
end program
