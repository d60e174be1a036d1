#include "runtime/core/files/paths.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/recording.h"

struct output_paths paths;

/* Joins a folder, a name and a suffix, unless the name is absolute. */
static bool make_path(char path[PATH_MAX], const char *folder, const char *name, const char *suffix)
{
	char joined[PATH_MAX];
	int length = snprintf(joined, sizeof joined, "%s%s%s%s", *name == '/' ? "" : folder, *name == '/' ? "" : "/",
	                      name, suffix);
	memcpy(path, joined, sizeof joined);
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
		path[--end] = '\0';
	return length < PATH_MAX;
}

bool paths_choose(void)
{
	const char *output = recording_settings.output, *spool = recording_settings.spool;
	char folder[PATH_MAX];
	struct stat status;
	if (!getcwd(paths.start_folder, sizeof paths.start_folder))
		strcpy(paths.start_folder, ".");

	bool fits = make_path(paths.output, paths.start_folder, output, "");
	paths.replaces = *output && output[strlen(output) - 1] != '/' &&
	                 !(stat(paths.output, &status) == 0 && S_ISDIR(status.st_mode));
	if (!paths.replaces)
		fits &= make_path(paths.output, paths.output, this_process.program, ".prv");
	file_folder(paths.output, folder, sizeof folder);
	return fits && (*spool ? make_path(paths.spool, paths.start_folder, spool, "")
	                       : make_path(paths.spool, folder, this_process.program, ".spool"));
}

void paths_tag_output(const char *tag)
{
	const char *suffix = paths.output[file_stem(paths.output, ".prv.gz")] ? ".prv.gz" : ".prv";
	size_t stem = file_stem(paths.output, suffix);
	snprintf(paths.output + stem, sizeof paths.output - stem, ".%s%s", tag, suffix);
	paths.replaces = false;
}

bool paths_in_spool(char path[PATH_MAX], const char *suffix)
{
	return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "-%s-%u%s", paths.spool, this_process.id.start.ns,
	                this_process.host, this_process.id.pid, suffix) < PATH_MAX;
}

const char *paths_shown(const char *path)
{
	return file_below(paths.start_folder, path);
}
