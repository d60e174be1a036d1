/* traceprv check: the rules of the format, applied to the records in the file's own order.
 * It does not use the model, which forgives the very faults that this must find. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/analyses/pair_totals.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/parser.h"
#include "analyzer/read/reader.h"
#include "analyzer/read/trace_file.h"
#include "base/text.h"

enum { RECENT_TYPES = 61, MAX_BREACHES = 1000 };

struct rule_breach {
	char *rule;
	uint64_t first_line, count;
};

struct row_check {
	uint64_t state_end, mpi_entry_line;
	bool has_run;
};

struct trace_check {
	const struct trace *trace;
	struct row_check *rows;
	struct map open; /* by row and type: the depth as the count, and the line of the outermost entry */
	GPtrArray *breaches;
	GHashTable *breach_of_rule, *types;
	uint32_t recent_types[RECENT_TYPES];
	uint64_t line, latest, reach;
	int64_t applications;
};

static void breach_at(struct trace_check *check, uint64_t line, const char *rule)
{
	struct rule_breach *breach = g_hash_table_lookup(check->breach_of_rule, rule);
	if (!breach) {
		breach = g_new(struct rule_breach, 1);
		*breach = (struct rule_breach){g_strdup(rule), line, 0};
		g_hash_table_insert(check->breach_of_rule, breach->rule, breach);
		g_ptr_array_add(check->breaches, breach);
	}
	breach->count++;
}

static void breach(struct trace_check *check, const char *rule)
{
	breach_at(check, check->line, rule);
}

static void breach_of_type(struct trace_check *check, uint64_t line, uint32_t type, const char *rule)
{
	g_autofree char *text = check->breaches->len < MAX_BREACHES ? g_strdup_printf("type %u %s", type, rule)
	                                                            : g_strdup_printf("a further type %s", rule);
	breach_at(check, line, text);
}

static void check_label(struct trace_check *check, uint32_t type)
{
	check->recent_types[type % RECENT_TYPES] = type;
	if (!check->trace->has_pcf || !g_hash_table_add(check->types, GUINT_TO_POINTER(type)))
		return;
	const char *label = labels_type(check->trace->labels, type), *usual = type_row(type)->label;
	if (!label)
		breach_of_type(check, check->line, type, "has no label in the .pcf");
	else if (usual && strcmp(label, usual) != 0 &&
	         (type_is_mpi_call(type) || type_traits(type).nesting == NESTING_BALANCED))
		breach_of_type(check, check->line, type,
		               "does not have the label by which Paraver's configurations find it");
}

static void check_event(struct trace_check *check, struct row_check *row, const struct trace_record *event)
{
	if (check->recent_types[event->type % RECENT_TYPES] != event->type)
		check_label(check, event->type);

	struct type_traits traits = type_traits(event->type);
	struct pair_total *open;
	if (traits.role == ROLE_MPI_CALL) {
		if (event->value && row->mpi_entry_line)
			breach(check, "an MPI call is entered inside another");
		if (!event->value && !row->mpi_entry_line)
			breach(check, "an MPI call is left but was never entered");
		row->mpi_entry_line = event->value ? check->line : 0;
	} else if (traits.nesting == NESTING_BALANCED && (open = map_get(&check->open, event->row, event->type))) {
		if (event->value && !open->count++)
			open->amount = check->line;
		else if (!event->value && !open->count)
			breach_of_type(check, check->line, event->type, "is left but was never entered");
		else if (!event->value)
			open->count--;
	}
}

static void check_record(struct trace_check *check, const struct trace_record *record, bool starts_line)
{
	struct row_check *row = &check->rows[record->row];
	if (record->time < check->latest)
		breach(check, "a record is out of time order");
	check->latest = record->time;
	if (starts_line && (record->kind == RECORD_STATE ? record->end : record->time) > check->trace->duration)
		breach(check, "a record is beyond the header's duration");

	if (record->kind == RECORD_EVENT) {
		check_event(check, row, record);
	} else if (record->kind == RECORD_STATE) {
		if (record->time < row->state_end)
			breach(check, "a state overlaps an earlier one of its thread");
		if (record->end == record->time)
			breach(check, "a state is empty");
		row->state_end = record->end;
		row->has_run |= record->state == STATE_RUNNING;
	} else if (record->message->physical_receive < record->time) {
		breach(check, "a message is received before it is sent");
	}
}

static bool check_block(void *context, struct record_block *block)
{
	struct trace_check *check = context;
	check->reach = MAX(check->reach, block->reach);
	check->applications += block->applications;
	for (const struct trace_record *record = block->records; record < block->records + block->count; record++) {
		bool starts_line = check->line != block->first_line + record->line;
		check->line = block->first_line + record->line;
		if (record->kind == RECORD_FAULT)
			breach(check, parser_describe_fault(record->fault));
		else
			check_record(check, record, starts_line);
	}
	return true;
}

