# For links without the C library, or without the compiler's usual start files.
tracecc_archive(tracecc-bare dso_handle.c idle_hooks.c)
target_compile_options(tracecc-bare PRIVATE -fno-sanitize=all -fno-stack-protector)
target_sources(tracecc-glue PRIVATE gprof_start.c library_start.c own_start.c)
