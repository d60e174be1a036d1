/* program.h: whether a library can be preloaded into a program. */
#ifndef TRACERUN_PROGRAM_H
#define TRACERUN_PROGRAM_H

/* Returns what prevents preloading, as the end of a sentence about the program; NULL if nothing is known to. */
const char *program_obstacle(const char *path);

#endif
