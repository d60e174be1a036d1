tracecc_runtime_module(rusage SOURCES rusage.c SHARED_ONLY)
