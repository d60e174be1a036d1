#include "analyzer/analyses/graph/extract/threads/tasks.h"

/* Beyond so many items, a task's children do not depend on their older siblings. */
enum { MAX_TASKS = 1 << 18, MAX_ITEMS = 1 << 17 };

/* A point for which a task waits before it starts, or at which it arrives when it ends. */
struct task_tie {
	uint32_t point;
	bool is_at_end;
};

/* The key is the trace's task and the ID; of an implicit task, the row and UINT64_MAX. Every point is held. */
struct built_task {
	struct map_key key;
	uint32_t place; /* of its creator */
	uint32_t created, siblings, outer_group, group, children;
	ARRAY(struct task_tie) ties;
	ARRAY(uint64_t) addresses; /* of the items that its children name */
};

/* An item of `depend` clauses, by the point of the parent's children and the address. */
struct task_item {
	struct map_key key;
	uint32_t writer,
		readers; /* points: the end of the last task that wrote it, and of those that have read it since */
};

/* A taskloop's tasks have no creation of their own. They are taken for those of the process's last taskloop. */
struct task_loop {
	const struct built_row *creator;
	uint32_t place, start, group;
};

/* Nor have summarised tasks. Their creator is taken to be a thread that works, and their parent one that waits. */
struct summarised_tasks {
	struct built_row *creator;
	uint32_t ends; /* a point */
};

void tasks_start(struct tasks *tasks, struct builder *builder)
{
	struct model *model = builder->model;
	*tasks = (struct tasks){builder,
	                        model_alloc(model, builder->trace->row_count * sizeof *tasks->running),
	                        model_alloc(model, builder->trace->task_count * sizeof *tasks->loops),
	                        model_alloc(model, builder->trace->task_count * sizeof *tasks->summarised),
	                        MAP_WITH(&model->pool, struct built_task, SIZE_MAX),
	                        MAP_WITH(&model->pool, struct task_item, MAX_ITEMS)};
}

static uint32_t linked_task(const struct built_row *row)
{
	return (uint32_t)builder_link(row, TYPE_OMP_TASK_IDENTIFIER);
}

static struct built_task *running_task(struct tasks *tasks, const struct built_row *row)
{
	uint32_t id = tasks->running[row->index];
	return id ? map_get(&tasks->tasks, row->task, id) : map_get(&tasks->tasks, row->index, UINT64_MAX);
}

static void tie(struct tasks *tasks, struct built_task *task, uint32_t point, bool is_at_end)
{
	if (point)
		*GRAPH_ADD(&tasks->builder->model->pool, task->ties) =
			(struct task_tie){builder_hold(tasks->builder, point), is_at_end};
}

static void forget_items(struct tasks *tasks, struct built_task *parent)
{
	ARRAY_EACH (address, parent->addresses) {
		const struct task_item *item = map_find(&tasks->items, parent->children, *address);
		builder_release(tasks->builder, item->writer);
		builder_release(tasks->builder, item->readers);
		map_remove(&tasks->items, parent->children, *address);
	}
	parent->addresses.count = 0;
}

static void add_dependence(struct tasks *tasks, struct built_row *row, struct built_task *parent,
                           struct built_task *task, const struct frame_link *link)
{
	struct builder *builder = tasks->builder;
	if (tasks->items.count == MAX_ITEMS)
		forget_items(tasks, parent);
	size_t known = tasks->items.count;
	struct task_item *item =
		parent->children ? map_get(&tasks->items, parent->children, (uint64_t)link->value) : NULL;
	if (!item)
		return;
	if (tasks->items.count > known)
		*GRAPH_ADD(&builder->model->pool, parent->addresses) = (uint64_t)link->value;
	tie(tasks, task, item->writer, false);
	if (link->type == TYPE_OMP_DEPEND_OUT) {
		tie(tasks, task, item->readers, false);
		builder_replace(builder, &item->readers, NO_POINT);
		builder_replace(builder, &item->writer, builder_open(builder, row, 0));
	} else if (!item->readers) {
		item->readers = builder_open(builder, row, 0);
	}
	tie(tasks, task, link->type == TYPE_OMP_DEPEND_OUT ? item->writer : item->readers, true);
}

