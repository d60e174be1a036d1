tracecc_runtime_module(sampling SOURCES alarm.c alarm_signal.c signal_stack.c thread_scan.c unsafe_code.c sampling.c
  OBJECTS call_stack kernel_event SHARED_ONLY)
