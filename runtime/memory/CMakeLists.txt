tracecc_intercepting_module(memory marks.c memory.c)
