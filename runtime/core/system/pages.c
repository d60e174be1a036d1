#include "runtime/core/system/pages.h"

#include <errno.h>
#include <sys/mman.h>

struct pages_header {
	_Alignas(64) size_t bytes;
};

void *pages_resize(void *memory, size_t bytes)
{
	int error = errno;
	struct pages_header *old = memory ? (struct pages_header *)memory - 1 : NULL, *header = MAP_FAILED;
	size_t total = sizeof *header + bytes;
	if (old && !bytes)
		munmap(old, old->bytes);
	else if (old)
		header = mremap(old, old->bytes, total, MREMAP_MAYMOVE);
	else if (bytes)
		header = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	errno = error;
	if (header == MAP_FAILED)
		return NULL;
	header->bytes = total;
	return header + 1;
}

static void *resize(void *unused, void *memory, size_t bytes)
{
	(void)unused;
	return pages_resize(memory, bytes);
}

const struct allocator pages_allocator = {resize, NULL};

void *pages_take(size_t bytes)
{
	enum { ARENA_BYTES = 256 << 10 };
	static char *next;
	static size_t left;
	bytes = (bytes + 7) & ~7UL;
	if (bytes > left) {
		size_t size = bytes > ARENA_BYTES ? bytes : ARENA_BYTES;
		left = (next = pages_resize(NULL, size)) ? size : 0;
		if (!next)
			return NULL;
	}
	left -= bytes;
	next += bytes;
	return next - bytes;
}
