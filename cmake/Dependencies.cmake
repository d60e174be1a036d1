# What more than one folder needs. A folder looks for the libraries that are its alone.

include(CheckLanguage)
include(FeatureSummary)

option(TRACECC_WITH_TOOLS "Build the commands too, and not only the runtime" ON)
option(TRACECC_WITH_PAPI "Read counters through PAPI, if it is found" ON)
option(TRACECC_WITH_FORTRAN "Trace Fortran, if a compiler is found" ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(TRACECC_WITH_TOOLS)
  pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
endif()

# Makes the target NAME, if the header and one of the libraries are found. Further options go to find_library.
function(tracecc_find name header)
  string(TOUPPER ${name} upper)
  find_library(${upper}_LIBRARY NAMES ${ARGN})
  find_path(${upper}_INCLUDE_DIR ${header} PATH_SUFFIXES libiberty)
  if(${upper}_LIBRARY AND ${upper}_INCLUDE_DIR)
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${name} INTERFACE ${${upper}_INCLUDE_DIR})
    target_link_libraries(${name} INTERFACE ${${upper}_LIBRARY})
  endif()
endfunction()

# The runtime holds a private copy of libdeflate. Without an archive of position-independent code, traced programs link
# the shared library.
find_library(DEFLATE_ARCHIVE libdeflate.a)
if(DEFLATE_ARCHIVE)
  include(CheckLinkerFlag)
  check_linker_flag(C "-shared;-Wl,--whole-archive,${DEFLATE_ARCHIVE},--no-whole-archive" DEFLATE_ARCHIVE_IS_PIC)
endif()
if(DEFLATE_ARCHIVE_IS_PIC)
  set(DEFLATE_LIBRARY ${DEFLATE_ARCHIVE})
else()
  set(DEFLATE_ARCHIVE "")
endif()
tracecc_find(Deflate libdeflate.h deflate REQUIRED)
set(TRACECC_PROGRAM_LIBRARIES -lpthread -ldl)
if(NOT DEFLATE_ARCHIVE)
  cmake_path(GET DEFLATE_LIBRARY PARENT_PATH folder)
  list(PREPEND TRACECC_PROGRAM_LIBRARIES ${DEFLATE_LIBRARY})
  # The compiler's implicit folders would be no guide: they include those of LIBRARY_PATH, which modules set.
  if(NOT folder MATCHES "^(/usr)?/lib(64|/[^/]*-linux-gnu)?$")
    list(PREPEND TRACECC_PROGRAM_LIBRARIES -Wl,-rpath,${folder})
  endif()
endif()

tracecc_find(Iberty demangle.h iberty_pic iberty)

set(TRACECC_FORTRAN OFF)
if(TRACECC_WITH_FORTRAN)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(TRACECC_FORTRAN ON)
  endif()
endif()
add_feature_info(Fortran TRACECC_FORTRAN "tracef90 and the Fortran modules")
