# The folders mirror the code's. There are three kinds of test:
#   FOLDER/CMakeLists.txt   cmocka unit tests, one line each; they also run under the sanitizers
#   FOLDER/test_*.py        scenarios that drive the built commands (harness/sandbox.py)
#   cases/AREA/*            programs whose comments say what their trace must hold (harness/run_case.py)
# A test's label is the name of its folder, and "unit" for the first kind.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
add_compile_definitions(${TRACECC_TAG_DEFINITION})
add_custom_target(unit_tests)
add_custom_target(threaded_tests)

# tracecc_unit_test(NAME [THREADED] LIBRARY...) builds and runs NAME.c. A threaded one also runs under TSan.
function(tracecc_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test THREADED "" "")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
  add_executable(${area}_${name} ${name}.c)
  target_link_libraries(${area}_${name} PRIVATE PkgConfig::CMOCKA ${test_UNPARSED_ARGUMENTS})
  add_dependencies(unit_tests ${area}_${name})
  file(RELATIVE_PATH test ${PROJECT_SOURCE_DIR}/test ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  add_test(NAME ${test} COMMAND ${area}_${name})
  set_tests_properties(${test} PROPERTIES LABELS "unit;${area}" TIMEOUT 300)
  if(test_THREADED)
    add_dependencies(threaded_tests ${area}_${name})
    set_property(TEST ${test} APPEND PROPERTY LABELS threaded)
  endif()
endfunction()

# CTest knows only whole scripts, so it ends by printing which of their tests were skipped, and why.
set(skip_list ${CMAKE_CURRENT_BINARY_DIR}/skipped.txt)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
file(WRITE "@skip_list@" "")
set(CTEST_CUSTOM_POST_TEST "\"@CMAKE_COMMAND@\" -E cat \"@skip_list@\"")
]])

# Runs a Python script with the built commands on PATH. Status 77 means that the machine or the build lacks what one of
# its tests needs.
# The tests of the area "mpi" run once for each MPI; those for another MPI than the first have its mpicc in their name.
function(tracecc_script_test name area)
  set(test ${name})
  foreach(mpicc IN LISTS mpi_compilers)
    cmake_path(GET mpicc FILENAME compiler)
    if(TEST ${name})
      set(test ${name}@${compiler})
    endif()
    add_test(NAME ${test} COMMAND Python3::Interpreter -B ${ARGN})
    set_tests_properties(${test} PROPERTIES LABELS ${area} TIMEOUT 900 SKIP_RETURN_CODE 77 RUN_SERIAL ${serial} ENVIRONMENT
      "TEST_NAME=${test};TEST_SKIP_LIST=${skip_list};PYTHONPATH=${PROJECT_SOURCE_DIR}/test/harness;TEST_BUILD_DIR=${PROJECT_BINARY_DIR};TEST_MPICC=${mpicc};TEST_FORTRAN=${TRACECC_FORTRAN}")
    if(NOT area STREQUAL mpi)
      break()
    endif()
  endforeach()
endfunction()
set(serial OFF)
set(mpi_compilers ${TRACECC_MPI})
if(NOT TRACECC_MPI)
  set(mpi_compilers NOTFOUND)
endif()

file(GLOB_RECURSE areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(REMOVE_ITEM areas CMakeLists.txt)
if(NOT TRACECC_WITH_TOOLS)
  list(FILTER areas EXCLUDE REGEX "^(analyzer|instrumenter)/")
endif()
foreach(list_file IN LISTS areas)
  cmake_path(GET list_file PARENT_PATH area)
  add_subdirectory(${area})
endforeach()

if(NOT TRACECC_WITH_TOOLS)
  return()
endif()

file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(scenario IN LISTS scenarios)
  cmake_path(GET scenario PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  tracecc_script_test(${scenario} ${area} ${CMAKE_CURRENT_SOURCE_DIR}/${scenario})
endforeach()

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*/*)
foreach(case IN LISTS cases)
  cmake_path(GET case PARENT_PATH area)
  # One that bounds the length of a sleep from above must not share the machine.
  file(STRINGS cases/${case} bounds REGEX "expect: (state|waited) .*[.][.]")
  list(LENGTH bounds serial)
  tracecc_script_test(cases/${case} ${area} ${CMAKE_CURRENT_SOURCE_DIR}/harness/run_case.py
    ${CMAKE_CURRENT_SOURCE_DIR}/cases/${case})
endforeach()
