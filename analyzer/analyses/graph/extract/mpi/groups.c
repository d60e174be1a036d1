#include "analyzer/analyses/graph/extract/mpi/groups.h"

#include "analyzer/read/labels.h"

/* The instance of calls that were open at a window's start, and so have lost their number. */
#define EARLY_INSTANCE INT64_MIN

enum { MAX_COUNTS = 1 << 20, MAX_HOPS = 15 };

/* The key is the application and the ID. */
struct group_communicator {
	struct map_key key;
	uint32_t size;
	uint32_t latest; /* the operation that a task joined last, if it is still open; it saves a search */
	uint32_t early;  /* the open operation of EARLY_INSTANCE */
};

/* Of `counts`, by communicator and task; of `open`, by communicator and instance; of `entries`, by operation and task. */
struct group_number {
	struct map_key key;
	uint64_t number;
};

struct group_operation {
	int64_t instance, value;
	uint64_t last_arrival; /* its position; 0 once all members have arrived */
	uint32_t communicator; /* an index; of a free operation, the next free one */
	uint32_t arrivals, holders;
	uint32_t all, root; /* points */
	bool was_left, was_left_early, has_entries, is_listed;
};

static struct group_communicator *communicator_at(const struct groups *groups, uint32_t index)
{
	return (struct group_communicator *)groups->communicators.items + index;
}

void groups_start(struct groups *groups, struct builder *builder, struct messages *messages)
{
	const struct allocator *pool = &builder->model->pool;
	*groups = (struct groups){builder,
	                          messages,
	                          MAP_WITH(pool, struct group_communicator, MAX_COUNTS),
	                          MAP_WITH(pool, struct group_number, MAX_COUNTS),
	                          MAP_WITH(pool, struct group_number, SIZE_MAX),
	                          .entries = MAP_WITH(pool, struct group_number, SIZE_MAX)};
	groups->has_links = labels_type(builder->trace->labels, TYPE_MPI_INSTANCE) ||
	                    labels_type(builder->trace->labels, TYPE_MPI_REQUEST_STARTED);
	groups->phases = model_alloc(builder->model, builder->trace->task_count * sizeof *groups->phases);
	builder->graph->missed_phases = g_new0(uint64_t, builder->trace->task_count);
	*GRAPH_ADD(pool, groups->operations) = (struct group_operation){0};
	/* "c:APPLICATION:ID:SIZE:TASK..." */
	for (guint i = 0; i < builder->trace->communicators->len; i++) {
		char *field = builder->trace->communicators->pdata[i];
		uint64_t numbers[3] = {0};
		for (size_t k = 0; k < G_N_ELEMENTS(numbers) && (k ? *field == ':' : *field++ == 'c'); k++)
			numbers[k] = g_ascii_strtoull(field + 1, &field, 10);
		struct group_communicator *communicator = map_get(&groups->communicators, numbers[0], numbers[1]);
		if (communicator)
			communicator->size = (uint32_t)numbers[2];
	}
}

static inline uint32_t find_operation(const struct groups *groups, uint32_t communicator, int64_t instance)
{
	uint32_t latest = communicator_at(groups, communicator)->latest;
	if (latest && groups->operations.items[latest].instance == instance)
		return latest;
	const struct group_number *open =
		groups->open.count ? map_find(&groups->open, communicator, (uint64_t)instance) : NULL;
	return open ? (uint32_t)open->number : 0;
}

/* Only the operations that are open beside the latest are in the map. */
static void make_latest(struct groups *groups, uint32_t communicator, uint32_t index)
{
	uint32_t *latest = &communicator_at(groups, communicator)->latest;
	struct group_operation *before = &groups->operations.items[*latest];
	if (*latest && *latest != index && !before->is_listed) {
		((struct group_number *)map_get(&groups->open, communicator, (uint64_t)before->instance))->number =
			*latest;
		before->is_listed = true;
	}
	*latest = index;
}

/* No further task can join the operation. */
static void unlist(struct groups *groups, uint32_t index)
{
	struct group_operation *operation = &groups->operations.items[index];
	struct group_communicator *communicator = communicator_at(groups, operation->communicator);
	communicator->latest = communicator->latest == index ? 0 : communicator->latest;
	communicator->early = communicator->early == index ? 0 : communicator->early;
	if (operation->is_listed)
		map_remove(&groups->open, operation->communicator, (uint64_t)operation->instance);
	operation->is_listed = false;
}

/* If a trace starts after some tasks have left a collective, they count one too few. That shows when a task arrives at
 * a barrier that another has left, or that the others take for a different call. Returns 0 for such a lost call. */
static int64_t count_instance(struct groups *groups, uint32_t communicator, uint32_t task,
                              const struct group_member *member)
{
	struct group_number *calls = map_get(&groups->counts, communicator, task);
	for (uint32_t index; calls && (index = find_operation(groups, communicator, (int64_t)++calls->number));) {
		const struct group_operation *operation = &groups->operations.items[index];
		bool differs = operation->value != member->value;
		if (mpi_value_synchronizes(member->value) && (differs || operation->was_left))
			continue;
		if (!differs || !mpi_value_synchronizes(operation->value))
			break;
		calls->number--;
		return 0;
	}
	return calls ? (int64_t)calls->number : 0;
}

