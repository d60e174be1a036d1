add_compile_definitions(${TRACECC_TAG_DEFINITION})

# For code that runs without thread-local storage: core/system/bare_thread.h.
set(BARE_THREAD_OPTIONS -fno-stack-protector -fno-sanitize=all)

tracecc_folders(libc merger core loader bare common api extrae functions openmp)
tracecc_folders(callers counters rusage sampling addresses devices/common devices/opencl devices/cuda devices/openacc)
tracecc_folders(mpi preload python java)
