tracecc_intercepting_module(pthread pthread.c)