static bool is_dependence(const struct frame_link *link)
{
	return link->type == TYPE_OMP_DEPEND_IN || link->type == TYPE_OMP_DEPEND_OUT;
}

void tasks_create(struct tasks *tasks, struct built_row *row)
{
	struct builder *builder = tasks->builder;
	uint32_t id = linked_task(row);
	running_task(tasks, row); /* adds the parent first, since adding moves the tasks */
	if (tasks->tasks.count >= MAX_TASKS + builder->trace->row_count)
		builder_withhold(builder, "over %d OpenMP tasks are pending at once", MAX_TASKS);
	if (!id || builder->graph->withheld || map_find(&tasks->tasks, row->task, id))
		return;
	struct built_task *task = map_add(&tasks->tasks, row->task, id), *parent = running_task(tasks, row);
	if (!parent->children)
		parent->children = builder_open(builder, row, 0);
	task->place = row->place;
	task->created = builder_mark(builder, row, 0);
	task->siblings = builder_hold(builder, parent->children);
	task->outer_group = builder_hold(builder, parent->group ? parent->group : parent->outer_group);
	ARRAY_EACH (link, row->links)
		if (is_dependence(link))
			add_dependence(tasks, row, parent, task, link);
}

static void depend_on_some_creator(struct tasks *tasks, struct built_row *row)
{
	struct builder *builder = tasks->builder;
	const struct trace_task *process = &builder->trace->tasks[row->task];
	struct built_row **creator = &tasks->summarised[row->task].creator;
	/* A thread that runs no task comes first: it is a loop's producer. */
	for (uint32_t i = process->first_row; i < process->first_row + process->rows; i++) {
		if (*creator && !(*creator)->waits && !tasks->running[(*creator)->index])
			break;
		if (!builder->rows[i].waits && builder->graph->places.items[builder->rows[i].place].in_team &&
		    (!*creator || (*creator)->waits || !tasks->running[i]))
			*creator = &builder->rows[i];
	}
	if (!*creator || (*creator)->waits)
		return;
	builder_advance(builder, *creator, row->now);
	uint32_t created = builder_mark(builder, *creator, 0);
	builder_depend(builder, row, created, WAIT_TASK);
	builder_release(builder, created);
}

uint32_t tasks_begin(struct tasks *tasks, struct built_row *row, struct graph_code code)
{
	struct builder *builder = tasks->builder;
	uint32_t outer = tasks->running[row->index], id = linked_task(row);
	struct built_task *task = map_find(&tasks->tasks, row->task, id);
	const struct task_loop *loop = &tasks->loops[row->task];
	if (!task && id && loop->creator) {
		task = map_add(&tasks->tasks, row->task, id);
		task->place = loop->place;
		task->created = builder_hold(builder, loop->start);
		task->outer_group = builder_hold(builder, loop->group);
	}
	uint32_t waited_at = row->waits || !row->slack.time ? row->place : row->slack.place;
	if (task && builder->points.items[task->created].row != row->index)
		builder_depend(builder, row, task->created, WAIT_TASK);
	if (!id && row->waits)
		depend_on_some_creator(tasks, row);
	for (size_t i = 0; task && i < task->ties.count; i++)
		if (!task->ties.items[i].is_at_end)
			builder_depend(builder, row, task->ties.items[i].point, WAIT_TASK);
	builder_end_wait(builder, row, waited_at);

	uint32_t around = task && task->created ? task->place
	                  : row->waits          ? builder->graph->places.items[row->place].parent
	                                        : row->place;
	row->place = places_child(&builder->places, around, code);
	row->waits = false;
	tasks->running[row->index] = id ? id : ~row->index;
	return outer;
}

