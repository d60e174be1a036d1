! use tracecc.
! expect: region outer 1
! expect: region inner 3
! expect: label 1000 first 1
! expect: event 1000 8589934592 1
! expect: event 1001 * 0
program regions
  use tracecc
  implicit none
  character(16) :: name = 'inner'
  character(11) :: path
  integer :: i
  call tracecc_label_type(1000, 'Phase')
  call tracecc_label_value(1000, 1, 'first')
  call tracecc_begin('outer')
  do i = 1, 3
    call tracecc_begin(name)
    call tracecc_event(1000, i)
    call tracecc_call_path(path)
    call tracecc_end('inner')
  end do
  call tracecc_end('outer')
  call tracecc_event(1000, 2_8**33)
  call tracecc_pause()
  call tracecc_event(1001, 1)
  call tracecc_resume()
  if (path /= 'outer/inner' .and. path /= '') stop 1
end program
