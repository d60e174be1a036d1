/* observer.h: the two ways in which recording calls the code above it: observers, and the rest of the core's hooks. */
#ifndef RUNTIME_CORE_RECORD_OBSERVER_H
#define RUNTIME_CORE_RECORD_OBSERVER_H

#include "runtime/core/record/row.h"

enum boundary {
	BOUNDARY_FRAME,  /* a source opened or closed a frame */
	BOUNDARY_LATE,   /* a deferred unwinding closed one, perhaps long ago */
	BOUNDARY_TRACER, /* a flush or a pause begins or ends */
};

/* What a source of events wants to hear of. Any function may be NULL. */
struct observer {
	/* On the thread itself, which is acquired. */
	void (*thread_begin)(struct thread *thread);
	void (*thread_end)(struct thread *thread);
	/* After each frame that opens or closes outside a pause; it may add values. All kinds but BOUNDARY_FRAME may
	 * come in a signal handler, and for the main row they may come on another thread, before thread_begin. */
	void (*boundary)(struct thread *thread, uint64_t ticks, enum boundary kind);
	/* Just before recording ends, on a thread that is not acquired. */
	void (*finish)(void);
	struct observer *next;
	/* Does the work of `boundary` but records nothing, so that its cost can be measured. Returns the time after. */
	uint64_t (*rehearse)(uint64_t ticks);
	/* `finish` needs no other thread and no lock of the C library, so at exit it waits until the threads are frozen. */
	bool finishes_alone;
	_Atomic bool has_finished;
	/* In a child that starts to record (process/family/children.h). An observer without it hears no more there. */
	void (*forget)(void);
};

/* Call it from a constructor, so that no thread has begun. */
void observer_add(struct observer *observer) CORE_API(process_observe);

/* Adds an observer with these members, from a constructor. */
#define OBSERVER(...)                                            \
	__attribute__((constructor)) static void observe(void)   \
	{                                                        \
		static struct observer observer = {__VA_ARGS__}; \
		observer_add(&observer);                         \
	}

/* The rest is for the core. */

extern struct observer *observer_list; /* newest first */

/* A plug-in loads a second copy of the core beside a program's own, whose constructors run although the copy is not used.
 * This adds to the caller's copy, whereas observer_add reaches the one in use. */
void observer_add_own(struct observer *observer);

#define FOR_EACH_OBSERVER(observer) \
	for (const struct observer *observer = observer_list; observer; observer = observer->next)

/* Calls each observer's `finish`, once. */
void observer_finish_all(void);

/* The same for those that cannot finish alone. */
void observer_finish_before_freeze(void);

/* Calls each observer's `forget`, and drops those that have none. */
void observer_forget_all(void);

/* process/process.c defines it, since an event may come before any constructor has run. */
extern struct core_hooks {
	bool (*admits_thread)(void);                /* whether a thread that has no row may ask for one */
	void (*start_process)(void);                /* before it does */
	void (*attend)(struct thread *thread);      /* when a row's `attention` was set */
	void (*after_entry)(struct thread *thread); /* after a frame opens on the slow path */
	/* Both or neither. If they are set, all threads take the slow path and report their frames, paused or not. */
	void (*before_entry)(struct thread *thread, uint32_t id);
	void (*after_exit)(struct thread *thread);
} core_hooks;

#endif
