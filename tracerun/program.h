/* program.h: whether a library can be preloaded into a program. */
#ifndef TRACERUN_PROGRAM_H
#define TRACERUN_PROGRAM_H

/* Returns why not, as the end of a sentence about the program; NULL if it can, or if the file does not tell. */
const char *program_obstacle(const char *path);

#endif
