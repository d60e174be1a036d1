#include "analyzer/analyses/cfg/cursor.h"

#include <math.h>

struct thread_cursor {
	struct cfg_cursor cursor;
	double (*apply)(struct cfg_step *step);
	struct cfg_step step;
	double unit;
	uint64_t span_end;
	struct mark_reader marks, sizes; /* the second has no store unless the function needs it */
	struct cfg_mark mark, size;      /* the next of each */
};

struct compose_cursor {
	struct cfg_cursor cursor, *inner;
	double (*apply)(struct cfg_step *step);
	struct cfg_step step;
	double unit;
};

struct derived_cursor {
	struct cfg_cursor cursor, *operands[2];
	const struct cfg_window *window;
	double kept;
};

/* The value of the thread that is on a CPU, or 0. */
struct cpu_cursor {
	struct cfg_cursor cursor, *active;
	struct cfg_input input;
	const struct cfg_window *window;
	GHashTable *threads; /* the cursors of the rows that it has had, by their number from 1 */
	struct mark_reader marks;
	struct cfg_mark mark; /* the next */
};

/* A tree over an object's parts, so that a step takes logarithmic time and no sum gathers rounding errors. Node 1 is the
 * root, node i has the children 2i and 2i + 1, and part k is node `count` + k. */
struct level_cursor {
	struct cfg_cursor cursor, **parts;
	const struct cfg_operation *function;
	uint32_t count;
	double chosen_part;
	struct level_node {
		uint64_t end;
		double value;
		uint32_t part; /* the first whose interval has that end */
	} nodes[];
};

void cursor_free(struct cfg_cursor *cursor)
{
	cursor->clear(cursor);
	g_free(cursor);
}

/* A logical receive at the very time of an event counts for neither of its intervals. */
static double sum_sizes(struct thread_cursor *thread)
{
	double bytes = 0;
	for (; thread->size.time < thread->cursor.end; thread->size = marks_next(&thread->sizes))
		bytes += thread->size.value < 0 && thread->size.time == thread->cursor.begin ? 0
		                                                                             : fabs(thread->size.value);
	return bytes;
}

static void find_thread_value(struct thread_cursor *thread)
{
	struct cfg_cursor *cursor = &thread->cursor;
	struct cfg_step *step = &thread->step;
	thread->mark = marks_next(&thread->marks);
	cursor->end = cursor->begin < thread->span_end || thread->mark.time == thread->span_end
	                      ? MIN(thread->mark.time, thread->span_end)
	                      : UINT64_MAX;
	step->next = thread->mark.value;
	step->has_end = thread->mark.time != UINT64_MAX;
	step->length = (double)(int64_t)(cursor->end - cursor->begin) / thread->unit;
	if (thread->sizes.store)
		step->bytes = sum_sizes(thread);
	cursor->value = step->previous = thread->apply(step);
}

static void advance_thread(struct cfg_cursor *cursor)
{
	struct thread_cursor *thread = (struct thread_cursor *)cursor;
	cursor->begin = cursor->end;
	thread->step.value = thread->mark.value;
	thread->step.has_begin = true;
	find_thread_value(thread);
}

static void clear_thread(struct cfg_cursor *cursor)
{
	g_free(((struct thread_cursor *)cursor)->marks.buffer.items);
	g_free(((struct thread_cursor *)cursor)->sizes.buffer.items);
}

static struct cfg_cursor *new_thread(const struct cfg_input *input, const struct cfg_window *window, uint32_t row)
{
	struct time_window span = trace_span(input->trace);
	struct thread_cursor *thread = g_new(struct thread_cursor, 1);
	*thread = (struct thread_cursor){{span.from, .advance = advance_thread, clear_thread},
	                                 window->thread.function->apply,
	                                 {.parameters = window->thread.parameters},
	                                 window->unit,
	                                 span.to,
	                                 .marks = marks_open(input->marks, window, row, false)};
	if (window->thread.function->marks == MARK_EVENT_BYTES) {
		thread->sizes = marks_open(input->marks, window, row, true);
		thread->size = marks_next(&thread->sizes);
	}
	find_thread_value(thread);
	if (window->thread.function->marks == MARK_STATE && thread->cursor.end == span.from)
		advance_thread(&thread->cursor);
	return &thread->cursor;
}

