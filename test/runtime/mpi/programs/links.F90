! The windows and the files of links.c, and a probe. With -DF08, through mpi_f08.
program links
#ifdef F08
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
  use mpi
#define HANDLE(kind) integer
#endif
  implicit none
  HANDLE(MPI_Comm) :: backwards
  HANDLE(MPI_Win) :: window
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Group) :: world, origins, targets
  HANDLE(MPI_Request) :: request, received
  integer :: rank, next, previous, error
  integer, asynchronous :: out(3) = 0, in(3), memory(3)
  integer(MPI_ADDRESS_KIND) :: bytes = 12, start = 0
  integer(MPI_OFFSET_KIND) :: offset
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  next = mod(rank + 1, 3)
  previous = mod(rank + 2, 3)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, backwards, error)

  call MPI_Issend(out, 1, MPI_INTEGER, 2 - next, 5, backwards, request, error)
  call MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, MPI_STATUS_IGNORE, error)
  call MPI_Irecv(in, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, backwards, received, error)
  found = .false.
  do while (.not. found)
    call MPI_Request_get_status(received, found, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Wait(received, MPI_STATUS_IGNORE, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)

  call MPI_Comm_group(MPI_COMM_WORLD, world, error)
  call MPI_Group_incl(world, 1, [previous], origins, error)
  call MPI_Group_incl(world, 1, [next], targets, error)
  call MPI_Win_create(memory, bytes, 4, MPI_INFO_NULL, backwards, window, error)
  call MPI_Win_post(origins, 0, window, error)
  call MPI_Win_start(targets, 0, window, error)
  call MPI_Put(out, 3, MPI_INTEGER, 2 - next, start, 3, MPI_INTEGER, window, error)
  call MPI_Win_complete(window, error)
  call MPI_Win_wait(window, error)
  call MPI_Win_free(window, error)

  offset = 4 * rank
  call MPI_File_open(backwards, "data", MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, error)
  call MPI_File_write_at_all(file, offset, out, 1, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
