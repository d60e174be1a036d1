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

/* The slot that has the hash, or the free one that it would take. */
HOT_INLINE struct details_slot *details_slot_for(uint64_t hash, bool *is_there)
{
	for (uint64_t index = hash;; index++) {
		struct details_slot *slot = &details_slots[index % DETAILS_SLOTS];
		uint64_t found = atomic_load_explicit(&slot->hash, memory_order_acquire);
		if (LIKELY(*is_there = found == hash) || !found)
			return slot;
	}
}

/* There must be a word. Each pair has constants of its own, so that no product waits for another. */
HOT_INLINE uint64_t details_hash(struct call_details *details)
{
	uint64_t hash = (uint64_t)details->count << 56, *word = details->words, *end = word + details->count;
	uint64_t first = 0, second = 0;
	*end = 0;
	do {
		unsigned __int128 product = (unsigned __int128)(word[0] ^ (first += 0xd6e8feb86659fd93)) *
		                            (word[1] ^ (second += 0x9e3779b97f4a7c15));
		hash += (uint64_t)product ^ (uint64_t)(product >> 64);
	} while ((word += 2) < end);
	return hash;
}

/* 0 if the words have no ID. */
HOT_INLINE uint32_t details_known_id(struct call_details *details)
{
	bool is_there;
	const struct details_slot *slot = details_slot_for(details_hash(details), &is_there);
	return LIKELY(is_there) ? slot->id : 0;
}

/* Writes the call's words so far. They follow its entry, which is written first if that is due, or a mark at the time
 * of its exit. The thread must not be acquired. */
__attribute__((cold)) void details_spill(struct mpi_call *call);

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

/* The first word is the entry's own. `site` may be 0, which notes nothing. */
HOT_INLINE void details_begin_entry(struct mpi_call *call, uint32_t site)
{
	call->details.words[0] = spool_word(OP_ENTER, call->frame, 0);
	call->details.words[1] = spool_word(OP_NOTE, site, 0);
	call->details.count = 2;
	call->details.due = DUE_ENTRY;
}

/* The rest need the thread acquired. */

/* Gives words that have recurred an ID. Returns 0 if they must be written out. */
uint32_t details_id(struct mpi_call *call);

/* Adds the words from `first` on, or their ID if it is not 0, to the last timed event. */
void details_append(struct thread *thread, struct mpi_call *call, unsigned first, uint32_t id);

/* These two write an event that names its details, and return false if the row needs its slow path. */
HOT_INLINE bool details_try_entry(struct thread *thread, struct mpi_call *call, uint32_t id, uint64_t ticks)
{
	if (UNLIKELY(thread->depth >= thread->fast_depth || !thread_try_put(thread, OP_ENTER, id, ticks)))
		return false;
	thread_push(thread, call->frame);
	call->entry = ticks;
	call->details.count = 0;
	call->details.due = DUE_NOTHING;
	return true;
}

HOT_INLINE bool details_try_exit(struct thread *thread, const struct mpi_call *call, uint32_t id)
{
	return thread->frames[(ptrdiff_t)thread->depth - 1] == call->frame &&
	       thread_try_put(thread, OP_LEAVE, id, call->exit);
}

void details_write_entry(struct thread *thread, struct mpi_call *call, uint32_t id, uint64_t ticks);
void details_write_exit(struct thread *thread, struct mpi_call *call);

/* A pause that began within the call hides the rest of it. */
HOT_INLINE void details_follow_pause(const struct thread *thread, struct mpi_call *call)
{
	if (UNLIKELY(thread->paused)) {
		call->hidden = true;
		call->linked = false;
	}
}

/* Writes the entry, or what is left of its details. */
HOT_INLINE void details_end_entry(struct thread *thread, struct mpi_call *call)
{
	details_follow_pause(thread, call);
	if (LIKELY(call->details.due == DUE_ENTRY)) {
		uint32_t id = details_id(call);
		details_write_entry(thread, call, id, call->entry ?: clock_ticks());
	} else if (call->details.count) {
		details_append(thread, call, 0, details_id(call));
	}
}

#endif
