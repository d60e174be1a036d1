/* usual_call.h: the beginning and the end of a frequent kind of call, in the usual case: the program makes it itself,
 * from a known place, while all is traced and one thread at a time is in MPI. bindings/call.c has the general case.
 * The behaviour's steps are the same in both. Here they are inlined, and the compiler drops what they need not test. */
#ifndef RUNTIME_MPI_COMMON_USUAL_CALL_H
#define RUNTIME_MPI_COMMON_USUAL_CALL_H

#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/common/details.h"

enum { USUAL_SITES = 1024 };

/* A cache of the places, in binaries that stay loaded, from which frequent calls were made. */
extern struct usual_site {
	const void *caller;
	enum mpi_routine routine;
	uint32_t frame;
	uint32_t note;  /* what callers_site gave */
	uint32_t entry; /* the ID of an entry with no further details, or 0 while it has none */
} usual_sites[USUAL_SITES];

HOT_INLINE struct usual_site *usual_site_of(const void *caller)
{
	return &usual_sites[(uintptr_t)caller % USUAL_SITES];
}

/* The program's call that this thread is in. */
extern THREAD_LOCAL struct outermost_call {
	uintptr_t address; /* of its struct mpi_call, on the stack; 0 if there is none */
	uint32_t frame;
} call_outermost;

/* A library's Fortran binding may repeat the call in C. This is the routine to expect, and to ignore. */
extern THREAD_LOCAL enum mpi_routine call_forwarded;

/* These finish what the two below have begun, if something unusual comes up. The first needs the thread released, and
 * the second acquired. */
bool usual_enter_slowly(struct mpi_call *call);
void usual_leave_slowly(struct mpi_call *call, struct thread *thread);

HOT_INLINE bool usual_is_undisturbed(const struct thread *thread)
{
	return thread && !atomic_load_explicit(&thread->attention, memory_order_relaxed) && !thread->paused;
}

/* These two find the time in the call's `entry` and `exit`. */
HOT_INLINE bool usual_begin(struct mpi_call *call, const struct mpi_behaviour *behaviour,
                            bool (*otherwise)(struct mpi_call *call))
{
	struct thread *thread = thread_self;
	struct usual_site *site = usual_site_of(call->caller);
	if (UNLIKELY(site->caller != call->caller || site->routine != call->routine || !usual_is_undisturbed(thread) ||
	             thread->inside || !row_keeps_messages(thread) || world.concurrent ||
	             recording_mutes(MUTED_MPI | MUTED_CALLERS)))
		return otherwise(call);
	uint64_t ticks = call->entry;
	thread->inside = 1;
	call->frame = site->frame;
	call_outermost = (struct outermost_call){(uintptr_t)call, call->frame};
	call->row = thread;
	call->inside = 0;
	call->framed = call->linked = true;
	call->hidden = false;
	call_forwarded = call->binding->fortran ? call->routine : ROUTINE_COUNT;
	if (behaviour->describe) {
		details_begin_entry(call, site->note);
		behaviour->describe(call);
	}
	if (behaviour->prepare)
		behaviour->prepare(call);

	thread = thread_acquire_unsettled();
	if (LIKELY(usual_is_undisturbed(thread) && (!behaviour->describe || call->details.due == DUE_ENTRY))) {
		uint32_t id = behaviour->describe ? details_known_id(&call->details) : site->entry;
		if (LIKELY(id && details_try_entry(thread, call, id, ticks))) {
			thread_release(thread);
			return true;
		}
	}
	if (thread)
		thread_release(thread);
	if (!behaviour->describe)
		details_begin_entry(call, site->note);
	return usual_enter_slowly(call);
}

HOT_INLINE void usual_end(struct mpi_call *call, const struct mpi_behaviour *behaviour,
                          void (*otherwise)(struct mpi_call *call))
{
	if (UNLIKELY(!usual_is_undisturbed(thread_self) || !call->linked || call->error != MPI_SUCCESS ||
	             world.concurrent)) {
		otherwise(call);
		return;
	}
	call->error = MPI_SUCCESS;
	call->linked = true;
	call->hidden = false;
	call->details.count = 0;
	call->details.due = DUE_EXIT;
	call_forwarded = ROUTINE_COUNT;
	if (behaviour->conclude)
		behaviour->conclude(call);
	communicator_release(call->communicator);
	call_outermost.address = 0;

	bool has_details = call->details.count;
	uint32_t id = has_details ? details_known_id(&call->details) : 0;
	struct thread *thread = thread_acquire_unsettled();
	if (UNLIKELY(!thread || (has_details && !id) || !details_try_exit(thread, call, id))) {
		usual_leave_slowly(call, thread);
		return;
	}
	thread->inside = 0;
	thread_release(thread);
}

/* Defines a behaviour from its steps, as BEHAVIOUR does. MPI must allow only one thread at a time to make its calls,
 * and it may not poll or absorb. Its `prepare` precedes the entry here, so it may not record anything. */
#define FREQUENT_BEHAVIOUR(name, ...)                                                                   \
	static __attribute__((flatten)) bool usually_begin_##name(struct mpi_call *call,                \
	                                                          bool (*otherwise)(struct mpi_call *)) \
	{                                                                                               \
		return usual_begin(call, &behaviour_##name, otherwise);                                 \
	}                                                                                               \
	static __attribute__((flatten)) void usually_end_##name(struct mpi_call *call,                  \
	                                                        void (*otherwise)(struct mpi_call *))   \
	{                                                                                               \
		usual_end(call, &behaviour_##name, otherwise);                                          \
	}                                                                                               \
	BEHAVIOUR(name) = {.begin_usually = usually_begin_##name, .end_usually = usually_end_##name, __VA_ARGS__}

#endif
