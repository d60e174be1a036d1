set(sources exec.c intercept.c origin.c preload.c role.c threads.c)
if(TRACECC_MPI)
  set(layers mpi_shared)
  if(TARGET mpi-fortran_shared)
    list(APPEND layers mpi-fortran_shared)
  endif()
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  add_custom_command(OUTPUT mpi_names.h
    COMMAND ${CMAKE_COMMAND} "-DLIBRARIES=${files}" -DNM=${CMAKE_NM}
      -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/ListMpiNames.cmake
    DEPENDS ${layers} ListMpiNames.cmake VERBATIM)
  list(APPEND sources mpi_switch.c ${CMAKE_CURRENT_BINARY_DIR}/mpi_names.h)
  # Its tail calls must be made in every kind of build.
  set_source_files_properties(mpi_switch.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
endif()
tracecc_runtime_module(preload SHARED_ONLY SOURCES ${sources} LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(preload_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(preload_objects PRIVATE MPI_SONAME="${TRACECC_MPI_SONAME}")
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
