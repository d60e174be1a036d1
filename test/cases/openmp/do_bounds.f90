! gfortran evaluates the bounds of a parallel do once, before the team starts. Each loop still shows its threads.
! flags: -fopenmp
! run: threads=3
! expect: event 60000001 1 6
! expect: event 60000002 4 18
module work
  integer :: calls = 0, own
  !$omp threadprivate(own)
contains
  integer function counted(value)
    integer :: value
    !$omp atomic
    calls = calls + 1
    counted = value
  end function

  subroutine fill(a, n)
    integer :: n, i, a(n)
    !$omp parallel do default(private) shared(a)
    do i = 1, n
      a(i) = 1
    end do
  end subroutine
end module

program bounds
  use work
  integer :: a(100) = 0, i, j, n = 50, trips = 0
  integer(8) :: k, far = 2_8**40
  call fill(a, 100)
  if (sum(a) /= 100) stop 1

  !$omp parallel do reduction(+:trips)
  do i = 1, n
    trips = trips + 1
    !$omp atomic
    n = n + 1
  end do
  if (trips /= 50) stop 2

  own = 9
  !$omp parallel do reduction(+:trips) collapse(2) schedule(dynamic, counted(2))
  outer: do i = counted(1), & ! a comment
       & own, counted(2); do j = 1, counted(2)
      trips = trips + 1
  end do; end do outer
  if (trips /= 60 .or. calls /= 4) stop 3

  !$omp parallel do reduction(+:trips)
  do 10, k = far, far - 4, -1
10 trips = trips + 1
  if (trips /= 65) stop 4

  ! Neither of these can be split.
  !$omp parallel do reduction(+:trips)
  do i = 1, len_trim('four') + counted(0)
    trips = trips + 1
  end do
  !$omp parallel do linear(trips)
  do i = 1, counted(6)
    trips = trips + 1
  end do
  if (trips /= 75 .or. calls /= 6) stop 5
end program
