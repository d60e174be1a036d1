#include "runtime/sampling/unsafe_code.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 16 };

static struct code_range {
	uintptr_t start, bytes;
} ranges[MOST_RANGES];
static size_t range_count;

static bool is_unsafe(const char *path, struct code_range range)
{
	static const char *const locking[] = {"libc.so", "libpthread.so", "libdl.so", "ld-linux", "libpapi.so"};
	for (size_t i = 0; i < sizeof locking / sizeof *locking; i++)
		if (strncmp(basename(path), locking[i], strlen(locking[i])) == 0)
			return true;
	return (uintptr_t)malloc - range.start < range.bytes;
}

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
	     segment++) {
		struct code_range range = {object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && range_count < MOST_RANGES &&
		    is_unsafe(object->dlpi_name, range))
			ranges[range_count++] = range;
	}
	return 0;
}

void unsafe_code_find(void)
{
	dl_iterate_phdr(visit, NULL);
}

bool unsafe_code_contains(uintptr_t address)
{
	for (const struct code_range *range = ranges; range < ranges + range_count; range++)
		if (address - range->start < range->bytes)
			return true;
	return false;
}
