find_program(OPARI2_PROGRAM opari2 REQUIRED)
find_path(OPARI2_INCLUDE_DIR opari2/pomp2_lib.h REQUIRED)

# The rewriter turns text into text; the driver around it is the compiler's stand-in.
add_library(rewriter STATIC
  problem.c process.c
  rewrite/c_lexer.c rewrite/c_scanner.c rewrite/c_statements.c rewrite/c_writer.c
  rewrite/fortran_body.c rewrite/fortran_reader.c rewrite/fortran_scanner.c rewrite/fortran_syntax.c
  rewrite/fortran_writer.c
  rewrite/construct.c rewrite/directive.c rewrite/recipe.c rewrite/selection.c rewrite/source.c rewrite/splice.c rewrite/split.c
  rewrite/splittable.c rewrite/writer.c)
target_link_libraries(rewriter PUBLIC PkgConfig::GLIB)
target_compile_options(rewriter PUBLIC -Wno-missing-field-initializers)
target_compile_definitions(rewriter PRIVATE OPARI2_PROGRAM="${OPARI2_PROGRAM}")

if(TRACECC_MPI)
  # The C++ bindings, which some mpi.h declare unasked, are named after the C library.
  list(GET MPI_C_LIB_NAMES 0 mpi_name)
  list(GET MPI_C_LIBRARIES 0 mpi_library)
  cmake_path(GET mpi_library PARENT_PATH mpi_folder)
  find_library(MPI_CXX_BINDINGS NAMES ${mpi_name}_cxx ${mpi_name}cxx PATHS ${mpi_folder} NO_DEFAULT_PATH)
  if(MPI_CXX_BINDINGS)
    set(mpi_cxx_libraries ${MPI_CXX_BINDINGS})
  endif()
  set(mpi_c_headers ${MPI_C_INCLUDE_DIRS} ${MPI_C_COMPILER_INCLUDE_DIRS})
  set(mpi_fortran_headers ${MPI_Fortran_INCLUDE_DIRS} ${MPI_Fortran_COMPILER_INCLUDE_DIRS})
  # MPICH's mpif90 lets one routine be called with buffers of several types.
  set(mpi_fortran_leniency ${MPI_Fortran_COMPILE_OPTIONS})
  list(FILTER mpi_fortran_leniency INCLUDE REGEX "^-fallow-")
  list(REMOVE_DUPLICATES mpi_c_headers)
  list(REMOVE_DUPLICATES mpi_fortran_headers)
endif()
set(c_headers ${OPARI2_INCLUDE_DIR})
# Naming a folder that the compiler searches anyway would change the order of its search.
list(REMOVE_ITEM c_headers ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
list(REMOVE_ITEM mpi_c_headers ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
get_property(modules GLOBAL PROPERTY TRACECC_MEMBER_TARGETS)
list(TRANSFORM modules REPLACE "_member$" "")
list(REMOVE_ITEM modules core)
configure_file(configuration.h.in configuration.h)

add_library(driver STATIC command.c compile.c driver.c exports.c filter.c functions.c link.c misplaced.c mpi_check.c options.c
  precompiled.c survey.c symbols.c toolchain.c)
target_include_directories(driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(driver PUBLIC rewriter)
tracecc_install_files(share/tracecc exported-symbols.list)

function(tracecc_wrapper name language)
  add_executable(${name} main.c)
  target_compile_definitions(${name} PRIVATE WRAPPER_NAME="${name}" WRAPPER_LANGUAGE=${language})
  target_link_libraries(${name} PRIVATE driver)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

tracecc_wrapper(tracecc LANGUAGE_C)
tracecc_wrapper(tracecxx LANGUAGE_CXX)
if(TRACECC_FORTRAN)
  tracecc_wrapper(tracef90 LANGUAGE_FORTRAN)
endif()

file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(SORT llvm_prefixes COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_prefixes} PATH_SUFFIXES include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/../lib REQUIRED)
add_executable(list-functions list_functions.c)
target_include_directories(list-functions SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(list-functions PRIVATE ${LIBCLANG_LIBRARY} PkgConfig::GLIB)
set_target_properties(list-functions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/tracecc
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS list-functions DESTINATION libexec/tracecc)
