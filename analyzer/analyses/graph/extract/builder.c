#include "analyzer/analyses/graph/extract/builder.h"

#include "analyzer/analyses/graph/op_packing.h"
#include "tools-common/intern.h"

/* After its cause, a wait may go on for this part of its length, and for a transfer at 1 GB/s. */
enum { REST_DIVISOR = 4, SLOW_NS_PER_BYTE = 1 };

static struct op_list empty_ops(void)
{
	return (struct op_list){
		.scratch = {OP_PAGE_WORDS * sizeof(uint64_t), .writes_behind = true, .packing = &op_packing}};
}

void builder_start(struct builder *builder, struct model *model, struct graph *graph)
{
	const struct trace *trace = model->trace;
	*graph = (struct graph){trace, trace_span(trace), .ops = empty_ops()};
	*builder = (struct builder){graph, trace, model, places_new(graph, &model->pool),
	                            .rows = model_alloc(model, trace->row_count * sizeof *builder->rows)};
	builder->samples = samples_new(graph, &model->pool);
	*GRAPH_ADD(&model->pool, builder->points) = (struct point){0};
	for (uint32_t i = 0; i < trace->row_count; i++)
		builder->rows[i] = (struct built_row){&model->rows[i], i, trace->rows[i].task, graph->span.from,
		                                      .now = graph->span.from};
}

void builder_withhold(struct builder *builder, const char *format, ...)
{
	if (builder->graph->withheld)
		return;
	va_list values;
	va_start(values, format);
	g_autofree char *reason = g_strdup_vprintf(format, values);
	va_end(values);
	builder->graph->withheld = intern_text(reason);
}

/* `count` is rounded up to whole pages until the graph is finished. */
void builder_turn_page(struct builder *builder)
{
	struct op_list *ops = &builder->graph->ops;
	builder->next_op = scratch_page(&ops->scratch, builder->graph->withheld ? 0 : ops_pages(ops));
	builder->page_end = builder->next_op + OP_PAGE_WORDS;
	ops->count += OP_PAGE_WORDS;
}

static void close_ops(struct builder *builder)
{
	builder->graph->ops.count -= (uint64_t)(builder->page_end - builder->next_op);
	builder->next_op = builder->page_end = NULL;
	scratch_settle(&builder->graph->ops.scratch);
}

/* Writes the operations anew, with each stretch of work in its parts. */
static void divide_work(struct builder *builder)
{
	struct op_list *ops = &builder->graph->ops, undivided = *ops;
	*ops = empty_ops();
	ops->last_row = undivided.last_row;
	struct op_page page[1];
	struct place_time parts[SAMPLES_MOST_PARTS];
	uint32_t row = 0;
	for (uint64_t number = 0; ops_read(&undivided, number, page); number++)
		for (const uint64_t *op = page->begin; op < page->end; op++) {
			row ^= op_kind(*op) == OP_ROW ? op_subject(*op) : 0;
			*parts = (struct place_time){op_subject(*op), op_amount(*op)};
			size_t count =
				op_kind(*op) == OP_WORK ? samples_divide(&builder->samples, row, *parts, parts) : 1;
			for (size_t i = 0; i < count; i++)
				builder_put(builder, op_kind(*op), parts[i].place, parts[i].time);
		}
	scratch_clear(&undivided.scratch);
	close_ops(builder);
}

void builder_finish(struct builder *builder)
{
	struct graph *graph = builder->graph;
	graph->ends = g_new(uint64_t, builder->trace->row_count);
	for (uint32_t i = 0; i < builder->trace->row_count; i++)
		graph->ends[i] = builder->rows[i].written;
	graph->points = (uint32_t)builder->points.count;
	close_ops(builder);
	if (builder->samples.shares.count && !graph->withheld) {
		samples_finish(&builder->samples);
		divide_work(builder);
	}
}

