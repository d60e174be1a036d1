#include "runtime/core/record/rows.h"

#include "runtime/core/run/recording.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/pages.h"

_Static_assert(sizeof(struct thread) <= SPOOL_HEARTBEAT_OFFSET, "a thread fits the head of its slot");
_Static_assert(offsetof(struct thread, row) == SPOOL_ROW_OFFSET, "stored spools depend on it");

enum { FIRST_FRAMES = 1023 };

const struct mode_operations *rows_mode;
struct thread *_Atomic rows_first;
static struct thread *last, *free_rows;

bool rows_grow_frames(struct thread *thread)
{
	/* One more, for frames[-1]. */
	size_t wanted = thread->frames ? 2 * ((size_t)thread->capacity + 1) : FIRST_FRAMES + 1;
	uint32_t *frames = pages_resize(thread->frames ? thread->frames - 1 : NULL, wanted * sizeof *frames);
	if (!frames)
		return false;
	thread->frames = frames + 1;
	thread->capacity = (uint32_t)wanted - 1;
	return true;
}

void rows_set_mode(struct thread *thread)
{
	thread->mode = rows_mode;
	thread->omits = (uint8_t)rows_mode->omits;
	thread->slot.position = thread->spooled;
	if (rows_mode->open_row)
		rows_mode->open_row(thread);
}

void rows_alert(void)
{
	FOR_EACH_ROW (thread)
		thread->attention = true;
}

static void stop_rows(enum cut_short why)
{
	rows_first->slot.end = (struct spool_end){clock_instant(), why};
	rows_alert();
}

static struct thread *make_row(uint32_t order)
{
	uint32_t row = last ? last->row + 1 : 0;
	struct thread *thread = rows_mode->map_slot(row);
	if (!thread || !rows_grow_frames(thread) ||
	    !(thread->data = pages_resize(NULL, (size_t)ROW_DATA_OWNERS * ROW_DATA_BYTES)))
		return NULL;
	thread->row = row;
	thread->slot.order = order;
	thread->slot.instants[0] = clock_instant();
	thread->slot.cursor = thread->slot.first = (uint64_t *)((char *)thread + SPOOL_SLOT_HEADER_BYTES);
	atomic_signal_fence(memory_order_release);
	rows_set_mode(thread);
	recording_on_stop = stop_rows;
	*(last ? &last->next : &rows_first) = thread;
	return last = thread;
}

static struct thread **next_free(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_FREE_LIST, struct thread *);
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

void rows_forget(void)
{
	rows_first = last = free_rows = NULL;
	recording_on_stop = NULL;
}
