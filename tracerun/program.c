#include "tracerun/program.h"

#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* tracerun's own */

static bool changes_identity(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	                                    (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

static bool has_loader(const ElfW(Ehdr) * header, size_t size)
{
	ElfW(Phdr) segment;
	for (size_t i = 0; i < header->e_phnum && header->e_phoff < size; i++) {
		if ((i + 1) * sizeof segment > size - header->e_phoff)
			break;
		memcpy(&segment, (const char *)header + header->e_phoff + i * sizeof segment, sizeof segment);
		if (segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

const char *program_obstacle(const char *path)
{
	g_autoptr(GMappedFile) file =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
	size_t size = file ? g_mapped_file_get_length(file) : 0;
	const ElfW(Ehdr) *header = size >= sizeof *header ? (const void *)g_mapped_file_get_contents(file) : NULL;
	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return NULL;
	if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] || header->e_machine != __ehdr_start.e_machine)
		return "is for another kind of processor, so it runs untraced";
	if (changes_identity(path))
		return "is set-user-ID or set-group-ID, so it runs untraced; use a copy without that bit";
	if (has_loader(header, size))
		return NULL;
	return memmem(header, size, "TRACECC_OUTPUT", strlen("TRACECC_OUTPUT"))
	               ? "is linked statically, so only what the wrappers built into it is recorded"
	               : "is linked statically, so it runs untraced; link it dynamically, or rebuild it with tracecc";
}
