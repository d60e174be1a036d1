! A loop construct that a team shares is a worksharing loop with one barrier; one that a thread runs alone is not.
! flags: -fopenmp
! expect: event 60000002 4 6
! expect: event 60000005 1 6
program loops
  implicit none
  integer :: i, j, total
  total = 0
  !$omp parallel loop num_threads(2) reduction(+:total)
  do i = 1, 4
    !$omp loop
    do j = 1, 2
    end do
    total = total + i
  end do
  !$omp parallel num_threads(2) default(none) shared(total)
  !$omp loop reduction(+:total)
  do i = 1, 4
    total = total + i
  end do
  !$omp end loop
  !$omp do
  do i = 1, 4
  end do
  !$omp end parallel
  if (total /= 20) stop 1
end program
