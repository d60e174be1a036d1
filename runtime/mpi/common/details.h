/* details.h: the words that describe a call's entry or exit (spool/links.h). They are gathered in the call, and written
 * with its event. Words that recur are stored once, and then the event's own word names them. */
#ifndef RUNTIME_MPI_COMMON_DETAILS_H
#define RUNTIME_MPI_COMMON_DETAILS_H

#include "runtime/callers/hooks.h"
#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/call_state.h"

enum { DETAILS_SLOTS = 2 * SPOOL_MOST_DETAILS };

/* Like a communicator's key, a hash of 64 bits stands for what was hashed. Slots are read without a lock. */
extern struct details_slot {
	_Atomic uint64_t hash; /* 0: free */
	uint32_t id;
} details_slots[DETAILS_SLOTS];

/* Returns the ID of words whose slot is not their first choice, or stores words that have recurred. Otherwise 0. */
uint32_t details_find_slowly(const struct call_details *details, uint64_t hash);

/* Writes the call's words so far. They follow its entry, which is written first if that is due, or a mark at the time
 * of its exit. The thread must not be acquired. */
void details_spill(struct mpi_call *call);

/* Returns room for `count` more words. */
HOT_INLINE uint64_t *details_add(struct mpi_call *call, unsigned count)
{
	struct call_details *details = &call->details;
	if (UNLIKELY(details->count + count > SPOOL_DETAILS_WORDS))
		details_spill(call);
	details->count += count;
	return details->words + details->count - count;
}

HOT_INLINE void details_add_word(struct mpi_call *call, enum spool_operation operation, uint32_t argument,
                                 uint32_t high)
{
	*details_add(call, 1) = spool_word(operation, argument, high);
}

HOT_INLINE void details_add_value(struct mpi_call *call, uint32_t type, int64_t value)
{
	spool_put_value(details_add(call, (uint64_t)value > SPOOL_MAX_ARGUMENT ? 2 : 1), type, value);
}

HOT_INLINE void details_add_communicator(struct mpi_call *call, uint32_t type, uint64_t key)
{
	uint64_t *words = details_add(call, 2);
	words[0] = spool_word(OP_COMMUNICATOR, 0, type);
	words[1] = key;
}

/* The rest need the thread acquired. */

/* 0 if the words must be written out. */
HOT_INLINE uint32_t details_id(const struct mpi_call *call)
{
	const struct call_details *details = &call->details;
	if (UNLIKELY(!call->linked))
		return 0;
	uint64_t hash = 0xd6e8feb86659fd93;
	for (unsigned i = 0; i < details->count; i++) {
		unsigned __int128 product = (unsigned __int128)(hash ^ details->words[i]) * 0x9e3779b97f4a7c15;
		hash = (uint64_t)product ^ (uint64_t)(product >> 64);
	}
	const struct details_slot *slot = &details_slots[hash % DETAILS_SLOTS];
	return LIKELY(atomic_load_explicit(&slot->hash, memory_order_acquire) == hash)
	               ? slot->id
	               : details_find_slowly(details, hash);
}

/* Adds the words from `first` on, or their ID if it is not 0, to the last timed event. */
void details_append(struct thread *thread, struct mpi_call *call, unsigned first, uint32_t id);

/* The first word is the entry's own. */
HOT_INLINE void details_begin_entry(struct thread *thread, struct mpi_call *call)
{
	call->details.words[0] = spool_word(OP_ENTER, call->frame, 0);
	uint32_t site = callers_site(thread, call->caller);
	call->details.words[1] = spool_word(OP_NOTE, site, 0);
	call->details.count = site ? 2 : 1;
	call->details.due = DUE_ENTRY;
}

HOT_INLINE void details_write_entry(struct thread *thread, struct mpi_call *call, uint32_t id, uint64_t ticks)
{
	if (LIKELY(id && thread->depth < thread->fast_depth && thread_try_put(thread, OP_ENTER, id, ticks))) {
		thread_push(thread, call->frame);
		call->entry = ticks;
	} else {
		call->entry = thread_enter(thread, call->frame, ticks);
		details_append(thread, call, 1, id);
	}
	call->details.count = 0;
	call->details.due = DUE_NOTHING;
	callers_record_stack(thread, call->caller);
}

HOT_INLINE void details_write_exit(struct thread *thread, struct mpi_call *call)
{
	uint32_t id = call->details.count ? details_id(call) : 0;
	if (LIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] == call->frame && (id || !call->details.count) &&
	           thread_try_put(thread, OP_LEAVE, id, call->exit)))
		return;
	thread_leave(thread, call->frame, call->exit);
	details_append(thread, call, 0, id);
}

#endif
