#include "runtime/mpi/common/details.h"

#include <pthread.h>

/* Words that come once are not worth an ID. As the IDs run out, they must come ever more often to get one. */
enum { CANDIDATES = 1 << 12, IDS_PER_SIGHTING = 64 };

struct details_slot details_slots[DETAILS_SLOTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned stored;

/* The high bits of a hash, and in the low 16 how often it was seen. Threads may overwrite each other's. */
static _Atomic uint64_t candidates[CANDIDATES];

/* Others wear a candidate's count down only half the time, or two that alternate would keep each other out. */
static bool has_recurred(uint64_t hash)
{
	_Atomic uint64_t *entry = &candidates[hash / DETAILS_SLOTS % CANDIDATES];
	uint64_t last = atomic_load_explicit(entry, memory_order_relaxed), sightings = (uint16_t)last;
	if ((last ^ hash) >> 16 && sightings) {
		atomic_store_explicit(entry, last - (__builtin_popcountll(clock_ticks()) & 1), memory_order_relaxed);
		return false;
	}
	bool is_due = sightings > stored / IDS_PER_SIGHTING;
	atomic_store_explicit(entry, is_due ? 0 : hash >> 16 << 16 | (sightings + 1), memory_order_relaxed);
	return is_due;
}

uint32_t details_id(struct mpi_call *call)
{
	struct call_details *details = &call->details;
	if (!call->linked || !details->count)
		return 0;
	bool is_there;
	uint64_t hash = details->hash;
	struct details_slot *slot = details_slot_for(hash, &is_there);
	if (is_there)
		return slot->id;
	if (stored == SPOOL_MOST_DETAILS || !has_recurred(hash) || pthread_mutex_trylock(&lock) != 0)
		return 0;
	slot = details_slot_for(hash, &is_there);
	if (!is_there && (slot->id = definition_details(details->words, details->count))) {
		atomic_store_explicit(&slot->hash, hash, memory_order_release);
		stored++;
	}
	uint32_t id = slot->id;
	pthread_mutex_unlock(&lock);
	return id;
}

void details_append(struct thread *thread, struct mpi_call *call, unsigned first, uint32_t id)
{
	struct call_details *details = &call->details;
	if (first && !spool_argument(details->words[first]))
		first++; /* no call site */
	if (details->count > first && id)
		thread_append(thread, &(uint64_t){spool_word(OP_DETAILS, id, 0)}, 1);
	else if (details->count > first)
		thread_append(thread, details->words + first, details->count - first);
	details->count = 0;
}

void details_write_entry(struct thread *thread, struct mpi_call *call, uint32_t id, uint64_t ticks)
{
	call->details.due = DUE_NOTHING;
	if (id && details_try_entry(thread, call->frame, id, ticks)) {
		call->entry = ticks;
		call->details.count = 0;
	} else {
		call->entry = thread_enter(thread, call->frame, ticks);
		details_append(thread, call, 1, id);
	}
	callers_record_stack(thread, call->caller);
}

void details_write_exit(struct thread *thread, struct mpi_call *call)
{
	uint32_t id = details_id(call);
	if (id && details_try_exit(thread, call->frame, id, call->exit))
		return;
	thread_leave(thread, call->frame, call->exit);
	details_append(thread, call, 0, id);
}

void details_spill(struct mpi_call *call)
{
	struct call_details *details = &call->details;
	struct thread *thread = details->count ? thread_acquire() : NULL;
	if (!thread) {
		details->count = 0;
		return;
	}
	call->key = 0;
	uint32_t id = details_id(call);
	if (details->due == DUE_ENTRY) {
		details_write_entry(thread, call, id, clock_ticks());
	} else {
		if (details->due == DUE_EXIT && call->linked)
			thread_mark(thread, 0, call->exit);
		details->due = DUE_NOTHING;
		details_append(thread, call, 0, id);
	}
	thread_release(thread);
}
