! Labels as Extrae's Fortran callers pass them, with and without the module, and the first elements of arrays as events.
! expect: label 4100 setup 1
! expect: label 4100 sweep 1
! expect: label 4200 a 1
! expect: label 4300 sweep 1
! expect: event 2001 8 1
program labels
  use, intrinsic :: iso_c_binding
  use extrae_module
  implicit none
  character(kind=c_char, len=12), target :: names(2) = [character(12) :: 'setup' // c_null_char, 'sweep' // c_null_char]
  type(c_ptr) :: pointers(2)
  integer*4 :: types(2) = [2000, 2001]
  integer*8 :: values(2) = [7, 8]
  pointers = [c_loc(names(1)), c_loc(names(2))]
  call extrae_define_event_type(4100, 'Stage' // c_null_char, 2, [1_8, 2_8], pointers)
  call extrae_event(4100, 1_8)
  call extrae_event(4100, 2_8)
  call extrae_nevent(num=2, extrae_types=types(1), extrae_values=values(1))
  call without_the_module(pointers)
end program

subroutine without_the_module(pointers)
  use, intrinsic :: iso_c_binding
  implicit none
  include 'extraef_user_events.h'
  type(c_ptr) :: pointers(2)
  call extrae_set_options(extrae_enable_all_options)
  call mpitrace_define_event_type(4200, 'Letter', 2, [1_8, 2_8], ['a', 'b'])
  call omptrace_define_event_type(4300, ['S', 'T', c_null_char], 2, [1_8, 2_8], pointers)
  call mpitrace_event(4200, 1_8)
  call mpitrace_event(4300, 2_8)
end subroutine
