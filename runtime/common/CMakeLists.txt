# Code that several sources of events link.
add_library(call_stack OBJECT stack.c)

pkg_check_modules(PAPI IMPORTED_TARGET GLOBAL papi)
find_library(PFM_LIBRARY pfm HINTS ${PAPI_LIBRARY_DIRS})
find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h HINTS ${PAPI_INCLUDE_DIRS})

add_library(counter_access OBJECT perf/look_up.c perf/kernel_event.c)
if(TRACECC_WITH_PAPI AND PAPI_FOUND AND PFM_LIBRARY AND PFM_INCLUDE_DIR)
  target_sources(counter_access PRIVATE perf/papi.c)
  target_include_directories(counter_access SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
  set(libraries PkgConfig::PAPI ${PFM_LIBRARY})
  target_link_libraries(counter_access PUBLIC ${libraries})
  set(TRACECC_PAPI ON)
else()
  target_sources(counter_access PRIVATE perf/papi_absent.c)
endif()
add_feature_info(PAPI TRACECC_PAPI "counters beyond the kernel's generic ones (PAPI, libpfm)")

set(COUNTER_LIBRARIES ${libraries} PARENT_SCOPE)
