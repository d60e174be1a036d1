#include "runtime/mpi/bindings/call.h"

#include "runtime/callers/hooks.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/counters/hooks.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/communicator.h"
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
                       AGREES(Allreduce, ALLREDUCE) && AGREES(Alltoall, ALLTOALL) && AGREES(Allgather, ALLGATHER),
               "see events/values.h");

/* The program's call that this thread is in. */
static THREAD_LOCAL struct {
	uintptr_t address; /* of its struct mpi_call, on the stack; 0 if there is none */
	enum mpi_routine routine;
} outermost;

/* A library's Fortran binding may repeat the call in C. This is the routine to expect, and to ignore. */
static THREAD_LOCAL enum mpi_routine forwarded = ROUTINE_COUNT;

HOT_INLINE uint32_t frame_of(enum mpi_routine routine)
{
	return definition_lazy_id(&routines[routine].frame);
}

/* An error handler may leave a call by an exception or longjmp. A later call that is no deeper in the stack proves
 * it. */
static void recover_if_abandoned(struct thread *thread, const struct mpi_call *call)
{
	if (!outermost.address || (uintptr_t)(call + 1) <= outermost.address)
		return;
	thread_leave(thread, frame_of(outermost.routine), clock_ticks());
	thread->inside = 0;
	outermost.address = 0;
}

HOT_INLINE void record_entry(struct thread *thread, struct mpi_call *call, uint64_t ticks)
{
	call->entry = thread_enter(thread, frame_of(call->routine), ticks);
	for (unsigned i = 0; i < call->value_count; i++)
		thread_value(thread, call->values[i].type, call->values[i].value);
	if (call->communicator_key)
		thread_communicator(thread, TYPE_MPI_COMMUNICATOR, call->communicator_key);
	callers_record(thread, call->caller);
}

HOT_INLINE bool enter(struct mpi_call *call)
{
	const struct mpi_behaviour *behaviour = call->behaviour;
	struct thread *thread = behaviour->poll ? poll_acquire() : thread_acquire();
	if (UNLIKELY(!thread))
		return false;
	if (UNLIKELY(thread->inside))
		recover_if_abandoned(thread, call);
	call->inside = thread->inside++;
	call->framed = !call->inside && !recording_mutes(MUTED_MPI);
	call->hidden = !call->framed || thread->paused;
	call->value_count = 0;
	call->communicator_key = 0;

	if (behaviour->describe && !call->hidden) {
		thread_release(thread);
		behaviour->describe(call);
		if (UNLIKELY(!(thread = thread_acquire())))
			return false;
	}
	if (LIKELY(call->framed)) {
		outermost.address = (uintptr_t)call;
		outermost.routine = call->routine;
		if (behaviour->poll)
			counters_keep(call->entry = clock_ticks());
		else
			record_entry(thread, call, clock_ticks());
	}
	thread_release(thread);
	return true;
}

bool call_begin(struct mpi_call *call, enum mpi_routine routine, const struct mpi_binding *binding, const void *caller)
{
	if (UNLIKELY(forwarded == routine) && !binding->fortran) {
		forwarded = ROUTINE_COUNT;
		return false;
	}
	call->routine = routine;
	call->binding = binding;
	call->caller = caller;
	call->behaviour = routines[routine].behaviour;
	call->entry = call->exit = 0;
	call->communicator = NULL;

	/* The other ranks count on this one to join the job, whether or not it records. */
	bool starts = routine == ROUTINE_Init || routine == ROUTINE_Session_init;
	if (UNLIKELY(!(recording_includes(RECORD_MPI) && (starts || membership_is_known()) && enter(call)))) {
		if (routines[routine].frame.definition.type == TYPE_MPI_POINT_TO_POINT)
			membership_miss_message();
		if (!starts)
			return false;
		call->framed = false;
		call->inside = 0;
	}
	if (call->behaviour->prepare)
		call->behaviour->prepare(call);
	if (binding->fortran)
		forwarded = routine;
	return true;
}

HOT_INLINE void record_exit(struct mpi_call *call, uint64_t ticks)
{
	struct thread *thread = thread_acquire();
	if (UNLIKELY(!thread))
		return;
	if (call->behaviour->poll) {
		record_entry(thread, call, call->entry);
		poll_report(thread, call->behaviour->poll);
		if (ticks < call->entry) /* a flush moved the entry */
			ticks = call->entry;
	}
	uint32_t frame = frame_of(call->routine);
	/* Sends and receives must carry the exit's time as the trace shows it, which only thread_pop returns. */
	if (LIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] == frame))
		ticks = thread_pop(thread, ticks);
	else
		thread_leave(thread, frame, ticks);
	call->exit = ticks;
	call->hidden |= thread->paused;
	thread_release(thread);
}

void call_end(struct mpi_call *call, int error)
{
	const struct mpi_behaviour *behaviour = call->behaviour;
	if (call->binding->fortran)
		forwarded = ROUTINE_COUNT;
	call->error = error;
	if (behaviour->absorb)
		behaviour->absorb(call);
	if (LIKELY(call->framed)) {
		uint64_t ticks = clock_ticks();
		if (!behaviour->poll || poll_end(call, ticks))
			record_exit(call, ticks);
		outermost.address = 0;
	}
	if (behaviour->conclude)
		behaviour->conclude(call);
	communicator_release(call->communicator);

	struct thread *thread = thread_acquire_unsettled();
	if (LIKELY(thread)) {
		thread->inside = call->inside;
		thread_release(thread);
	}
}

void call_control(int level)
{
	if (level == 0 || level == 1)
		process_pause(level == 0);
}
