#include "runtime/preload/io/descriptor.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/run/say.h"

/* Each name stays in memory, so a program that opens new files for ever must meet a limit. */
enum { MOST_NAMES = 100000 };

enum { KIND_OTHER, KIND_FILE, KIND_SOCKET, KIND_PIPE, KIND_TERMINAL };

_Atomic uint8_t descriptor_kinds[REMEMBERED_DESCRIPTORS];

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

uint32_t descriptor_find_kind(int fd)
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
	errno = error;
	label_kinds();
	if (is_open && fd < REMEMBERED_DESCRIPTORS)
		atomic_store_explicit(&descriptor_kinds[fd], (uint8_t)(kind + 1), memory_order_relaxed);
	return kind;
}

void descriptor_note_name(struct thread *thread, const char *path)
{
	static _Atomic uint32_t newest_id, count;
	if (!path || thread->paused)
		return;
	struct definition name = {.type = TYPE_IO_FILE_NAME, .label = path};
	uint32_t id = count < MOST_NAMES ? definition_id(&name) : definition_find(&name);
	if (id > newest_id) {
		newest_id = id;
		count++;
	}
	if (!id) {
		say_once("file-names", "more than %d files were opened; the rest are recorded without their names.",
		         MOST_NAMES);
		id = definition_id(&(struct definition){.type = TYPE_IO_FILE_NAME, .label = "(a further file)"});
	}
	thread_note(thread, id);
}
