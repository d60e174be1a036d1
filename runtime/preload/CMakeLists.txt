set(sources exec.c intercept.c mpi_switch.c origin.c preload.c role.c threads.c)
set_source_files_properties(mpi_switch.c PROPERTIES COMPILE_OPTIONS "${TRACECC_STUB_OPTIONS}")
tracecc_runtime_module(preload SHARED_ONLY SOURCES ${sources} LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(preload_shared PRIVATE loader_shared)

tracecc_runtime_module(restart SHARED_ONLY SOURCES restart.c)
target_link_libraries(restart_shared PRIVATE preload_shared)
# The start files would call __gmon_start__ before a sanitizer is ready.
target_link_options(restart_shared PRIVATE LINKER:-z,initfirst -nostartfiles)

# The sources that intercept the C library. tracerun preloads libtracecc-NAME.so when TRACECC_RECORD has NAME.
foreach(name io memory pthread syscall)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  tracecc_runtime_module(${name} SHARED_ONLY SOURCES ${sources} LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
  target_link_libraries(${name}_shared PRIVATE preload_shared)
endforeach()
