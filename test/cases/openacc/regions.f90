! The same in Fortran, with MPI.
! flags: -fopenacc -g --trace-functions=all
! run: ranks=2
! expect: event 66000000 13 12
! expect: event 66000000 10 2
! expect: event 66000000 11 2
! expect: region step 6
! expect: region work::sweep 6
! expect: region work::bump 0
! expect: state 32 0
module work
  implicit none
contains
  subroutine bump(x)
    !$acc routine seq
    real, intent(inout) :: x
    x = x + 1
  end subroutine

  subroutine sweep(a, total)
    real, intent(inout) :: a(:), total
    integer :: i
    !$acc parallel loop &
    !$acc& present(a)
    do i = 1, size(a)
      call bump(a(i))
    end do
    !$acc kernels present(a) copy(total)
    block
      total = 0
    end block
    !$acc loop reduction(+:total)
    do i = 1, size(a)
      total = total + a(i)
    end do
    !$acc end kernels
  end subroutine
end module

program regions
  use mpi
  use work
  implicit none
  real :: a(100) = 0, total
  integer :: i, error
  call MPI_Init(error)
  !$acc data copy(a)
  do i = 1, 3
    !$pomp inst begin(step)
    call sweep(a, total)
    !$pomp inst end(step)
  end do
  !$acc end data
  call MPI_Finalize(error)
  if (nint(total) /= 300) stop 1
end program
