#include "paraver-writer/merge.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/system/file.h"
#include "base/units.h"
#include "events/trace_name.h"
#include "paraver-writer/merge_notes.h"
#include "paraver-writer/messages/unfinished.h"
#include "paraver-writer/prv/formatter.h"
#include "paraver-writer/prv/header.h"
#include "paraver-writer/prv/labels.h"
#include "paraver-writer/records/slicer.h"
#include "paraver-writer/workers/thread_transport.h"
#include "spool/folder.h"

enum {
	/* Low estimates, so that only a merge that cannot succeed is refused; one that fills the disk fails cleanly. */
	TEXT_BYTES_A_WORD = 20,
	COMPRESSION_RATIO = 16,
	/* Cautious estimates, since a merge that runs out of time is killed. */
	WORDS_A_SECOND = 4000000,
	SPARE_SECONDS = 5,
};

struct merge {
	struct run run;
	struct matcher matcher;
	struct sorter members;
	struct prv_file file;
	struct run_totals totals;
	struct bytes notes;
	struct trace_name name;
	struct trace_path temporary;
	char output_folder[PATH_MAX];
	const char *scratch_folders[3];
	uint64_t most_bytes; /* of the trace, on worker 0 */
	bool found, named;
};

static const char *shown(const struct merge *merge, const char *path)
{
	return file_below(merge->run.request->shown_from, path);
}

/* Unless worker 0 gives a name, the trace is named after the program: the alphabetically first, if there are
 * several. */
static void agree_on_name(struct merge *merge)
{
	struct run *run = &merge->run;
	struct bytes path = {0};
	if (run->request->output && run->worker.rank == 0)
		bytes_append(&run->worker.allocator, &path, run->request->output, strlen(run->request->output) + 1);
	worker_broadcast(&run->worker, &path);

	struct dictionary programs = {0};
	ARRAY_EACH (process, run->processes)
		if (!path.count && process->program)
			dictionary_add(&run->worker, &programs, basename(process->program),
			               strlen(basename(process->program)));
	if (!path.count)
		dictionary_unite(&run->worker, &programs);
	trace_name_parse(&merge->name, path.count              ? path.items
	                               : programs.places.count ? dictionary_entry(&programs, 0)
	                                                       : "trace");
	merge->named = true;

	file_folder(merge->name.stem, merge->output_folder, sizeof merge->output_folder);
	merge->scratch_folders[0] = run->request->spool;
	merge->scratch_folders[1] = merge->output_folder;
	run->worker.sorting.folders = merge->scratch_folders;
}

static void check_room_and_time(struct merge *merge)
{
	struct worker *worker = &merge->run.worker;
	uint64_t event_words = merge->totals.event_words + merge->totals.message_ends;
	uint64_t bytes = event_words * TEXT_BYTES_A_WORD / (merge->name.compressed ? COMPRESSION_RATIO : 1);
	uint64_t seconds =
		(event_words + merge->totals.message_ends * CURSOR_SPARE_WORDS) / WORDS_A_SECOND / worker->size +
		SPARE_SECONDS;
	uint64_t now = (uint64_t)time(NULL), deadline = merge->run.request->deadline;
	int folder = open(merge->output_folder, O_PATH | O_CLOEXEC);
	uint64_t free_bytes = file_free_bytes(folder);
	close(folder);

	if (merge->run.request->spares_disk)
		merge->most_bytes = free_bytes / 2;
	if (free_bytes < bytes)
		worker_fail(worker, "no space left in %s: the trace needs more than %s, and %s are free.",
		            merge->output_folder, units_size(bytes).text, units_size(free_bytes).text);
	/* A deadline in the past was extended after the job had started. */
	if (deadline >= now && now + seconds > deadline)
		worker_fail(worker,
		            "the merge may take %llu s, and the job's time ends in %llu s (SLURM_JOB_END_TIME).",
		            (unsigned long long)seconds, (unsigned long long)(deadline - now));
}