static inline void write_time(struct builder *builder, struct built_row *row, enum op_kind kind, struct place_time work)
{
	row->written += work.time;
	for (; G_UNLIKELY(work.time > OP_MAX_AMOUNT); work.time -= OP_MAX_AMOUNT, kind = OP_WORK)
		builder_write(builder, row, kind, work.place, OP_MAX_AMOUNT);
	builder_write(builder, row, kind, work.place, work.time);
}

void builder_write_work(struct builder *builder, struct built_row *row)
{
	const struct place_time *end = row->work + row->work_count;
	for (const struct place_time *work = row->work; G_UNLIKELY(row->samples.list.count) && work < end; work++)
		samples_pool(&builder->samples, row->index, &row->samples, *work);
	for (const struct place_time *work = row->work; work < end; work++)
		write_time(builder, row, OP_WORK, *work);
	row->work_count = 0;
}

void builder_add_sample(struct builder *builder, struct built_row *row, struct place_sample sample)
{
	samples_add(&builder->samples, row->index, &row->samples, sample);
	if (row->samples.list.count == SAMPLES_MOST_PENDING) {
		builder_flush(builder, row);
		row->samples.list.count = 0;
	}
}

uint32_t builder_place_before(struct builder *builder, uint32_t next_place)
{
	struct graph_code code = *places_code(&builder->places, next_place);
	code.kind = CODE_BEFORE;
	uint32_t place = places_child(&builder->places, 0, code);
	return builder->graph->places.items[next_place].before = place;
}

void builder_name_team_work(struct builder *builder, struct built_row *row, struct graph_code barrier)
{
	struct place_time *work = row->work;
	while (work < row->work + row->work_count && work->place != row->place)
		work++;
	if (work == row->work + row->work_count)
		return;
	barrier.kind = CODE_BEFORE;
	work->place = places_child(&builder->places, row->place, barrier);
	ARRAY_EACH (sample, row->samples.list)
		if (sample->around == row->place)
			*sample = (struct place_sample){
				work->place, places_copy_sampled(&builder->places, work->place, sample->place),
				sample->weight, false};
}

static enum code_kind kind_of_state(uint32_t state)
{
	switch (state) {
	case STATE_IDLE:
	case STATE_NOT_CREATED:
	case STATE_DISABLED:
		return CODE_TRACER;
	case STATE_WAIT:
	case STATE_PROBE:
		return CODE_MPI;
	case STATE_IO:
		return CODE_IO;
	case STATE_ALLOCATING:
	case STATE_FREEING:
		return CODE_MEMORY;
	default:
		return CODE_RUNTIME;
	}
}

static void count_state(struct builder *builder, struct built_row *row, uint32_t state, uint64_t time)
{
	struct place_time spent = {row->place, time};
	enum code_kind kind = kind_of_state(state), around = builder->graph->places.items[row->place].kind;
	if (state == STATE_RUNNING || around == CODE_KERNEL || around == CODE_TRACER) {
		builder_add_work(builder, row, spent);
		return;
	}
	spent.place =
		places_child(&builder->places, row->place,
	                     (struct graph_code){.kind = kind, .value = kind == CODE_TRACER ? STATE_IDLE : state});
	if (code_is_own_work(kind)) {
		builder_add_work(builder, row, spent);
		return;
	}
	if (row->slack.place != spent.place)
		builder_end_slack(builder, row);
	row->slack = (struct place_time){spent.place, row->slack.time + time};
}

void builder_count(struct builder *builder, struct built_row *row, uint64_t time)
{
	uint64_t end = CLAMP(row->model->state.end, row->now, time);
	if (end > row->now)
		count_state(builder, row, row->model->state.state, end - row->now);
	if (time > end)
		count_state(builder, row, STATE_IDLE, time - end);
}

static inline uint32_t new_point(struct builder *builder, struct built_row *row, enum op_kind kind, unsigned flags)
{
	uint32_t index = builder->free_point;
	if (G_LIKELY(index)) {
		builder->free_point = builder->points.items[index].references;
	} else if (builder->points.count < OP_SUBJECTS) {
		index = (uint32_t)(GRAPH_ADD(&builder->model->pool, builder->points) - builder->points.items);
	} else {
		builder_withhold(builder, "over a million messages, requests and collectives are pending at once");
		return NO_POINT;
	}
	builder->points.items[index] = (struct point){kind == OP_MARK ? row->written : 0, row->index, 1};
	builder_write(builder, row, kind, index, flags);
	return index;
}

