tracecc_runtime_module(counters SOURCES meter.c readings.c sets.c OBJECTS counter_access
  LIBRARIES ${COUNTER_LIBRARIES} SHARED_ONLY)
