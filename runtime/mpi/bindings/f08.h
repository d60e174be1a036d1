/* f08.h: how this library's mpi_f08 names its calls and passes buffers, as detected by tracecc-mpi. */
#ifndef RUNTIME_MPI_BINDINGS_F08_H
#define RUNTIME_MPI_BINDINGS_F08_H

#define ROUTES tracecc_mpi_f08_routes
#define TELL_CONSTANTS tracecc_mpi_tell_f08_
#define PROFILING_PREFIX QUOTE(F08_PROFILING_PREFIX)
#define SPELLINGS(name, symbol, parameters)

#ifdef F08_DESCRIPTORS
#define BUFFER_SUFFIX "ts"
#define BUFFER_ADDRESS(buffer) (*(void **)(buffer)) /* a CFI_cdesc_t starts with it */
#else
#define BUFFER_SUFFIX ""
#define BUFFER_ADDRESS(buffer) (buffer)
#endif

#endif