static void write_records(struct merge *merge)
{
	struct record_queue queue;
	struct slicer slicer;
	struct formatter formatter;
	queue_open(&queue, &merge->run, &merge->matcher);
	slicer_open(&slicer, &queue);
	formatter_open(&formatter, &merge->run);

	queue_fill(&queue);
	for (bool more = true; more;) {
		more = slicer_round(&slicer, merge->file.leader);
		formatter_write(&formatter, &slicer.shuffle, prv_file_text(&merge->file));
		prv_file_share(&merge->file, !more);
		/* A local file takes one write at a time, so half the workers decode while the others write. */
		if (merge->run.worker.rank % 2)
			queue_fill(&queue);
		prv_file_write(&merge->file);
		queue_fill(&queue);
		worker_progress(&merge->run.worker, "writing the trace", slicer.reached, merge->run.duration);
	}
	prv_file_finish(&merge->file);
}

static void write_labels(struct merge *merge, const char *suffix, void (*make)(struct run *run, struct bytes *text))
{
	struct bytes text = {0};
	make(&merge->run, &text);
	struct trace_path path = trace_name_part(&merge->name, suffix, merge->run.id);
	unlink(path.text);
	int error = publish_write(path.text, text.items, text.count);
	if (error)
		worker_fail(&merge->run.worker, "cannot write the trace in %s: %s.", merge->output_folder,
		            strerror(error));
}

static void publish(struct merge *merge)
{
	write_labels(merge, ".pcf", labels_pcf);
	write_labels(merge, ".row", labels_row);
	int error = trace_name_publish(&merge->name, merge->run.id, merge->run.request->replace);
	if (error)
		worker_fail(&merge->run.worker, "cannot create %s: %s.",
		            shown(merge, trace_name_prv(&merge->name).text), strerror(error));
}

