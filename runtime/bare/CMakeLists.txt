# For links without the C library, or without the compiler's usual start files.
add_library(tracecc-bare STATIC dso_handle.c idle_hooks.c)
add_library(tracecc-start STATIC gprof_start.c library_start.c own_start.c)
foreach(archive tracecc-bare tracecc-start)
  target_compile_options(${archive} PRIVATE -fno-sanitize=all -fno-stack-protector -fno-optimize-sibling-calls)
  set_target_properties(${archive} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${archive} DESTINATION lib)
endforeach()
