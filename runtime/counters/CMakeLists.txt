pkg_check_modules(PAPI IMPORTED_TARGET GLOBAL papi)
find_library(PFM_LIBRARY pfm HINTS ${PAPI_LIBRARY_DIRS})
find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h HINTS ${PAPI_INCLUDE_DIRS})

if(TRACECC_WITH_PAPI AND PAPI_FOUND AND PFM_LIBRARY AND PFM_INCLUDE_DIR)
  set(TRACECC_PAPI ON)
  set(papi papi.c)
  set(libraries PkgConfig::PAPI ${PFM_LIBRARY})
else()
  set(papi papi_absent.c)
endif()
add_feature_info(PAPI TRACECC_PAPI "counters beyond the kernel's generic ones (PAPI, libpfm)")

tracecc_runtime_module(counters SOURCES look_up.c meter.c ${papi} readings.c sets.c OBJECTS kernel_event
  LIBRARIES ${libraries} SHARED_ONLY)
if(TRACECC_PAPI)
  target_include_directories(counters_objects SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
endif()
