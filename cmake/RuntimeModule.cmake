# The runtime is a few modules. Each is one member of libtracecc.a, which programs link, and one shared library, which
# plug-ins link and tracerun preloads: libtracecc.so for the core, libtracecc-NAME.so for the others.
# A member's hidden symbols are made local, so that no name of ours can collide with one of the program's.
# Nor can the program's names take a module's calls of the C library: runtime/libc/libc.h.

# A module takes what it needs from these, in this order.
set(TRACECC_ARCHIVES writer profile spool symbols settings events base own_libc)

# For a file whose tail calls must be made in every kind of build: runtime/core/system/registers.h.
set(TRACECC_STUB_OPTIONS -O2 -foptimize-sibling-calls -fno-stack-protector -fno-sanitize=all)

function(tracecc_archive name)
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${name} DESTINATION lib)
endfunction()

# Small objects that go into the user's own program or library, each only if a -u or --wrap of the wrappers asks for it.
tracecc_archive(tracecc-glue)
target_compile_options(tracecc-glue PRIVATE -O2 -fno-sanitize=all)
target_compile_definitions(tracecc-glue PRIVATE ${TRACECC_TAG_DEFINITION})

# tracecc_runtime_module(NAME SOURCES file... [OBJECTS library...] [LIBRARIES library...] [SHARED_ONLY])
# The target NAME_objects compiles the sources; OBJECTS names further object libraries that belong to the module.
function(tracecc_runtime_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module SHARED_ONLY "" "SOURCES;OBJECTS;LIBRARIES")
  add_library(${name}_objects OBJECT ${module_SOURCES})
  target_link_libraries(${name}_objects PUBLIC ${module_OBJECTS} ${module_LIBRARIES})
  set(objects)
  foreach(library IN ITEMS ${name}_objects ${module_OBJECTS})
    list(APPEND objects $<TARGET_OBJECTS:${library}>)
  endforeach()

  add_library(${name}_shared SHARED ${objects})
  get_property(wraps GLOBAL PROPERTY TRACECC_LIBC_WRAPS)
  list(JOIN wraps , joined_wraps)
  target_link_libraries(${name}_shared PRIVATE ${TRACECC_ARCHIVES} ${module_LIBRARIES})
  target_link_options(${name}_shared PRIVATE LINKER:${joined_wraps})
  # Thread destructors and exit handlers outlive a plug-in that is closed.
  target_link_options(${name}_shared PRIVATE LINKER:-z,nodelete LINKER:--as-needed LINKER:--exclude-libs,libdeflate.a)
  set_target_properties(${name}_shared PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME tracecc-${name})
  if(name STREQUAL core)
    set_target_properties(core_shared PROPERTIES OUTPUT_NAME tracecc)
  else()
    target_link_libraries(${name}_shared PRIVATE core_shared)
  endif()
  install(TARGETS ${name}_shared DESTINATION lib)

  if(NOT module_SHARED_ONLY)
    set(member ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    list(TRANSFORM TRACECC_ARCHIVES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    set(deflate $<$<BOOL:${DEFLATE_ARCHIVE}>:${DEFLATE_ARCHIVE}>)
    add_custom_command(OUTPUT ${member}
      COMMAND ${CMAKE_LINKER} -r ${wraps} -o ${member} ${objects} ${archives} ${deflate}
      COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --localize-symbol=libdeflate_* ${member}
      DEPENDS ${objects} ${TRACECC_ARCHIVES} COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name}_member DEPENDS ${member})
    add_dependencies(${name}_member ${name}_objects ${module_OBJECTS})
    set_property(GLOBAL APPEND PROPERTY TRACECC_MEMBERS ${member})
    set_property(GLOBAL APPEND PROPERTY TRACECC_MEMBER_TARGETS ${name}_member)
  endif()
endfunction()

# Makes libtracecc.a of the modules declared so far.
function(tracecc_static_runtime)
  get_property(members GLOBAL PROPERTY TRACECC_MEMBERS)
  get_property(targets GLOBAL PROPERTY TRACECC_MEMBER_TARGETS)
  set_source_files_properties(${members} PROPERTIES GENERATED ON EXTERNAL_OBJECT ON)
  tracecc_archive(tracecc_static ${members})
  set_target_properties(tracecc_static PROPERTIES OUTPUT_NAME tracecc)
  # For a program whose only OpenMP is in its shared libraries: that member would need an OpenMP library in its link.
  list(FILTER members EXCLUDE REGEX "/openmp.o$")
  tracecc_archive(tracecc-without-openmp ${members})
  add_dependencies(tracecc_static ${targets})
  add_dependencies(tracecc-without-openmp ${targets})
endfunction()
