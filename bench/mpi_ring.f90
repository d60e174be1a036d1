! mpi_ring.c in Fortran.
! usage: mpirun -np 2 mpi_ring_f [steps]
program ring
  use mpi_f08
  implicit none
  integer :: steps = 500000, rank, ranks, step
  real(8), asynchronous :: out, in
  real(8) :: total, start
  character(20) :: argument
  type(MPI_Request) :: requests(2)

  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) steps
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  out = rank
  start = MPI_Wtime()
  do step = 1, steps
    call MPI_Irecv(in, 1, MPI_DOUBLE_PRECISION, modulo(rank - 1, ranks), 7, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(out, 1, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 7, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call MPI_Allreduce(in, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end do
  if (rank == 0) print '(f0.1, a)', (MPI_Wtime() - start) * 1d9 / steps, ' ns per step'
  call MPI_Finalize()
end program
