/* accelerators.h: notices that a program uses OpenCL, OpenACC or CUDA. The first two get their source, which no other
 * program loads. A trace that lacks a device's work says so. */
#ifndef RUNTIME_LOADER_ACCELERATORS_H
#define RUNTIME_LOADER_ACCELERATORS_H

#include "runtime/loader/object.h"

/* The one function of the source for OpenACC. It takes no arguments, and asks each copy of GCC's library that is loaded
 * to report its events. */
#define OPENACC_ATTACH RELEASE_NAME("openacc_attach")

/* Call when the program starts. */
void accelerators_watch(void);

/* Call for each object from then on, before the program uses it. */
void accelerators_notice(const struct object *object);

#endif
