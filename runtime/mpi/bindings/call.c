#include "runtime/mpi/bindings/call.h"

#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/counters/hooks.h"
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/communicator.h"
#include "runtime/mpi/common/repeat.h"
#include "runtime/mpi/job/membership.h"
#include "runtime/mpi/messages/poll.h"

BEHAVIOUR(plain) = {0};

static struct {
	const struct mpi_behaviour *behaviour;
	struct lazy_definition frame;
} routines[ROUTINE_COUNT] = {
#define ROW(Name, kind, number, shown_as, behaviour) \
	{&behaviour_##behaviour,                     \
	 {{.type = TYPE_MPI_##kind, .value = number, .state = STATE_##shown_as, .label = "MPI_" #Name}, 0}},
#define UNIQUE ROW
#define CALL(Name, name, kind, number, state, behaviour, ...) ROW(Name, kind, number, state, behaviour)
#define COUNTED CALL
#include "runtime/mpi/calls.def"
};

enum {
#undef ROW
#define ROW(Name, kind, number, ...) VALUE_##Name = number,
#include "runtime/mpi/calls.def"
};
#define AGREES(Name, NAME) ((int)VALUE_##Name == MPI_VALUE_##NAME)
_Static_assert(AGREES(Init, INIT) && AGREES(Finalize, FINALIZE) && AGREES(Barrier, BARRIER) &&
                       AGREES(Allreduce, ALLREDUCE) && AGREES(Alltoall, ALLTOALL) && AGREES(Allgather, ALLGATHER) &&
                       AGREES(Bsend, BSEND),
               "see events/values.h");

THREAD_LOCAL bool call_is_private;
THREAD_LOCAL enum mpi_routine call_forwarded = ROUTINE_COUNT;

HOT_INLINE uint32_t frame_of(enum mpi_routine routine)
{
	return definition_lazy_id(&routines[routine].frame);
}

/* An error handler may leave a call by an exception or longjmp. A later call that is no deeper in the stack proves
 * it. */
static void recover_if_abandoned(struct thread *thread, const struct mpi_call *call)
{
	if (!call_outermost.address || (uintptr_t)(call + 1) <= call_outermost.address)
		return;
	thread_leave(thread, call_outermost.frame, clock_ticks());
	thread->inside = 0;
	call_outermost.address = 0;
}

HOT_INLINE bool enter(struct mpi_call *call)
{
	const struct mpi_behaviour *behaviour = call->behaviour;
	struct thread *thread = behaviour->poll ? poll_acquire() : thread_acquire();
	if (UNLIKELY(!thread))
		return false;
	if (UNLIKELY(thread->inside))
		recover_if_abandoned(thread, call);
	call->row = thread;
	call->inside = thread->inside++;
	call->framed = !call->inside && !recording_mutes(MUTED_MPI);
	call->hidden = !call->framed || thread->paused;
	call->linked = !call->hidden && row_keeps_messages(thread);
	if (LIKELY(call->framed)) {
		call->frame = frame_of(call->routine);
		call_outermost = (struct outermost_call){(uintptr_t)call, call->frame, NULL};
		if (behaviour->poll)
			counters_keep(call->entry = clock_ticks());
		else
			details_begin_entry(call, callers_site(thread, call->caller));
	}
	if (behaviour->describe) {
		thread_release(thread);
		behaviour->describe(call);
		if (UNLIKELY(!(thread = thread_acquire())))
			return true;
	}
	details_end_entry(thread, call);
	thread_release(thread);
	return true;
}

bool call_enter(struct mpi_call *call, enum mpi_routine routine, const void *caller)
{
	if (UNLIKELY(call_is_private))
		return false;
	if (UNLIKELY(call_forwarded == routine) && !call->binding->fortran) {
		call_forwarded = ROUTINE_COUNT;
		return false;
	}
	call_outermost.undisturbed = NULL;
	call->routine = routine;
	call->behaviour = routines[routine].behaviour;
	call->caller = caller;
	call->communicator = NULL;
	call->entry = call->exit = call->bytes = 0;
	call->entry_id = 0;
	call->details.count = 0;
	call->details.due = DUE_NOTHING;
	argument_was_derived = false;

	/* The other ranks count on this one to join the job, whether or not it records. */
	bool starts = routine == ROUTINE_Init || routine == ROUTINE_Session_init;
	if (UNLIKELY(!(recording_includes(RECORD_MPI) && (starts || membership_is_known()) && enter(call)))) {
		if (routines[routine].frame.definition.type == TYPE_MPI_POINT_TO_POINT)
			membership_miss_message();
		if (!starts && routine != ROUTINE_Session_finalize)
			return false;
		call->framed = call->linked = false;
		call->hidden = true;
		call->inside = 0;
	}
	if (call->behaviour->prepare)
		call->behaviour->prepare(call);
	if (call->binding->fortran)
		call_forwarded = routine;
	repeat_remember(call);
	return true;
}

/* Returns whether the exit is to be recorded. A poll's entry is recorded only now. */
HOT_INLINE bool time_exit(struct mpi_call *call)
{
	enum poll_kind poll = call->behaviour->poll;
	call->exit = clock_ticks();
	struct thread *thread = !poll || poll_end(call, call->exit) ? thread_acquire() : NULL;
	if (!thread) {
		call->linked = false;
		return false;
	}
	if (poll) {
		details_begin_entry(call, callers_site(thread, call->caller));
		details_write_entry(thread, call, details_id(call), call->entry);
		poll_report(thread, poll);
		if (call->exit < call->entry) /* a flush moved the entry */
			call->exit = call->entry;
	}
	details_follow_pause(thread, call);
	thread_release(thread);
	call->details.due = DUE_EXIT;
	return true;
}

void call_leave(struct mpi_call *call, int error)
{
	const struct mpi_behaviour *behaviour = call->behaviour;
	call->error = error;
	if (call->binding->fortran)
		call_forwarded = ROUTINE_COUNT;
	if (behaviour->absorb)
		behaviour->absorb(call);
	bool has_exit = LIKELY(call->framed) && time_exit(call);
	if (behaviour->conclude)
		behaviour->conclude(call);
	communicator_release(call->communicator);
	if (LIKELY(call->framed))
		call_outermost.address = 0;

	if (UNLIKELY(!has_exit && call->details.count))
		details_spill(call);
	struct thread *thread = thread_acquire_unsettled();
	if (UNLIKELY(!thread))
		return;
	if (LIKELY(has_exit))
		details_write_exit(thread, call);
	thread->inside = call->inside;
	thread_release(thread);
}

void call_leave_instead(struct mpi_call *call, enum mpi_routine routine, int error)
{
	call->routine = routine;
	call->behaviour = routines[routine].behaviour;
	repeat_expand(call);
	call_leave(call, error);
}

void call_control(int level)
{
	if (level == 0 || level == 1)
		process_pause(level == 0);
}
