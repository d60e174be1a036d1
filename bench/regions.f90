! regions.c in Fortran.
! usage: regions [regions]
program regions
  implicit none
  integer(8) :: total = 5000000, i, start, finish, rate
  character(20) :: argument

  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) total
  call system_clock(start, rate)
  do i = 1, total
!$pomp inst begin(step)
!$pomp inst end(step)
  end do
  call system_clock(finish)
  print '(f0.2, a)', real(finish - start, 8) / rate * 1d9 / (2 * total), ' ns per event'
end program
