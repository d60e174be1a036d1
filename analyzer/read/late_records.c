#include "analyzer/read/late_records.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/read/trace.h"

enum { RUN_LENGTH = 1 << 17, BUFFER_LENGTH = 128 };

struct late_record {
	struct trace_record record;
	struct trace_message message;
};

/* A sorted part of the records: in the file from `next` to `end`, after those in memory from `head` to `tail`. */
struct run {
	size_t next, end;
	struct late_record *head, *tail, buffer[BUFFER_LENGTH];
};

struct late_records {
	GArray *latest; /* the last run, which stays in memory */
	int file;
	size_t stored;
	GSequence *runs; /* by the time of their heads */
	uint64_t earliest;
	struct late_record current;
};

struct late_records *late_records_new(void)
{
	struct late_records *late_records = g_new(struct late_records, 1);
	*late_records = (struct late_records){.latest = g_array_new(FALSE, FALSE, sizeof(struct late_record)),
	                                      .file = -1,
	                                      .runs = g_sequence_new(g_free),
	                                      .earliest = UINT64_MAX};
	return late_records;
}

void late_records_free(struct late_records *late_records)
{
	if (late_records->file >= 0)
		close(late_records->file);
	g_array_unref(late_records->latest);
	g_sequence_free(late_records->runs);
	g_free(late_records);
}

G_NORETURN static void give_up(void)
{
	tool_say("the trace is out of time order, and sorting it in %s failed: %s. Set TMPDIR to a folder with more "
	         "room.",
	         g_get_tmp_dir(), g_strerror(errno));
	exit(EXIT_FAILURE);
}

static int compare_times(const void *a, const void *b)
{
	uint64_t first = ((const struct late_record *)a)->record.time,
		 second = ((const struct late_record *)b)->record.time;
	return (first > second) - (first < second);
}

static void store_run(struct late_records *late_records)
{
	if (late_records->file < 0) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), "traceprv-XXXXXX", NULL);
		if ((late_records->file = g_mkstemp(path)) < 0)
			give_up();
		unlink(path);
	}
	g_array_sort(late_records->latest, compare_times);
	for (size_t done = 0, size = RUN_LENGTH * sizeof(struct late_record); done < size;) {
		ssize_t count = write(late_records->file, late_records->latest->data + done, size - done);
		if (count < 0)
			give_up();
		done += (size_t)count;
	}
	late_records->stored += RUN_LENGTH;
	g_array_set_size(late_records->latest, 0);
}

void late_records_add(struct late_records *late_records, const struct trace_record *record)
{
	struct late_record straggler = {.record = *record};
	if (record->kind == RECORD_MESSAGE)
		straggler.message = *record->message;
	if (late_records->latest->len == RUN_LENGTH)
		store_run(late_records);
	g_array_append_val(late_records->latest, straggler);
}

/* False once the run is used up. */
static bool fill(const struct late_records *late_records, struct run *run)
{
	if (run->head == run->tail && run->next < run->end) {
		if (pread(late_records->file, run->buffer, sizeof run->buffer,
		          (off_t)(run->next * sizeof *run->buffer)) != sizeof run->buffer)
			give_up();
		run->next += BUFFER_LENGTH;
		run->head = run->buffer;
		run->tail = run->buffer + BUFFER_LENGTH;
	}
	return run->head != run->tail;
}

static int compare_runs(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const struct run *first = a, *second = b;
	int order = compare_times(first->head, second->head);
	return order ? order : (first->end > second->end) - (first->end < second->end);
}

static struct run *first_run(const struct late_records *late_records)
{
	return g_sequence_is_empty(late_records->runs) ? NULL
	                                               : g_sequence_get(g_sequence_get_begin_iter(late_records->runs));
}

static void note_earliest(struct late_records *late_records)
{
	const struct run *run = first_run(late_records);
	late_records->earliest = run ? run->head->record.time : UINT64_MAX;
}

void late_records_rewind(struct late_records *late_records)
{
	g_sequence_remove_range(g_sequence_get_begin_iter(late_records->runs),
	                        g_sequence_get_end_iter(late_records->runs));
	g_array_sort(late_records->latest, compare_times);
	for (size_t start = 0; late_records->latest->len && start <= late_records->stored; start += RUN_LENGTH) {
		struct run *run = g_new0(struct run, 1);
		run->next = start;
		run->end = start + RUN_LENGTH;
		if (start == late_records->stored) {
			run->next = run->end;
			run->head = (struct late_record *)late_records->latest->data;
			run->tail = run->head + late_records->latest->len;
		}
		fill(late_records, run);
		g_sequence_insert_sorted(late_records->runs, run, compare_runs, NULL);
	}
	note_earliest(late_records);
}

const struct trace_record *late_records_next_before(struct late_records *late_records, uint64_t time)
{
	if (late_records->earliest >= time)
		return NULL;

	GSequenceIter *first = g_sequence_get_begin_iter(late_records->runs);
	struct run *run = g_sequence_get(first);
	late_records->current = *run->head++;
	if (late_records->current.record.kind == RECORD_MESSAGE)
		late_records->current.record.message = &late_records->current.message;
	if (fill(late_records, run))
		g_sequence_sort_changed(first, compare_runs, NULL);
	else
		g_sequence_remove(first);
	note_earliest(late_records);
	return &late_records->current.record;
}