static uint32_t open_operation(struct groups *groups, struct built_row *row, uint32_t communicator,
                               const struct group_member *member)
{
	uint32_t index = communicator_at(groups, communicator)->early;
	struct group_operation *early = &groups->operations.items[index];
	if (index && early->value == member->value && !early->was_left) {
		unlist(groups, index);
		early->instance = member->instance;
		return index;
	}
	uint32_t all = builder_open(groups->builder, row, member->is_ideal ? OP_IDEAL : 0);
	if (!all)
		return 0;
	if ((index = groups->free_operation))
		groups->free_operation = groups->operations.items[index].communicator;
	else
		index = (uint32_t)(GRAPH_ADD(&groups->builder->model->pool, groups->operations) -
		                   groups->operations.items);
	groups->operations.items[index] =
		(struct group_operation){member->instance, member->value, .communicator = communicator, .all = all};
	if (member->instance == EARLY_INSTANCE)
		communicator_at(groups, communicator)->early = index;
	return index;
}

/* A task's entry is kept under the number of its arrival too, so that all can be found and released. */
static void keep_entry(struct groups *groups, struct built_row *row, struct group_member *member,
                       const struct frame_link *links, size_t count)
{
	struct group_operation *operation = &groups->operations.items[member->operation];
	struct group_number *entry = map_get(&groups->entries, member->operation, row->task);
	builder_release(groups->builder, (uint32_t)entry->number);
	entry->number = builder_hold(groups->builder, messages_entry_point(groups->messages, row));
	entry = map_get(&groups->entries, member->operation, (uint64_t)operation->arrivals << 32);
	entry->number = row->task;
	operation->has_entries = true;

	uint32_t *next = member->neighbours = model_alloc(groups->builder->model, (count + 1) * sizeof *next);
	for (const struct frame_link *link = links; link < links + count; link++)
		if (link->type == TYPE_MPI_PEER)
			*next++ = builder_peer(groups->builder, row, link->value);
	*next = UINT32_MAX;
}

/* The first time that all ranks are in one call, their counts of phases show which were ahead at the window's start. */
static void end_phase(struct groups *groups, struct built_row *row, bool all_are_here)
{
	struct builder *builder = groups->builder;
	builder_flush(builder, row);
	builder_write(builder, row, OP_PHASE, PHASE_RANKS, 0);
	if (!groups->phases)
		return;
	groups->phases[row->task]++;
	if (!all_are_here)
		return;
	uint64_t most = 0;
	for (uint32_t task = 0; task < builder->trace->task_count; task++)
		most = MAX(most, groups->phases[task]);
	for (uint32_t task = 0; task < builder->trace->task_count; task++)
		builder->graph->missed_phases[task] = most - groups->phases[task];
	groups->phases = NULL;
}

static bool is_numbered_barrier(const struct groups *groups, const struct group_operation *operation, int64_t value)
{
	return groups->has_links && operation->instance != EARLY_INSTANCE && mpi_value_synchronizes(value);
}

/* A rank that makes a collective call unseen numbers all later ones too low. It then joins calls of another kind, or
 * barriers that the others have left, and never joins the last. Either of the latter alone may be due to clocks. */
static void check_number(struct groups *groups, struct group_operation *operation, int64_t value, bool is_last)
{
	if (operation->value != value &&
	    (is_numbered_barrier(groups, operation, value) || is_numbered_barrier(groups, operation, operation->value)))
		groups->has_mixed_calls = true;
	groups->has_late_arrivals |= operation->was_left_early;
	groups->left_early -= is_last && operation->was_left_early;
}

void groups_finish(const struct groups *groups)
{
	ARRAY_EACH (operation, groups->operations)
		if (operation->last_arrival)
			builder_make_last(groups->builder, operation->last_arrival);
}

bool groups_are_misnumbered(const struct groups *groups)
{
	return groups->has_mixed_calls || (groups->has_late_arrivals && groups->left_early);
}

