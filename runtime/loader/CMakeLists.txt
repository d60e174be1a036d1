tracecc_runtime_module(loader SOURCES object.c rebind.c ${PROJECT_SOURCE_DIR}/paraver-writer/library.c
  LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(loader_shared PROPERTIES BUILD_RPATH $ORIGIN)

# The soname of the MPI library stands for its binary interface.
set(soname "no MPI")
if(TRACECC_MPI)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/mpi_probe)
  file(WRITE ${probe}.c "#include <mpi.h>\nint main(void) { return PMPI_Init(0, 0); }\n")
  try_compile(MPI_PROBE_LINKS ${probe}.build ${probe}.c LINK_LIBRARIES MPI::MPI_C COPY_FILE ${probe})
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${probe} OUTPUT_VARIABLE headers)
  if(headers MATCHES "NEEDED +(libmpi[^\n]*)")
    set(soname ${CMAKE_MATCH_1})
  endif()
endif()
set(TRACECC_MPI_SONAME ${soname} PARENT_SCOPE)
target_compile_definitions(loader_objects PRIVATE MPI_SONAME="${soname}")