static void merge_steps(void *context)
{
	struct merge *merge = context;
	struct run *run = &merge->run;
	trace_definitions_open(&run->definitions, &run->catalog);
	if (!(merge->found = run_choose(run)))
		return;
	agree_on_name(merge);
	run_index(run);
	merge->totals = run_count_totals(run);
	if (!merge->totals.words)
		return;
	if (run->worker.rank == 0)
		check_room_and_time(merge);

	matcher_run(&merge->matcher, run);
	unfinished_find(run, &merge->matcher);
	run_close_rows(run);
	merge_notes_write(run, &merge->totals, &merge->matcher.counts, &merge->notes);

	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	merge->temporary = trace_name_part(&merge->name, ".prv", run->id);
	prv_file_open(&merge->file, &run->worker, merge->temporary.text, merge->name.compressed,
	              worker_reduce_one(&run->worker, (uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec, REDUCE_MAX));
	merge->file.most_bytes = worker_reduce_one(&run->worker, merge->most_bytes, REDUCE_MIN);
	header_write(run, &merge->file, &merge->notes, &merge->members);
	write_records(merge);
	if (run->worker.rank == 0)
		publish(merge);
}

static void report_success(struct merge *merge, bool whole)
{
	struct run *run = &merge->run;
	struct trace_path path = trace_name_prv(&merge->name);
	struct stat status = {0};
	stat(path.text, &status);
	worker_say(&run->worker, "wrote %s (%s; %u task%s, %u thread%s, %s).", shown(merge, path.text),
	           units_size((uint64_t)status.st_size).text, run->task_count, run->task_count == 1 ? "" : "s",
	           run->row_count, run->row_count == 1 ? "" : "s", units_time(run->duration).text);
	for (size_t at = 0, length; at < merge->notes.count; at += length + 1) {
		length = strcspn(merge->notes.items + at, "\n");
		worker_say(&run->worker, "%.*s.", (int)length, merge->notes.items + at);
	}
	for (size_t i = 0; i < catalog_count(&run->catalog); i++)
		if (catalog_at(&run->catalog, i).kind == CATALOG_NOTE && catalog_at(&run->catalog, i).value)
			worker_say(&run->worker, "%s.", catalog_at(&run->catalog, i).text);
	if (!whole)
		worker_say(&run->worker, "%s is kept, since the trace does not hold the whole run.",
		           run->request->shown_spool);
}

static void report_failure(struct merge *merge)
{
	const struct merge_request *request = merge->run.request;
	for (const char *const *suffix = (const char *[]){".pcf", ".row", ".prv", NULL}; merge->named && *suffix;
	     suffix++)
		unlink(trace_name_part(&merge->name, *suffix, merge->run.id).text);
	const char *output = request->output && request->replace ? shown(merge, request->output) : NULL;
	if (request->all_ranks_are_here)
		worker_say(&merge->run.worker, "the spool is kept; finish with: %s",
		           spool_merge_command(request->shown_spool, output).text);
	else
		worker_say(&merge->run.worker, "no trace was written, and %s is kept.", request->shown_spool);
}

static enum merge_outcome conclude(struct merge *merge, bool succeeded)
{
	struct run *run = &merge->run;
	const struct run_totals *totals = &merge->totals;
	if (!succeeded) {
		if (run->worker.rank == 0)
			report_failure(merge);
		return MERGE_FAILED;
	}
	if (!merge->found)
		return MERGE_NOTHING;
	if (!totals->words) {
		if (run->worker.rank == 0)
			worker_say(&run->worker, "%s holds a run with no event that can be read; it is kept.",
			           run->request->shown_spool);
		return MERGE_EMPTY;
	}

	bool whole = !totals->damaged && !totals->live_gone && run->task_count == run->rank_count &&
	             (!totals->absent || run->request->all_ranks_are_here);
	if (run->worker.rank == 0)
		report_success(merge, whole);
	uint64_t keep = run->request->keep_spool || !whole;
	run->worker.transport->reduce(run->worker.transport, &keep, 1, REDUCE_MAX);
	ARRAY_EACH (process, run->processes)
		if (!keep && process->path)
			spool_remove(process->path, process->header.run);
	/* A barrier, so that no worker returns before the spool is removed. */
	run->worker.transport->reduce(run->worker.transport, &keep, 1, REDUCE_MAX);
	if (run->worker.rank == 0 && run->request->wrote)
		run->request->wrote(trace_name_prv(&merge->name).text);
	return totals->damaged ? MERGE_DAMAGED : MERGE_DONE;
}

enum merge_outcome merge_run(struct transport *transport, const struct merge_request *request)
{
	struct merge merge = {.run.request = request, .most_bytes = INT64_MAX};
	struct run *run = &merge.run;
	run->worker = (struct worker){.transport = transport,
	                              .rank = (size_t)transport->rank,
	                              .size = (size_t)transport->size,
	                              .say = request->say,
	                              .hides_progress = request->hides_progress};
	run->catalog.worker = &run->worker;
	run->reader = (struct process_reader){
		.worker = &run->worker, .catalog = &run->catalog, .definitions = &run->definitions};

	bool succeeded = worker_run(&run->worker, merge_steps, &merge);
	prv_file_close(&merge.file);
	matcher_close(&merge.matcher);
	sorter_close(&merge.members);
	ARRAY_EACH (process, run->processes)
		spooled_process_close(process);
	enum merge_outcome outcome = conclude(&merge, succeeded);
	worker_free_all(&run->worker);
	return outcome;
}

struct threaded_merge {
	const struct merge_request *request;
	enum merge_outcome outcome;
};

static void merge_share(struct transport *transport, void *context)
{
	struct threaded_merge *job = context;
	struct merge_request share = *job->request;
	size_t rank = (size_t)transport->rank, size = (size_t)transport->size;
	size_t first = (share.file_count * rank + size - 1) / size,
	       end = (share.file_count * (rank + 1) + size - 1) / size;
	share.files += first;
	share.file_count = end - first;
	enum merge_outcome outcome = merge_run(transport, &share);
	if (rank == 0)
		job->outcome = outcome;
}

enum merge_outcome merge_run_threads(const struct merge_request *request, int threads)
{
	uint64_t bytes = 0;
	struct stat status;
	for (size_t i = 0; !threads && i < request->file_count; i++)
		bytes += !request->files[i].taken && stat(request->files[i].path, &status) == 0
		                 ? (uint64_t)status.st_size
		                 : 0;
	struct threaded_merge job = {request, MERGE_FAILED};
	thread_transport_run(threads ? threads : thread_transport_workers(bytes), merge_share, &job);
	return job.outcome;
}
