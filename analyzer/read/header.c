#include "analyzer/read/header.h"

#include <math.h>
#include <string.h>

#define MALFORMED "the header is not of the form #Paraver (DATE):DURATION:NODES(CPUS):APPLICATIONS:TASKS(THREADS:NODE)"
#define TOO_MANY "the header declares more than 262144 threads, tasks or nodes, which is the limit"
G_STATIC_ASSERT(TRACE_MAX_ROWS == 262144);

enum { MAX_CPUS = 1 << 30 };

/* Like Paraver, this parser cuts the header into fields at delimiters, reads the number that starts each field, and
 * ignores the rest of the field. After the first error, every number is 0. */
struct header_cursor {
	const char *text, *error;
};

static void fail(struct header_cursor *cursor, const char *error)
{
	if (!cursor->error)
		cursor->error = error;
}

/* Returns where the field starts, and moves past its delimiter. */
static const char *take_field(struct header_cursor *cursor, char delimiter)
{
	const char *field = cursor->text, *end = strchrnul(field, delimiter);
	cursor->text = *end ? end + 1 : end;
	return field;
}

static void skip_separator(struct header_cursor *cursor)
{
	cursor->text += *cursor->text != '\0';
}

/* A negative number, which some writers give for "no node", reads as 0. `beyond` is the error above `limit`. */
static uint32_t take_number(struct header_cursor *cursor, char delimiter, uint32_t limit, const char *beyond)
{
	/* A header may have half a million numbers, for which strtoll is too slow. */
	const char *next = cursor->text;
	while (g_ascii_isspace(*next))
		next++;
	bool is_negative = *next == '-';
	next += is_negative || *next == '+';
	if (!g_ascii_isdigit(*next))
		fail(cursor, MALFORMED);
	uint64_t number = 0;
	for (; g_ascii_isdigit(*next); next++)
		number = is_negative || number > limit ? number : 10 * number + (uint64_t)(*next - '0');
	if (number > limit)
		fail(cursor, beyond);
	if (*next == delimiter && delimiter)
		cursor->text = next + 1;
	else
		take_field(cursor, delimiter);
	return cursor->error ? 0 : (uint32_t)number;
}

/* A count of at least 1. With the `used` ones that were declared earlier, it must stay within the limit. */
static uint32_t take_count(struct header_cursor *cursor, char delimiter, uint32_t used)
{
	uint32_t count = take_number(cursor, delimiter, TRACE_MAX_ROWS - used, TOO_MANY);
	if (!count)
		fail(cursor, "the header declares 0 applications, tasks or threads");
	return count;
}

static void take_duration(struct header_cursor *cursor, struct trace *trace)
{
	const char *start = take_field(cursor, ':');
	g_autofree char *field = g_strndup(start, strcspn(start, ":"));
	const char *unit = strchrnul(field, '_');
	trace->unit = g_str_equal(unit, "_ns") ? 1 : g_str_equal(unit, "_ms") ? 1000000 : 1000;

	char *end;
	double duration = g_ascii_strtod(field, &end) * (double)trace->unit;
	if (end == field || isnan(duration))
		fail(cursor, MALFORMED);
	else if (duration > (double)TRACE_MAX_TIME)
		fail(cursor, "the header's duration is more than 2^53 ns (104 days), which is the limit");
	else
		trace->duration = (uint64_t)MAX(duration, 0);
	trace->has_unknown_unit = trace->unit == 1000 && *end && !g_str_equal(end, "_us");
}

/* A field that starts with 0 declares no nodes. Without a list of cpus, each node has one. */
static void take_nodes(struct header_cursor *cursor, struct trace *trace)
{
	if (*cursor->text == '0') {
		take_field(cursor, ':');
		return;
	}
	bool lists_cpus = cursor->text[strcspn(cursor->text, "(:")] == '(';
	trace->node_count = take_number(cursor, lists_cpus ? '(' : ':', TRACE_MAX_ROWS, TOO_MANY);
	trace->node_cpus = g_new0(uint32_t, trace->node_count);
	for (uint32_t node = 0, cpus = 0; node < trace->node_count; node++) {
		trace->node_cpus[node] = 1;
		if (lists_cpus)
			trace->node_cpus[node] =
				take_number(cursor, node + 1 < trace->node_count ? ',' : ')', MAX_CPUS - cpus,
			                    "the header declares more than 2^30 cpus, which is the limit");
		cpus += trace->node_cpus[node];
	}
	if (lists_cpus)
		skip_separator(cursor);
}

