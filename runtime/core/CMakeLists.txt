tracecc_sources(sources EXCEPT relaunch_entry)
tracecc_runtime_module(core SOURCES ${sources} OBJECTS merger LIBRARIES Threads::Threads)
# Binding a name at its first call takes kilobytes of the program's stack.
target_compile_options(core_objects PRIVATE -fno-plt)
target_link_libraries(core_objects INTERFACE ${TRACECC_ARCHIVES})
set_source_files_properties(system/freeze.c system/bare_thread.c system/process_status.c files/heartbeat.c files/outbox.c
  PROPERTIES COMPILE_OPTIONS "${BARE_THREAD_OPTIONS}")
target_sources(tracecc-glue PRIVATE process/relaunch_entry.c)
