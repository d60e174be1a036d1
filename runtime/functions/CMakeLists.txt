tracecc_runtime_module(functions SOURCES address.c hooks.c jumps.c throttle.c OBJECTS regions)
tracecc_install_files(include/tracecc include/tracecc/functions.h)

add_library(tracecc-forwarders STATIC forwarders.c)
set_target_properties(tracecc-forwarders PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-forwarders DESTINATION lib)

add_library(tracecc-jumps STATIC jump_wrappers.c)
target_compile_options(tracecc-jumps PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
set_target_properties(tracecc-jumps PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-jumps DESTINATION lib)
