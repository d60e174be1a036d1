tracecc_runtime_module(functions SOURCES address.c hooks.c jumps.c jump_target.c throttle.c)
tracecc_install_files(include/tracecc include/tracecc/functions.h)

add_library(tracecc-forwarders STATIC forwarders.c)
set_target_properties(tracecc-forwarders PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-forwarders DESTINATION lib)

set_source_files_properties(jump_interceptors.c jump_wrappers.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
tracecc_runtime_module(switches SHARED_ONLY SOURCES jump_interceptors.c LIBRARIES ${CMAKE_DL_LIBS})
target_link_libraries(switches_shared PRIVATE functions_shared)

add_library(tracecc-jumps STATIC jump_wrappers.c)
set_target_properties(tracecc-jumps PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-jumps DESTINATION lib)
