#include "analyzer/read/stragglers.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/commands/command.h"

enum { RUN_LENGTH = 1 << 17, BUFFER_LENGTH = 128 };

struct straggler {
	struct record record;
	struct message message;
};

/* A sorted part of the records: in the file from `next` to `end`, after those in memory from `head` to `tail`. */
struct run {
	size_t next, end;
	struct straggler *head, *tail, buffer[BUFFER_LENGTH];
};

struct stragglers {
	GArray *latest; /* the last run, which stays in memory */
	int file;
	size_t stored;
	GSequence *runs; /* by the time of their heads */
	uint64_t earliest;
	struct straggler current;
};

struct stragglers *stragglers_new(void)
{
	struct stragglers *stragglers = g_new(struct stragglers, 1);
	*stragglers = (struct stragglers){.latest = g_array_new(FALSE, FALSE, sizeof(struct straggler)),
	                                  .file = -1,
	                                  .runs = g_sequence_new(g_free),
	                                  .earliest = UINT64_MAX};
	return stragglers;
}

void stragglers_free(struct stragglers *stragglers)
{
	if (stragglers->file >= 0)
		close(stragglers->file);
	g_array_unref(stragglers->latest);
	g_sequence_free(stragglers->runs);
	g_free(stragglers);
}

G_NORETURN static void give_up(void)
{
	command_say("the trace is out of time order, and sorting it in %s failed: %s. Set TMPDIR to a folder with more "
	            "room.",
	            g_get_tmp_dir(), g_strerror(errno));
	exit(EXIT_FAILURE);
}

static int compare_times(const void *a, const void *b)
{
	uint64_t first = ((const struct straggler *)a)->record.time,
		 second = ((const struct straggler *)b)->record.time;
	return (first > second) - (first < second);
}

static void store_run(struct stragglers *stragglers)
{
	if (stragglers->file < 0) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), "traceprv-XXXXXX", NULL);
		if ((stragglers->file = g_mkstemp(path)) < 0)
			give_up();
		unlink(path);
	}
	g_array_sort(stragglers->latest, compare_times);
	for (size_t done = 0, size = RUN_LENGTH * sizeof(struct straggler); done < size;) {
		ssize_t count = write(stragglers->file, stragglers->latest->data + done, size - done);
		if (count < 0)
			give_up();
		done += (size_t)count;
	}
	stragglers->stored += RUN_LENGTH;
	g_array_set_size(stragglers->latest, 0);
}

void stragglers_add(struct stragglers *stragglers, const struct record *record)
{
	struct straggler straggler = {.record = *record};
	if (record->kind == RECORD_MESSAGE)
		straggler.message = *record->message;
	if (stragglers->latest->len == RUN_LENGTH)
		store_run(stragglers);
	g_array_append_val(stragglers->latest, straggler);
}

/* False once the run is used up. */
static bool fill(const struct stragglers *stragglers, struct run *run)
{
	if (run->head == run->tail && run->next < run->end) {
		if (pread(stragglers->file, run->buffer, sizeof run->buffer,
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

static struct run *first_run(const struct stragglers *stragglers)
{
	return g_sequence_is_empty(stragglers->runs) ? NULL
	                                             : g_sequence_get(g_sequence_get_begin_iter(stragglers->runs));
}

static void note_earliest(struct stragglers *stragglers)
{
	const struct run *run = first_run(stragglers);
	stragglers->earliest = run ? run->head->record.time : UINT64_MAX;
}

void stragglers_rewind(struct stragglers *stragglers)
{
	g_sequence_remove_range(g_sequence_get_begin_iter(stragglers->runs), g_sequence_get_end_iter(stragglers->runs));
	g_array_sort(stragglers->latest, compare_times);
	for (size_t start = 0; stragglers->latest->len && start <= stragglers->stored; start += RUN_LENGTH) {
		struct run *run = g_new0(struct run, 1);
		run->next = start;
		run->end = start + RUN_LENGTH;
		if (start == stragglers->stored) {
			run->next = run->end;
			run->head = (struct straggler *)stragglers->latest->data;
			run->tail = run->head + stragglers->latest->len;
		}
		fill(stragglers, run);
		g_sequence_insert_sorted(stragglers->runs, run, compare_runs, NULL);
	}
	note_earliest(stragglers);
}

const struct record *stragglers_next_before(struct stragglers *stragglers, uint64_t time)
{
	if (stragglers->earliest >= time)
		return NULL;

	GSequenceIter *first = g_sequence_get_begin_iter(stragglers->runs);
	struct run *run = g_sequence_get(first);
	stragglers->current = *run->head++;
	if (stragglers->current.record.kind == RECORD_MESSAGE)
		stragglers->current.record.message = &stragglers->current.message;
	if (fill(stragglers, run))
		g_sequence_sort_changed(first, compare_runs, NULL);
	else
		g_sequence_remove(first);
	note_earliest(stragglers);
	return &stragglers->current.record;
}
