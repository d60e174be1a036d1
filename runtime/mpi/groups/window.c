/* window.c: one-sided accesses, and the epochs around them. */
#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/behaviour.h"
#include "runtime/mpi/common/repeat.h"
#include "runtime/mpi/common/repeat_kinds.h"
#include "runtime/mpi/groups/attachment.h"
#include "runtime/mpi/messages/poll.h"
#include "runtime/mpi/messages/request.h"

static struct handle_map windows;

HOT_INLINE uint64_t handle_of(const struct mpi_call *call)
{
	return call->win ? HANDLE_KEY(ARGUMENT_HANDLE(call, MPI_Win, PMPI_Win_f2c, call->win, 0)) : 0;
}

HOT_INLINE struct mpi_communicator *window_of(const struct mpi_call *call)
{
	return attachment_find(&windows, handle_of(call));
}

static void keep_window(struct mpi_call *call)
{
	attachment_keep(call, &windows, call->error == MPI_SUCCESS ? handle_of(call) : 0);
}

static void describe_freeing(struct mpi_call *call)
{
	attachment_describe_freeing(call, &windows, handle_of(call));
}

static void forget_window(struct mpi_call *call)
{
	attachment_forget(call, &windows);
}

static void describe_fence(struct mpi_call *call)
{
	link_member(call, window_of(call));
}

BEHAVIOUR(win_create) = {.describe = attachment_describe_making, .absorb = keep_window};
BEHAVIOUR(win_free) = {.describe = describe_freeing, .absorb = forget_window};
BEHAVIOUR(fence) = {.describe = describe_fence};

/* Returns the window, if the call is linked. */
HOT_INLINE struct mpi_communicator *link_window(struct mpi_call *call)
{
	struct mpi_communicator *window = call->linked ? window_of(call) : NULL;
	if (window)
		link_group(call, window);
	return window;
}

static void describe_all_targets(struct mpi_call *call)
{
	link_window(call);
}

static void describe_target(struct mpi_call *call)
{
	const struct mpi_communicator *window = link_window(call);
	if (window)
		link_peer(call, window, call->send.peer);
}

BEHAVIOUR(all_targets) = {.describe = describe_all_targets};
BEHAVIOUR(target) = {.describe = describe_target};

HOT_INLINE struct spool_access access_of(const struct mpi_call *call)
{
	return (struct spool_access){(uintptr_t)call->sendbuf, (uint64_t)call->displacement};
}

/* The size is the target's: with MPI_NO_OP the origin's count and datatype are ignored. The reader has no use for the
 * window of an access, which is the most frequent call. */
static void describe_access(struct mpi_call *call)
{
	if (call->hidden || call->send.peer == MPI_PROC_NULL) {
		call->key = 0;
		return;
	}
	details_add_value(call, TYPE_MPI_RMA_SIZE, argument_bytes(call, &call->receive, 0));
	if (!call->linked)
		return;
	details_add_value(call, TYPE_MPI_RMA_TARGET, call->send.peer);
	link_access(call, access_of(call));
	const struct mpi_communicator *window = window_of(call);
	if (window)
		link_peer(call, window, call->send.peer);
}

/* The step is part of the entry, and so of the key. */
bool repeat_begin_access(struct mpi_call *call, uint64_t key)
{
	struct spool_access access = access_of(call);
	uint64_t step = link_step_to(access);
	const struct repeated_call *repeat = repeat_find(call, repeat_key(repeat_key(key, (uint32_t)step), step >> 32));
	if (UNLIKELY(!repeat) || UNLIKELY(!link_step_reaches(call, step, access)) ||
	    !repeat_enter(call, repeat, repeat->entry))
		return false;
	link_memory.access = access;
	link_memory.step = step;
	return true;
}

static void describe_atomic(struct mpi_call *call)
{
	call->receive.count = 1;
	call->receive.counts = NULL;
	describe_access(call);
}

static void keep_access(struct mpi_call *call)
{
	const struct mpi_communicator *window = window_of(call);
	request_keep_other(call, window ? communicator_world_rank(window, call->send.peer) : -1);
}

BEHAVIOUR(access) = {.describe = describe_access};
BEHAVIOUR(raccess) = {.describe = describe_access, .conclude = keep_access};
BEHAVIOUR(atomic) = {.describe = describe_atomic};

static void describe_epoch(struct mpi_call *call, enum peer_list which)
{
	const struct mpi_communicator *window = link_window(call);
	if (window)
		link_peers(call, &window->lists[which]);
}

/* Asking about an invalid group would raise an error that the program's own call should raise. */
static void open_epoch(struct mpi_call *call, enum peer_list which)
{
	struct mpi_communicator *window = window_of(call);
	MPI_Group group = ARGUMENT_HANDLE(call, MPI_Group, PMPI_Group_f2c, call->group, 0);
	if (!window || !group || group == MPI_GROUP_NULL)
		return;
	communicator_read_group(&window->lists[which], group);
	describe_epoch(call, which);
}

static void describe_start(struct mpi_call *call)
{
	open_epoch(call, LIST_TARGETS);
}

static void describe_post(struct mpi_call *call)
{
	open_epoch(call, LIST_SOURCES);
}

static void describe_complete(struct mpi_call *call)
{
	describe_epoch(call, LIST_TARGETS);
}

static void describe_wait(struct mpi_call *call)
{
	describe_epoch(call, LIST_SOURCES);
}

static void conclude_test(struct mpi_call *call)
{
	if (call->error == MPI_SUCCESS && argument_flag(call))
		describe_wait(call);
}

BEHAVIOUR(win_start) = {.describe = describe_start};
BEHAVIOUR(win_post) = {.describe = describe_post};
BEHAVIOUR(win_complete) = {.describe = describe_complete};
BEHAVIOUR(win_wait) = {.describe = describe_wait};
BEHAVIOUR(win_test) = {.conclude = conclude_test, .poll = POLL_TEST, .found = poll_flag_is_set};
