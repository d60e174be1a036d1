! The same calls through mpif.h, use mpi (-DUSE_MPI) or use mpi_f08 (-DUSE_F08). Rank 1 prints what it was given.
#ifdef USE_F08
#define HANDLE(kind) type(kind)
#define SOURCE_OF(i) statuses(i)%MPI_SOURCE
#define TAG_OF(i) statuses(i)%MPI_TAG
#define STATUS(i) statuses(i)
#else
#define HANDLE(kind) integer
#define SOURCE_OF(i) statuses(MPI_SOURCE, i)
#define TAG_OF(i) statuses(MPI_TAG, i)
#define STATUS(i) statuses(:, i)
#endif
program bindings
  use iso_c_binding, only: c_ptr
#if defined USE_F08
  use mpi_f08
  implicit none
  type(MPI_Status) :: statuses(20)
#elif defined USE_MPI
  use mpi
  implicit none
  integer :: statuses(MPI_STATUS_SIZE, 20)
#else
  implicit none
  include 'mpif.h'
  integer :: statuses(MPI_STATUS_SIZE, 20)
#endif
  HANDLE(MPI_Comm) :: reversed
  HANDLE(MPI_Request) :: requests(20)
  HANDLE(MPI_Message) :: message
  HANDLE(MPI_Datatype) :: absolute, types(2)
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Win) :: window
  integer :: rank, e, i, which, count, indices(20), provided
  integer, asynchronous :: cells(40), lone(1)
  integer(MPI_ADDRESS_KIND) :: address(1)
  type(c_ptr) :: memory
  logical :: flag

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, e)
  call MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN, e)
  cells = [(i + 100 * rank, i = 1, 40)]

  if (rank == 0) then
    call MPI_Send(cells(1:20:2), 10, MPI_INTEGER, 0, 1, reversed, e)
    do i = 1, 20
      call MPI_Send(cells(i:i), 1, MPI_INTEGER, 0, 2, reversed, e)
    end do
    do i = 3, 9
      call MPI_Send(cells(i:i), 1, MPI_INTEGER, 0, i, reversed, e)
    end do
    lone = 42
    call MPI_Get_address(lone, address(1), e)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, e)
    call MPI_Type_commit(absolute, e)
    call send_from_bottom()
    call MPI_Send(cells, 2, MPI_INTEGER, 0, 11, reversed, e)
    call MPI_Pcontrol(0)
    call MPI_Send(cells, 3, MPI_INTEGER, 0, 11, reversed, e)
    call MPI_Pcontrol(1)
    call MPI_Send(cells, 4, MPI_INTEGER, 0, 11, reversed, e)
  else
    call MPI_Recv(cells(2:40:4), 10, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, STATUS(1), e)
    print *, cells, SOURCE_OF(1), TAG_OF(1)
    do i = 1, 20
      call MPI_Irecv(cells(i:i), 1, MPI_INTEGER, 1, 2, reversed, requests(i), e)
    end do
    call MPI_Waitall(20, requests, MPI_STATUSES_IGNORE, e)
    do i = 3, 6
      call MPI_Irecv(cells(i:i), 1, MPI_INTEGER, MPI_ANY_SOURCE, i, reversed, requests(2), e)
      flag = .false.
      count = 0
      if (i == 3) call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, e)
      if (i == 4) call MPI_Waitsome(3, requests, count, indices, statuses, e)
      do while (i == 5 .and. .not. flag)
        call MPI_Testany(3, requests, which, flag, STATUS(1), e)
      end do
      do while (i == 6 .and. count == 0)
        call MPI_Testsome(3, requests, count, indices, MPI_STATUSES_IGNORE, e)
      end do
    end do
    print *, which, indices(1), TAG_OF(1)
    call MPI_Irecv(cells(7:7), 1, MPI_INTEGER, 1, 7, reversed, requests(1), e)
    call MPI_Recv_init(cells(8:8), 1, MPI_INTEGER, 1, 8, reversed, requests(2), e)
    call MPI_Start(requests(2), e)
    call MPI_Waitall(2, requests, statuses, e)
    call MPI_Request_free(requests(2), e)
    print *, TAG_OF(1), TAG_OF(2)
    call MPI_Mprobe(1, 9, reversed, message, MPI_STATUS_IGNORE, e)
    call MPI_Mrecv(cells(9:9), 1, MPI_INTEGER, message, MPI_STATUS_IGNORE, e)
    call MPI_Recv(cells(10:10), 1, MPI_INTEGER, 1, 10, reversed, MPI_STATUS_IGNORE, e)
    do i = 1, 3
      call MPI_Recv(cells(11:14), i * i, MPI_INTEGER, 1, 11, reversed, MPI_STATUS_IGNORE, e)
      print *, e /= MPI_SUCCESS
    end do
    print *, cells
  end if

  types = MPI_INTEGER
  call MPI_Alltoallw(cells(1:2), [1, 1], [0, 4], types, cells(3:4), [1, 1], [0, 4], types, reversed, e)
  call gather_in_place()
  if (rank == 1) print *, cells(1:4)
  call MPI_Win_allocate(8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, reversed, memory, window, e)
  call MPI_Win_free(window, e)
  call MPI_File_open(reversed, 'data of ours  ', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
  call MPI_File_write_at(file, 8_MPI_OFFSET_KIND * rank, cells, 2, MPI_INTEGER, MPI_STATUS_IGNORE, e)
  call MPI_File_close(file, e)
  call MPI_Comm_free(reversed, e)
  call MPI_Finalize(e)

contains

  subroutine send_from_bottom()
    call MPI_Send(MPI_BOTTOM, 1, absolute, 0, 10, reversed, e)
  end subroutine

  subroutine gather_in_place()
    call MPI_Allgather(MPI_IN_PLACE, 77, MPI_INTEGER, cells, 2, MPI_INTEGER, reversed, e)
  end subroutine
end program
