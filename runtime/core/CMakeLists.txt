tracecc_runtime_module(core
  SOURCES block.c clock.c clock_sync.c definition.c job.c launcher.c lock.c process.c rows.c say.c spool.c thread.c
  OBJECTS writer settings
  LIBRARIES ${DEFLATE_LIBRARY} Threads::Threads)
