! Tells fortran.h the values that mean something special to each binding. Only Fortran can name them all.

#ifndef F08
subroutine tracecc_mpi_tell_mpif(learn)
  implicit none
  include 'mpif.h'
  external learn
  call learn(MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, MPI_STATUS_SIZE, MPI_COMM_WORLD)
end subroutine
#else
subroutine tracecc_mpi_tell_f08(learn)
  use mpi_f08
  implicit none
  external learn
  call learn(MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, storage_size(MPI_STATUS_IGNORE) / storage_size(0), &
             MPI_COMM_WORLD%MPI_VAL)
end subroutine
#endif
