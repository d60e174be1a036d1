#include "spool/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/system/file.h"
#include "spool/format.h"

struct spool_path spool_live_path(const char *events, bool in_memory)
{
	struct spool_path path;
	const char *name = in_memory ? basename(events) : events;
	snprintf(path.text, sizeof path.text, "%s%.*s" SPOOL_LIVE_SUFFIX, in_memory ? SPOOL_MEMORY_PREFIX : "",
	         (int)file_stem(name, SPOOL_EVENTS_SUFFIX), name);
	return path;
}

struct spool_path spool_left_path(const char *events, uint64_t run)
{
	struct spool_path path;
	snprintf(path.text, sizeof path.text, "%.*s%016" PRIx64 SPOOL_LEFT_SUFFIX, (int)(basename(events) - events),
	         events, run);
	return path;
}

static bool is_locked(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	close(fd);
	return locked;
}

bool spool_in_use(const char *events)
{
	return is_locked(events) || is_locked(spool_live_path(events, true).text);
}

void spool_remove(const char *events, uint64_t run)
{
	unlink(events);
	unlink(spool_live_path(events, false).text);
	unlink(spool_live_path(events, true).text);
	unlink(spool_left_path(events, run).text);
}

struct events_visitor {
	const char *folder;
	bool (*visit)(const char *events, void *context);
	void *context;
};

static bool visit_events(const char *name, void *context)
{
	const struct events_visitor *visitor = context;
	char path[PATH_MAX];
	return !name[file_stem(name, SPOOL_EVENTS_SUFFIX)] ||
	       snprintf(path, sizeof path, "%s/%s", visitor->folder, name) >= (int)sizeof path ||
	       visitor->visit(path, visitor->context);
}

int spool_folder_visit(const char *folder, bool (*visit)(const char *events, void *context), void *context)
{
	return file_list(folder, visit_events, &(struct events_visitor){folder, visit, context});
}

/* May write a few bytes beyond `room`. */
static size_t append_quoted(char *text, size_t length, size_t room, const char *before, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
	const char *quote = word[strspn(word, plain)] ? "'" : "";
	char *out = stpcpy(stpcpy(text + length, before), quote);
	for (; *word && out < text + room; word++)
		out = stpcpy(out, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
	return (size_t)(stpcpy(out, quote) - text);
}

struct spool_command spool_merge_command(const char *folder, const char *output)
{
	struct spool_command command;
	size_t room = sizeof command.text - 32,
	       length = append_quoted(command.text, 0, room, "traceprv merge ", folder);
	if (output)
		append_quoted(command.text, length, room, " -o ", output);
	return command;
}
