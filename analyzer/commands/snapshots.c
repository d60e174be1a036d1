#include "analyzer/commands/snapshots.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "analyzer/read/trace.h"
#include "base/map.h"
#include "profile/files.h"
#include "spool/folder.h"

struct profiled_run {
	struct map_key key; /* the run's ID */
	struct snapshot_header first;
	struct profile *profile;
	GPtrArray *paths;
};

static bool add_snapshot(struct map *runs, const char *path)
{
	size_t size;
	g_autofree struct snapshot_header *header = snapshot_read(path, &size);
	if (!header && errno != EIO) {
		tool_say("%s: %s.", path, g_strerror(errno));
		return false;
	}
	struct profiled_run *run = header ? map_get(runs, header->run, 0) : NULL;
	if (run && !run->profile)
		*run = (struct profiled_run){run->key, *header, profile_new(&trace_allocator),
		                             g_ptr_array_new_with_free_func(g_free)};
	if (!run || !profile_combine(run->profile, header + 1, size)) {
		tool_say("%s is damaged, or is from another version of Tracecc; it is left out, and kept.", path);
		return false;
	}
	if (!header->is_last)
		profile_add_note(run->profile,
		                 "cut short: the run did not reach its end, and this is its last snapshot");
	g_ptr_array_add(run->paths, g_strdup(path));
	return true;
}

static bool publish(const struct profiled_run *run, const char *output, bool replace, bool keep)
{
	struct profile_paths paths;
	g_autofree char *program = g_path_get_basename(run->first.program);
	profile_note_absent_ranks(run->profile, run->paths->len, run->first.ranks);
	int error = profile_publish(run->profile, output ? output : program, replace, run->first.run, &paths);
	if (error) {
		tool_say("cannot write %s: %s. The spool is kept.", paths.text.text, g_strerror(error));
		return false;
	}
	tool_say("wrote %s and %s.", paths.text.text, paths.json.text);
	for (guint i = 0; !keep && i < run->paths->len; i++) {
		g_autofree char *part = g_strconcat(run->paths->pdata[i], PUBLISH_PART_SUFFIX, NULL);
		g_unlink(run->paths->pdata[i]);
		g_unlink(part);
		g_unlink(spool_left_path(part, run->first.run).text);
	}
	return true;
}

struct snapshot_counts snapshots_merge(const char *spool, const char *output, bool keep)
{
	struct snapshot_counts counts = {0};
	struct map runs = MAP_OF(struct profiled_run, SIZE_MAX);
	g_autoptr(GDir) folder = g_dir_open(spool, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		if (!g_str_has_suffix(name, SNAPSHOT_SUFFIX))
			continue;
		g_autofree char *path = g_build_filename(spool, name, NULL);
		counts.files++;
		counts.failures += !add_snapshot(&runs, path);
	}
	/* Each further run gets the next free name. */
	MAP_EACH (struct profiled_run, run, &runs) {
		counts.failures += !publish(run, output, output && run == runs.items, keep);
		profile_free(run->profile);
		g_ptr_array_unref(run->paths);
	}
	map_clear(&runs);
	return counts;
}
