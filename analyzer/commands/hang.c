/* traceprv hang: who waits for whom, in a job that is running or was killed. */
#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "analyzer/analyses/hang/diagnosis.h"
#include "analyzer/analyses/wording.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"
#include "paraver-writer/merge.h"
#include "spool/folder.h"

enum { MOST_SHOWN = 30 }; /* remarks of one kind, as text */

static const char *const kind_names[REMARK_KINDS] = {
	[REMARK_DIED] = "died_first",    [REMARK_MISMATCH] = "mismatches", [REMARK_NEAR_MISS] = "near_misses",
	[REMARK_DEADLOCK] = "deadlocks", [REMARK_AWAITED] = "awaited",     [REMARK_STALLED] = "stalled",
	[REMARK_WARNING] = "warnings",   [REMARK_PLACE] = "places"};

static char *snapshot; /* a temporary folder */
static GPtrArray *merge_messages;

static void remove_snapshot(void)
{
	g_autoptr(GDir) folder = g_dir_open(snapshot, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));)
		g_unlink(intern_format("%s/%s", snapshot, name));
	g_rmdir(snapshot);
}

/* The live file changes, so it is copied. The events file only grows, and then has whatever has left the copy. */
static bool add_to_snapshot(const char *events, void *files)
{
	const char *link = intern_format("%s/%s", snapshot, basename(events));
	g_autofree char *target = g_canonicalize_filename(events, NULL), *live = NULL;
	g_autoptr(GError) error = NULL;
	gsize size;
	if ((g_file_get_contents(spool_live_path(events, false).text, &live, &size, NULL) ||
	     g_file_get_contents(spool_live_path(events, true).text, &live, &size, NULL)) &&
	    !g_file_set_contents_full(spool_live_path(link, false).text, live, (gssize)size, 0, 0600, &error))
		tool_exit(EXIT_FAILURE, "%s; set TMPDIR to a folder with more room.", error->message);
	if (symlink(target, link) != 0)
		tool_exit(EXIT_FAILURE, "%s: %s.", link, g_strerror(errno));
	g_array_append_vals(files, &(struct merge_file){.path = link}, 1);
	return true;
}

static void hold_message(const char *message)
{
	g_ptr_array_add(merge_messages, g_strdup(message));
}

/* Merges the spool's newest run, and returns the trace's path. The spool is only read. */
static const char *merge_snapshot(const char *spool)
{
	g_autoptr(GError) failure = NULL;
	if (!(snapshot = g_dir_make_tmp("traceprv-XXXXXX", &failure)))
		tool_exit(EXIT_FAILURE, "%s; set TMPDIR to a folder that can be written.", failure->message);
	atexit(remove_snapshot);
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct merge_file));
	int error = spool_folder_visit(spool, add_to_snapshot, files);
	if (error || !files->len)
		tool_exit(EXIT_FAILURE, "%s: %s.", spool,
		          error ? g_strerror(error)
		                : "this folder holds no spool of Tracecc's; profile mode leaves none");

	merge_messages = g_ptr_array_new_with_free_func(g_free);
	struct merge_request request = {(void *)files->data,
	                                files->len,
	                                snapshot,
	                                spool,
	                                .say = hold_message,
	                                .output = intern_format("%s/run.prv.gz", snapshot),
	                                .replace = true,
	                                .keep_spool = true};
	unsigned runs = 0;
	enum merge_outcome outcome;
	while ((outcome = merge_run_threads(&request, 0)) != MERGE_NOTHING && outcome != MERGE_FAILED)
		runs += outcome != MERGE_EMPTY;
	if (runs > 1)
		tool_say("%s holds %u runs; this is the newest.", spool, runs);
	if (runs && outcome != MERGE_FAILED)
		return request.output;
	for (guint i = 0; i < merge_messages->len; i++)
		tool_say_text(merge_messages->pdata[i]);
	exit(EXIT_FAILURE);
}

static void write_json(const GArray *remarks, FILE *file)
{
	struct json json = {file, .is_spaced = true};
	json_begin(&json, NULL, '{');
	for (guint kind = 0, i = 0; kind < REMARK_KINDS; kind++) {
		json_begin(&json, kind_names[kind], '[');
		for (; i < remarks->len && g_array_index(remarks, struct remark, i).kind == kind; i++) {
			const struct remark *remark = &g_array_index(remarks, struct remark, i);
			json.space = "\n";
			json_begin(&json, NULL, '{');
			json_begin(&json, "ranks", '[');
			for (guint rank = 0; rank < remark->ranks->len; rank++)
				json_count(&json, NULL, g_array_index(remark->ranks, uint32_t, rank));
			json_end(&json, ']');
			json_text(&json, "location", *remark->location ? remark->location : NULL);
			json_text(&json, "text", remark->text);
			json_end(&json, '}');
		}
		json_end(&json, ']');
	}
	json_end(&json, '}');
	fputc('\n', file);
}

static void write_csv(const GArray *remarks, FILE *file)
{
	static const struct column columns[] = {{"kind", NULL, UNIT_NONE},
	                                        {"ranks", NULL, UNIT_NONE},
	                                        {"location", NULL, UNIT_NONE},
	                                        {"text", NULL, UNIT_NONE}};
	struct table table = TABLE_OF(columns);
	for (guint i = 0; i < remarks->len; i++) {
		const struct remark *remark = &g_array_index(remarks, struct remark, i);
		g_autoptr(GString) ranks = g_string_new(NULL);
		for (guint rank = 0; rank < remark->ranks->len; rank++)
			g_string_append_printf(ranks, rank ? " %u" : "%u",
			                       g_array_index(remark->ranks, uint32_t, rank));
		table_text(&table, kind_names[remark->kind]);
		table_text(&table, ranks->str);
		table_text(&table, remark->location);
		table_text(&table, remark->text);
	}
	table_write(&table, FORMAT_CSV, file);
	table_clear(&table);
}

static void write_text(const GArray *remarks, FILE *file)
{
	unsigned counts[REMARK_KINDS] = {0};
	fputs(!remarks->len                                                   ? "The job reached its end.\n"
	      : g_array_index(remarks, struct remark, 0).kind == REMARK_PLACE ? "No rank is known to be blocked.\n"
	                                                                      : "Who waits for whom\n",
	      file);
	for (guint i = 0; i < remarks->len; i++) {
		const struct remark *remark = &g_array_index(remarks, struct remark, i);
		fputs(remark->kind == REMARK_PLACE && !counts[REMARK_PLACE] ? "\nWhere the ranks are\n" : "", file);
		if (counts[remark->kind]++ <= MOST_SHOWN)
			paragraph_write(file, "  - ",
			                counts[remark->kind] > MOST_SHOWN ? "And more; --format json lists all."
			                                                  : remark->text);
	}
}

int hang_main(const struct subcommand *command, char **argv)
{
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT, NULL);
	const char *path = arguments.operands[0];
	g_autoptr(Trace) trace =
		trace_file_open(g_file_test(path, G_FILE_TEST_IS_DIR) ? merge_snapshot(path) : path, WHOLE_TRACE);
	if (!trace)
		return EXIT_FAILURE;
	struct output_file output = command_output(&arguments, NULL);
	g_autoptr(GArray) remarks = diagnosis_find(trace);
	(arguments.format == FORMAT_JSON  ? write_json
	 : arguments.format == FORMAT_CSV ? write_csv
	                                  : write_text)(remarks, output.file);
	output_close(&output);
	return trace_status(trace);
}
