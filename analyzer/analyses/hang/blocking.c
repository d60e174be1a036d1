#include "analyzer/analyses/hang/blocking.h"

#include <inttypes.h>

#include "analyzer/analyses/wording.h"
#include "analyzer/read/labels.h"

/* The fields of a message's envelope, as bits of a mask of those that are ignored. */
enum { BY_TAG = 1, BY_SOURCE = 2, BY_GROUP = 4, BY_DESTINATION = 8, MASKS = 16 };

enum { MOST_CHOICES_SAID = 3 };

/* The key is an envelope, with all bits set in the fields that are ignored. */
struct enveloped {
	struct map_key envelope;
	const struct unfinished_operation *operation;
};

/* A node that many rows wait for. The key is a group and a call's value, and an instance, or 0 for any member. */
struct shared_node {
	struct map_key key;
	uint32_t node;
	const char *absent; /* the ranks that a collective lacks, or NULL */
};

static bool is_send(const struct unfinished_operation *operation)
{
	return operation->kind == UNFINISHED_SEND || operation->kind == UNFINISHED_UNRECEIVED;
}

static bool is_receive(const struct unfinished_operation *operation)
{
	return operation->kind == UNFINISHED_RECEIVE || operation->kind == UNFINISHED_PROBE;
}

static struct map_key envelope_of(const struct blocking *blocking, const struct unfinished_operation *operation,
                                  unsigned ignored)
{
	uint32_t own = blocking->stops->trace->rows[operation->row].task, peer = (uint32_t)operation->peer - 1;
	uint64_t tag = ignored & BY_TAG ? UINT32_MAX : (uint32_t)operation->tag,
		 source = ignored & BY_SOURCE  ? UINT32_MAX
	                  : is_send(operation) ? own
	                                       : peer,
		 group = ignored & BY_GROUP ? UINT32_MAX : (uint32_t)operation->group,
		 destination = ignored & BY_DESTINATION ? UINT32_MAX
	                       : is_send(operation)     ? peer
	                                                : own;
	return (struct map_key){source << 32 | destination, group << 32 | tag};
}

static const struct unfinished_operation *look_up(const struct map *map, struct map_key envelope)
{
	const struct enveloped *found = map_find(map, envelope.major, envelope.minor);
	return found ? found->operation : NULL;
}

static bool has_receive(const struct blocking *blocking, const struct unfinished_operation *send)
{
	bool found = false;
	for (unsigned wildcards = 0; wildcards <= (BY_TAG | BY_SOURCE); wildcards++)
		found |= look_up(&blocking->receives, envelope_of(blocking, send, wildcards)) != NULL;
	return found;
}

/* Under an envelope that several sends share, one that no receive fits is kept. */
static void index_operations(struct blocking *blocking)
{
	ARRAY_EACH (operation, blocking->stops->operations) {
		struct map_key key = envelope_of(blocking, operation, 0);
		if (is_receive(operation))
			((struct enveloped *)map_get(&blocking->receives, key.major, key.minor))->operation = operation;
	}
	ARRAY_EACH (operation, blocking->stops->operations) {
		bool is_stray = is_send(operation) && !has_receive(blocking, operation);
		for (unsigned ignored = 0; is_send(operation) && ignored < MASKS; ignored++) {
			struct map_key key = envelope_of(blocking, operation, ignored);
			struct enveloped *entry = map_get(&blocking->sends, key.major, key.minor);
			entry->operation = is_stray || !entry->operation ? operation : entry->operation;
		}
	}
}

const struct unfinished_operation *blocking_near_miss(const struct blocking *blocking,
                                                      const struct unfinished_operation *receive)
{
	for (unsigned field = BY_TAG; field < MASKS; field <<= 1) {
		const struct unfinished_operation *send =
			look_up(&blocking->sends, envelope_of(blocking, receive, field));
		if (send && !has_receive(blocking, send))
			return send;
	}
	return NULL;
}

static bool in_finalize(const struct row_stop *stop)
{
	return stop->call.type == TYPE_MPI_OTHER && stop->call.value == MPI_VALUE_FINALIZE;
}

bool blocking_in_mpi(const struct row_stop *stop)
{
	return in_finalize(stop) || (stop->why == CUT_KILLED && (stops_in_call(stop) || stops_in_poll(stop)));
}