void groups_join(struct groups *groups, struct built_row *row, struct group_member *member,
                 const struct frame_link *links, size_t count)
{
	struct builder *builder = groups->builder;
	struct group_communicator *communicator = map_get(
		&groups->communicators, builder->trace->tasks[row->task].application, (uint64_t)member->communicator);
	if (!communicator || builder->graph->withheld)
		return;
	uint32_t index = (uint32_t)(communicator - communicator_at(groups, 0)),
		 tasks = builder_application(builder, row)->tasks;
	communicator->size = communicator->size ? communicator->size : tasks;
	if (!member->instance && groups->has_links && member->communicator != GROUP_OF_START_AND_END)
		member->instance = EARLY_INSTANCE;
	if (!member->instance && !(member->instance = count_instance(groups, index, row->task, member)))
		return;
	if (!(member->operation = find_operation(groups, index, member->instance)) &&
	    !(member->operation = open_operation(groups, row, index, member)))
		return;

	struct group_operation *operation = &groups->operations.items[member->operation];
	bool is_last = ++operation->arrivals == communicator->size;
	operation->holders++;
	check_number(groups, operation, member->value, is_last);
	if (is_last)
		unlist(groups, member->operation);
	else
		make_latest(groups, index, member->operation);
	if (communicator->size == tasks)
		end_phase(groups, row, is_last && !operation->was_left && !(member->traits & CALL_NON_BLOCKING));
	builder_arrive(builder, row, operation->all, (member->is_ideal ? OP_IDEAL : 0) | (is_last ? OP_LAST : 0));
	operation->last_arrival = is_last ? 0 : builder_position(builder);
	if (member->is_root && member->traits & CALL_FROM_ROOT)
		builder_replace(builder, &operation->root,
		                builder_hold(builder, messages_entry_point(groups->messages, row)));
	if (member->traits & CALL_NEIGHBOURS && member->instance != EARLY_INSTANCE && groups->has_links)
		keep_entry(groups, row, member, links, count);
}

static void depend_on_neighbours(struct groups *groups, struct built_row *row, const struct group_member *member)
{
	for (const uint32_t *task = member->neighbours; *task != UINT32_MAX; task++) {
		const struct group_number *entry = map_find(&groups->entries, member->operation, *task);
		if (entry)
			builder_add_edge(groups->builder, row, (uint32_t)entry->number,
			                 op_edge(WAIT_COLLECTIVE, OP_REAL | OP_REMOTE, 1, member->bytes));
	}
}

/* A call that need not wait for all members depends on them only where it evidently did. */
static void add_edges(struct groups *groups, struct built_row *row, const struct group_member *member)
{
	struct builder *builder = groups->builder;
	const struct group_operation *operation = &groups->operations.items[member->operation];
	uint32_t size = communicator_at(groups, operation->communicator)->size;
	unsigned hops = size > 1 ? MIN(g_bit_storage(size - 1), MAX_HOPS) : 0, flags = OP_REMOTE;
	uint64_t last = builder_time(builder, operation->all);

	bool needs_all = !member->neighbours && !(member->traits & (CALL_FROM_ROOT | CALL_SCANS | CALL_RARELY_WAITS)) &&
	                 (member->is_root || !(member->traits & CALL_TO_ROOT));
	if (member->neighbours)
		depend_on_neighbours(groups, row, member);
	else if (!member->is_root && operation->root)
		builder_add_edge(builder, row, operation->root,
		                 op_edge(WAIT_COLLECTIVE, OP_REAL | OP_REMOTE, hops, member->bytes));
	if (needs_all && operation->arrivals >= size && member->is_ideal && hops &&
	    !groups->messages->has_several_nodes)
		messages_note_transit(groups->messages, row, last, hops, member->bytes);
	if (!needs_all)
		builder_flush(builder, row);
	if ((needs_all && (operation->arrivals >= size || last > row->written)) ||
	    builder_explains(builder, row, last, member->bytes) || (member->traits & CALL_SCANS && last > row->written))
		flags |= OP_REAL;
	if (member->is_ideal && (member->is_root || !(member->traits & CALL_REDUCES)))
		flags |= OP_IDEAL;
	if (flags != OP_REMOTE)
		builder_add_edge(builder, row, operation->all, op_edge(WAIT_COLLECTIVE, flags, hops, member->bytes));
	if (member->traits & CALL_NON_BLOCKING && size == builder_application(builder, row)->tasks)
		progress_need(groups->messages->progress, groups->messages->progress->last_back, member->bytes);
}

static void free_operation(struct groups *groups, uint32_t index)
{
	struct group_operation *operation = &groups->operations.items[index];
	for (uint64_t arrival = 1; operation->has_entries && arrival <= operation->arrivals; arrival++) {
		const struct group_number *task = map_find(&groups->entries, index, arrival << 32);
		const struct group_number *entry = task ? map_find(&groups->entries, index, task->number) : NULL;
		if (entry) {
			builder_release(groups->builder, (uint32_t)entry->number);
			map_remove(&groups->entries, index, entry->key.minor);
		}
		map_remove(&groups->entries, index, arrival << 32);
	}
	builder_release(groups->builder, operation->all);
	builder_release(groups->builder, operation->root);
	operation->communicator = groups->free_operation;
	groups->free_operation = index;
}

void groups_complete(struct groups *groups, struct built_row *row, struct group_member *member)
{
	if (!member->operation)
		return;
	struct group_operation *operation = &groups->operations.items[member->operation];
	if (row)
		add_edges(groups, row, member);
	bool all_have_arrived = operation->arrivals >= communicator_at(groups, operation->communicator)->size;
	if (!all_have_arrived && !operation->was_left && is_numbered_barrier(groups, operation, operation->value)) {
		operation->was_left_early = true;
		groups->left_early++;
	}
	operation->was_left = true;
	if (!--operation->holders && all_have_arrived)
		free_operation(groups, member->operation);
	if (member->neighbours)
		allocator_free(&groups->builder->model->pool, member->neighbours);
	member->neighbours = NULL;
	member->operation = 0;
}
