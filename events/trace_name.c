#include "events/trace_name.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"

void trace_name_parse(struct trace_name *name, const char *path)
{
	*name = (struct trace_name){.compressed = path[file_stem(path, ".prv.gz")] != '\0'};
	snprintf(name->stem, sizeof name->stem, "%.*s", (int)file_stem(path, name->compressed ? ".prv.gz" : ".prv"),
	         path);
}

struct trace_path trace_name_with(const struct trace_name *name, const char *suffix)
{
	struct trace_path path;
	if (name->number)
		snprintf(path.text, sizeof path.text, "%s.%u%s", name->stem, name->number, suffix);
	else
		snprintf(path.text, sizeof path.text, "%s%s", name->stem, suffix);
	return path;
}

struct trace_path trace_name_prv(const struct trace_name *name)
{
	return trace_name_with(name, name->compressed ? ".prv.gz" : ".prv");
}

/* The name depends only on the run, so that a merge overwrites what a killed merge left. */
struct trace_path trace_name_part(const struct trace_name *name, const char *suffix, uint64_t run)
{
	char folder[PATH_MAX];
	struct trace_path path;
	file_folder(name->stem, folder, sizeof folder);
	snprintf(path.text, sizeof path.text, "%s/tracecc-%016" PRIx64 "%s" PUBLISH_PART_SUFFIX, folder, run, suffix);
	return path;
}

/* Of two runs that want one name, only one can create the first file. */
static int claim(const struct trace_name *name, const struct trace_name_file *files, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (lstat(trace_name_with(name, files[i].suffix).text, &(struct stat){0}) == 0)
			return EEXIST;
	return file_claim(files->temporary, trace_name_with(name, files->suffix).text);
}

int trace_name_publish_files(struct trace_name *name, const struct trace_name_file *files, size_t count, bool replace)
{
	int error = 0;
	while (!replace && (error = claim(name, files, count)) == EEXIST)
		name->number++;
	for (size_t i = replace ? 0 : 1; !error && i < count; i++)
		if (files[i].temporary)
			error = publish_rename(files[i].temporary, trace_name_with(name, files[i].suffix).text, 0);
	return error;
}

int trace_name_publish(struct trace_name *name, uint64_t run, bool replace)
{
	struct trace_path pcf = trace_name_part(name, ".pcf", run), row = trace_name_part(name, ".row", run),
			  prv = trace_name_part(name, ".prv", run);
	const struct trace_name_file files[] = {{pcf.text, ".pcf"},
	                                        {row.text, ".row"},
	                                        {name->compressed ? NULL : prv.text, ".prv"},
	                                        {name->compressed ? prv.text : NULL, ".prv.gz"}};
	/* An old .prv must not meet the new labels; and ext4 would flush the whole file when renaming over it. */
	if (replace)
		unlink(trace_name_prv(name).text);
	return trace_name_publish_files(name, files, sizeof files / sizeof *files, replace);
}
