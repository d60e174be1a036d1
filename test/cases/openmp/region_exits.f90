! Every way out of a Fortran user region closes it once.
! flags: -fopenmp -std=f2008 -pedantic -Wall -Werror
! expect: region search 4
! expect: region body 4
! expect: region reading 1
! expect: region named 1
! expect: region threaded 8
! expect: region früh:*'s 1
! expect: said ignored 0
module searching
  implicit none
contains
  integer function search(key) result(found)
    !$pomp inst begin(search)
    integer, intent(in) :: key
    found = 1
    if (key == 0) return
    if (key == 1) &
      ! a comment between the lines
      & go to 20
    if (key == 2) then
      !$pomp inst altend(search)
      found = 2; return
    end if
    !$POMP INST END(SEARCH)
20  found = 3
  end function

  pure elemental integer function twice(x)
    integer, intent(in) :: x
    twice = 2 * x
  end function
end module

program exits
  use searching
  implicit none
  integer :: i, j, total
  character(4) :: word = 'none'
  total = sum(twice([(search(i), i = 0, 3)]))
  rows: do i = 1, 10
    !$pomp inst begin(body)
    do j = 1, 10
      if (j == 2) exit
      if (i == 1) cycle rows
    end do
    if (i == 2) cycle; if (i == 4) exit rows
    !$pomp inst end(body)
  end do rows
  !$pomp inst begin(reading)
  read (word, *, err=30) j
  !$pomp inst end(reading)
30 scope: block
    !$pomp inst begin(named)
    if (total > 0) exit scope
    !$pomp inst end(named)
  end block scope
  !$omp parallel do default(none) reduction(+:total)
  do i = 1, 8
    !$pomp inst begin(threaded)
    if (mod(i, 2) == 0) cycle
    total = total + 1
    !$pomp inst end(threaded)
  end do
  !$pomp inst begin(früh:*'s)
  !$pomp inst end(früh:*'s)
  if (total /= 22) error stop 1
end program