static inline void prepare_arrival(struct builder *builder, struct built_row *row)
{
	if (!row->waits)
		builder_end_slack(builder, row);
	builder_flush(builder, row);
}

uint32_t builder_mark(struct builder *builder, struct built_row *row, unsigned flags)
{
	prepare_arrival(builder, row);
	return new_point(builder, row, OP_MARK, flags);
}

uint32_t builder_open(struct builder *builder, struct built_row *row, unsigned flags)
{
	return new_point(builder, row, OP_OPEN, flags);
}

void builder_arrive(struct builder *builder, struct built_row *row, uint32_t index, unsigned flags)
{
	if (!index)
		return;
	prepare_arrival(builder, row);
	builder_write(builder, row, OP_ARRIVE, index, flags);
	struct point *point = &builder->points.items[index];
	if (row->written >= point->time)
		*point = (struct point){row->written, row->index, point->references};
}

void builder_make_last(struct builder *builder, uint64_t position)
{
	struct op_list *ops = &builder->graph->ops;
	if (builder->graph->withheld)
		return;
	uint64_t *page = scratch_page(&ops->scratch, position / OP_PAGE_WORDS);
	page[position % OP_PAGE_WORDS] |= op_make(0, 0, OP_LAST);

	/* The two pages may share a frame, so the last one may have moved. */
	ptrdiff_t room = builder->page_end - builder->next_op;
	builder->page_end = (uint64_t *)scratch_page(&ops->scratch, ops_pages(ops) - 1) + OP_PAGE_WORDS;
	builder->next_op = builder->page_end - room;
}

void builder_add_edge(struct builder *builder, struct built_row *row, uint32_t index, uint64_t edge)
{
	const struct point *point = &builder->points.items[index];
	uint64_t op = op_make(OP_EDGE, index, edge);
	bool is_real = op_edge_flags(op) & OP_REAL;
	if (!index || (is_real && point->time > row->now))
		return;
	builder_flush(builder, row);
	builder_write(builder, row, OP_EDGE, index, edge);
	builder->has_edges |= is_real;
	if (is_real && point->time > builder->ready.time) {
		builder->ready = *point;
		builder->ready_kind = op_wait_kind(op);
	}
}

bool builder_explains(const struct builder *builder, const struct built_row *row, uint64_t time, uint64_t bytes)
{
	uint64_t ready = builder_ready(builder, row);
	return time >= ready + EVIDENT_WAIT_NS && time <= row->now &&
	       row->now - time <= (time - ready) / REST_DIVISOR + bytes * SLOW_NS_PER_BYTE;
}

void builder_end_wait_at(struct builder *builder, struct built_row *row, uint32_t place, uint64_t time)
{
	for (uint64_t blocked; row->written < builder->ready.time; row->written += blocked) {
		blocked = MIN(builder->ready.time - row->written, OP_MAX_BLOCKED);
		builder_write(builder, row, OP_BLOCKED, builder->ready.row, blocked << 4 | builder->ready_kind);
	}
	write_time(builder, row, OP_WAIT, (struct place_time){place, time - row->written});
	builder->has_edges = false;
	builder->ready.time = 0;
}

void builder_end_wait(struct builder *builder, struct built_row *row, uint32_t place)
{
	row->slack.time = 0;
	if (builder->has_edges) {
		builder_end_wait_at(builder, row, place, row->now);
		return;
	}
	uint64_t counted = row->written + row->unnamed;
	for (uint32_t i = 0; i < row->work_count; i++)
		counted += row->work[i].time;
	if (row->now > counted)
		builder_add_work(builder, row, (struct place_time){place, row->now - counted});
}
