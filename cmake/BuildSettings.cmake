# Compiler settings, and a build tree laid out like the installed one: the programs find everything from their own path.

option(TRACECC_WERROR "Treat warnings as errors, as the project's own builds do" OFF)
set(TRACECC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# To leave room for another run path, CMake would add empty entries, which make the loader search the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE TRACECC_VERSION="${PROJECT_VERSION}")
set(TRACECC_C_OPTIONS -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(TRACECC_WERROR)
  list(APPEND TRACECC_C_OPTIONS -Werror)
endif()
if(TRACECC_SANITIZE)
  list(APPEND TRACECC_C_OPTIONS -g -fsanitize=${TRACECC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TRACECC_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${TRACECC_C_OPTIONS}>")

include(CheckFunctionExists)
check_function_exists(strerrordesc_np HAVE_GLIBC_2_32)
if(NOT HAVE_GLIBC_2_32)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-include${PROJECT_SOURCE_DIR}/base/system/glibc.h>)
endif()
# Before glibc 2.34, these are not part of the C library.
set(CMAKE_C_STANDARD_LIBRARIES "-Wl,--as-needed -lpthread -ldl -lrt")

# Puts source files in `destination`, relative to the prefix, both in the build tree and when installing.
function(tracecc_install_files destination)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${destination})
endfunction()

# tracecc_sources(VARIABLE [EXCEPT pattern]) lists the C files of this folder and those below it.
function(tracecc_sources variable)
  cmake_parse_arguments(PARSE_ARGV 1 the "" EXCEPT "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  if(the_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${the_EXCEPT})
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# tracecc_library(NAME [EXCEPT pattern] [USES library...]) makes a static library of them.
function(tracecc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" EXCEPT USES)
  tracecc_sources(sources EXCEPT "${the_EXCEPT}")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${the_USES})
endfunction()

macro(tracecc_folders)
  foreach(folder ${ARGN})
    add_subdirectory(${folder})
  endforeach()
endmacro()

# tracecc_program(NAME FOLDER SOURCE... [USES library...]) builds and installs a program in that folder of the prefix.
function(tracecc_program name folder)
  cmake_parse_arguments(PARSE_ARGV 2 the "" "" USES)
  add_executable(${name} ${the_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${the_USES})
  file(RELATIVE_PATH libraries /${folder} /lib)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    INSTALL_RPATH $ORIGIN/${libraries})
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()
