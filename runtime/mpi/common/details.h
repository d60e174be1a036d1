/* details.h: the words that describe a call's entry or exit (spool/links.h). They are gathered in the call, and written
 * with its event. Words that recur are stored once, and then the event's own word names them. */
#ifndef RUNTIME_MPI_COMMON_DETAILS_H
#define RUNTIME_MPI_COMMON_DETAILS_H

#include "runtime/callers/hooks.h"
#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/call_state.h"

enum { DETAILS_SLOTS = 2 * SPOOL_MOST_DETAILS };

/* Like a communicator's key, a hash of 64 bits stands for what was hashed. Slots are read without a lock. */
MODULE_LOCAL extern struct details_slot {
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

/* The hash of no words. */
#define DETAILS_NONE UINT64_C(0xd6e8feb86659fd93)

/* Goes on from the hash of earlier words. `count` is a constant, so that the words may stay in registers. */
HOT_INLINE uint64_t details_hash(uint64_t hash, const uint64_t *words, unsigned count)
{
	for (unsigned i = 0; i < count; i += 2) {
		uint64_t second = i + 1 < count ? words[i + 1] : 0;
		unsigned __int128 product = (unsigned __int128)(hash ^ words[i]) * (second ^ 0x9e3779b97f4a7c15);
		hash = (uint64_t)product ^ (uint64_t)(product >> 64);
	}
	return hash;
}

HOT_INLINE uint64_t details_hash_word(uint64_t hash, uint64_t word)
{
	return details_hash(hash, &word, 1);
}

/* 0 if the words have no ID. */
HOT_INLINE uint32_t details_known_id(uint64_t hash)
{
	bool is_there;
	const struct details_slot *slot = details_slot_for(hash, &is_there);
	return LIKELY(is_there) ? slot->id : 0;
}

/* Writes the call's words so far. They follow its entry, which is written first if that is due, or a mark at the time
 * of its exit. The thread must not be acquired. */
__attribute__((cold)) void details_spill(struct mpi_call *call);

HOT_INLINE void details_add(struct mpi_call *call, const uint64_t *words, unsigned count)
{
	struct call_details *details = &call->details;
	if (UNLIKELY(details->count + count > SPOOL_DETAILS_WORDS))
		details_spill(call);
	details->hash = details_hash(details->count ? details->hash : DETAILS_NONE, words, count);
	for (unsigned i = 0; i < count; i++)
		details->words[details->count++] = words[i];
}

HOT_INLINE void details_add_word(struct mpi_call *call, enum spool_operation operation, uint32_t argument,
                                 uint32_t high)
{
	details_add(call, &(uint64_t){spool_word(operation, argument, high)}, 1);
}

HOT_INLINE void details_add_value(struct mpi_call *call, uint32_t type, int64_t value)
{
	uint64_t words[2];
	if (LIKELY(spool_put_value(words, type, value) == words + 1))
		details_add(call, words, 1);
	else
		details_add(call, words, 2);
}

HOT_INLINE void details_add_communicator(struct mpi_call *call, uint32_t type, uint64_t key)
{
	details_add(call, (uint64_t[]){spool_word(OP_COMMUNICATOR, 0, type), key}, 2);
}

/* The first word is the entry's own. `site` may be 0, which notes nothing. */
HOT_INLINE void details_begin_entry(struct mpi_call *call, uint32_t site)
{
	call->details.due = DUE_ENTRY;
	details_add(call, (uint64_t[]){spool_word(OP_ENTER, call->frame, 0), spool_word(OP_NOTE, site, 0)}, 2);
	call->entry_hash = call->details.hash;
}

/* The rest need the thread acquired. */

/* Gives words that have recurred an ID. Returns 0 if they must be written out. */
uint32_t details_id(struct mpi_call *call);

/* Adds the words from `first` on, or their ID if it is not 0, to the last timed event. */
void details_append(struct thread *thread, struct mpi_call *call, unsigned first, uint32_t id);

/* These two write an event that names its details, and return false if the row needs its slow path. */
HOT_INLINE bool details_try_entry(struct thread *thread, uint32_t frame, uint32_t id, uint64_t ticks)
{
	if (UNLIKELY(thread->depth >= thread->fast_depth || !thread_try_put(thread, OP_ENTER, id, ticks)))
		return false;
	thread_push(thread, frame);
	return true;
}

HOT_INLINE bool details_try_exit(struct thread *thread, uint32_t frame, uint32_t id, uint64_t ticks)
{
	return LIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] == frame) &&
	       thread_try_put(thread, OP_LEAVE, id, ticks);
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
		call->entry_id = details_id(call);
		details_write_entry(thread, call, call->entry_id, clock_ticks());
	} else if (call->details.count) {
		details_append(thread, call, 0, details_id(call));
	}
}

#endif