void tasks_end(struct tasks *tasks, struct built_row *row, uint32_t outer)
{
	struct builder *builder = tasks->builder;
	struct built_task *task = running_task(tasks, row);
	uint32_t *ends = &tasks->summarised[row->task].ends;
	if (!task->created)
		builder_arrive(builder, row, *ends ? *ends : (*ends = builder_open(builder, row, 0)), 0);
	builder_arrive(builder, row, task->siblings, OP_DEPEND);
	builder_arrive(builder, row, task->outer_group, 0);
	ARRAY_EACH (tied, task->ties) {
		if (tied->is_at_end)
			builder_arrive(builder, row, tied->point, OP_DEPEND);
		builder_release(builder, tied->point);
	}
	forget_items(tasks, task);
	uint32_t points[] = {task->created, task->siblings, task->outer_group, task->group, task->children};
	for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
		builder_release(builder, points[i]);
	if (task->ties.items)
		allocator_free(&builder->model->pool, task->ties.items);
	if (task->addresses.items)
		allocator_free(&builder->model->pool, task->addresses.items);
	map_remove(&tasks->tasks, task->key.major, task->key.minor);
	tasks->running[row->index] = outer;
}

uint32_t tasks_enter_wait(struct tasks *tasks, struct built_row *row)
{
	const struct built_task *task = running_task(tasks, row);
	builder_end_slack(tasks->builder, row);
	row->waits = true;
	ARRAY_EACH (link, row->links) {
		const struct task_item *item =
			is_dependence(link) ? map_find(&tasks->items, task->children, (uint64_t)link->value) : NULL;
		if (item)
			return builder_hold(tasks->builder, link->type == TYPE_OMP_DEPEND_OUT && item->readers
			                                            ? item->readers
			                                            : item->writer);
	}
	return row->links.count ? NO_POINT : builder_hold(tasks->builder, task->children);
}

static void end_wait(struct tasks *tasks, struct built_row *row, uint32_t awaited, uint32_t place)
{
	struct builder *builder = tasks->builder;
	uint32_t ends = tasks->summarised[row->task].ends;
	builder_flush(builder, row);
	builder_depend(builder, row, awaited, WAIT_TASK);
	if (builder_time(builder, ends) > row->written)
		builder_depend(builder, row, ends, WAIT_TASK);
	builder_end_wait(builder, row, place);
}

void tasks_leave_wait(struct tasks *tasks, struct built_row *row, uint32_t awaited)
{
	end_wait(tasks, row, awaited, row->place);
	if (awaited == running_task(tasks, row)->children)
		tasks_forget_children(tasks, row);
	builder_release(tasks->builder, awaited);
}

uint32_t tasks_enter_group(struct tasks *tasks, struct built_row *row)
{
	struct built_task *task = running_task(tasks, row);
	uint32_t outer = task->group;
	task->group = builder_open(tasks->builder, row, 0);
	return outer;
}

static void replace_loop(struct tasks *tasks, const struct built_row *row, struct task_loop loop)
{
	builder_release(tasks->builder, tasks->loops[row->task].start);
	builder_release(tasks->builder, tasks->loops[row->task].group);
	tasks->loops[row->task] = loop;
}

uint32_t tasks_enter_loop(struct tasks *tasks, struct built_row *row)
{
	uint32_t outer = tasks_enter_group(tasks, row);
	replace_loop(tasks, row,
	             (struct task_loop){row, row->place, builder_mark(tasks->builder, row, 0),
	                                builder_hold(tasks->builder, running_task(tasks, row)->group)});
	return outer;
}

void tasks_leave_group(struct tasks *tasks, struct built_row *row, uint32_t outer)
{
	struct built_task *task = running_task(tasks, row);
	end_wait(tasks, row, task->group, row->slack.time ? row->slack.place : row->place);
	builder_replace(tasks->builder, &task->group, outer);
}

void tasks_forget_children(struct tasks *tasks, struct built_row *row)
{
	if (tasks->loops[row->task].creator == row && !tasks->running[row->index])
		replace_loop(tasks, row, (struct task_loop){0});
	if (tasks->items.count)
		forget_items(tasks, running_task(tasks, row));
}
