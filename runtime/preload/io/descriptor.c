#include "runtime/preload/io/descriptor.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/code/file_name.h"
#include "runtime/core/system/own_stack.h"

enum { KIND_OTHER, KIND_FILE, KIND_SOCKET, KIND_PIPE, KIND_TERMINAL };

_Atomic uint32_t descriptor_facts[REMEMBERED_DESCRIPTORS];

static void label_kinds(void)
{
	static _Atomic bool is_done;
	static const char *const labels[] = {[KIND_FILE] = "Regular file",
	                                     [KIND_SOCKET] = "Socket",
	                                     [KIND_PIPE] = "FIFO or PIPE",
	                                     [KIND_TERMINAL] = "Terminal"};
	if (!atomic_exchange(&is_done, true))
		for (int32_t kind = KIND_FILE; kind <= KIND_TERMINAL; kind++)
			definition_label_value(TYPE_IO_DESCRIPTOR_KIND, kind, labels[kind]);
}

struct named_descriptor {
	int fd;
	uint32_t kind, id;
};

/* The kernel's path is the same however the program spelt it, or came by the descriptor. */
static void name_descriptor(void *context)
{
	static const char *const standard[] = {"(standard input)", "(standard output)", "(standard error)"};
	static const char *const kinds[] = {"(other)", "(file)", "(socket)", "(pipe)", "(terminal)"};
	struct named_descriptor *named = context;
	char link[32], path[PATH_MAX] = "";
	snprintf(link, sizeof link, "/proc/thread-self/fd/%d", named->fd);
	bool has_path = named->kind != KIND_TERMINAL && readlink(link, path, sizeof path - 1) > 0 && *path == '/';
	named->id = file_name_id(TYPE_IO_FILE, has_path                     ? path
	                                       : named->fd <= STDERR_FILENO ? standard[named->fd]
	                                                                    : kinds[named->kind]);
}

uint32_t descriptor_find_facts(int fd)
{
	int error = errno;
	struct stat status;
	bool is_open = fstat(fd, &status) == 0;
	mode_t mode = is_open ? status.st_mode : 0;
	uint32_t kind = S_ISREG(mode)                 ? KIND_FILE
	                : S_ISSOCK(mode)              ? KIND_SOCKET
	                : S_ISFIFO(mode)              ? KIND_PIPE
	                : S_ISCHR(mode) && isatty(fd) ? KIND_TERMINAL
	                                              : KIND_OTHER;
	struct named_descriptor named = {fd, kind, 0};
	if (is_open)
		own_stack_run(name_descriptor, &named);
	errno = error;
	label_kinds();
	uint32_t facts = named.id << 8 | kind;
	if (fd < REMEMBERED_DESCRIPTORS)
		atomic_store_explicit(&descriptor_facts[fd], facts, memory_order_release);
	return facts;
}

void descriptor_note_name(struct thread *thread, const char *path)
{
	if (path && !thread->paused)
		thread_note(thread, file_name_id(TYPE_IO_FILE_NAME, path));
}
