/* world.h: this process's rank in MPI_COMM_WORLD, and the state that the whole MPI layer shares. */
#ifndef RUNTIME_MPI_COMMON_WORLD_H
#define RUNTIME_MPI_COMMON_WORLD_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

MODULE_LOCAL extern struct mpi_world {
	_Atomic bool known;      /* from MPI_Init, or from a session */
	_Atomic bool has_joined; /* from MPI_Init */
	bool concurrent;         /* MPI_THREAD_MULTIPLE, or sessions, of which each has a level of its own */
	int rank, size;
	uint64_t completed_send; /* the one handle that the library gives to all sends that are complete at once */
	pthread_mutex_t lock;
	_Atomic uint64_t last_order; /* of the newest send or receive that the trace shows */
	_Atomic uint64_t epoch;      /* part of every key of repeat.h */
} world;

/* Makes later calls differ from all earlier ones, as when a handle changes its meaning. */
static inline void world_begin_epoch(void)
{
	world.epoch += 0xd6e8feb86659fd93;
}

/* Guards the tables of communicators and requests. It is never held across a call of MPI. */
HOT_INLINE void world_lock(void)
{
	if (UNLIKELY(world.concurrent))
		pthread_mutex_lock(&world.lock);
}

HOT_INLINE void world_unlock(void)
{
	if (UNLIKELY(world.concurrent))
		pthread_mutex_unlock(&world.lock);
}

/* Tells the user once what the trace lacks, and notes it in the trace. The thread must not be acquired. */
void world_warn(const char *text);

/* Puts the text in the trace only. */
void world_note(const char *text);

/* Ends the recording, since a lost request would give later messages the wrong partners. Do not hold the lock. */
void world_out_of_memory(void);

#endif
