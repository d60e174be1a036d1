! A Fortran program written for Extrae.
! flags: -g
! expect: label 1000 End 1
! expect: label 1000 Compute 1
! expect: event 2001 8 1
! expect: event 60000019 * 1
! expect: event 3000 * 1
program written_for_extrae
  use extrae_module
  implicit none
  character(12) :: labels(2) = [character(12) :: 'End', 'Compute']
  integer*4 :: how
  call extrae_init()
  call extrae_is_initialized(how)
  call extrae_define_event_type(1000, 'Phase' // char(0), 2, [0_8, 1_8], labels)
  call extrae_user_function(1)
  call extrae_event(1000, 1_8)
  call extrae_eventandcounters(1000, 0_8)
  call extrae_user_function(0)
  call extrae_nevent(2, [2000, 2001], [7_8, 8_8])
  call extrae_shutdown()
  call extrae_event(3000, 1_8)
  call extrae_restart()
  call mpitrace_event(3000, 2_8)
  call extrae_fini()
  if (how /= 1) stop 1
end program
