/* trace.h: what is known of a Paraver trace before its records are read: the header, the .pcf and the .row. */
#ifndef ANALYZER_READ_TRACE_H
#define ANALYZER_READ_TRACE_H

#include <glib.h>
#include <sys/stat.h>

#include "analyzer/read/record.h"
#include "base/sorter.h"
#include "events/types.h"
#include "tools-common/tool.h"

/* traceprv's status for a wrong command line. EXIT_FAILURE is for a file that is damaged, or cannot be read or written. */
enum { EXIT_USAGE = 2 };

enum { TRACE_MAX_ROWS = 1 << 18, TRACE_MAX_LINE = 1 << 24 };
#define TRACE_MAX_TIME (UINT64_C(1) << 53)

/* Aborts without memory, as GLib does. */
extern const struct allocator trace_allocator;

/* Starts the note that `cut` and `filter` add. */
#define TRACE_EXCERPT_NOTE "excerpt: "

/* A stretch of a trace's time, in nanoseconds. */
struct time_window {
	uint64_t from, to;
};

#define WHOLE_TRACE ((struct time_window){0, UINT64_MAX})

struct trace_application {
	uint32_t first_task, tasks;
};

/* Tasks and rows are numbered from 0 across all applications. */
struct trace_task {
	uint32_t application, node; /* from 1, as in the file */
	uint32_t first_row, rows;
	uint32_t first_cpu, cpus; /* those of its node */
};

struct trace_row {
	uint32_t task, thread;
	char *name;
	bool device;              /* a queue or stream of an accelerator */
	bool works, reads_uncore; /* as far as the trace has been read, inside the window or not */
};

/* A monitor only reads a socket's counters. Extrae starts one beside a program. */
static inline bool trace_row_is_monitor(const struct trace_row *row)
{
	return row->reads_uncore && !row->works;
}

struct trace {
	char *path, *date;
	struct stat status; /* of the .prv, before it was opened */
	uint64_t duration;  /* the first reading corrects it if the records end later, or are cut off */
	uint64_t unit;      /* nanoseconds in one of the file's units */
	uint32_t node_count, application_count, task_count, row_count, declared_communicators;
	uint32_t *node_cpus;
	struct trace_application *applications;
	struct trace_task *tasks;
	struct trace_row *rows;
	GStringChunk *names;       /* of the rows */
	GPtrArray *communicators;  /* the lines that declare them */
	GPtrArray *notes;          /* without PARAVER_NOTE */
	uint64_t interrupted_line; /* the first line that is not a communicator but has one after it, or 0 */
	bool excerpt;              /* made from another trace, by Paraver's tools or by ours */
	bool has_pcf, has_row, has_unknown_unit;
	uint32_t named_rows; /* the number of threads that the .row declares */
	struct pcf_labels *labels;

	/* How to read it. */
	struct time_window window;
	struct record_filter filter;
	bool ends_at_finalize; /* the next pass sets the window's end: see start_up.h */
	bool messages_in_any_order;
	bool is_twin; /* see trace_file_twin. The original tells the user of damage */
	bool hides_progress;

	/* What reading found. */
	bool was_read;
	struct sorter late_records; /* those that come later in the file than their times demand */
	bool lacks_late_records; /* they have not been collected, since an index took the place of the first reading */
	uint64_t last_line;      /* the last line to trust, or 0 for all */
	GPtrArray *damage;       /* sentences on what is damaged, which the user has been told */
	struct trace_index *index; /* NULL until one is opened or made */
	void (*free_index)(struct trace_index *index);
};

/* Whether a note says what the trace lacks, rather than how it was made. */
bool trace_note_warns(const char *note);

bool trace_has_note(const struct trace *trace, const char *start);

/* The exit status of a subcommand that has done its work on this trace. */
#define trace_status(trace) ((trace)->damage->len ? EXIT_FAILURE : EXIT_SUCCESS)

/* Saves sorting Extrae's traces, which have some messages late. A window's records are always sorted, as an index's are. */
void trace_allow_any_order(struct trace *trace);

static inline bool trace_window_is_whole(const struct trace *trace)
{
	return !trace->window.from && trace->window.to == UINT64_MAX;
}

/* The part of the window that the trace covers. */
struct time_window trace_span(const struct trace *trace);

/* The trace's path with another suffix in place of .prv or .prv.gz. */
char *trace_sibling(const char *path, const char *suffix);

#endif
