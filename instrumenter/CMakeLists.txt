find_program(OPARI2_PROGRAM opari2 REQUIRED)
find_path(OPARI2_INCLUDE_DIR opari2/pomp2_lib.h REQUIRED)

# The only use of OPARI2's program: it says which hooks surround each construct.
set(steps_script ${CMAKE_CURRENT_SOURCE_DIR}/rewrite/hooks/opari2_steps.cmake)
add_custom_command(OUTPUT opari2_steps.inc COMMAND ${CMAKE_COMMAND} -DOPARI2=${OPARI2_PROGRAM} -P ${steps_script}
  DEPENDS ${steps_script} ${OPARI2_PROGRAM} VERBATIM)

string(REGEX MATCH "^[^;]+" first_mpicc "${TRACECC_MPI}")
set(opari2_headers ${OPARI2_INCLUDE_DIR})
# Naming a folder that the compiler searches anyway would change the order of its search.
list(REMOVE_ITEM opari2_headers ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
get_property(modules GLOBAL PROPERTY TRACECC_MEMBER_TARGETS)
list(REMOVE_ITEM modules core_member)
list(TRANSFORM modules REPLACE "(.*)_member$" "libtracecc-\\1.so")
configure_file(configuration.h.in configuration.h)

tracecc_library(instrumenter EXCEPT "main.c|list_functions.c" USES settings tools_common PkgConfig::GLIB)
target_sources(instrumenter PRIVATE opari2_steps.inc)
target_include_directories(instrumenter PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(instrumenter PUBLIC -Wno-missing-field-initializers)
tracecc_install_files(share/tracecc link/exported-symbols.list)

function(tracecc_wrapper name language)
  tracecc_program(${name} bin driver/main.c USES instrumenter)
  target_compile_definitions(${name} PRIVATE WRAPPER_NAME="${name}" WRAPPER_LANGUAGE=${language})
endfunction()

tracecc_wrapper(tracecc LANGUAGE_C)
tracecc_wrapper(tracecxx LANGUAGE_CXX)
if(TRACECC_FORTRAN)
  tracecc_wrapper(tracef90 LANGUAGE_FORTRAN)
endif()

option(TRACECC_WITH_LIBCLANG "Weigh functions with libclang, if it is found" ON)
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(SORT llvm_prefixes COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_prefixes} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/../lib)
if(TRACECC_WITH_LIBCLANG AND LIBCLANG_INCLUDE_DIR AND LIBCLANG_LIBRARY)
  set(has_libclang ON)
  tracecc_program(list-functions libexec/tracecc functions/list_functions.c USES ${LIBCLANG_LIBRARY} PkgConfig::GLIB)
  target_include_directories(list-functions SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
endif()
add_feature_info(libclang has_libclang "a more exact choice of C and C++ functions for --trace-functions")
