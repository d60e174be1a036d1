/* call_state.h: what is known about one MPI call in progress, in a form that all language bindings share. */
#ifndef RUNTIME_MPI_COMMON_CALL_STATE_H
#define RUNTIME_MPI_COMMON_CALL_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/core/api.h"
#include "runtime/mpi/common/abi.h"
#include "spool/links.h"

/* Follows the declaration of something that the Fortran bindings use, which are a module of their own. */
#define BINDING_API(name) RELEASE_API(mpi, name)

enum mpi_routine {
#define UNIQUE(Name, ...) ROUTINE_##Name,
#define CALL UNIQUE
#define COUNTED UNIQUE
#include "runtime/mpi/calls.def"
#undef UNIQUE
#undef CALL
#undef COUNTED
	ROUTINE_COUNT
};

/* How a language passes arguments. */
struct mpi_binding {
	bool fortran;
	bool large; /* counts are MPI_Count */
	/* Returns the index of a list's first request, in the "any" or the "some" calls. NULL if it is always 0. */
	int (*first_index)(bool some);
	size_t status_bytes;
	const void *status_ignore, *statuses_ignore, *in_place;
};

/* What a call sends, or receives: one count and datatype, or one for each peer. */
struct mpi_side {
	MPI_Count count;
	const void *counts;
	const void *datatypes;
	bool datatype_for_each;
	int peer, tag;
};

/* The words that await the next event of a call: details.h. */
struct call_details {
	unsigned count;
	enum { DUE_NOTHING, DUE_ENTRY, DUE_EXIT } due; /* the event whose time they have, if it is not written yet */
	uint64_t hash;                                 /* of the words, if there are any */
	uint64_t words[SPOOL_DETAILS_WORDS];
};

enum { CALL_FEW_REQUESTS = 16, CALL_FEW_HANDLES = 64 };

/* Only the fields that the call's row in calls.def and its behaviour use are initialised. */
struct mpi_call {
	/* The arguments: values in C's form, pointers in the binding's. */
	const void *sendbuf, *recvbuf;
	struct mpi_side send, receive;
	MPI_Comm comm;
	MPI_Aint displacement;
	int root, partitions, request_count;
	void *requests, *statuses, *newcomm, *message, *flag, *indices, *outcount, *win, *file, *group, *session;
	const char *path;
	unsigned path_length; /* the most */
	bool status_list;

	enum mpi_routine routine;
	const struct mpi_binding *binding;
	const struct mpi_behaviour *behaviour; /* only on the long way (repeat.h) */
	const void *caller;
	uint64_t key;                 /* repeat.h; 0 once the entry depends on more than the arguments */
	struct repeated_call *repeat; /* only on the short way */
	int error;
	bool framed;     /* the program made the call itself, not from within another */
	bool hidden;     /* not framed, or recording is paused */
	bool linked;     /* not hidden, and the row keeps messages: the call's links are recorded */
	uint32_t inside; /* the thread's `inside` before the call */
	uint32_t frame;
	struct thread *row;
	uint64_t entry, exit; /* the exit is 0 until the clock is read */
	uint64_t entry_hash;  /* of the entry's first two words */
	uint32_t entry_id;    /* of all its words, or 0 */
	struct call_details details;

	/* Kept by the behaviour from before the call until after it. */
	struct mpi_communicator *communicator;    /* held until the call ends, unless a request takes it over */
	struct mpi_request *matched, *blocked[2]; /* the receive and the send */
	struct thread *posters[2];                /* of those two, as in a request */
	uint64_t order, bytes, matched_handle;
	bool idle;       /* a poll that has nothing to wait for */
	int watch_count; /* requests that the call may complete; MPI overwrites the program's handles */
	MPI_Request *handles, few_handles[CALL_FEW_HANDLES];
	uint32_t file_name; /* a definition */
	struct mpi_request **claimed, *few_claimed[CALL_FEW_REQUESTS];
	MPI_Status few_statuses[CALL_FEW_REQUESTS];
};

#endif
