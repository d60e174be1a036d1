# Which MPIs get a layer, and the files that a layer is built from. runtime/mpi/CMakeLists.txt builds the layers.

option(TRACECC_WITH_MPI "Trace MPI, if it is found" ON)

if(NOT DEFINED TRACECC_MPI_COMPILERS)
  set(compilers ${MPI_C_COMPILER})
  if(NOT compilers AND DEFINED ENV{CRAYPE_VERSION})
    set(compilers cc)
  elseif(NOT compilers)
    set(compilers mpicc mpicc.openmpi mpicc.mpich mpiicx mpiicc mpicc_abi)
  endif()
  set(TRACECC_MPI_COMPILERS "${compilers}" CACHE STRING "The mpicc of each MPI to build a layer for, if it is found")
endif()

set(TRACECC_MPI) # the path of each that is found, once
set(seen)
foreach(name IN LISTS TRACECC_MPI_COMPILERS)
  find_program(MPICC_${name} ${name} HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin)
  mark_as_advanced(MPICC_${name})
  file(REAL_PATH ${MPICC_${name}} real)
  if(TRACECC_WITH_MPI AND MPICC_${name} AND NOT real IN_LIST seen)
    list(APPEND seen ${real})
    list(APPEND TRACECC_MPI ${MPICC_${name}})
  endif()
endforeach()
string(REPLACE ";" ", " shown "${TRACECC_MPI}")
add_feature_info(MPI TRACECC_MPI "MPI calls and messages, for ${shown}")

set(patterns runtime/mpi/*.c runtime/mpi/*.F90 paraver-writer/workers/mpi_transport.c)
foreach(folder base events settings spool profile symbols paraver-writer runtime)
  list(APPEND patterns ${folder}/*.h ${folder}/*.def)
endforeach()
file(GLOB_RECURSE TRACECC_LAYER_SOURCES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})

# A layer, a library or a linked program fits only a core with the same headers. The tag tells such builds apart, even
# within one version, and is part of the names by which modules call each other (runtime/core/api.h).
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${TRACECC_LAYER_SOURCES})
set(hashes)
foreach(file IN LISTS TRACECC_LAYER_SOURCES)
  file(MD5 ${PROJECT_SOURCE_DIR}/${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(MD5 hash "${hashes}")
string(SUBSTRING ${hash} 0 8 hash)
set(TRACECC_TAG ${PROJECT_VERSION}_${hash})
set(TRACECC_TAG_DEFINITION TRACECC_TAG="${TRACECC_TAG}")
