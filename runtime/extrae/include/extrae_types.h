/* extrae_types.h: the types and constants of Extrae's user interface. */
#ifndef TRACECC_EXTRAE_TYPES_H
#define TRACECC_EXTRAE_TYPES_H

typedef unsigned extrae_type_t;
typedef unsigned long long extrae_value_t;

typedef enum extrae_INIT_TYPE {
	EXTRAE_NOT_INITIALIZED,
	EXTRAE_INITIALIZED_EXTRAE_INIT,
	EXTRAE_INITIALIZED_MPI_INIT,
	EXTRAE_INITIALIZED_SHMEM_INIT
} extrae_init_type_t;

typedef enum extrae_USER_COMMUNICATION_TYPES { EXTRAE_USER_SEND, EXTRAE_USER_RECV } extrae_user_communication_types_t;

typedef enum extrae_USER_FUNCTION {
	EXTRAE_USER_FUNCTION_NONE = -1,
	EXTRAE_USER_FUNCTION_LEAVE,
	EXTRAE_USER_FUNCTION_ENTER
} extrae_user_function_t;

typedef unsigned extrae_comm_tag_t;
typedef unsigned extrae_comm_partner_t;
typedef long long extrae_comm_id_t;

#define EXTRAE_COMM_PARTNER_MYSELF ((extrae_comm_partner_t)-1)

/* One end of a message. The other end has the same tag and ID. */
typedef struct extrae_UserCommunication {
	extrae_user_communication_types_t type;
	extrae_comm_tag_t tag;
	unsigned size;
	extrae_comm_partner_t partner; /* a rank */
	extrae_comm_id_t id;
} extrae_user_communication_t;

typedef struct extrae_CombinedEvents {
	int HardwareCounters, Callers; /* whether to add them */
	int UserFunction;              /* an extrae_user_function_t */
	unsigned nEvents;
	extrae_type_t *Types;
	extrae_value_t *Values;
	unsigned nCommunications;
	extrae_user_communication_t *Communications;
} extrae_combined_events_t;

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

#define MPITRACE_DISABLE_ALL_OPTIONS EXTRAE_DISABLE_ALL_OPTIONS
#define MPITRACE_CALLER_OPTION EXTRAE_CALLER_OPTION
#define MPITRACE_HWC_OPTION EXTRAE_HWC_OPTION
#define MPITRACE_MPI_HWC_OPTION EXTRAE_MPI_HWC_OPTION
#define MPITRACE_MPI_OPTION EXTRAE_MPI_OPTION
#define MPITRACE_OMP_OPTION EXTRAE_OMP_OPTION
#define MPITRACE_OMP_HWC_OPTION EXTRAE_OMP_HWC_OPTION
#define MPITRACE_UF_HWC_OPTION EXTRAE_UF_HWC_OPTION
#define MPITRACE_PTHREAD_OPTION EXTRAE_PTHREAD_OPTION
#define MPITRACE_PTHREAD_HWC_OPTION EXTRAE_PTHREAD_HWC_OPTION
#define MPITRACE_SAMPLING_OPTION EXTRAE_SAMPLING_OPTION
#define MPITRACE_ENABLE_ALL_OPTIONS EXTRAE_ENABLE_ALL_OPTIONS

#endif
