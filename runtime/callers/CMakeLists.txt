add_library(call_stack OBJECT frame_rule.c stack.c)
tracecc_runtime_module(callers SOURCES callers.c OBJECTS call_stack SHARED_ONLY)
