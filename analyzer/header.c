#include "analyzer/header.h"

#include <string.h>

#define MALFORMED "the header is not of the form #Paraver (DATE):DURATION:NODES(CPUS):APPLICATIONS:TASKS(THREADS:NODE)"
#define TOO_MANY "the header declares more than 262144 threads, tasks or nodes, which is the limit"
G_STATIC_ASSERT(TRACE_MAX_ROWS == 262144);

enum { MAX_CPUS = 1 << 30 };

/* After the first error, nothing more is taken. */
struct cursor {
	const char *text, *error;
};

static void fail(struct cursor *cursor, const char *error)
{
	if (!cursor->error)
		cursor->error = error;
}

static bool take(struct cursor *cursor, const char *text)
{
	bool found = !cursor->error && g_str_has_prefix(cursor->text, text);
	if (found)
		cursor->text += strlen(text);
	return found;
}

static void expect(struct cursor *cursor, const char *text)
{
	if (!take(cursor, text))
		fail(cursor, MALFORMED);
}

static uint64_t take_number(struct cursor *cursor, uint64_t limit, const char *beyond)
{
	if (!g_ascii_isdigit(*cursor->text))
		fail(cursor, MALFORMED);
	uint64_t number = cursor->error ? 0 : g_ascii_strtoull(cursor->text, (char **)&cursor->text, 10);
	if (number > limit)
		fail(cursor, beyond);
	return cursor->error ? 0 : number;
}

/* One or more things, of which `used` exist already. */
static uint32_t take_count(struct cursor *cursor, uint32_t used)
{
	uint32_t count = (uint32_t)take_number(cursor, TRACE_MAX_ROWS - used, TOO_MANY);
	if (!count)
		fail(cursor, "the header declares 0 applications, tasks or threads");
	return count;
}

static void take_duration(struct cursor *cursor, struct trace *trace)
{
	const char *too_long = "the header's duration is more than 2^53 ns (104 days), which is the limit";
	uint64_t duration = take_number(cursor, TRACE_MAX_TIME, too_long);
	trace->unit = take(cursor, "_ns") ? 1 : take(cursor, "_ms") ? 1000000 : 1000;
	take(cursor, "_us");
	if (duration > TRACE_MAX_TIME / trace->unit)
		fail(cursor, too_long);
	trace->duration = duration * trace->unit;
}

static void take_nodes(struct cursor *cursor, struct trace *trace)
{
	trace->node_count = (uint32_t)take_number(cursor, TRACE_MAX_ROWS, TOO_MANY);
	trace->node_cpus = g_new0(uint32_t, trace->node_count);
	if (!trace->node_count)
		cursor->text += strcspn(cursor->text, ":");
	for (uint32_t node = 0, cpus = 0; node < trace->node_count; node++) {
		expect(cursor, node ? "," : "(");
		trace->node_cpus[node] = (uint32_t)take_number(
			cursor, MAX_CPUS - cpus, "the header declares more than 2^30 cpus, which is the limit");
		cpus += trace->node_cpus[node];
	}
	if (trace->node_count)
		expect(cursor, ")");
}

static void take_application(struct cursor *cursor, struct trace *trace, uint32_t index, GArray *tasks)
{
	struct application *application = &trace->applications[index];
	*application = (struct application){tasks->len, take_count(cursor, tasks->len)};
	for (uint32_t i = 0; i < application->tasks && !cursor->error; i++) {
		expect(cursor, i ? "," : "(");
		struct task task = {.application = index + 1, .first_row = trace->row_count};
		task.rows = take_count(cursor, trace->row_count);
		expect(cursor, ":");
		task.node = (uint32_t)take_number(cursor, TRACE_MAX_ROWS, TOO_MANY);
		trace->row_count += task.rows;
		g_array_append_val(tasks, task);
	}
	expect(cursor, ")");

	/* Some writers count communicators after each application, and separate applications with a colon. */
	if (*cursor->text == ',' && cursor->text[1 + strspn(cursor->text + 1, "0123456789")] != '(' &&
	    take(cursor, ","))
		trace->declared_communicators += (uint32_t)take_number(
			cursor, INT32_MAX, "the header declares more than 2^31 communicators, which is the limit");
	if (index + 1 < trace->application_count && !take(cursor, ":"))
		expect(cursor, ",");
}

static void lay_out_rows(struct trace *trace)
{
	uint32_t *cpus_before = g_new0(uint32_t, trace->node_count + 1);
	for (uint32_t node = 0; node < trace->node_count; node++)
		cpus_before[node + 1] = cpus_before[node] + trace->node_cpus[node];

	trace->rows = g_new0(struct row, trace->row_count);
	for (uint32_t index = 0; index < trace->task_count; index++) {
		struct task *task = &trace->tasks[index];
		if (task->node >= 1 && task->node <= trace->node_count) {
			task->first_cpu = cpus_before[task->node - 1] + 1;
			task->cpus = trace->node_cpus[task->node - 1];
		}
		for (uint32_t thread = 0; thread < task->rows; thread++)
			trace->rows[task->first_row + thread] = (struct row){.task = index, .thread = thread};
	}
	g_free(cpus_before);
}

const char *header_parse(const char *line, struct trace *trace)
{
	struct cursor cursor = {line, NULL};
	if (!take(&cursor, "#Paraver "))
		return "not a Paraver trace, which starts with \"#Paraver \" in ASCII";

	expect(&cursor, "(");
	trace->date = g_strndup(cursor.text, strcspn(cursor.text, ")"));
	cursor.text += strlen(trace->date);
	expect(&cursor, "):");
	take_duration(&cursor, trace);
	expect(&cursor, ":");
	take_nodes(&cursor, trace);
	expect(&cursor, ":");
	trace->application_count = take_count(&cursor, 0);
	expect(&cursor, ":");

	GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
	trace->applications = g_new0(struct application, trace->application_count);
	for (uint32_t i = 0; i < trace->application_count && !cursor.error; i++)
		take_application(&cursor, trace, i, tasks);
	trace->task_count = tasks->len;
	trace->tasks = (struct task *)g_array_free(tasks, FALSE);
	if (strchr(cursor.text, '\r'))
		fail(&cursor, "the lines end with a carriage return alone, not with a newline");
	if (!cursor.error)
		lay_out_rows(trace);
	return cursor.error;
}
