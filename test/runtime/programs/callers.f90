! MPI calls from known places, as in callers.c.
module solver
  implicit none
  integer, volatile :: calls = 0
contains
  subroutine reduce(value)
    use mpi
    integer :: value, ierr
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr) ! mark: reduce
    calls = calls + 1
  end subroutine
end module

subroutine step(value)
  use solver
  implicit none
  integer :: value
  call reduce(value) ! mark: step
  calls = calls + 1
end subroutine

program callers
  use mpi
  implicit none
  integer :: value = 1, i, ierr
  call MPI_Init(ierr)
  do i = 1, 3
    call step(value) ! mark: main
  end do
  call MPI_Finalize(ierr)
end program
