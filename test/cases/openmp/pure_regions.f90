! User regions where only pure procedures may be called.
! flags: -std=f2008 --trace-functions=all
! expect: region squaring 3
! expect: region iteration 3
! expect: region separate 1
module maths
  implicit none
  interface
    pure module subroutine clear(x)
      integer, intent(out) :: x
    end subroutine
  end interface
contains
  elemental subroutine square(x)
    integer, intent(inout) :: x
    !$pomp inst begin(squaring)
    if (x == 1) return
    x = x * x
    !$pomp inst end(squaring)
  end subroutine
end module

submodule (maths) details
contains
  module procedure clear
    !$pomp inst begin(separate)
    x = 0
    !$pomp inst end(separate)
  end procedure
end submodule

program pure_regions
  use maths
  integer :: a(3)
  do concurrent (i = 1:3)
    !$pomp inst begin(iteration)
    a(i) = i
    !$pomp inst end(iteration)
  end do
  call square(a)
  call clear(a(1))
  if (sum(a) /= 13) error stop 1
end program
