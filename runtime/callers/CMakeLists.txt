tracecc_runtime_module(callers SOURCES callers.c OBJECTS call_stack SHARED_ONLY)
