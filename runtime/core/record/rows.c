#include "runtime/core/record/rows.h"

#include <sys/mman.h>

#include "runtime/core/files/heartbeat.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/digest.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/background.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

_Static_assert(sizeof(struct thread) <= SPOOL_HEARTBEAT_OFFSET, "a thread fits the head of its slot");

enum { FIRST_FRAMES = 1023, DRAIN_SECONDS = 3 };

static struct thread *first, *last, *free_rows;

static struct thread **next_free(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_FREE_LIST, struct thread *);
}

struct thread *rows_first(void)
{
	return first;
}

bool rows_grow_frames(struct thread *thread)
{
	/* One more, for frames[-1]. */
	size_t old = thread->capacity + 1, wanted = thread->frames ? 2 * old : FIRST_FRAMES + 1;
	uint32_t *frames = thread->frames ? mremap(thread->frames - 1, old * sizeof *frames, wanted * sizeof *frames,
	                                           MREMAP_MAYMOVE)
	                                  : mmap(NULL, wanted * sizeof *frames, PROT_READ | PROT_WRITE,
	                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (frames == MAP_FAILED)
		return false;
	thread->frames = frames + 1;
	thread->capacity = (uint32_t)wanted - 1;
	return true;
}

static struct thread *make_row(uint32_t order)
{
	uint32_t row = last ? last->row + 1 : 0;
	struct thread *thread = spool_map_slot(row);
	if (!thread || !rows_grow_frames(thread) ||
	    !(thread->data = pages_resize(NULL, (size_t)ROW_DATA_OWNERS * ROW_DATA_BYTES)))
		return NULL;
	thread->row = row;
	thread->slot.order = order;
	thread->slot.instants[0] = clock_instant();
	thread->slot.cursor = thread->slot.first = (uint64_t *)((char *)thread + SPOOL_SLOT_HEADER_BYTES);
	atomic_signal_fence(memory_order_release);
	digest_open(thread);
	if (!row && state.settings.mode != MODE_PROFILE)
		heartbeat_start((_Atomic uint64_t *)((char *)thread + SPOOL_HEARTBEAT_OFFSET));
	return last = *(last ? &last->next : &first) = thread;
}

struct thread *rows_take(uint32_t order)
{
	for (struct thread **link = &free_rows, *thread; (thread = *link); link = next_free(thread)) {
		if (thread->slot.order == order) {
			*link = *next_free(thread);
			return thread;
		}
	}
	return make_row(order);
}

void rows_give_back(struct thread *thread)
{
	*next_free(thread) = free_rows;
	free_rows = thread;
}

bool rows_spool_words(struct thread *thread, const uint64_t *words, size_t count, uint64_t unwind_ticks)
{
	struct spool_block block = {thread->row,     thread->slot.order, thread->spooled,
	                            clock_instant(), unwind_ticks,       thread->slot.unwind_depth};
	if (!spool_append(&(struct spool_chunk_parts){CHUNK_BLOCK, &block, sizeof block, .words = words,
	                                              .word_count = count}))
		return false;
	thread->spooled += count;
	return true;
}

bool rows_spool(struct thread *thread, bool with_unwinding)
{
	if (thread->mode != MODE_TRACE)
		return true;
	const struct spool_slot *slot = &thread->slot;
	uint64_t unwind_ticks = with_unwinding ? slot->unwind_ticks : 0;
	const uint64_t *words = slot->first + (thread->spooled - slot->position);
	size_t count = (size_t)(atomic_load_explicit(&slot->cursor, memory_order_acquire) - words);
	return (!count && !unwind_ticks) || rows_spool_words(thread, words, count, unwind_ticks);
}

struct thread *rows_next(const struct thread *thread)
{
	struct hold hold;
	hold_lock(&hold);
	struct thread *next = thread ? thread->next : first;
	hold_unlock(&hold);
	return next;
}

/* A block with no words still tells the time at which the process was alive. */
static void spool_heartbeat(void)
{
	struct hold hold;
	hold_lock(&hold);
	if (state.phase != PHASE_STOPPED)
		rows_spool_words(first, NULL, 0, 0);
	hold_unlock(&hold);
}

void rows_keep_draining(void)
{
	for (uint64_t rounds = 1; background_sleep(DRAIN_SECONDS * CLOCK_SECOND); rounds++) {
		if (rounds % (rounds / SPOOL_HEARTBEAT_SHARE + 1) == 0)
			spool_heartbeat();
		for (struct thread *thread = NULL; (thread = rows_next(thread));) {
			digest_catch_up(thread);
			struct hold hold;
			hold_lock(&hold);
			if (state.phase != PHASE_STOPPED)
				rows_spool(thread, false);
			hold_unlock(&hold);
		}
	}
}
