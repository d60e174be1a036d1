/* traceprv merge: the trace of each run in a spool folder. */
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/analyses/hang/diagnosis.h"
#include "analyzer/commands/command.h"
#include "analyzer/commands/snapshots.h"
#include "analyzer/read/trace_file.h"
#include "base/hash.h"
#include "paraver-writer/merge.h"
#include "spool/folder.h"

static GArray *parse_ranks(const char *text)
{
	GArray *ranges = g_array_new(false, false, sizeof(struct range));
	for (const char *list = text && *text ? text : NULL; list;) {
		struct range range;
		if (!range_parse_next(&list, 0, UINT32_MAX, &range))
			tool_exit(EXIT_USAGE, "--ranks takes ranks and ranges, such as 0-63,128, not '%s'.", text);
		g_array_append_val(ranges, range);
	}
	return ranges;
}

static bool list_file(const char *events, void *paths)
{
	g_ptr_array_add(paths, g_strdup(events));
	return true;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Divides the files among the ranks that list the same ones. Ranks on other nodes may see other folders. */
static void find_share(struct transport *transport, const GPtrArray *paths, size_t *first, size_t *end)
{
	g_autofree uint64_t *listings = g_new0(uint64_t, (size_t)transport->size);
	uint64_t listing = 0;
	for (size_t i = 0; i < paths->len; i++)
		listing = hash_text(listing, basename(paths->pdata[i]));
	listings[transport->rank] = listing >> 1;
	transport->reduce(transport, listings, (size_t)transport->size, REDUCE_MAX);

	size_t before = 0, sharers = 1;
	for (int rank = 0; rank < transport->size; rank++) {
		before += listings[rank] == listing >> 1 && rank < transport->rank;
		sharers += listings[rank] == listing >> 1 && rank != transport->rank;
	}
	*first = paths->len * before / sharers;
	*end = paths->len * (before + 1) / sharers;
}

static uint64_t total(struct transport *transport, uint64_t value)
{
	if (transport)
		transport->reduce(transport, &value, 1, REDUCE_SUM);
	return value;
}

/* Lists this rank's files, but not those of a run that is going on. Returns false after saying that there are none. */
static bool find_files(struct transport *transport, char **spools, bool has_profiles, GPtrArray *paths, GArray *files)
{
	const char *spool = *spools;
	int error = 0;
	for (; *spools; spools++) {
		/* A rank may be on a node that the job did not use. */
		if ((error = spool_folder_visit(*spools, list_file, paths)) && !transport) {
			tool_say("%s: %s.", *spools, g_strerror(error));
			return false;
		}
	}
	g_ptr_array_sort(paths, compare_paths);
	size_t first = 0, end = paths->len, running = 0;
	if (transport)
		find_share(transport, paths, &first, &end);
	for (size_t i = first; i < end; i++) {
		if (spool_in_use(paths->pdata[i]))
			running++;
		else
			g_array_append_vals(files, &(struct merge_file){.path = paths->pdata[i]}, 1);
	}

	running = total(transport, running);
	bool found = total(transport, files->len);
	if (transport && transport->rank)
		return found;
	if (running)
		tool_say("%s: the files of %zu process%s that %s still running are left alone.", spool, running,
		         running == 1 ? "" : "es", running == 1 ? "is" : "are");
	else if (!found && !has_profiles)
		tool_say("%s: %s.", spool, error ? g_strerror(error) : "this folder holds no spool of Tracecc's");
	return found;
}

/* A shared folder such as /tmp stays, even if it is empty. */
static void remove_folders(char **spools)
{
	for (struct stat status; *spools; spools++)
		if (stat(*spools, &status) == 0 && !(status.st_mode & S_ISVTX))
			g_rmdir(*spools);
}

static void say_where_it_stopped(const char *path)
{
	g_autoptr(Trace) trace = trace_file_open(path, WHOLE_TRACE);
	g_autoptr(GPtrArray) sentences = trace ? diagnosis_summarize(trace) : NULL;
	for (guint i = 0; sentences && i < sentences->len; i++)
		tool_say_text(sentences->pdata[i]);
}

int merge_spool(const struct subcommand *command, char **argv, struct transport *transport)
{
	gboolean keep = false;
	int threads = 0;
	g_autofree char *ranks = NULL;
	g_auto(GStrv) binaries = NULL;
	const GOptionEntry options[] = {
		{"binaries", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &binaries,
	         "Look here too for the run's programs and libraries; may be repeated", "FOLDER"},
		{"keep", 0, 0, G_OPTION_ARG_NONE, &keep, "Keep the spool, even if it was merged whole", NULL},
		{"ranks", 0, 0, G_OPTION_ARG_STRING, &ranks, "Merge only these ranks, such as 0-63,128", "LIST"},
		{"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Use this many threads (default: what suits the spool)",
	         "N"},
		{0}};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT, options);
	if (threads < 0)
		tool_exit(EXIT_USAGE, "--threads takes a number from 1.");
	g_autoptr(GArray) ranges = parse_ranks(ranks);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct merge_file));
	const char *spool = arguments.operands[0];
	struct snapshot_counts profiles = {0};
	if (!transport || transport->rank == 0)
		profiles = snapshots_merge(spool, arguments.output, keep);
	int status = total(transport, profiles.failures) ? EXIT_FAILURE : EXIT_SUCCESS;
	bool has_files = find_files(transport, arguments.operands, profiles.files, paths, files);
	if (!has_files && !total(transport, profiles.files))
		return EXIT_FAILURE;

	struct merge_request request = {.files = (void *)files->data,
	                                .file_count = files->len,
	                                .spool = spool,
	                                .shown_spool = spool,
	                                .binary_folders = (const char *const *)binaries,
	                                .say = tool_say_text,
	                                .output = arguments.output,
	                                .replace = arguments.output != NULL,
	                                .wrote = say_where_it_stopped,
	                                .keep_spool = keep,
	                                .ranks = (void *)ranges->data,
	                                .rank_range_count = ranges->len};
	for (enum merge_outcome outcome = MERGE_DONE;
	     has_files && outcome != MERGE_NOTHING && outcome != MERGE_FAILED;) {
		outcome = transport ? merge_run(transport, &request) : merge_run_threads(&request, threads);
		if (outcome != MERGE_DONE && outcome != MERGE_NOTHING)
			status = EXIT_FAILURE;
		/* Each further run gets the next free name. */
		request.replace &= outcome == MERGE_EMPTY;
	}
	remove_folders(arguments.operands);
	return status;
}
