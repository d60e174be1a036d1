/* A virtual thread owns the levels of stacked types, and the frames, that were opened while it was on a thread. They
 * close when it is suspended, and open again wherever it resumes. It is stored only while it has some.
 *
 *	thread 1  [ virtual thread [ task [ region ]]]
 *	thread 2                                      +--> [ virtual thread [ task [ region ] ] ]
 */
#include "runtime/extrae/virtual_threads.h"

#include <errno.h>
#include <pthread.h>

#include "base/array.h"
#include "base/map.h"
#include "runtime/core/run/say.h"
#include "runtime/extrae/include/extrae.h"
#include "runtime/extrae/numbering.h"

enum { SHARDS = 64, MOST_LEVELS = 1 << 16, MOST_IN_A_SHARD = 1 << 18 };

struct open_level {
	struct registered_type type;
	uint64_t value;
};

struct virtual_thread {
	struct map_key key;
	ARRAY(struct open_level) levels; /* of all types, oldest first */
	ARRAY(uint32_t) frames;          /* while it is suspended */
};

static struct virtual_shard {
	pthread_mutex_t lock;
	struct map suspended;
	_Atomic size_t count; /* the map's, for readers without the lock */
} __attribute__((aligned(64))) shards[SHARDS];

/* The levels that were opened with no virtual thread stay on the thread, beneath `first_level`. */
static THREAD_LOCAL struct {
	ARRAY(struct open_level) levels;
	size_t first_level;
	unsigned id;
	bool has_one, is_worker;
} self;

/* A thread that has a virtual thread is running. */
static struct lazy_definition running = {.definition = {.state = STATE_RUNNING}};

static void say_loss(void)
{
	static _Atomic bool was_said;
	const char *loss = "too many levels of stacked types are open; some do not move with their virtual thread";
	if (atomic_exchange(&was_said, true))
		return;
	say_once("levels", "%s.", loss);
	definition_note("%s", loss);
}

static bool make_room_for_levels(size_t more)
{
	int error = errno;
	bool has_room =
		self.levels.count + more <= MOST_LEVELS && ARRAY_RESERVE(NULL, self.levels, self.levels.count + more);
	errno = error;
	if (!has_room)
		say_loss();
	return has_room;
}

/* A stacked code location is a function that runs, so it is also a frame, for the profile and the findings. */
static void open_level(struct event_line *line, struct open_level level)
{
	if (level.type.line_type) {
		line->ticks = thread_enter(line->thread, (uint32_t)level.value, line->ticks);
		line->room = 0;
	}
	event_line_put(line, level.type, level.value);
	if (make_room_for_levels(1))
		self.levels.items[self.levels.count++] = level;
}

static void close_level(struct event_line *line, struct registered_type type)
{
	size_t above = self.levels.count;
	while (above > self.first_level && self.levels.items[above - 1].type.type != type.type)
		above--;
	event_line_put(line, type, 0);
	if (above == self.first_level)
		return;
	struct open_level *level = &self.levels.items[above - 1];
	if (level->type.line_type && thread_leave(line->thread, (uint32_t)level->value, line->ticks))
		line->room = 0;
	memmove(level, level + 1, (self.levels.count-- - above) * sizeof *level);
}

void virtual_thread_event(struct event_line *line, uint32_t type, uint64_t value)
{
	struct registered_type registered = registered_type_of(type);
	if (registered.line_type && value)
		value = locations_function(value);
	if (!registered.is_stacked)
		event_line_put(line, registered, value);
	else if (value)
		open_level(line, (struct open_level){registered, value});
	else
		close_level(line, registered);
}

static void free_virtual(const struct virtual_thread *virtual)
{
	free(virtual->levels.items);
	free(virtual->frames.items);
}

