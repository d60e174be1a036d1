/* trace_name.h: the names of a trace's three files, and the step that gives finished files those names. */
#ifndef EVENTS_TRACE_NAME_H
#define EVENTS_TRACE_NAME_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trace_path {
	char text[PATH_MAX + 64];
};

struct trace_name {
	char stem[PATH_MAX];
	bool compressed;
	unsigned number; /* above 0, it comes between the stem and the suffix */
};

/* `path` may end in .prv, in .prv.gz or in neither. */
void trace_name_parse(struct trace_name *name, const char *path);

/* The name of the .prv or .prv.gz; of the file with another suffix; and of such a file while it is being written. */
struct trace_path trace_name_prv(const struct trace_name *name);
struct trace_path trace_name_with(const struct trace_name *name, const char *suffix);
struct trace_path trace_name_part(const struct trace_name *name, const char *suffix, uint64_t run);

/* One of several files that share a name. Without a `temporary`, it is only a suffix that must be free too. */
struct trace_name_file {
	const char *temporary, *suffix;
};

/* Renames the files in order; the first must have a `temporary`. Unless `replace`, it first raises the number until no
 * file has one of the names. Returns 0 or an errno value. */
int trace_name_publish_files(struct trace_name *name, const struct trace_name_file *files, size_t count, bool replace);

/* The same for the three files of a trace, the .prv last. */
int trace_name_publish(struct trace_name *name, uint64_t run, bool replace);

#endif
