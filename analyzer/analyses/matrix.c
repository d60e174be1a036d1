#include "analyzer/analyses/matrix.h"

#include "events/values.h"

enum { LARGEST_SQUARE = 16 };

static void add_message(void *context, const struct trace_record *record)
{
	struct matrix *matrix = context;
	const struct trace_row *sender = &matrix->trace->rows[record->row],
			       *receiver = &matrix->trace->rows[record->message->receiver];
	if (!sender->device && !receiver->device)
		pair_totals_add(&matrix->pairs, sender->task / matrix->group, receiver->task / matrix->group, 1,
		                (uint64_t)MAX(record->message->size, 0));
}

static enum model_interest follow(G_GNUC_UNUSED void *matrix, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	return type == TYPE_MPI_ONE_SIDED || type == TYPE_MPI_RMA_SIZE || type == TYPE_MPI_PEER ? FOLLOW_EVENTS
	                                                                                        : FOLLOW_NOTHING;
}

/* An access counts as a message in each direction in which its data go. */
static void add_access(struct matrix *matrix, uint32_t origin, int64_t peer)
{
	const struct trace_application *application =
		&matrix->trace->applications[matrix->trace->tasks[origin].application - 1];
	if (peer < 1 || peer > application->tasks)
		return;
	uint32_t from = origin / matrix->group, to = (application->first_task + (uint32_t)peer - 1) / matrix->group;
	int64_t call = matrix->access.call;
	bool only_gets = call == MPI_VALUE_GET || call == MPI_VALUE_RGET;
	if (!only_gets)
		pair_totals_add(&matrix->pairs, from, to, 1, matrix->access.bytes);
	if (only_gets || call == MPI_VALUE_GET_ACCUMULATE || call == MPI_VALUE_RGET_ACCUMULATE ||
	    call == MPI_VALUE_FETCH_AND_OP || call == MPI_VALUE_COMPARE_AND_SWAP)
		pair_totals_add(&matrix->pairs, to, from, 1, matrix->access.bytes);
}

/* An access's entry, size and target follow each other on one line. */
static void take_event(void *context, const struct model_row *row, const struct trace_record *event)
{
	struct matrix *matrix = context;
	if (event->type == TYPE_MPI_ONE_SIDED)
		matrix->access.call = event->value;
	else if (event->type == TYPE_MPI_RMA_SIZE)
		matrix->access.bytes = (uint64_t)MAX(event->value, 0);
	else if (matrix->access.row == row)
		add_access(matrix, matrix->trace->rows[row->index].task, event->value);
	matrix->access.row = event->type == TYPE_MPI_RMA_SIZE ? row : NULL;
}

struct matrix *matrix_attach(struct model *model, uint32_t group)
{
	struct matrix *matrix = model_alloc(model, sizeof *matrix);
	*matrix = (struct matrix){model->trace, group, .pairs = PAIR_TOTALS_EMPTY};
	matrix->pairs.allocator = &model->pool;
	model_add_visitor(
		model, (struct model_visitor){matrix, .interest = follow, .event = take_event, .message = add_message});
	return matrix;
}

struct table matrix_pairs(struct matrix *matrix)
{
	static const struct column columns[] = {{"sender", "Sender", UNIT_NONE},
	                                        {"receiver", "Receiver", UNIT_NONE},
	                                        {"messages", "Messages", UNIT_NONE},
	                                        {"bytes", "Bytes", UNIT_SIZE}};
	struct table table = TABLE_OF(columns);
	pair_totals_sort(&matrix->pairs);
	MAP_EACH (const struct pair_total, pair, &matrix->pairs) {
		table_count(&table, pair->key.major + 1);
		table_count(&table, pair->key.minor + 1);
		table_count(&table, pair->count);
		table_count(&table, pair->amount);
	}
	return table;
}

void matrix_write_square(const struct matrix *matrix, FILE *file)
{
	uint32_t tasks = matrix->trace->task_count;
	if (tasks > LARGEST_SQUARE)
		return;
	uint64_t bytes[LARGEST_SQUARE][LARGEST_SQUARE] = {{0}};
	MAP_EACH (const struct pair_total, pair, &matrix->pairs)
		bytes[pair->key.major][pair->key.minor] = pair->amount;

	char headings[LARGEST_SQUARE][16];
	struct column columns[1 + LARGEST_SQUARE] = {{.heading = "From task"}};
	for (uint32_t task = 0; task < tasks; task++) {
		g_snprintf(headings[task], sizeof *headings, "To %u", task + 1);
		columns[1 + task] = (struct column){.heading = headings[task], .unit = UNIT_SIZE};
	}
	struct table table = {.columns = columns, .width = 1 + tasks};
	for (uint32_t sender = 0; sender < tasks; sender++) {
		table_count(&table, sender + 1);
		for (uint32_t receiver = 0; receiver < tasks; receiver++)
			table_count(&table, bytes[sender][receiver]);
	}
	fputc('\n', file);
	table_write(&table, FORMAT_TEXT, file);
	table_clear(&table);
}
