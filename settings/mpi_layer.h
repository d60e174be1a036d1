/* mpi_layer.h: finds the layer for an MPI. A layer is a folder that tracecc-mpi built: runtime/mpi compiled for one MPI,
 * and a description. It also serves every other MPI that has the same binary interface. */
#ifndef SETTINGS_MPI_LAYER_H
#define SETTINGS_MPI_LAYER_H

#include <stdbool.h>

#define MPI_LAYER_ADVICE "add one with tracecc-mpi add MPICC"

enum { MPI_LAYER_TEXT = 1024 };

struct mpi_layer {
	char folder[MPI_LAYER_TEXT];
	char interface[MPI_LAYER_TEXT];
	char library[MPI_LAYER_TEXT], compiler[MPI_LAYER_TEXT]; /* the MPI that it was built for */
	bool is_exact;                                          /* that is the MPI that was asked for */
};

/* Any of these may be NULL. If all are, any layer will do whose MPI is installed. */
struct mpi_wish {
	const char *file; /* the path of an MPI's library or mpicc, or a layer's name */
	const char *interface;
};

/* Returns a library's binary interface: "openmpi", "mpich", or else its soname. */
const char *mpi_layer_interface(const char *soname, bool (*defines)(const void *library, const char *name),
                                const void *library);

/* The usual sonames of an interface's libraries, separated by spaces. */
const char *mpi_layer_sonames(const char *interface);

/* Chooses among the layers below `lib`, the folder of Tracecc's libraries, and those in the user's home. */
bool mpi_layer_find(const char *lib, struct mpi_wish wish, struct mpi_layer *layer);

#endif
