tracecc_runtime_module(sampling SOURCES alarm.c thread_scan.c unsafe_code.c sampling.c OBJECTS call_stack counter_access
  LIBRARIES ${COUNTER_LIBRARIES} rt SHARED_ONLY)
