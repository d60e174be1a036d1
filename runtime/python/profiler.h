/* profiler.h: records the calls of Python's functions on all threads. It leaves sys.setprofile and sys.settrace to the
 * program's own profiler or debugger, and does not slow the bytecode between calls as they do. */
#ifndef RUNTIME_PYTHON_PROFILER_H
#define RUNTIME_PYTHON_PROFILER_H

/* Returns NULL, or why it cannot start. */
const char *profiler_start(void);

#endif
