/* request.h: the ends of messages that are posted, or may be, and are not recorded yet.
 *
 * A send is recorded when it starts, so only a persistent one is kept here. That is why it does no harm that a library
 * gives one handle to all the sends that are already complete. */
#ifndef RUNTIME_MPI_REQUEST_H
#define RUNTIME_MPI_REQUEST_H

#include "runtime/mpi/call.h"
#include "runtime/mpi/communicator.h"
#include "runtime/mpi/map.h"

struct request {
	struct communicator *communicator; /* held */
	uint64_t channel;                  /* the key under which its messages are matched */
	uint64_t order, posted;
	uint64_t bytes; /* of a send, or of a receive that has no status */
	int peer, tag;  /* as posted: a receive's may be wildcards */
	bool sends, persistent;
	bool active;     /* a receive that awaits its completion */
	bool statusless; /* the library may leave its status empty */
	struct request *next_free;
};

/* Requests by their handle, and matched messages by theirs. */
extern struct map request_table, request_messages;

/* Once this is set, a completed receive may have been cancelled. */
extern _Atomic bool request_cancel_was_called;

/* Keeps a copy, which takes over the hold on the communicator. */
void request_keep(struct map *table, uint64_t handle, const struct request *request);

/* Removes it from the table, so that another thread may be given the same handle. NULL if it is not there. */
struct request *request_claim(struct map *table, uint64_t handle);

/* The two fates of a claimed request. */
void request_put_back(struct map *table, uint64_t handle, struct request *request);
void request_discard(struct request *request);

/* Record an end. A receive's `status` is NULL if it is not known: then the end is counted, if it can be, but not shown. */
void request_record_send(const struct request *request, bool hidden, uint64_t physical);
void request_record_receive(const struct request *request, const struct call *call, const MPI_Status *status);

/* Counts the message of a receive whose completion the program will not ask for. */
void request_abandon(const struct request *request, MPI_Request handle);
void request_abandon_all(void);

/* Whether a receive that ended with this code used up a message. */
bool request_took_message(int error);

#endif
