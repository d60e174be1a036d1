/* openacc.c: turns the events of OpenACC's profiling interface into frames on the thread that causes them. */
#include "runtime/callers/hooks.h"
#include "runtime/common/stack.h"
#include "runtime/devices/openacc/interface.h"
#include "runtime/loader/accelerators.h"

#define FRAME(TYPE, number, STATE, name)                                                                   \
	{                                                                                                  \
		{.type = TYPE_##TYPE, .value = number, .state = STATE_##STATE, .label = "acc_ev_" name}, 0 \
	}

static struct lazy_definition frames[ACC_EVENTS] = {
	[ACC_DEVICE_INIT_START] = FRAME(OPENACC, 8, OTHERS, "device_init"),
	[ACC_DEVICE_SHUTDOWN_START] = FRAME(OPENACC, 9, OTHERS, "device_shutdown"),
	[ACC_ENTER_DATA_START] = FRAME(OPENACC, 10, ALLOCATING, "enter_data"),
	[ACC_EXIT_DATA_START] = FRAME(OPENACC, 11, ALLOCATING, "exit_data"),
	[ACC_UPDATE_START] = FRAME(OPENACC, 12, MEMORY_TRANSFER, "update"),
	[ACC_COMPUTE_CONSTRUCT_START] = FRAME(OPENACC, 13, CONFIGURING_ACCELERATOR, "compute_construct"),
	[ACC_WAIT_START] = FRAME(OPENACC, 14, SYNCHRONIZATION, "wait"),
	[ACC_ENQUEUE_UPLOAD_START] = FRAME(OPENACC_DATA, 1, MEMORY_TRANSFER, "enqueue_upload"),
	[ACC_ENQUEUE_DOWNLOAD_START] = FRAME(OPENACC_DATA, 2, MEMORY_TRANSFER, "enqueue_download"),
	[ACC_CREATE] = FRAME(OPENACC_DATA, 3, ALLOCATING, "create"),
	[ACC_DELETE] = FRAME(OPENACC_DATA, 4, FREEING, "delete"),
	[ACC_ALLOC] = FRAME(OPENACC_DATA, 5, ALLOCATING, "alloc"),
	[ACC_FREE] = FRAME(OPENACC_DATA, 6, FREEING, "free"),
	[ACC_ENQUEUE_LAUNCH_START] = FRAME(OPENACC_LAUNCH, 7, CONFIGURING_ACCELERATOR, "enqueue_launch"),
};

/* There the construct is the work itself. */
static struct lazy_definition on_host = FRAME(OPENACC, 13, RUNNING, "compute_construct");

/* The depth that each kind of frame returns to, plus 1; 0 if none is open. One kind does not nest. */
static THREAD_LOCAL uint32_t outer_depths[ACC_EVENTS];

static bool is_instant(enum acc_event event)
{
	return event >= ACC_CREATE && event <= ACC_FREE;
}

/* GCC gives no file or line, so a construct is known by the code that called its library. */
static void begin(const struct acc_profile *profile, const struct acc_data *data, const void *api)
{
	(void)api;
	struct thread *thread = thread_acquire_for(RECORD_OPENACC);
	if (!thread)
		return;
	struct stack_frame frame = FRAME_OF_CALLER;
	const char *caller = stack_leave_library(thread, &frame, TYPE_CALLER) ? (const char *)frame.pc : NULL;
	bool computes = profile->event == ACC_COMPUTE_CONSTRUCT_START;
	bool is_work = computes && profile->device_type == ACC_DEVICE_HOST;
	uint32_t id = definition_lazy_id(is_work ? &on_host : &frames[profile->event]), depth = thread->depth;
	uint32_t construct = computes && caller ? code_id(TYPE_OPENACC_CONSTRUCT, caller - 1) : 0;

	uint64_t ticks = clock_ticks();
	if (construct)
		ticks = thread_enter(thread, construct, ticks);
	ticks = thread_enter(thread, id, ticks);
	if (caller)
		callers_record(thread, caller);
	if (definition_of(id)->type == TYPE_OPENACC_DATA && data->valid_bytes >= (int)sizeof *data)
		thread_value(thread, TYPE_OPENACC_SIZE, (int64_t)data->bytes);
	if (is_instant(profile->event))
		thread_unwind(thread, depth, ticks);
	else
		outer_depths[profile->event] = depth + 1;
	thread_release(thread);
}

static void end(const struct acc_profile *profile, const struct acc_data *data, const void *api)
{
	(void)data, (void)api;
	uint32_t *depth = &outer_depths[profile->event - 1];
	struct thread *thread = *depth ? thread_acquire_for(RECORD_OPENACC) : NULL;
	if (thread) {
		thread_unwind(thread, *depth - 1, clock_ticks());
		thread_release(thread);
	}
	*depth = 0;
}

/* A callback that is registered again is still called once. */
PUBLIC void attach(void) __asm__(OPENACC_ATTACH);
void attach(void)
{
	struct object library;
	FOR_EACH_OBJECT (library) {
		acc_registrar *registrar = (acc_registrar *)object_find(&library, "acc_prof_register");
		if (!registrar || !object_find(&library, "GOACC_parallel_keyed") || !object_is_ready(&library))
			continue;
		for (enum acc_event event = 0; event < ACC_EVENTS; event++) {
			if (frames[event].definition.type)
				registrar(event, begin, ACC_REGISTER);
			if (frames[event].definition.type && !is_instant(event))
				registrar(event + 1, end, ACC_REGISTER);
		}
	}
}

OBSERVER(.thread_end = stack_end)