static void store(const struct open_level *levels, size_t level_count, const uint32_t *frames, size_t frame_count)
{
	struct virtual_thread virtual = {
		{self.id, 0},
		{allocator_copy(NULL, levels, level_count * sizeof *levels), level_count, level_count},
		{allocator_copy(NULL, frames, frame_count * sizeof *frames), frame_count, frame_count}};
	bool is_whole = !level_count == !virtual.levels.items && !frame_count == !virtual.frames.items;
	struct virtual_shard *shard = &shards[self.id % SHARDS];
	pthread_mutex_lock(&shard->lock);
	if (!shard->suspended.item_size)
		shard->suspended = MAP_OF(struct virtual_thread, MOST_IN_A_SHARD);
	struct virtual_thread *stored = is_whole ? map_get(&shard->suspended, self.id, 0) : NULL;
	free_virtual(stored ? stored : &virtual);
	if (stored)
		*stored = virtual;
	shard->count = shard->suspended.count;
	pthread_mutex_unlock(&shard->lock);
	if (!stored)
		say_loss();
}

static struct virtual_thread take(unsigned id)
{
	struct virtual_thread virtual = {0};
	struct virtual_shard *shard = &shards[id % SHARDS];
	if (!shard->count)
		return virtual;
	pthread_mutex_lock(&shard->lock);
	const struct virtual_thread *stored = map_find(&shard->suspended, id, 0);
	if (stored) {
		virtual = *stored;
		map_remove(&shard->suspended, id, 0);
		shard->count = shard->suspended.count;
	}
	pthread_mutex_unlock(&shard->lock);
	return virtual;
}

static void suspend(struct event_line *line)
{
	static bool main_was_noted;
	if (!self.has_one)
		return;
	struct thread *thread = line->thread;
	uint32_t first_frame = thread_runs_virtual(thread) ? thread_virtual.depth : thread->depth;
	if (self.levels.count > self.first_level || thread->depth > first_frame)
		store(self.levels.items + self.first_level, self.levels.count - self.first_level,
		      thread->frames + first_frame, thread->depth - first_frame);
	while (self.levels.count > self.first_level)
		event_line_put(line, self.levels.items[--self.levels.count].type, 0);
	if (thread_runs_virtual(thread))
		line->ticks = thread_unwind(thread, first_frame - 1, line->ticks);
	line->room = 0;
	if (thread->slot.order == ORDER_MAIN && !main_was_noted) {
		main_was_noted = true;
		definition_note("a process's first thread counts as running also while it has no virtual thread");
	}
	thread_virtual.depth = 0;
	self.first_level = 0;
	self.has_one = false;
}

static void resume(struct event_line *line, unsigned id)
{
	struct virtual_thread virtual = take(id);
	struct thread *thread = line->thread;
	if (!self.is_worker)
		numbering_mark_worker(thread, line->ticks);
	self.id = id;
	self.has_one = true;
	self.is_worker |= !thread->paused;
	self.first_level = self.levels.count;
	thread_virtual.frame = definition_lazy_id(&running);
	line->ticks = thread_enter(thread, thread_virtual.frame, line->ticks);
	thread_virtual.depth = thread->depth;
	line->ticks = thread_reopen(thread, virtual.frames.items, (uint32_t) virtual.frames.count, line->ticks);
	if (virtual.levels.count && make_room_for_levels(virtual.levels.count)) {
		ARRAY_EACH (level, virtual.levels) {
			event_line_put(line, level->type, level->value);
			self.levels.items[self.levels.count++] = *level;
		}
	}
	free_virtual(&virtual);
}

static void switch_to(const unsigned *id)
{
	struct thread *thread = numbering_acquire();
	if (!thread)
		return;
	int error = errno;
	struct event_line line = {thread, clock_ticks(), 0};
	suspend(&line);
	if (id)
		resume(&line, *id);
	errno = error;
	thread_release(thread);
}

void Extrae_resume_virtual_thread(unsigned thread)
{
	switch_to(&thread);
}

void Extrae_suspend_virtual_thread(void)
{
	switch_to(NULL);
}

static void end_thread(struct thread *thread)
{
	suspend(&(struct event_line){thread, self.has_one ? clock_ticks() : 0, 0});
	free(self.levels.items);
	memset(&self, 0, sizeof self);
}

OBSERVER(.thread_end = end_thread)
