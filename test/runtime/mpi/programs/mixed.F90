! See mixed.c. COUNT_KIND chooses between the ordinary and the large-count forms of mpi_f08.
subroutine receive_first()
  use mpi
  implicit none
  integer :: cells(8), e
  call MPI_Recv(cells, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
end subroutine

subroutine receive_in_fortran(handle) bind(c)
  use iso_c_binding, only: c_int
  use mpi_f08
  implicit none
  integer(c_int), intent(out) :: handle
  integer(COUNT_KIND), parameter :: eight = 8
  integer, save, asynchronous :: cells(8)
  type(MPI_Request) :: request
  call receive_first()
  call MPI_Recv(cells, eight, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_Bcast(cells, eight, MPI_INTEGER, 0, MPI_COMM_SELF)
  call MPI_Irecv(cells, eight, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, request)
  handle = request%MPI_VAL
end subroutine
