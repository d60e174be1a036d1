! Regions with known counts, as in known.c, whose helpers it calls.
program known
  implicit none
  interface
    subroutine touch(pages) bind(c)
      integer, value :: pages
    end subroutine
    subroutine burn(ms) bind(c)
      integer, value :: ms
    end subroutine
  end interface
  call touch(700)
!$omp parallel num_threads(2)
!$pomp inst begin(touch)
  call touch(1000)
!$pomp inst begin(inner)
  call touch(300)
!$pomp inst end(inner)
!$pomp inst end(touch)
!$omp barrier
!$omp master
!$pomp inst begin(burn)
  call burn(40)
!$pomp inst end(burn)
!$omp end master
!$omp end parallel
!$pomp inst off
  call touch(5000)
!$pomp inst on
  call touch(200)
end program
