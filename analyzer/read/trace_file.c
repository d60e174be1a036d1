#include "analyzer/read/trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "analyzer/read/header.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/lines.h"
#include "base/decimal.h"
#include "events/paraver.h"

enum { MAX_NOTES = 1000 };

/* Reads up to the first record. Returns NULL, or what is wrong with the header. */
static const char *read_preamble(struct trace *trace, struct line_reader *lines)
{
	const char *line = lines_next(lines);
	if (!line)
		return lines->line->len ? "the first line is longer than 16 MiB, which is the limit"
		                        : "the file is empty, or cannot be decompressed";
	const char *error = header_parse(line, trace);
	for (uint64_t number = 2; !error && (line = lines_next(lines)) && !g_ascii_isdigit(line[0]); number++) {
		if (line[0] && strchr("ciCI", line[0]) && line[1] == ':') {
			if (!trace->interrupted_line && number != 2 + trace->communicators->len)
				trace->interrupted_line = 2 + trace->communicators->len;
			g_ptr_array_add(trace->communicators, g_ascii_strdown(line, -1));
		} else if (g_str_has_prefix(line, PARAVER_NOTE) && trace->notes->len < MAX_NOTES) {
			g_ptr_array_add(trace->notes, g_strdup(line + strlen(PARAVER_NOTE)));
		}
		if (g_str_has_prefix(line, PARAVER_NOTE PARAVER_STACKED_NOTE))
			type_declare_stacked(
				(uint32_t)strtoul(line + strlen(PARAVER_NOTE PARAVER_STACKED_NOTE), NULL, 10));
		trace->excerpt |= g_str_has_prefix(line, PARAVER_NOTE TRACE_EXCERPT_NOTE) || strstr(line, ":CUTTER:");
	}
	return error;
}

/* Returns the number of the first line that is neither a level nor a name: 1 for an empty file, 0 if all is well. */
static uint64_t read_row_names(struct trace *trace, struct line_reader *lines)
{
	uint64_t number = 0, stray = 0;
	bool has_level = false;
	for (const char *line; (line = lines_next(lines));) {
		const char *size = strstr(line, " SIZE ");
		number++;
		if (!g_str_has_prefix(line, "LEVEL ") || !size) {
			stray = !stray && *line && *line != '#' ? number : stray;
			continue;
		}
		has_level = true;
		bool threads = g_str_has_prefix(line, "LEVEL THREAD ");
		uint32_t count = (uint32_t)g_ascii_strtoull(size + strlen(" SIZE "), NULL, 10);
		for (uint32_t i = 0; i < count && (line = lines_next(lines)); i++, number++) {
			trace->named_rows += threads;
			if (threads && i < trace->row_count && *line && !trace->rows[i].name)
				trace->rows[i].name = g_string_chunk_insert(trace->names, line);
		}
	}
	return stray || has_level ? stray : 1;
}

/* Whether a row's name is one that Tracecc, or some release of Extrae, gives to a device. */
static bool names_device(const char *name)
{
	static const char *const starts[] = {"GPU_", "GPU-", "CUDA", "HIP-", "OpenCL"};
	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (*name == *starts[i] && g_str_has_prefix(name, starts[i]))
			return true;
	return false;
}

static void name_rows(struct trace *trace)
{
	g_auto(Lines) lines = lines_open(trace->path, ".row");
	trace->has_row = lines.file;
	uint64_t stray = read_row_names(trace, &lines);
	if (trace->has_row && stray)
		tool_say("%s:%" PRIu64 ": a line such as \"LEVEL THREAD SIZE 4\" was expected; rows may lack their "
		         "names, and a device's then counts as a thread.",
		         lines.path, stray);

	for (struct trace_row *row = trace->rows; row < trace->rows + trace->row_count; row++) {
		uint32_t application = trace->tasks[row->task].application;
		row->device = row->name && names_device(row->name);
		if (row->name)
			continue;
		char name[sizeof "THREAD " + 3 * DECIMAL_ROOM],
			*end = decimal_unsigned(stpcpy(name, "THREAD "), application);
		end = decimal_unsigned(stpcpy(end, "."),
		                       row->task - trace->applications[application - 1].first_task + 1);
		end = decimal_unsigned(stpcpy(end, "."), row->thread + 1);
		row->name = g_string_chunk_insert_len(trace->names, name, end - name);
	}
}

struct trace *trace_file_open(const char *path, struct time_window window)
{
	struct stat status = {0};
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		tool_say("%s is a folder, a pipe or a device; name a .prv or .prv.gz file.", path);
		return NULL;
	}
	g_auto(Lines) lines = lines_open(path, NULL);
	if (!lines.file) {
		tool_say("cannot read %s: %s.", path, g_strerror(errno));
		return NULL;
	}

	struct trace *trace = g_new(struct trace, 1);
	*trace = (struct trace){.path = g_strdup(path),
	                        .status = status,
	                        .names = g_string_chunk_new(1 << 16),
	                        .window = window,
	                        .filter = EVERY_RECORD,
	                        .communicators = g_ptr_array_new_with_free_func(g_free),
	                        .notes = g_ptr_array_new_with_free_func(g_free),
	                        .damage = g_ptr_array_new_with_free_func(g_free)};
	const char *error = read_preamble(trace, &lines);
	if (error) {
		tool_say("%s:1: %s.", path, error);
		trace_file_close(trace);
		return NULL;
	}

	if (trace->has_unknown_unit)
		tool_say("%s:1: the duration's unit is none of _ns, _us and _ms; times are read as microseconds, as "
		         "Paraver reads them.",
		         path);

	g_auto(Lines) pcf = lines_open(path, ".pcf");
	trace->has_pcf = pcf.file;
	trace->labels = labels_read(&pcf);
	name_rows(trace);
	return trace;
}

struct trace *trace_file_twin(const struct trace *trace)
{
	struct trace *twin = g_memdup2(trace, sizeof *trace);
	twin->is_twin = twin->hides_progress = true;
	twin->rows = g_memdup2(trace->rows, trace->row_count * sizeof *trace->rows);
	twin->damage = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < trace->damage->len; i++)
		g_ptr_array_add(twin->damage, g_strdup(trace->damage->pdata[i]));
	twin->lacks_late_records |= trace->late_records.host != NULL;
	twin->late_records = (struct sorter){0};
	twin->index = NULL;
	return twin;
}

static void free_description(struct trace *trace)
{
	g_string_chunk_free(trace->names);
	g_free(trace->path);
	g_free(trace->date);
	g_free(trace->node_cpus);
	g_free(trace->applications);
	g_free(trace->tasks);
	g_ptr_array_unref(trace->communicators);
	g_ptr_array_unref(trace->notes);
	g_clear_pointer(&trace->labels, labels_free);
}

void trace_file_close(struct trace *trace)
{
	g_clear_pointer(&trace->index, trace->free_index);
	if (!trace->is_twin)
		free_description(trace);
	g_free(trace->rows);
	g_ptr_array_unref(trace->damage);
	sorter_close(&trace->late_records);
	g_free(trace);
}