/* Paraver wants one count of communicators, at the end. Some writers put one after each application. */
static void take_communicators(struct header_cursor *cursor, struct trace *trace, bool at_end)
{
	const char *digits = cursor->text + strspn(cursor->text, " \t+"), *next = digits + strspn(digits, "0123456789");
	if (next > digits && (at_end || ((*next == ':' || *next == ',') && g_ascii_isdigit(next[1]))))
		trace->declared_communicators +=
			take_number(cursor, *next, INT32_MAX - trace->declared_communicators,
		                    "the header declares more than 2^31 communicators, which is the limit");
}

static void take_application(struct header_cursor *cursor, struct trace *trace, uint32_t index, GArray *tasks)
{
	struct trace_application *application = &trace->applications[index];
	*application = (struct trace_application){tasks->len, take_count(cursor, '(', tasks->len)};
	g_array_set_size(tasks, tasks->len + application->tasks);
	for (uint32_t i = 0; i < application->tasks; i++) {
		struct trace_task *task = &g_array_index(tasks, struct trace_task, application->first_task + i);
		*task = (struct trace_task){.application = index + 1, .first_row = trace->row_count};
		task->rows = take_count(cursor, ':', trace->row_count);
		task->node = take_number(cursor, i + 1 < application->tasks ? ',' : ')', TRACE_MAX_ROWS, TOO_MANY);
		trace->row_count += task->rows;
	}
	skip_separator(cursor);
	take_communicators(cursor, trace, index + 1 == trace->application_count);
}

static void lay_out_rows(struct trace *trace)
{
	uint32_t *cpus_before = g_new0(uint32_t, trace->node_count + 1);
	for (uint32_t node = 0; node < trace->node_count; node++)
		cpus_before[node + 1] = cpus_before[node] + trace->node_cpus[node];

	trace->rows = g_new0(struct trace_row, trace->row_count);
	for (uint32_t index = 0; index < trace->task_count; index++) {
		struct trace_task *task = &trace->tasks[index];
		if (task->node >= 1 && task->node <= trace->node_count) {
			task->first_cpu = cpus_before[task->node - 1] + 1;
			task->cpus = trace->node_cpus[task->node - 1];
		}
		for (uint32_t thread = 0; thread < task->rows; thread++)
			trace->rows[task->first_row + thread] = (struct trace_row){.task = index, .thread = thread};
	}
	g_free(cpus_before);
}

const char *header_parse(const char *line, struct trace *trace)
{
	if (g_str_equal(line, "new format"))
		return "the records are in Paraver's \"new format\", which is not read; only the usual one is";
	if (!g_str_has_prefix(line, "#Paraver"))
		return "not a Paraver trace, which starts with \"#Paraver \" in ASCII";
	if (strchr(line, '\r'))
		return "the lines end with a carriage return alone, not with a newline";

	struct header_cursor cursor = {line, NULL};
	const char *date = take_field(&cursor, ')'), *opening = date + strcspn(date, "()");
	date = *opening == '(' ? opening + 1 : opening;
	trace->date = g_strndup(date, strcspn(date, ")"));
	skip_separator(&cursor);
	take_duration(&cursor, trace);
	take_nodes(&cursor, trace);
	trace->application_count = take_count(&cursor, ':', 0);

	GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct trace_task));
	trace->applications = g_new0(struct trace_application, trace->application_count);
	for (uint32_t i = 0; i < trace->application_count && !cursor.error; i++)
		take_application(&cursor, trace, i, tasks);
	trace->task_count = tasks->len;
	trace->tasks = (struct trace_task *)g_array_free(tasks, FALSE);
	if (!cursor.error)
		lay_out_rows(trace);
	return cursor.error;
}