static void find_composed_value(struct compose_cursor *compose)
{
	const struct cfg_cursor *inner = compose->inner;
	compose->cursor.begin = inner->begin;
	compose->cursor.end = inner->end;
	compose->step.begin = (double)(int64_t)inner->begin / compose->unit;
	compose->step.length = (double)(int64_t)(inner->end - inner->begin) / compose->unit;
	compose->step.value = inner->value;
	compose->cursor.value = compose->step.previous = compose->apply(&compose->step);
}

static void advance_compose(struct cfg_cursor *cursor)
{
	struct compose_cursor *compose = (struct compose_cursor *)cursor;
	compose->inner->advance(compose->inner);
	find_composed_value(compose);
}

static void clear_compose(struct cfg_cursor *cursor)
{
	cursor_free(((struct compose_cursor *)cursor)->inner);
	g_free(((struct compose_cursor *)cursor)->step.stack.items);
}

static struct cfg_cursor *new_compose(const struct cfg_window *window, const struct cfg_call *call,
                                      struct cfg_cursor *inner)
{
	if (g_str_equal(call->function->name, "As Is"))
		return inner;
	struct compose_cursor *compose = g_new(struct compose_cursor, 1);
	*compose = (struct compose_cursor){{.advance = advance_compose, clear_compose},
	                                   inner,
	                                   call->function->apply,
	                                   {.parameters = call->parameters},
	                                   window->unit};
	find_composed_value(compose);
	return &compose->cursor;
}

static void find_derived_value(struct derived_cursor *derived)
{
	const struct cfg_cursor *first = derived->operands[0], *second = derived->operands[1];
	const struct cfg_window *window = derived->window;
	derived->cursor.begin = MAX(first->begin, second->begin);
	derived->cursor.end = MIN(first->end, second->end);
	derived->cursor.value = window->operation->apply(first->value * window->factors[0],
	                                                 second->value * window->factors[1], &derived->kept);
}

static void advance_derived(struct cfg_cursor *cursor)
{
	struct derived_cursor *derived = (struct derived_cursor *)cursor;
	for (size_t i = 0; i < 2; i++)
		if (derived->operands[i]->end == cursor->end)
			derived->operands[i]->advance(derived->operands[i]);
	find_derived_value(derived);
}

static void clear_derived(struct cfg_cursor *cursor)
{
	for (size_t i = 0; i < 2; i++)
		cursor_free(((struct derived_cursor *)cursor)->operands[i]);
}

static struct cfg_cursor *new_derived(const struct cfg_input *input, const struct cfg_window *window, uint32_t object)
{
	struct derived_cursor *derived = g_new(struct derived_cursor, 1);
	*derived = (struct derived_cursor){{.advance = advance_derived, clear_derived}, .window = window};
	for (size_t i = 0; i < 2; i++)
		derived->operands[i] = cursor_new(input, window->operands[i], window->base_level, object);
	find_derived_value(derived);
	return &derived->cursor;
}

static void join_children(struct level_cursor *level, uint32_t node)
{
	const struct level_node *left = &level->nodes[2 * (size_t)node], *right = left + 1;
	level->nodes[node] =
		right->end < left->end || (right->end == left->end && right->part < left->part) ? *right : *left;
	level->nodes[node].value = level->function->apply(left->value, right->value, NULL);
}

static void set_leaf(struct level_cursor *level, uint32_t part)
{
	bool counts = level->function->choice != ONE_PART || part + 1 == level->chosen_part;
	level->nodes[level->count + part] =
		(struct level_node){level->parts[part]->end, counts ? level->parts[part]->value : 0, part};
}

/* Skips the parts' intervals that have no length. */
static void advance_level(struct cfg_cursor *cursor)
{
	struct level_cursor *level = (struct level_cursor *)cursor;
	const struct level_node *root = &level->nodes[1];
	uint32_t changed = root->end == cursor->end ? root->part : 0;
	for (cursor->begin = cursor->end; root->end == cursor->begin;) {
		uint32_t part = root->part;
		level->parts[part]->advance(level->parts[part]);
		set_leaf(level, part);
		for (uint32_t node = (level->count + part) / 2; node; node /= 2)
			join_children(level, node);
	}
	cursor->end = root->end;
	cursor->value = level->function->choice == CHANGED_PART       ? level->parts[changed]->value
	                : level->function->choice == AVERAGE_OF_PARTS ? root->value / level->count
	                                                              : root->value;
}

