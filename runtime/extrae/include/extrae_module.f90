! use extrae_module: Tracecc's form of Extrae's user interface. New code is better served by `use tracecc`.
module extrae_module
  use, intrinsic :: iso_c_binding, only: extrae_int4 => c_int32_t, extrae_int8 => c_int64_t
  implicit none
  private :: extrae_int4, extrae_int8, seqtrace_nevent, seqtrace_neventandcounters

  ! Extrae's module gives sampling the number that its C header gives to pthreads.
  integer(extrae_int4), parameter :: extrae_disable_all_options = 0, extrae_caller_option = 1, extrae_hwc_option = 2, &
    extrae_mpi_hwc_option = 4, extrae_mpi_option = 8, extrae_omp_option = 16, extrae_omp_hwc_option = 32, &
    extrae_uf_hwc_option = 64, extrae_sampling_option = 128, extrae_enable_all_options = 255

  interface
    subroutine extrae_init()
    end subroutine

    subroutine extrae_is_initialized(how)
      import
      integer(extrae_int4), intent(out) :: how
    end subroutine

    subroutine extrae_fini()
    end subroutine

    subroutine extrae_flush()
    end subroutine

    subroutine extrae_get_version(major, minor, revision)
      import
      integer(extrae_int4), intent(out) :: major, minor, revision
    end subroutine

    subroutine extrae_event(extrae_type, extrae_value)
      import
      integer(extrae_int4), intent(in) :: extrae_type
      integer(extrae_int8), intent(in) :: extrae_value
    end subroutine

    subroutine extrae_eventandcounters(extrae_type, extrae_value)
      import
      integer(extrae_int4), intent(in) :: extrae_type
      integer(extrae_int8), intent(in) :: extrae_value
    end subroutine

    subroutine extrae_user_function(enter)
      import
      integer(extrae_int4), intent(in) :: enter
    end subroutine

    subroutine extrae_user_function_at_level(enter, lvl)
      import
      integer(extrae_int4), intent(in) :: enter, lvl
    end subroutine

    subroutine extrae_counters()
    end subroutine

    subroutine extrae_next_hwc_set()
    end subroutine

    subroutine extrae_previous_hwc_set()
    end subroutine

    subroutine extrae_shutdown()
    end subroutine

    subroutine extrae_restart()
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

  ! Callers pass arrays, or their first elements, as Extrae's module demands. The second form is another name of the
  ! same routine. As in Extrae, extrae_define_event_type has no interface, since its labels come in several types.
  interface extrae_nevent
    subroutine extrae_nevent(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types(*)
      integer(extrae_int8), intent(in) :: extrae_values(*)
    end subroutine

    subroutine seqtrace_nevent(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types
      integer(extrae_int8), intent(in) :: extrae_values
    end subroutine
  end interface

  interface extrae_neventandcounters
    subroutine extrae_neventandcounters(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types(*)
      integer(extrae_int8), intent(in) :: extrae_values(*)
    end subroutine

    subroutine seqtrace_neventandcounters(num, extrae_types, extrae_values)
      import
      integer(extrae_int4), intent(in) :: num, extrae_types
      integer(extrae_int8), intent(in) :: extrae_values
    end subroutine
  end interface
end module
