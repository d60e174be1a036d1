/* construct.h: the frames that OpenMP's constructs open, with their events, states and labels.
 *
 * This folder is the model of OpenMP. It does not know how a construct is noticed, and asks the OpenMP library nothing:
 * an adapter reports each step. Unless a comment says otherwise, a function acquires the calling thread itself, and does
 * nothing if OpenMP is not being recorded.
 *
 * A construct in rewritten source is reported twice: first by its hook, with an ID, and then from within the OpenMP
 * library's call, with an address. So the functions that take an address do nothing if the newest frame is the hook's. */
#ifndef RUNTIME_OPENMP_MODEL_CONSTRUCT_H
#define RUNTIME_OPENMP_MODEL_CONSTRUCT_H

#include "runtime/core/record/id_cache.h"
#include "runtime/core/record/thread.h"

#define OPENMP_API(name) RELEASE_API(openmp, name)

enum openmp_construct {
	/* From a fork to its join: team.h. */
	OPENMP_PARALLEL,
	OPENMP_PARALLEL_LOOP,
	OPENMP_PARALLEL_SECTIONS,
	OPENMP_QUIET_FORK, /* a state with no event */
	/* The program's own code, which is named after its place. */
	OPENMP_BODY,
	OPENMP_TASK,
	OPENMP_TASK_CREATION,
	OPENMP_WORK, /* a state with no event */
	/* Around code. */
	OPENMP_LOOP,
	OPENMP_SECTIONS,
	OPENMP_SINGLE,
	OPENMP_MASTER,
	OPENMP_WORKSHARE,
	OPENMP_ATOMIC,
	OPENMP_FLUSH,
	/* Task scheduling points: task.h. */
	OPENMP_BARRIER,
	OPENMP_TASKWAIT,
	OPENMP_TASKYIELD,
	OPENMP_TASKLOOP,
	OPENMP_TARGET,
	OPENMP_TASKGROUP,
	OPENMP_TASKGROUP_START,
	OPENMP_TASKGROUP_END,
	OPENMP_WAIT, /* a state with no event */
	/* lock.h. Each is followed by the lock's held and releasing forms. */
	OPENMP_NAMED_LOCK,
	OPENMP_UNNAMED_LOCK = OPENMP_NAMED_LOCK + 3,
	OPENMP_ORDERED = OPENMP_UNNAMED_LOCK + 3,
	OPENMP_CONSTRUCTS = OPENMP_ORDERED + 3
};

extern struct lazy_definition openmp_constructs[OPENMP_CONSTRUCTS] OPENMP_API(constructs);

/* Where a construct is in the source. */
struct openmp_location {
	const char *name;            /* of the directive, or NULL for the usual one */
	const char *function, *file; /* "" if unknown */
	uint32_t line;
};

/* These four return the ID of a construct's frame, and need an acquired thread. The first has no place. */
HOT_INLINE uint32_t openmp_construct_id(enum openmp_construct construct)
{
	return definition_lazy_id(&openmp_constructs[construct]);
}

uint32_t openmp_construct_define(enum openmp_construct construct, struct openmp_location where)
	OPENMP_API(construct_define);

/* At the place of another frame. */
uint32_t openmp_construct_like(enum openmp_construct construct, uint32_t other) OPENMP_API(construct_like);

/* The IDs of constructs by their address. That of code which may be unloaded is kept as 0. */
enum { OPENMP_PLACES = 1 << 14, OPENMP_CONSTRUCT_BITS = 6 };
extern id_cache_entry openmp_places[OPENMP_PLACES] MODULE_LOCAL;

HOT_INLINE uint64_t openmp_place_key(enum openmp_construct construct, const void *address)
{
	return ((uintptr_t)address << OPENMP_CONSTRUCT_BITS | construct) * 0x9e3779b97f4a7c15;
}

HOT_INLINE id_cache_entry *openmp_place_entry(uint64_t key)
{
	return &openmp_places[key / OPENMP_PLACES % OPENMP_PLACES];
}

/* What openmp_construct_at has given before, or 0. It needs no thread. */
HOT_INLINE uint32_t openmp_construct_known_at(enum openmp_construct construct, const void *address)
{
	uint64_t key = openmp_place_key(construct, address);
	uint32_t id;
	return LIKELY(id_cache_find(openmp_place_entry(key), key, &id)) ? id : 0;
}

uint32_t openmp_construct_find_at(const struct thread *thread, enum openmp_construct construct, const void *address);

/* At an instruction, which the merge looks up. For NULL, at the place of the thread's newest frame that has one. */
HOT_INLINE uint32_t openmp_construct_at(const struct thread *thread, enum openmp_construct construct,
                                        const void *address)
{
	uint32_t id = openmp_construct_known_at(construct, address);
	return LIKELY(id) ? id : openmp_construct_find_at(thread, construct, address);
}

/* The ID of the thread's newest frame, or 0. */
HOT_INLINE uint32_t openmp_construct_newest(const struct thread *thread)
{
	return thread->frames[(ptrdiff_t)thread->depth - 1];
}

/* Whether the thread's newest frame has the construct's event type. */
HOT_INLINE bool openmp_construct_is_open(const struct thread *thread, enum openmp_construct construct)
{
	return definition_of(openmp_construct_newest(thread))->type == openmp_constructs[construct].definition.type;
}

/* Opens or closes a frame by address, for worksharing and taskgroups. Libraries leave out some ends, so a worksharing construct's
 * beginning also closes the one before it. */
void openmp_construct_open(enum openmp_construct construct, const void *address);
void openmp_construct_close(enum openmp_construct construct);

/* Set by a hook that the library's call follows at once, and cleared by the next hook. That call then need not look at
 * the frames, of which a summarised task has none. */
extern THREAD_LOCAL bool openmp_is_hooked OPENMP_API(is_hooked);

HOT_INLINE bool openmp_takes_hook(void)
{
	if (!openmp_is_hooked)
		return false;
	openmp_is_hooked = false;
	return true;
}

/* What a hook has said of the construct that comes next, whose code has no room for hooks: IDs, or zeros. */
extern THREAD_LOCAL struct openmp_announcement {
	uint32_t fork, body; /* of a combined parallel construct */
	uint32_t task;       /* of a taskloop */
} openmp_announced OPENMP_API(announced);

#endif
