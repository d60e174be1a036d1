#include "runtime/openmp/model/construct.h"

#include "events/label.h"
#include "events/values.h"
#include "runtime/core/code/code.h"

enum { LABEL_BYTES = 3136 }; /* a function's name of 1 KiB, a file's of 2 KiB, and the rest */
enum { CACHE_ENTRIES = 1 << 12, ID_BITS = 24 };

#define FRAME(its_type, its_value, its_state, its_label)                                                     \
	{                                                                                                    \
		{.type = TYPE_OMP_##its_type, .value = its_value, .state = its_state, .label = its_label}, 0 \
	}

#define LOCK_FRAMES(type, acquiring_label, held_label, releasing_label)                                     \
	{.definition = {type, LOCK_ACQUIRING, LOCK_HELD, STATE_SYNCHRONIZATION, .label = acquiring_label}}, \
		{.definition = {type, LOCK_HELD, .label = held_label}},                                     \
	{                                                                                                   \
		.definition = { type, LOCK_RELEASING, 0, STATE_SYNCHRONIZATION, .label = releasing_label }  \
	}

struct lazy_definition openmp_constructs[OPENMP_CONSTRUCTS] = {
	[OPENMP_PARALLEL_LOOP] = FRAME(PARALLEL, 1, STATE_SCHEDULING, "DO (open)"),
	[OPENMP_PARALLEL_SECTIONS] = FRAME(PARALLEL, 2, STATE_SCHEDULING, "SECTIONS (open)"),
	[OPENMP_PARALLEL] = FRAME(PARALLEL, 3, STATE_SCHEDULING, "REGION (open)"),
	[OPENMP_QUIET_FORK] = {{.state = STATE_SCHEDULING}, 0},
	[OPENMP_BODY] = FRAME(FUNCTION, 0, STATE_RUNNING, "parallel"),
	[OPENMP_TASK] = FRAME(TASK, 0, STATE_RUNNING, "task"),
	[OPENMP_TASK_CREATION] = FRAME(TASK_CREATION, 0, STATE_SCHEDULING, "task"),
	[OPENMP_WORK] = {{.state = STATE_RUNNING}, 0},
	[OPENMP_LOOP] = FRAME(WORKSHARING, 4, 0, "DO"),
	[OPENMP_SECTIONS] = FRAME(WORKSHARING, 5, 0, "SECTIONS"),
	[OPENMP_SINGLE] = FRAME(WORKSHARING, 6, 0, "SINGLE"),
	[OPENMP_MASTER] = FRAME(WORKSHARING, 7, 0, "MASTER"),
	[OPENMP_WORKSHARE] = FRAME(WORKSHARING, 8, 0, "WORKSHARE"),
	[OPENMP_ATOMIC] = FRAME(ATOMIC, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_FLUSH] = FRAME(FLUSH, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_BARRIER] = FRAME(BARRIER, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKWAIT] = FRAME(TASKWAIT, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKYIELD] = FRAME(TASKYIELD, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKLOOP] = FRAME(TASKLOOP, 1, 0, "Begin"),
	[OPENMP_TARGET] = FRAME(TARGET, 1, STATE_MEMORY_TRANSFER, "Begin"),
	[OPENMP_TASKGROUP] = FRAME(TASKGROUP, 1, 0, "Begin"),
	[OPENMP_TASKGROUP_START] = FRAME(TASKGROUP_CALL, 1, STATE_SYNCHRONIZATION, "Start"),
	[OPENMP_TASKGROUP_END] = FRAME(TASKGROUP_CALL, 2, STATE_SYNCHRONIZATION, "End"),
	[OPENMP_WAIT] = {{.state = STATE_SYNCHRONIZATION}, 0},
	[OPENMP_NAMED_LOCK] = LOCK_FRAMES(TYPE_OMP_NAMED_LOCK, "Lock", "Locked status", "Unlock"),
	[OPENMP_UNNAMED_LOCK] = LOCK_FRAMES(TYPE_OMP_UNNAMED_LOCK, "Lock", "Locked status", "Unlock"),
	[OPENMP_ORDERED] = LOCK_FRAMES(TYPE_OMP_ORDERED, "Waiting to enter", "Inside ordered", "Signaling the exit"),
};

id_cache_entry openmp_places[OPENMP_PLACES];
THREAD_LOCAL struct openmp_announcement openmp_announced;
THREAD_LOCAL bool openmp_is_hooked;

/* `place` has the fields that say where the construct is. */
static uint32_t define_at(enum openmp_construct construct, const struct definition *place)
{
	struct definition frame = openmp_constructs[construct].definition;
	/* A fixed value gets its label from the frame that has no place, since an address takes the label's room. */
	uint32_t placeless = openmp_construct_id(construct);
	if (!frame.type || (!place->address && !place->line))
		return placeless;
	frame.label = place->address || !frame.value ? place->label : frame.label;
	frame.file = place->file;
	frame.line = place->line;
	frame.address = place->address;
	return definition_id(&frame);
}

uint32_t openmp_construct_define(enum openmp_construct construct, struct openmp_location where)
{
	char label[LABEL_BYTES];
	label_construct(label, sizeof label, where.function,
	                where.name ? where.name : openmp_constructs[construct].definition.label, where.file, where.line,
	                0);
	return define_at(construct, &(struct definition){.label = label, .file = where.file, .line = where.line});
}

static __attribute__((noinline)) uint32_t define_like(enum openmp_construct construct, uint32_t other,
                                                      id_cache_entry *entry, uint64_t key)
{
	return id_cache_store(entry, key, define_at(construct, definition_of(other)));
}

HOT_INLINE uint32_t find_like(enum openmp_construct construct, uint32_t other)
{
	static id_cache_entry cache[CACHE_ENTRIES];
	uint64_t key = ((uint64_t)other << OPENMP_CONSTRUCT_BITS | construct) << ID_BITS;
	id_cache_entry *entry = &cache[(other * 37 + construct) % CACHE_ENTRIES];
	uint32_t id;
	return LIKELY(id_cache_find(entry, key, &id) && id) ? id : define_like(construct, other, entry, key);
}

uint32_t openmp_construct_like(enum openmp_construct construct, uint32_t other)
{
	return find_like(construct, other);
}

static uint32_t find_like_newest(const struct thread *thread, enum openmp_construct construct)
{
	enum { MOST_SEARCHED = 4 };
	for (uint32_t depth = thread->depth; depth && thread->depth - depth < MOST_SEARCHED; depth--) {
		const struct definition *frame = definition_of(thread->frames[depth - 1]);
		/* The label of a frame that has a line would be wrong for other code. */
		if (frame->address || (frame->line && openmp_constructs[construct].definition.value))
			return find_like(construct, thread->frames[depth - 1]);
	}
	return openmp_construct_id(construct);
}

uint32_t openmp_construct_find_at(const struct thread *thread, enum openmp_construct construct, const void *address)
{
	if (!address)
		return find_like_newest(thread, construct);
	uint64_t key = openmp_place_key(construct, address);
	uint32_t id = find_like(construct, code_id(0, address)), kept;
	if (!id_cache_find(openmp_place_entry(key), key, &kept))
		id_cache_store(openmp_place_entry(key), key, code_is_permanent(address) ? id : 0);
	return id;
}

/* Only a hook gives a frame a line. */
static bool is_hooks(const struct thread *thread)
{
	return definition_of(openmp_construct_newest(thread))->line;
}

void openmp_construct_open(enum openmp_construct construct, const void *address)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	bool is_open = openmp_construct_is_open(thread, construct);
	bool is_group = construct == OPENMP_TASKGROUP;
	/* Clang puts a taskgroup around each taskloop. */
	if (!((is_open || (is_group && openmp_construct_is_open(thread, OPENMP_TASKLOOP))) && is_hooks(thread))) {
		uint64_t ticks = clock_ticks();
		if (is_open && !is_group)
			thread_pop(thread, ticks);
		if (is_group) { /* Extrae shows a taskgroup's start as a call of its own */
			thread_enter(thread, openmp_construct_id(OPENMP_TASKGROUP_START), ticks);
			thread_leave(thread, openmp_construct_id(OPENMP_TASKGROUP_START), ticks);
		}
		thread_enter(thread, openmp_construct_at(thread, construct, address), ticks);
	}
	thread_release(thread);
}

void openmp_construct_close(enum openmp_construct construct)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	if (openmp_construct_is_open(thread, construct) && !is_hooks(thread))
		thread_pop(thread, clock_ticks());
	thread_release(thread);
}
