! See known.c.
module ring
  use iso_c_binding
  use mpi
  implicit none
  integer :: rank, ranks, error
  integer, volatile :: sink = 0
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end function
  end interface
contains
  subroutine solve()
    error = usleep(20000)
  end subroutine

  subroutine exchange()
    integer :: sent(25), received(25), i
    sent = 0
    do i = 1, 40
      call MPI_Sendrecv(sent, 25, MPI_INTEGER, mod(rank + 1, ranks), 7, received, 25, MPI_INTEGER, &
                        mod(rank + ranks - 1, ranks), 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
    call MPI_Allreduce(sent, received, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end subroutine

  subroutine step()
    call solve()
    call exchange()
  end subroutine

  subroutine tiny()
    sink = sink + 1
  end subroutine
end module

program known
  use ring
  implicit none
  integer :: i
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do i = 1, 5
    call step()
  end do
  do i = 1, 1000000
    call tiny()
  end do
  call MPI_Finalize(error)
end program
