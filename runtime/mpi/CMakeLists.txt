include(CheckFunctionExists)
include(CheckSymbolExists)

# Libraries take up MPI-4 piece by piece, whatever MPI_VERSION says.
set(features)
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
foreach(function MPI_Send_c MPI_Isendrecv MPI_Psend_init MPI_Barrier_init MPI_Comm_idup_with_info
                 MPI_Comm_create_from_group)
  check_symbol_exists(P${function} mpi.h HAVE_${function})
  if(HAVE_${function})
    list(APPEND features HAVE_${function})
  endif()
endforeach()
check_symbol_exists(PMPIX_Barrier_init "mpi.h;mpi-ext.h" HAVE_MPIX_Barrier_init)
if(HAVE_MPIX_Barrier_init)
  list(APPEND features HAVE_MPIX_Barrier_init)
endif()

file(GLOB sources CONFIGURE_DEPENDS common/*.c job/*.c messages/*.c sizes/*.c)
tracecc_runtime_module(mpi
  SOURCES bindings/c.c bindings/call.c bindings/route.c ${sources}
          ${PROJECT_SOURCE_DIR}/paraver-writer/workers/mpi_transport.c
  LIBRARIES MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(mpi_objects PRIVATE ${features})
target_compile_options(mpi_objects PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/bindings/own_calls.h)
target_link_libraries(mpi_shared PRIVATE loader_shared)
# A wide load of fields that were just stored one by one stalls until the stores have left the core.
target_compile_options(mpi_objects PRIVATE -fno-tree-vectorize)

# A module of its own, so that a C program does not depend on MPI's Fortran libraries.
if(NOT TRACECC_FORTRAN OR NOT MPI_Fortran_FOUND)
  return()
endif()
set(sources bindings/mpif.c bindings/fortran_constants.F90)

# Libraries differ in the linker's names for mpi_f08, and in whether a buffer comes as a descriptor.
set(CMAKE_REQUIRED_LIBRARIES ${MPI_Fortran_LIBRARIES})
set(f08_prefix)
foreach(prefix pmpi pmpir)
  check_function_exists(${prefix}_wait_f08_ HAVE_${prefix}_wait_f08)
  if(MPI_Fortran_HAVE_F08_MODULE AND HAVE_${prefix}_wait_f08)
    set(f08_prefix ${prefix})
  endif()
endforeach()
if(f08_prefix)
  list(APPEND sources bindings/f08.c)
  list(APPEND features F08_PROFILING_PREFIX=${f08_prefix})
  check_function_exists(mpi_send_f08ts_ HAVE_mpi_send_f08ts)
  if(HAVE_mpi_send_f08ts)
    list(APPEND features F08_DESCRIPTORS)
  endif()
  if(HAVE_MPI_Send_c)
    list(APPEND sources bindings/f08_large.c)
  endif()
endif()
add_feature_info(mpi_f08 f08_prefix "MPI calls through the mpi_f08 module")

tracecc_runtime_module(mpi-fortran SOURCES ${sources} LIBRARIES MPI::MPI_C ${MPI_Fortran_LIBRARIES})
target_compile_definitions(mpi-fortran_objects PRIVATE ${features})
set_source_files_properties(bindings/fortran_constants.F90
  PROPERTIES INCLUDE_DIRECTORIES "${MPI_Fortran_INCLUDE_DIRS}")
target_link_libraries(mpi-fortran_shared PRIVATE mpi_shared)
