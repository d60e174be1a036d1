! An exclamation mark in a clause's string or a region's name starts no comment.
! flags: -fopenmp
! expect: event 60000001 * 1
! expect: region go! 1
program exclamation
  implicit none
  character :: mode = '!'
  integer :: threads = 0
  !$pomp inst begin(go!) ! it's (only) a name
  !$omp parallel if(mode == '!') num_threads(2) & ! it's one directive
  !$omp reduction(+:threads) ! and that's a "comment"
  threads = threads + 1
  !$omp end parallel
  !$pomp inst end(go!)
  if (threads /= 2) stop 1
end program
