/* behaviour.h: what a kind of call does besides appearing in the trace, in whichever binding it was made. */
#ifndef RUNTIME_MPI_COMMON_BEHAVIOUR_H
#define RUNTIME_MPI_COMMON_BEHAVIOUR_H

#include "runtime/mpi/common/call_state.h"

enum poll_kind { POLL_NONE, POLL_TEST, POLL_IPROBE, POLL_IMPROBE, POLL_GET_STATUS, POLL_KINDS };

/* POLL_IDLE: the poll succeeded only because there was no request to test. */
enum poll_result { POLL_MISSED, POLL_FOUND, POLL_IDLE };

/* The steps run in this order. Any may be NULL, and none runs with the thread acquired. */
struct mpi_behaviour {
	void (*describe)(struct mpi_call *call); /* before the entry is recorded: adds details to it. Not for polls */
	void (*prepare)(struct mpi_call *call);  /* just before the library's call */
	void (*absorb)(struct mpi_call *call);   /* just after it */
	void (*conclude)(struct mpi_call *call); /* once the time of the exit is known: adds details to it */

	/* A poll is recorded only if it finds something. */
	enum poll_kind poll;
	enum poll_result (*found)(const struct mpi_call *call);
};

#define BEHAVIOUR(name) const struct mpi_behaviour behaviour_##name
#define UNIQUE(Name, type, value, state, behaviour) extern BEHAVIOUR(behaviour);
#define CALL(Name, name, type, value, state, behaviour, ...) extern BEHAVIOUR(behaviour);
#define COUNTED CALL
#include "runtime/mpi/calls.def"
#undef UNIQUE
#undef CALL
#undef COUNTED

#endif
