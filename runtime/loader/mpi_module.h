/* mpi_module.h: the modules with MPI's wrappers, one for each language. One that the program was not linked with is
 * loaded from the layer (settings/mpi_layer.h) that fits the process's MPI.
 *
 * Such a module names no MPI library, and its references to MPI are weak. So it fits any library with its interface,
 * whatever the library's name, and even if a plug-in loaded that library for itself alone. */
#ifndef RUNTIME_LOADER_MPI_MODULE_H
#define RUNTIME_LOADER_MPI_MODULE_H

#include "runtime/loader/mpi_library.h"

bool mpi_module_find(enum mpi_language language, struct object *module);

/* Finds or loads a module. Returns NULL, or what prevents it. */
const char *mpi_module_load(const struct object *mpi, enum mpi_language language, struct object *module)
	LOADER_API(mpi_module_load);

/* NULL if the module has no such wrapper, or if MPI lacks the function that the wrapper calls. */
void *mpi_module_wrapper(const struct object *module, const char *name) LOADER_API(mpi_module_wrapper);

/* Fills in the references to MPI of the module that holds `address`. The module's first constructor calls this. */
void mpi_module_resolve(const void *address) LOADER_API(mpi_module_resolve);

#endif
