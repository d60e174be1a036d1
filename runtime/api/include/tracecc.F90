! use tracecc: regions, events and pauses of a program's own.
! With tracef90 the module is ready to use. For a plain compiler, add this file to the build: its routines do nothing.
module tracecc
  use, intrinsic :: iso_c_binding, only: c_int32_t, c_int64_t
  implicit none
  private
  public :: tracecc_begin, tracecc_end, tracecc_event, tracecc_label_type, tracecc_label_value
  public :: tracecc_pause, tracecc_resume, tracecc_call_path

  ! The suffixes are the bytes of the type and of the value.
  interface tracecc_event
    procedure tracecc_event_44, tracecc_event_48, tracecc_event_84, tracecc_event_88
  end interface
  interface tracecc_label_type
    procedure tracecc_label_type_4, tracecc_label_type_8
  end interface
  interface tracecc_label_value
    procedure tracecc_label_value_44, tracecc_label_value_48, tracecc_label_value_84, tracecc_label_value_88
  end interface

#ifdef TRACECC
#define KINDS import
#define UNUSED(arguments)
  interface
#else
#define KINDS
#define UNUSED(arguments) if (.false.) print *, arguments
contains
#endif

  subroutine tracecc_begin(name)
    character(*), intent(in) :: name
    UNUSED(name)
  end subroutine

  subroutine tracecc_end(name)
    character(*), intent(in) :: name
    UNUSED(name)
  end subroutine

  subroutine tracecc_pause()
  end subroutine

  subroutine tracecc_resume()
  end subroutine

  subroutine tracecc_call_path(path)
    character(*), intent(out) :: path
#ifndef TRACECC
    path = ''
#endif
  end subroutine

  subroutine tracecc_event_44(type, value)
    KINDS
    integer(c_int32_t), intent(in) :: type
    integer(c_int32_t), intent(in) :: value
    UNUSED(type + value)
  end subroutine

  subroutine tracecc_event_48(type, value)
    KINDS
    integer(c_int32_t), intent(in) :: type
    integer(c_int64_t), intent(in) :: value
    UNUSED(type + value)
  end subroutine

  subroutine tracecc_event_84(type, value)
    KINDS
    integer(c_int64_t), intent(in) :: type
    integer(c_int32_t), intent(in) :: value
    UNUSED(type + value)
  end subroutine

  subroutine tracecc_event_88(type, value)
    KINDS
    integer(c_int64_t), intent(in) :: type
    integer(c_int64_t), intent(in) :: value
    UNUSED(type + value)
  end subroutine

  subroutine tracecc_label_type_4(type, label)
    KINDS
    integer(c_int32_t), intent(in) :: type
    character(*), intent(in) :: label
    UNUSED(type + len(label))
  end subroutine

  subroutine tracecc_label_type_8(type, label)
    KINDS
    integer(c_int64_t), intent(in) :: type
    character(*), intent(in) :: label
    UNUSED(type + len(label))
  end subroutine

  subroutine tracecc_label_value_44(type, value, label)
    KINDS
    integer(c_int32_t), intent(in) :: type
    integer(c_int32_t), intent(in) :: value
    character(*), intent(in) :: label
    UNUSED(type + value + len(label))
  end subroutine

  subroutine tracecc_label_value_48(type, value, label)
    KINDS
    integer(c_int32_t), intent(in) :: type
    integer(c_int64_t), intent(in) :: value
    character(*), intent(in) :: label
    UNUSED(type + value + len(label))
  end subroutine

  subroutine tracecc_label_value_84(type, value, label)
    KINDS
    integer(c_int64_t), intent(in) :: type
    integer(c_int32_t), intent(in) :: value
    character(*), intent(in) :: label
    UNUSED(type + value + len(label))
  end subroutine

  subroutine tracecc_label_value_88(type, value, label)
    KINDS
    integer(c_int64_t), intent(in) :: type
    integer(c_int64_t), intent(in) :: value
    character(*), intent(in) :: label
    UNUSED(type + value + len(label))
  end subroutine

#ifdef TRACECC
  end interface
#endif
end module
