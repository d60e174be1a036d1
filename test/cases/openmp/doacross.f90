! As doacross.c.
! flags: -fopenmp -Wall -Werror
! expect: state 5 100..100000
! expect: event 60000033 3 1..2
program doacross
  implicit none
  integer :: i, sums(0:2) = 0
  !$omp parallel do ordered(1) schedule(static) num_threads(2) default(none) shared(sums)
  do i = 1, 2
    !$OMP ORDERED DEPEND( SINK: i - 1)
    sums(i) = sums(i - 1) + 1
    if (i == 1) call execute_command_line('sleep 0.2')
    !$omp ordered depend(source)
  end do
  if (sums(2) /= 2) error stop
end program
