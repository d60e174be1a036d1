/* world.h: this process's place in the job, from MPI_Init to MPI_Finalize. */
#ifndef RUNTIME_MPI_WORLD_H
#define RUNTIME_MPI_WORLD_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/api.h"

extern struct world {
	_Atomic bool known;
	bool concurrent; /* MPI_THREAD_MULTIPLE */
	int rank, size;
	pthread_mutex_t lock;
} world;

/* Learns of a world that was started behind our back, by a program that defines MPI_Init itself. */
bool world_discover(void);

HOT_INLINE bool world_is_known(void)
{
	return LIKELY(atomic_load_explicit(&world.known, memory_order_acquire)) || world_discover();
}

/* Guards the tables of communicators and requests. It is never held across a call of MPI. */
HOT_INLINE void world_lock(void)
{
	if (world.concurrent)
		pthread_mutex_lock(&world.lock);
}

HOT_INLINE void world_unlock(void)
{
	if (world.concurrent)
		pthread_mutex_unlock(&world.lock);
}

/* Says once, and notes in the trace, what is missing from it or uncertain. The thread must not be acquired. */
void world_warn(const char *text);

/* For a send or receive that is not recorded: counts it if that is because the trace was written in MPI_Finalize. */
void world_miss_message(void);

/* Ends the recording, since a forgotten request would give later messages the wrong partners. Not under the lock. */
void world_out_of_memory(void);

#endif
