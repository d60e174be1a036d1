# tracecc-mpi builds each layer, here as on a user's machine. So its inputs are installed too.

set(support)
foreach(library profile spool settings events base own_libc)
  list(APPEND support $<TARGET_OBJECTS:${library}>)
endforeach()
tracecc_archive(tracecc-layer-support ${support})

get_property(wraps GLOBAL PROPERTY TRACECC_LIBC_WRAPS)
list(JOIN wraps " " wraps)
set(facts "version=${PROJECT_VERSION}\ntag=${TRACECC_TAG}\nwraps=(${wraps})\n")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/tracecc/layer/build.sh CONTENT "${facts}source='${PROJECT_SOURCE_DIR}'\n")
file(CONFIGURE OUTPUT build.sh CONTENT "${facts}source=$prefix/share/tracecc/layer\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/build.sh DESTINATION share/tracecc/layer)
foreach(file IN LISTS TRACECC_LAYER_SOURCES)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/${file} DESTINATION share/tracecc/layer/${folder})
endforeach()
set(script ${PROJECT_BINARY_DIR}/bin/tracecc-mpi)
configure_file(tracecc-mpi ${script} COPYONLY)
install(PROGRAMS tracecc-mpi DESTINATION bin)

# Layers that another configuration left must not be found, or installed.
set(layers ${PROJECT_BINARY_DIR}/lib/tracecc/mpi)
set(configuration "${TRACECC_MPI} ${TRACECC_TAG}")
if(NOT configuration STREQUAL TRACECC_LAYERS_BUILT)
  file(REMOVE_RECURSE ${layers} ${CMAKE_CURRENT_BINARY_DIR}/built)
  set(TRACECC_LAYERS_BUILT ${configuration} CACHE INTERNAL "")
endif()
file(MAKE_DIRECTORY ${layers} ${CMAKE_CURRENT_BINARY_DIR}/built)
install(DIRECTORY ${layers} DESTINATION lib/tracecc USE_SOURCE_PERMISSIONS)

string(TOUPPER CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE} type_flags)
string(JOIN " " compiler ${CMAKE_C_COMPILER_LAUNCHER} ${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS} ${${type_flags}}
  ${TRACECC_C_OPTIONS})
if(NOT TRACECC_FORTRAN)
  set(fortran none)
endif()
list(TRANSFORM TRACECC_LAYER_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
set(stamps)
set(first --first)
foreach(mpicc IN LISTS TRACECC_MPI)
  string(MAKE_C_IDENTIFIER ${mpicc} stamp)
  list(APPEND stamps built/${stamp})
  add_custom_command(OUTPUT built/${stamp} COMMENT "Building the layer for ${mpicc}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env "TRACECC_CC=${compiler}" LD=${CMAKE_LINKER} NM=${CMAKE_NM} AR=${CMAKE_AR}
      OBJCOPY=${CMAKE_OBJCOPY} ${script} add --quiet ${first} ${mpicc} ${fortran}
    COMMAND ${CMAKE_COMMAND} -E touch built/${stamp}
    DEPENDS ${script} ${sources} tracecc-layer-support)
  set(first)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/libtracecc-mpi.so ${PROJECT_BINARY_DIR}/lib/libtracecc-mpi-fortran.so
  DESTINATION lib OPTIONAL)
add_custom_target(mpi_layers ALL DEPENDS ${stamps})
add_dependencies(mpi_layers loader_shared)
