#include "runtime/core/system/pages.h"

#include <errno.h>
#include <sys/mman.h>

struct header {
	_Alignas(64) size_t bytes;
};

void *pages_resize(void *memory, size_t bytes)
{
	int error = errno;
	struct header *old = memory ? (struct header *)memory - 1 : NULL, *header = MAP_FAILED;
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

static void *resize(void *context, void *memory, size_t bytes)
{
	(void)context;
	return pages_resize(memory, bytes);
}

const struct allocator pages_allocator = {resize, NULL};