static void clear_level(struct cfg_cursor *cursor)
{
	struct level_cursor *level = (struct level_cursor *)cursor;
	for (uint32_t i = 0; i < level->count; i++)
		cursor_free(level->parts[i]);
	g_free(level->parts);
}

static struct cfg_cursor *new_at_level(const struct cfg_input *input, const struct cfg_window *window,
                                       enum cfg_level at, uint32_t object);

static struct cfg_cursor *new_level(const struct cfg_input *input, const struct cfg_window *window, enum cfg_level at,
                                    uint32_t object)
{
	const struct trace *trace = input->trace;
	struct row_range parts = cfg_object_parts(trace, at, object);
	uint32_t count = parts.count;
	struct level_cursor *level = g_malloc0(sizeof *level + 2 * sizeof *level->nodes * count);
	*level = (struct level_cursor){{.end = trace_span(trace).from, .advance = advance_level, clear_level},
	                               g_new(struct cfg_cursor *, count),
	                               window->level_functions[at],
	                               count,
	                               window->chosen_part};
	for (uint32_t part = 0; part < count; part++) {
		level->parts[part] = new_at_level(input, window, at - 1, parts.first + part);
		set_leaf(level, part);
	}
	for (uint32_t node = count; node-- > 1;)
		join_children(level, node);
	advance_level(&level->cursor);
	return &level->cursor;
}

static struct cfg_cursor *thread_on(struct cpu_cursor *cpu, uint32_t number)
{
	struct cfg_cursor *thread = g_hash_table_lookup(cpu->threads, GUINT_TO_POINTER(number));
	if (!thread && number) {
		thread = new_at_level(&cpu->input, cpu->window, LEVEL_THREAD, number - 1);
		g_hash_table_insert(cpu->threads, GUINT_TO_POINTER(number), thread);
	}
	return thread;
}

static void advance_cpu(struct cfg_cursor *cursor)
{
	struct cpu_cursor *cpu = (struct cpu_cursor *)cursor;
	uint64_t span_end = trace_span(cpu->input.trace).to;
	for (cursor->begin = cursor->end; cpu->mark.time <= cursor->begin; cpu->mark = marks_next(&cpu->marks))
		cpu->active = thread_on(cpu, (uint32_t)cpu->mark.value);
	while (cpu->active && cpu->active->end <= cursor->begin)
		cpu->active->advance(cpu->active);
	cursor->end =
		cursor->begin >= span_end ? UINT64_MAX : MIN(cpu->mark.time, cpu->active ? cpu->active->end : span_end);
	const struct cfg_call *call = &cpu->window->cpu;
	cursor->value =
		cpu->active ? call->function->apply(&(struct cfg_step){call->parameters, .value = cpu->active->value})
			    : 0;
}

static void clear_cpu(struct cfg_cursor *cursor)
{
	g_hash_table_unref(((struct cpu_cursor *)cursor)->threads);
	g_free(((struct cpu_cursor *)cursor)->marks.buffer.items);
}

static struct cfg_cursor *new_cpu(const struct cfg_input *input, const struct cfg_window *window, uint32_t number)
{
	struct cpu_cursor *cpu = g_new(struct cpu_cursor, 1);
	*cpu = (struct cpu_cursor){{.end = trace_span(input->trace).from, .advance = advance_cpu, clear_cpu},
	                           .input = *input,
	                           window,
	                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cursor_free),
	                           marks_open_cpu(input->marks, number)};
	cpu->mark = marks_next(&cpu->marks);
	advance_cpu(&cpu->cursor);
	return &cpu->cursor;
}

static struct cfg_cursor *new_at_level(const struct cfg_input *input, const struct cfg_window *window,
                                       enum cfg_level at, uint32_t object)
{
	if (at != window->base_level)
		return new_compose(
			window, &window->composes[at],
			(at == LEVEL_CPU ? new_cpu(input, window, object) : new_level(input, window, at, object)));
	return new_compose(window, &window->composes[at],
	                   window->operation ? new_derived(input, window, object) : new_thread(input, window, object));
}

struct cfg_cursor *cursor_new(const struct cfg_input *input, const struct cfg_window *window, enum cfg_level level,
                              uint32_t object)
{
	struct cfg_cursor *cursor =
		new_at_level(input, window, window->level, cfg_holder(input->trace, level, object, window->level));
	return new_compose(window, &window->composes[LEVEL_COUNT + 1],
	                   new_compose(window, &window->composes[LEVEL_COUNT], cursor));
}
