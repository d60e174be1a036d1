! use extrae_module: Tracecc's form of Extrae's user interface. New code is better served by `use tracecc`.
module extrae_module
  use, intrinsic :: iso_c_binding, only: extrae_int4 => c_int32_t, extrae_int8 => c_int64_t
  implicit none
  private :: extrae_int4, extrae_int8, of_nothing, of_event, of_arrays, of_elements
  private :: omptrace_nevent, omptrace_neventandcounters, seqtrace_nevent, seqtrace_neventandcounters

  ! Extrae's module gives sampling the number that its C header gives to pthreads.
  integer(extrae_int4), parameter :: extrae_disable_all_options = 0, extrae_caller_option = 1, extrae_hwc_option = 2, &
    extrae_mpi_hwc_option = 4, extrae_mpi_option = 8, extrae_omp_option = 16, extrae_omp_hwc_option = 32, &
    extrae_uf_hwc_option = 64, extrae_sampling_option = 128, extrae_enable_all_options = 255

  abstract interface
    subroutine of_nothing()
    end subroutine

    subroutine of_event(extrae_type, extrae_value)
      import
      integer(extrae_int4), intent(in) :: extrae_type
      integer(extrae_int8), intent(in) :: extrae_value
    end subroutine

    subroutine of_arrays(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types(*)
      integer(extrae_int8), intent(in) :: extrae_values(*)
    end subroutine

    subroutine of_elements(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types
      integer(extrae_int8), intent(in) :: extrae_values
    end subroutine
  end interface

  procedure(of_nothing) :: extrae_init, extrae_fini, extrae_flush, extrae_shutdown, extrae_restart
  procedure(of_nothing) :: extrae_counters, extrae_next_hwc_set, extrae_previous_hwc_set
  procedure(of_event) :: extrae_event, extrae_eventandcounters

  ! Callers pass arrays, or their first elements, as Extrae's module demands. Both forms are other names of the same
  ! routine. As in Extrae, extrae_define_event_type has no interface, since its labels come in several types.
  procedure(of_arrays) :: omptrace_nevent, omptrace_neventandcounters
  procedure(of_elements) :: seqtrace_nevent, seqtrace_neventandcounters
  interface extrae_nevent
    procedure omptrace_nevent, seqtrace_nevent
  end interface
  interface extrae_neventandcounters
    procedure omptrace_neventandcounters, seqtrace_neventandcounters
  end interface

  interface
    subroutine extrae_is_initialized(how)
      import
      integer(extrae_int4), intent(out) :: how
    end subroutine

    subroutine extrae_get_version(major, minor, revision)
      import
      integer(extrae_int4), intent(out) :: major, minor, revision
    end subroutine

    subroutine extrae_user_function(enter)
      import
      integer(extrae_int4), intent(in) :: enter
    end subroutine

    subroutine extrae_user_function_at_level(enter, lvl)
      import
      integer(extrae_int4), intent(in) :: enter, lvl
    end subroutine

    subroutine extrae_set_tracing_tasks(task_from, task_to)
      import
      integer(extrae_int4), intent(in) :: task_from, task_to
    end subroutine

    subroutine extrae_set_options(options)
      import
      integer(extrae_int4), intent(in) :: options
    end subroutine

    subroutine extrae_tracing_mode(burst_threshold)
      import
      integer(extrae_int8), intent(in) :: burst_threshold
    end subroutine
  end interface
end module
