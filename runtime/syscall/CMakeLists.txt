tracecc_intercepting_module(syscall syscall.c)