/* Whether a member holds a collective up: it has not entered it, or is in another call in its place. */
static bool is_absent(const struct stops *stops, uint32_t task, int64_t group, int64_t instance, int64_t value)
{
	const struct trace_task *rows = &stops->trace->tasks[task];
	bool differs = false, finalizes = false;
	for (const struct row_stop *stop = stops->rows + rows->first_row;
	     stop < stops->rows + rows->first_row + rows->rows; stop++) {
		finalizes |= in_finalize(stop);
		differs |= value && stop->group == group && stop->instance == instance && stop->call.value != value &&
		           map_find(&stops->mismatches, (uint64_t)group, 0);
	}
	return value == MPI_VALUE_FINALIZE ? !finalizes : differs || !stops_has_entered(stops, task, group, instance);
}

/* The node for a collective, or with `instance` 0 for any one member. Group 0 has every task. */
static struct shared_node share_node(struct blocking *blocking, int64_t group, int64_t instance, int64_t value)
{
	const struct stops *stops = blocking->stops;
	struct shared_node *shared =
		map_get(&blocking->shared_nodes, (uint64_t)group << 32 | (uint32_t)value, (uint64_t)instance);
	if (shared->node)
		return *shared;
	const GArray *members = stops_members(stops, group);
	uint32_t count = group ? members->len : stops->trace->task_count;
	shared->node = wait_for_add(&blocking->graph, instance || !count ? FOR_ALL : FOR_ANY);
	g_autoptr(GArray) absent = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (uint32_t i = 0; i < count; i++) {
		uint32_t task = group ? g_array_index(members, uint32_t, i) : i;
		if (!instance || is_absent(stops, task, group, instance, value)) {
			wait_for_link(&blocking->graph, shared->node, task);
			g_array_append_val(absent, task);
		}
	}
	shared->absent = absent->len ? wording_ranks(absent) : NULL;
	return *shared;
}

/* Each of these links `node` to what an operation needs. It returns false if that is nothing, or is not known. */

static bool link_collective(struct blocking *blocking, struct blocked_row *row, uint32_t node, int64_t group,
                            int64_t instance, int64_t value)
{
	struct shared_node shared = share_node(blocking, group, instance, value);
	wait_for_link(&blocking->graph, node, shared.node);
	if (shared.absent && !row->wants)
		row->wants = intern_format("for %s to enter %s", shared.absent, value ? "it too" : "a collective");
	return shared.absent;
}

static bool link_operation(struct blocking *blocking, struct blocked_row *row, uint32_t node,
                           const struct unfinished_operation *operation)
{
	if (operation->kind == UNFINISHED_COLLECTIVE)
		return operation->instance &&
		       link_collective(blocking, row, node, operation->group, operation->instance, 0);
	bool sends = operation->kind == UNFINISHED_SEND && operation->peer && !has_receive(blocking, operation);
	bool receives = is_receive(operation) && !look_up(&blocking->sends, envelope_of(blocking, operation, 0));
	if ((!sends && !receives) || (uint64_t)operation->peer > blocking->stops->trace->task_count)
		return false;

	wait_for_link(&blocking->graph, node,
	              operation->peer ? (uint32_t)operation->peer - 1
	                              : share_node(blocking, operation->group, 0, 0).node);
	const char *peer = operation->peer ? intern_format("rank %" PRId64, operation->peer - 1) : "any rank",
		   *tag = operation->tag == ANY_TAG ? "any tag" : intern_format("tag %" PRId64, operation->tag);
	row->has_choice |= !operation->peer;
	if (receives && !row->receive) {
		row->receive = operation;
		row->wants = intern_format("for a message from %s with %s", peer, tag);
	} else if (!row->wants) {
		row->wants = intern_format("for %s to receive its message with %s", peer, tag);
	}
	row->sends = !row->receive;
	return true;
}

/* Whether the row waits for any one of its process's requests, as MPI_Waitany, MPI_Waitsome and a polling loop do. */
static bool waits_for_any(const struct trace *trace, const struct row_stop *stop)
{
	const char *name = labels_value(trace->labels, stop->call.type, stop->call.value);
	return stops_in_poll(stop) || g_strcmp0(name, "MPI_Waitany") == 0 || g_strcmp0(name, "MPI_Waitsome") == 0;
}

