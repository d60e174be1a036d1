/* extrae_types.h: the types and constants of Extrae's user interface. */
#ifndef TRACECC_EXTRAE_TYPES_H
#define TRACECC_EXTRAE_TYPES_H

typedef unsigned extrae_type_t;
typedef unsigned long long extrae_value_t;

typedef enum {
	EXTRAE_NOT_INITIALIZED,
	EXTRAE_INITIALIZED_EXTRAE_INIT,
	EXTRAE_INITIALIZED_MPI_INIT,
	EXTRAE_INITIALIZED_SHMEM_INIT
} extrae_init_type_t;

/* For Extrae_set_options. */
#define EXTRAE_DISABLE_ALL_OPTIONS 0
#define EXTRAE_CALLER_OPTION 1
#define EXTRAE_HWC_OPTION 2
#define EXTRAE_MPI_HWC_OPTION 4
#define EXTRAE_MPI_OPTION 8
#define EXTRAE_OMP_OPTION 16
#define EXTRAE_OMP_HWC_OPTION 32
#define EXTRAE_UF_HWC_OPTION 64
#define EXTRAE_PTHREAD_OPTION 128
#define EXTRAE_PTHREAD_HWC_OPTION 256
#define EXTRAE_SAMPLING_OPTION 512
#define EXTRAE_ENABLE_ALL_OPTIONS 1023

#endif
