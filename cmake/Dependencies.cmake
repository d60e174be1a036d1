# What more than one folder needs. A folder looks for the libraries that are its alone.

include(CheckLanguage)
include(FeatureSummary)

option(TRACECC_WITH_MPI "Trace MPI, if it is found" ON)
option(TRACECC_WITH_FORTRAN "Trace Fortran, if a compiler is found" ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)

set(TRACECC_FORTRAN OFF)
if(TRACECC_WITH_FORTRAN)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(TRACECC_FORTRAN ON)
  endif()
endif()
add_feature_info(Fortran TRACECC_FORTRAN "tracef90 and the Fortran modules")

set(TRACECC_MPI OFF)
if(TRACECC_WITH_MPI)
  find_package(MPI)
  if(MPI_C_FOUND)
    set(TRACECC_MPI ON)
  endif()
endif()
add_feature_info(MPI TRACECC_MPI "MPI calls and messages; the merge at MPI_Finalize")
