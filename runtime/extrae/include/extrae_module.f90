! use extrae_module: Tracecc's form of Extrae's user interface. New code is better served by `use tracecc`.
module extrae_module
  use, intrinsic :: iso_c_binding, only: extrae_int4 => c_int32_t, extrae_int8 => c_int64_t
  implicit none
  private :: extrae_int4, extrae_int8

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

    subroutine extrae_nevent(count, types, values)
      import
      integer(extrae_int4), intent(in) :: count, types(*)
      integer(extrae_int8), intent(in) :: values(*)
    end subroutine

    subroutine extrae_eventandcounters(extrae_type, extrae_value)
      import
      integer(extrae_int4), intent(in) :: extrae_type
      integer(extrae_int8), intent(in) :: extrae_value
    end subroutine

    subroutine extrae_neventandcounters(count, types, values)
      import
      integer(extrae_int4), intent(in) :: count, types(*)
      integer(extrae_int8), intent(in) :: values(*)
    end subroutine

    subroutine extrae_define_event_type(extrae_type, label, count, values, labels)
      import
      integer(extrae_int4), intent(in) :: extrae_type, count
      integer(extrae_int8), intent(in) :: values(*)
      character(*), intent(in) :: label, labels(*)
    end subroutine

    subroutine extrae_user_function(enter)
      import
      integer(extrae_int4), intent(in) :: enter
    end subroutine

    subroutine extrae_user_function_at_level(enter, level)
      import
      integer(extrae_int4), intent(in) :: enter, level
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

    subroutine extrae_set_tracing_tasks(from, to)
      import
      integer(extrae_int4), intent(in) :: from, to
    end subroutine

    subroutine extrae_set_options(options)
      import
      integer(extrae_int4), intent(in) :: options
    end subroutine

    subroutine extrae_tracing_mode(threshold)
      import
      integer(extrae_int8), intent(in) :: threshold
    end subroutine
  end interface
end module
