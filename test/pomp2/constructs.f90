! The constructs of constructs.c, with a workshare in place of its first barrier.
program constructs
  use omp_lib
  implicit none
  integer :: total, atomic, i, cells(8)
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nested
!$pomp inst init
  total = 0
  atomic = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nested)
!$pomp inst begin(all)
!$omp parallel num_threads(2)
!$omp do ordered
  do i = 1, 4
!$omp ordered
    total = total + 1
!$omp end ordered
  end do
!$omp end do
!$omp sections
!$omp section
  total = total + 1
!$omp end sections
!$omp master
  total = total + 1
!$omp end master
!$omp workshare
  cells = 1
!$omp end workshare
!$omp single
!$omp task
  total = total + 1
!$omp end task
!$omp taskwait
!$omp task untied
  total = total + 1
!$omp end task
!$omp end single
!$omp critical
  total = total + 1
!$omp end critical
!$omp barrier
!$omp critical(name)
  total = total + 1
!$omp end critical(name)
!$omp barrier
!$omp atomic
  atomic = atomic + 1
!$omp flush
  call omp_set_lock(lock)
  total = total + 1
  call omp_unset_lock(lock)
!$omp end parallel
!$pomp inst end(all)
  call omp_set_nest_lock(nested)
  total = total + omp_test_nest_lock(nested)
  if (omp_test_lock(lock)) total = total + 1
  call omp_unset_nest_lock(nested)
  call omp_unset_nest_lock(nested)
  call omp_unset_lock(lock)
  call omp_destroy_lock(lock)
  call omp_destroy_nest_lock(nested)
!$pomp inst off
!$omp parallel do num_threads(2)
  do i = 1, 2
    cells(i) = 1
  end do
!$omp end parallel do
!$pomp inst on
!$pomp inst finalize
  if (total /= 17 .or. atomic /= 2 .or. sum(cells) /= 8) error stop 1
end program
