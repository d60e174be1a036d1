#include "analyzer/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/read/trace.h"
#include "base/system/publish.h"
#include "tools-common/gzip_stream.h"

/* The temporary files that are open: at most a trace's three. */
static char *volatile unfinished[3];

static void remove_unfinished(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++)
		if (unfinished[i])
			unlink(unfinished[i]);
}

static void die_of(int number)
{
	remove_unfinished();
	raise(number);
}

static void replace_unfinished(const char *old, char *new)
{
	static bool prepared;
	static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
	for (size_t i = 0; !prepared && i < G_N_ELEMENTS(signals); i++)
		if (signal(signals[i], SIG_IGN) != SIG_IGN)
			sigaction(signals[i], &(struct sigaction){.sa_handler = die_of, .sa_flags = (int)SA_RESETHAND},
			          NULL);
	prepared = prepared || atexit(remove_unfinished) == 0;

	size_t slot = 0;
	while (slot < G_N_ELEMENTS(unfinished) && unfinished[slot] != old)
		slot++;
	if (slot < G_N_ELEMENTS(unfinished))
		unfinished[slot] = new;
}

static bool is_input(const struct stat *target, char *const *traces)
{
	for (; *traces; traces++) {
		g_autofree char *pcf = trace_sibling(*traces, ".pcf"), *row = trace_sibling(*traces, ".row");
		const char *files[] = {*traces, pcf, row};
		struct stat input;
		for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
			if (stat(files[i], &input) == 0 && input.st_dev == target->st_dev &&
			    input.st_ino == target->st_ino)
				return true;
	}
	return false;
}

bool output_open(struct output_file *output, const char *path, char *const *traces)
{
	*output = (struct output_file){.file = stdout};
	if (!path || strcmp(path, "-") == 0)
		return true;

	struct stat target;
	bool exists = lstat(path, &target) == 0, replaceable = !exists || S_ISREG(target.st_mode);
	if (exists && stat(path, &target) == 0 && is_input(&target, traces)) {
		tool_say("%s is one of the input's files, which are never replaced; give -o another name.", path);
		return false;
	}

	/* Links, pipes and devices are written through, not renamed over. */
	output->path = g_strdup(path);
	output->temporary = replaceable ? g_strconcat(path, ".XXXXXX", NULL) : NULL;
	int descriptor =
		replaceable ? g_mkstemp_full(output->temporary, O_WRONLY, exists ? (int)target.st_mode & 0777 : 0666)
			    : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	output->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	if (output->file && g_str_has_suffix(path, ".gz"))
		output->file = gzip_stream(output->file);
	if (output->file) {
		replace_unfinished(NULL, output->temporary);
		return true;
	}
	tool_say("cannot write %s: %s.", path, g_strerror(errno));
	output_discard(output);
	return false;
}

void output_discard(struct output_file *output)
{
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	replace_unfinished(output->temporary, NULL);
	g_free(output->path);
	g_free(output->temporary);
	*output = (struct output_file){0};
}

bool output_close(struct output_file *output)
{
	bool written = fflush(output->file) == 0 && !ferror(output->file) &&
	               (!output->path || fclose(g_steal_pointer(&output->file)) == 0);
	int error = written ? 0 : errno ? errno : EIO;
	if (output->temporary)
		error = publish_rename(output->temporary, output->path, error);
	if (error)
		tool_say("cannot write %s: %s.", output->path ? output->path : "standard output", g_strerror(error));
	output_discard(output);
	return !error;
}

void output_table(struct output_file *output, const struct table *table, enum format format)
{
	table_write(table, format, output->file);
	if (format == FORMAT_JSON)
		fputc('\n', output->file);
}
