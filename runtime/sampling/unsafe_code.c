#include "runtime/sampling/unsafe_code.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/unwind/image.h"

enum { MOST_RANGES = 16 };

static struct code_range {
	uintptr_t start, bytes;
	unsigned calls;
} ranges[MOST_RANGES];
static size_t range_count;

static unsigned unsafe_calls_in(const char *path, uintptr_t start, uintptr_t bytes)
{
	static const char *const allocating[] = {"libc.so", "libpthread.so", "ld-linux", "libpapi.so"};
	unsigned calls = (uintptr_t)malloc - start < bytes ? UNSAFE_MALLOC : 0;
	for (size_t i = 0; i < sizeof allocating / sizeof *allocating; i++)
		if (strncmp(basename(path), allocating[i], strlen(allocating[i])) == 0)
			calls |= UNSAFE_MALLOC;
	if (!IMAGE_FIND_IS_LOCK_FREE && (uintptr_t)pthread_mutex_trylock - start < bytes)
		calls |= UNSAFE_LOADER;
	return calls;
}

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
	     segment++) {
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;
		struct code_range range = {start, segment->p_memsz,
		                           unsafe_calls_in(object->dlpi_name, start, segment->p_memsz)};
		if (range.calls && segment->p_type == PT_LOAD && segment->p_flags & PF_X && range_count < MOST_RANGES)
			ranges[range_count++] = range;
	}
	return 0;
}

void unsafe_code_find(void)
{
	dl_iterate_phdr(visit, NULL);
}

bool unsafe_code_contains(uintptr_t address, enum unsafe_call call)
{
	for (const struct code_range *range = ranges; range < ranges + range_count; range++)
		if (address - range->start < range->bytes)
			return range->calls & call;
	return false;
}
