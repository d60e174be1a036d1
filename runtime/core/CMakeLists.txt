tracecc_runtime_module(core
  SOURCES aside.c block.c child.c fork.c freeze.c heartbeat.c streams.c
    clock.c clock_sync.c definition.c job.c launcher.c lock.c process.c rows.c say.c spool.c thread.c
    code.c exit.c helper.c image.c merging.c pages.c placement.c plugins.c
    relaunch.c unseen.c window.c
    duration.c frame_rule.c handler.c nesting.c
  OBJECTS merger modes profile profile_files writer settings
  LIBRARIES ${DEFLATE_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# Binding a name at its first call takes kilobytes of the program's stack.
target_compile_options(core_objects PRIVATE -fno-plt)
target_link_libraries(core_objects INTERFACE own_libc)
set_source_files_properties(freeze.c heartbeat.c PROPERTIES COMPILE_OPTIONS "-fno-stack-protector;-fno-sanitize=all")
set_target_properties(core_shared PROPERTIES BUILD_RPATH $ORIGIN)

add_library(tracecc-relaunch STATIC relaunch_entry.c)
set_target_properties(tracecc-relaunch PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS tracecc-relaunch DESTINATION lib)
