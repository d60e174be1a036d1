/* abi.h: mpi.h, with what makes a layer work for every library that has the same binary interface. Those differ in their
 * release, so the layer has every wrapper whatever mpi.h declares, and itself calls only functions of MPI-3. */
#ifndef RUNTIME_MPI_COMMON_ABI_H
#define RUNTIME_MPI_COMMON_ABI_H

#include <mpi.h>
#include <stdbool.h>

#if defined OPEN_MPI
#define IS_OPEN_MPI true

#elif defined MPICH_NUMVERSION
#define IS_OPEN_MPI false
/* Only recent releases have these as functions. */
#ifndef PMPI_Comm_f2c
#define PMPI_Comm_f2c(handle) (handle)
#define PMPI_Message_f2c(handle) (handle)
#define PMPI_Request_c2f(handle) (handle)
#define PMPI_Request_f2c(handle) (handle)
#define PMPI_Type_f2c(handle) (handle)
#define PMPI_Win_f2c(handle) (handle)
#define PMPI_Group_f2c(handle) (handle)
#endif

#elif defined MPI_ABI_VERSION
#include "runtime/loader/object.h"
#define IS_OPEN_MPI (object_find_first("ompi_mpi_init", &(struct object){0}) != NULL)
/* The standard ABI leaves Fortran to libraries that are built on top of it. */
#define MPI_Fint int
#define PMPI_Comm_f2c PMPI_Comm_fromint
#define PMPI_Message_f2c PMPI_Message_fromint
#define PMPI_Request_f2c PMPI_Request_fromint
#define PMPI_Type_f2c PMPI_Type_fromint
#define PMPI_Win_f2c PMPI_Win_fromint
#define PMPI_Group_f2c PMPI_Group_fromint
#define PMPI_File_f2c PMPI_File_fromint
#define PMPI_Status_f2c(from, to) memcpy(to, from, sizeof(MPI_Status))

#else
#define IS_OPEN_MPI false
#endif

/* MPI_Session, which an older mpi.h lacks. All handles have one size. */
typedef MPI_Comm session_handle;

#endif
