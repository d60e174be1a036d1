/* repeat.h: the short way for a call that repeats an earlier one, from the same place and with the same arguments.
 *
 * The wrapper hashes those into a key. When the long way (bindings/call.c) has recorded an entry that depends on
 * nothing else, what it has learnt is remembered under that key. A frequent kind of call has a function for each end,
 * which tries the short way. If anything is unusual it does nothing and returns false, and the long way takes over.
 * The short way writes only IDs, of words that the long way has written before. */
#ifndef RUNTIME_MPI_COMMON_REPEAT_H
#define RUNTIME_MPI_COMMON_REPEAT_H

#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/common/details.h"

enum { REPEAT_BITS = 11 };

/* It is only written while one thread at a time is in MPI. */
MODULE_LOCAL extern struct repeated_call {
	_Alignas(64) uint64_t key;
	struct mpi_communicator *communicator;
	uint32_t frame, entry; /* IDs */
	uint64_t entry_hash, bytes;
	struct repeat_side {
		int peer, tag;
	} send, receive;
	uint32_t number, exit; /* the request that an immediate send or receive last returned, and that exit's ID */
} repeat_table[1 << REPEAT_BITS];

/* The program's call that this thread is in. */
extern THREAD_LOCAL struct outermost_call {
	uintptr_t address; /* of its struct mpi_call, on the stack; 0 if there is none */
	uint32_t frame;
	const struct mpi_call
		*undisturbed; /* the same, if it began the short way and no call has been made within it */
} call_outermost;

/* Call it when the long way has prepared a call. */
void repeat_remember(const struct mpi_call *call);

/* Completes the state of a call that began the short way, so that it can end the long way. */
void repeat_expand(struct mpi_call *call);

HOT_INLINE bool repeat_may_record(const struct thread *thread)
{
	return LIKELY(thread) && LIKELY(!atomic_load_explicit(&thread->attention, memory_order_relaxed));
}

/* Returns the earlier call, or NULL. */
HOT_INLINE struct repeated_call *repeat_find(struct mpi_call *call, uint64_t key)
{
	call->key = key += atomic_load_explicit(&world.epoch, memory_order_relaxed);
	struct repeated_call *repeat = &repeat_table[key >> (64 - REPEAT_BITS)];
	struct thread *thread = thread_self;
	if (UNLIKELY(repeat->key != key) || !repeat_may_record(thread) || UNLIKELY(thread->inside) ||
	    UNLIKELY(!row_keeps_messages(thread)) || recording_mutes(MUTED_MPI | MUTED_CALLERS))
		return NULL;
	call->row = thread;
	return call->repeat = repeat;
}

/* Records an entry with this ID. False if the row needs its slow path, as it does in a pause. */
HOT_INLINE bool repeat_enter(struct mpi_call *call, const struct repeated_call *repeat, uint32_t id)
{
	uint64_t ticks = call->entry = clock_counter();
	struct thread *thread = thread_acquire_unsettled();
	if (UNLIKELY(!thread))
		return false;
	bool has_entered = details_try_entry(thread, repeat->frame, id, ticks);
	if (LIKELY(has_entered)) {
		thread->inside = 1;
		call_outermost = (struct outermost_call){(uintptr_t)call, repeat->frame, call};
	}
	thread_release(thread);
	return has_entered;
}

/* Holds the communicator, which there must be, as communicator_hold does. */
HOT_INLINE void repeat_hold(const struct repeated_call *repeat)
{
	if (UNLIKELY(repeat->communicator != &communicator_world))
		repeat->communicator->holders++;
}

/* If this is false, the tables may have changed during the call. */
HOT_INLINE bool repeat_may_leave(const struct mpi_call *call)
{
	return LIKELY(call_outermost.undisturbed == call) && LIKELY(!world.concurrent);
}

/* Records an exit with this ID, or with no details if it is 0. */
HOT_INLINE bool repeat_leave(const struct repeated_call *repeat, uint32_t id, uint64_t ticks)
{
	struct thread *thread = thread_acquire_unsettled();
	bool has_left = repeat_may_record(thread) && LIKELY(details_try_exit(thread, repeat->frame, id, ticks));
	if (LIKELY(has_left)) {
		thread->inside = 0;
		call_outermost.address = 0;
	}
	thread_release(thread);
	return has_left;
}

/* The same for details with this hash. */
HOT_INLINE bool repeat_leave_with(const struct repeated_call *repeat, uint64_t hash, uint64_t ticks)
{
	uint32_t id = details_known_id(hash);
	return LIKELY(id) && repeat_leave(repeat, id, ticks);
}

#endif
