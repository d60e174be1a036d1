tracecc_sources(sources EXCEPT relaunch_entry)
tracecc_runtime_module(core SOURCES ${sources} OBJECTS merger LIBRARIES Threads::Threads)
# Binding a name at its first call takes kilobytes of the program's stack.
target_compile_options(core_objects PRIVATE -fno-plt)
target_link_libraries(core_objects INTERFACE ${TRACECC_ARCHIVES})
set_source_files_properties(system/freeze.c files/heartbeat.c
  PROPERTIES COMPILE_OPTIONS "-fno-stack-protector;-fno-sanitize=all")

add_library(tracecc-relaunch STATIC process/relaunch_entry.c)
set_target_properties(tracecc-relaunch PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-relaunch DESTINATION lib)
