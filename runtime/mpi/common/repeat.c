#include "runtime/mpi/common/repeat.h"

#include "runtime/mpi/common/arguments.h"
#include "runtime/mpi/common/repeat_kinds.h"

struct repeated_call repeat_table[1 << REPEAT_BITS];
THREAD_LOCAL struct outermost_call call_outermost;

void repeat_remember(const struct mpi_call *call)
{
	if (!call->key || !call->linked || !call->entry_id || world.concurrent || clock_is_posix || callers_hook ||
	    recording_mutes(MUTED_CALLERS) || argument_was_derived || !code_is_permanent(call->caller))
		return;
	repeat_table[call->key >> (64 - REPEAT_BITS)] =
		(struct repeated_call){.key = call->key,
	                               .communicator = call->communicator,
	                               .frame = call->frame,
	                               .entry = call->entry_id,
	                               .entry_hash = call->entry_hash,
	                               .bytes = call->bytes,
	                               .send = {call->send.peer, call->send.tag},
	                               .receive = {call->receive.peer, call->receive.tag}};
}

void repeat_expand(struct mpi_call *call)
{
	const struct repeated_call *repeat = call->repeat;
	call->communicator = repeat->communicator;
	call->frame = repeat->frame;
	call->bytes = repeat->bytes;
	call->send.peer = repeat->send.peer;
	call->send.tag = repeat->send.tag;
	call->receive.peer = repeat->receive.peer;
	call->receive.tag = repeat->receive.tag;
	call->framed = call->linked = true;
	call->hidden = false;
	call->inside = call->details.count = 0;
	call->details.due = DUE_NOTHING;
	call->posters[false] = call->posters[true] = call->row;
	call->blocked[false] = call->blocked[true] = NULL;
}

bool repeat_begin_plain(struct mpi_call *call, uint64_t key)
{
	const struct repeated_call *repeat = repeat_find(call, key);
	return LIKELY(repeat) && repeat_enter(call, repeat, repeat->entry);
}

bool repeat_end_plain(struct mpi_call *call)
{
	const struct repeated_call *repeat = call->repeat;
	if (!repeat_may_leave(call) || !repeat_leave(repeat, 0, clock_counter()))
		return false;
	communicator_release(repeat->communicator);
	return true;
}