/* Returns the row's node. `operations` are those of its process. */
static uint32_t link_row(struct blocking *blocking, uint32_t index, const GPtrArray *operations)
{
	const struct row_stop *stop = &blocking->stops->rows[index];
	struct blocked_row *row = &blocking->rows[index];
	uint32_t node = wait_for_add(&blocking->graph, FOR_ALL);
	if (in_finalize(stop)) {
		link_collective(blocking, row, node, 0, 1, MPI_VALUE_FINALIZE);
		return node;
	}
	if (stop->time - stops_waits_since(stop) < BLOCKING_LEAST_NS)
		return node;
	if (stops_in_call(stop) && stop->instance && stop->group && stop->call.type != TYPE_MPI_POINT_TO_POINT)
		row->is_stalled = !link_collective(blocking, row, node, stop->group, stop->instance, stop->call.value);
	if (!waits_for_any(blocking->stops->trace, stop)) {
		for (guint i = 0; i < operations->len; i++) {
			const struct unfinished_operation *operation = operations->pdata[i];
			if (operation->is_awaited && operation->row == index)
				link_operation(blocking, row, node, operation);
		}
		return node;
	}

	uint32_t any = wait_for_add(&blocking->graph, FOR_ANY), choices = 0;
	if (stop->poll_state == STATE_PROBE && stops_in_poll(stop)) {
		wait_for_link(&blocking->graph, any, share_node(blocking, 0, 0, 0).node);
		*row = (struct blocked_row){"for a message", .has_choice = true};
	}
	for (guint i = 0; i < operations->len; i++) {
		const struct unfinished_operation *operation = operations->pdata[i];
		struct blocked_row choice = {0};
		if (operation->kind == UNFINISHED_UNRECEIVED || !link_operation(blocking, &choice, any, operation))
			continue;
		row->wants = !row->wants                   ? choice.wants
		             : choices < MOST_CHOICES_SAID ? intern_format("%s, or %s", row->wants, choice.wants)
		                                           : row->wants;
		row->receive = row->receive ? row->receive : choice.receive;
		row->sends = !row->receive && (row->sends || choice.sends);
		row->has_choice |= choice.has_choice;
		choices++;
	}
	row->has_choice |= choices > 1;
	if (choices > MOST_CHOICES_SAID)
		row->wants = intern_format("%s, or for one of %u more", row->wants, choices - MOST_CHOICES_SAID);
	if (row->wants)
		wait_for_link(&blocking->graph, node, any);
	return node;
}

/* A rank can go on if any of its threads in MPI can, or if another of those that call MPI is running. */
static void link_task(struct blocking *blocking, uint32_t task, const GPtrArray *operations)
{
	const struct trace_task *rows = &blocking->stops->trace->tasks[task];
	bool is_free = false, in_mpi = false;
	for (uint32_t row = rows->first_row; row < rows->first_row + rows->rows; row++) {
		const struct row_stop *stop = &blocking->stops->rows[row];
		if (blocking_in_mpi(stop))
			wait_for_link(&blocking->graph, task, link_row(blocking, row, operations));
		in_mpi |= blocking_in_mpi(stop);
		is_free |= !blocking_in_mpi(stop) && stop->why && stop->call.type && stop->state == STATE_RUNNING;
	}
	blocking->is_free[task] = is_free || !in_mpi;
	if (blocking->is_free[task])
		wait_for_link(&blocking->graph, task, wait_for_add(&blocking->graph, FOR_ALL));
}

struct blocking blocking_find(const struct stops *stops)
{
	const struct trace *trace = stops->trace;
	struct blocking blocking = {stops,
	                            .rows = g_new0(struct blocked_row, trace->row_count),
	                            .is_free = g_new(bool, trace->task_count),
	                            .sends = MAP_WITH(&trace_allocator, struct enveloped, SIZE_MAX),
	                            .receives = MAP_WITH(&trace_allocator, struct enveloped, SIZE_MAX),
	                            .shared_nodes = MAP_WITH(&trace_allocator, struct shared_node, SIZE_MAX)};
	index_operations(&blocking);
	g_autoptr(GPtrArray) by_task = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	for (uint32_t task = 0; task < trace->task_count; task++) {
		wait_for_add(&blocking.graph, FOR_ANY);
		g_ptr_array_add(by_task, g_ptr_array_new());
	}
	ARRAY_EACH (operation, stops->operations)
		g_ptr_array_add(by_task->pdata[trace->rows[operation->row].task], operation);
	for (uint32_t task = 0; task < trace->task_count; task++)
		link_task(&blocking, task, by_task->pdata[task]);
	wait_for_solve(&blocking.graph);
	return blocking;
}

void blocking_clear(struct blocking *blocking)
{
	wait_for_clear(&blocking->graph);
	g_free(blocking->rows);
	g_free(blocking->is_free);
	map_clear(&blocking->sends);
	map_clear(&blocking->receives);
	map_clear(&blocking->shared_nodes);
}
