/* library.h: Tracecc's optional shared libraries, which no program depends on until it needs one. */
#ifndef PARAVER_WRITER_LIBRARY_H
#define PARAVER_WRITER_LIBRARY_H

/* Loads libtracecc-NAME.so, for good, from the run path of the program or library that holds this function.
 * Returns a handle for dlsym, or NULL and a reason that lasts until the thread's next call. */
void *library_open(const char *name, const char **reason);

#endif
