tracecc_intercepting_module(io descriptor.c posix.c stdio.c)
