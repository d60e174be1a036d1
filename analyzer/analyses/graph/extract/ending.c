#include "analyzer/analyses/graph/extract/ending.h"

#include "base/units.h"

/* The part of the run that a rank may spend receiving messages that the trace does not show. */
enum { UNEXPLAINED_DIVISOR = 20 };

static void check_trace(struct builder *builder, const struct mpi_calls *mpi)
{
	const struct trace *trace = builder->trace;
	if (trace->damage->len)
		builder_withhold(builder, "the trace is damaged");
	if (trace_has_note(trace, TRACE_EXCERPT_NOTE "filtered"))
		builder_withhold(builder, "the trace has been filtered");
	for (guint i = 0; i < trace->notes->len; i++)
		if (g_str_has_suffix(trace->notes->pdata[i], PARAVER_CHOSEN_NOTE))
			builder_withhold(builder, "the trace has only some of the ranks");
	if (groups_are_misnumbered(&mpi->groups))
		builder_withhold(builder, "the ranks' collective calls do not line up, as when some use a PMPI_ name");
	for (const struct built_row *row = builder->rows; row < builder->rows + trace->row_count; row++) {
		uint64_t unexplained = mpi->rows[row->index].unexplained;
		if (!trace->rows[row->index].thread && !row->model->seen_until && !builder->graph->span.from)
			builder_withhold(builder, "rank %u has no records", row->task);
		if (unexplained > graph_runtime(builder->graph) / UNEXPLAINED_DIVISOR)
			builder_withhold(builder, "rank %u waits %s for partners that the trace does not show",
			                 row->task, units_time(unexplained).text);
	}
}

static bool is_idle(const struct builder *builder, uint32_t place)
{
	return builder->graph->places.items[place].kind == CODE_TRACER;
}

/* A wait that the window cuts is for some row that still works. */
static void close_rows(struct builder *builder, const struct mpi_calls *mpi)
{
	const struct trace *trace = builder->trace;
	struct built_row *end = builder->rows + trace->row_count;
	uint32_t workers = builder_open(builder, builder->rows, 0);
	for (struct built_row *row = builder->rows; row < end; row++) {
		builder_advance(builder, row, builder->graph->span.to);
		if (row->waits)
			continue;
		if (is_idle(builder, row->slack.place))
			row->slack.time = 0;
		builder_end_slack(builder, row);
		builder_flush(builder, row);
		if (!trace->rows[row->index].thread)
			builder_write(builder, row, OP_PHASE, PHASE_RANKS, 0);
		if (!trace->rows[row->index].thread || builder->graph->places.items[row->place].in_team ||
		    trace->rows[row->index].device)
			builder_arrive(builder, row, workers, 0);
	}
	for (struct built_row *row = builder->rows; row < end; row++) {
		if (!row->waits)
			continue;
		bool in_mpi = mpi->messages.rows[row->index].in_call;
		builder_flush(builder, row);
		if (builder_time(builder, workers) > row->written)
			builder_depend(builder, row, workers, in_mpi ? WAIT_COLLECTIVE : WAIT_BARRIER);
		builder_end_wait(builder, row, in_mpi ? mpi->rows[row->index].place : row->place);
		builder_flush(builder, row);
	}
}

void ending_close(struct builder *builder, const struct mpi_calls *mpi)
{
	struct graph *graph = builder->graph;
	const struct trace *trace = builder->trace;
	graph->span = trace_span(trace);
	check_trace(builder, mpi);
	close_rows(builder, mpi);
	messages_finish(&mpi->messages);
	groups_finish(&mpi->groups);

	struct built_row *last = builder->rows;
	for (const struct trace_task *task = trace->tasks; task < trace->tasks + trace->task_count; task++)
		if (!trace_row_is_monitor(&trace->rows[task->first_row]) &&
		    builder->rows[task->first_row].written > last->written)
			last = &builder->rows[task->first_row];
	builder_end_wait(builder, last, places_child(&builder->places, 0, (struct graph_code){.kind = CODE_TRACER}));
	builder_flush(builder, last);

	graph->ending_row = last->index;
	builder_finish(builder);
}
