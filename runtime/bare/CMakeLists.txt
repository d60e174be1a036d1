# For programs that are linked without the C library, or without the compiler's start files.
add_library(tracecc-bare STATIC dso_handle.c idle_hooks.c own_start.c)
target_compile_options(tracecc-bare PRIVATE -fno-sanitize=all -fno-stack-protector)
set_target_properties(tracecc-bare PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-bare DESTINATION lib)
