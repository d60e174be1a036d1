/* rebind.h: one runtime a process, and all MPI calls through it, whichever way the loader bound each library.
 *
 * The loader may bind a library straight to MPI, because the executable has no wrapper for that call, or to a second
 * copy of the runtime, because of RTLD_DEEPBIND. Each library's references are corrected before its constructors run. */
#ifndef RUNTIME_LOADER_REBIND_H
#define RUNTIME_LOADER_REBIND_H

#include "runtime/loader/object.h"

/* Corrects the libraries that are loaded already. */
void rebind_all(void) __asm__("tracecc_loader_rebind_all") PUBLIC; /* links ask for the module by this name */

/* Corrects the library that holds `address`, none of whose code has run. Users' libraries call it, so its name is the
 * same in every release. */
void rebind_fresh(const void *address) __asm__("tracecc_0.1.0_loader_rebind_fresh") PUBLIC;

/* Defined only if the module for OpenMP is loaded: corrects an object's references to an OpenMP library. */
void rebind_openmp(const struct object *object) LOADER_API(rebind_openmp) __attribute__((weak));

#endif