static void check_preamble(struct trace_check *check)
{
	const struct trace *trace = check->trace;
	if (!trace->has_pcf)
		breach_at(check, 0, "there is no .pcf file");
	if (!trace->has_row)
		breach_at(check, 0, "there is no .row file");
	else if (trace->named_rows != trace->row_count)
		breach_at(check, 0, "the .row file does not list the header's threads");
	if (trace->communicators->len != trace->declared_communicators)
		breach_at(check, 1, "the header's number of communicators is not that of the lines after it");
	if (trace->interrupted_line)
		breach_at(check, trace->interrupted_line,
		          "a comment or blank line comes before a communicator, so Paraver cannot load the trace");
	for (uint32_t i = 0; i < trace->task_count; i++)
		if (trace->node_count && (trace->tasks[i].node < 1 || trace->tasks[i].node > trace->node_count))
			breach_at(check, 1, "a task is on a node that the header does not declare");
	if (trace->row_count > PARAVER_MAX_ROWS)
		breach_at(check, 1, "there are more than the 65535 threads that Paraver holds");
}

static void check_end(struct trace_check *check, const struct file_end *end)
{
	const struct trace *trace = check->trace;
	if (end->error)
		breach_at(check, end->lines + 1, end->error);
	else if (reader_is_truncated(trace, end, check->reach, check->applications))
		breach_at(check, end->lines, "the file is truncated");
	else if (end->unterminated)
		breach_at(check, end->lines, "the last line has no newline, and may be cut off");

	pair_totals_sort(&check->open);
	const struct pair_total *open = check->open.items;
	size_t next = 0;
	for (const struct trace_task *task = trace->tasks; task < trace->tasks + trace->task_count; task++) {
		bool has_run = false;
		for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++) {
			has_run |= check->rows[row].has_run;
			if (check->rows[row].mpi_entry_line)
				breach_at(check, check->rows[row].mpi_entry_line,
				          "an MPI call is still open at the end");
			for (; next < check->open.count && open[next].key.major == row; next++)
				if (open[next].count)
					breach_of_type(check, open[next].amount, (uint32_t)open[next].key.minor,
					               "is still open at the end");
		}
		if (!has_run && !trace->excerpt)
			breach_at(check, 0, "a task is never Running");
	}
}

static void write_breach(FILE *file, const char *path, const struct rule_breach *breach)
{
	text_write_plain(file, path);
	if (breach->first_line)
		fprintf(file, ":%" PRIu64, breach->first_line);
	fprintf(file, ": %s", breach->rule);
	if (breach->count > 1)
		fprintf(file, " (%" PRIu64 " times)", breach->count);
	fputc('\n', file);
}

/* Adds the trace's breaches to the table, and writes them to `text` unless that is NULL. True if there are none. */
static bool check_trace(const char *path, struct table *table, FILE *text)
{
	g_autoptr(Trace) trace = trace_file_open(path, WHOLE_TRACE);
	if (!trace)
		return false;
	g_autoptr(GPtrArray) breaches = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) breach_of_rule = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
	g_autofree struct row_check *rows = g_new0(struct row_check, trace->row_count);
	struct trace_check check = {trace, rows, PAIR_TOTALS_EMPTY, breaches, breach_of_rule, .types = types};

	check_preamble(&check);
	struct file_end end = block_reader_read(trace, WHOLE_FILE, check_block, &check);
	check_end(&check, &end);
	map_clear(&check.open);

	for (guint i = 0; i < breaches->len; i++) {
		const struct rule_breach *found = breaches->pdata[i];
		table_text(table, path);
		table_count(table, found->first_line);
		table_text(table, found->rule);
		table_count(table, found->count);
		if (text)
			write_breach(text, path, found);
	}
	if (text && !breaches->len)
		write_breach(text, path, &(struct rule_breach){.rule = "no rule broken"});
	return !breaches->len;
}

int check_main(const struct subcommand *command, char **argv)
{
	static const struct column columns[] = {{.key = "trace"}, {.key = "line"}, {.key = "rule"}, {.key = "count"}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT, NULL);
	struct output_file output = command_output(&arguments, NULL);

	struct table table = TABLE_OF(columns);
	bool valid = true;
	for (char **path = arguments.operands; *path; path++)
		valid &= check_trace(*path, &table, arguments.format == FORMAT_TEXT ? output.file : NULL);
	if (arguments.format != FORMAT_TEXT)
		output_table(&output, &table, arguments.format);
	table_clear(&table);
	output_close(&output);
	return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
