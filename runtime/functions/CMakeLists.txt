tracecc_runtime_module(functions SOURCES hooks.c OBJECTS regions)
tracecc_install_files(include/tracecc include/tracecc/functions.h)
