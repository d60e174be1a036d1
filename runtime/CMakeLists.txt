add_subdirectory(core)
if(TRACECC_MPI)
  add_subdirectory(mpi)
endif()
