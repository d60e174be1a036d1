#include "runtime/sampling/hazards.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/code/image.h"

enum { MOST_STRETCHES = 16 };

static struct stretch {
	uintptr_t start, bytes;
	unsigned hazards;
} stretches[MOST_STRETCHES];
static size_t stretch_count;

static unsigned hazards_of(const char *path, uintptr_t start, uintptr_t bytes)
{
	static const char *const allocating[] = {"libc.so", "libpthread.so", "ld-linux", "libpapi.so"};
	unsigned hazards = (uintptr_t)malloc - start < bytes ? HAZARD_ALLOCATING : 0;
	for (size_t i = 0; i < sizeof allocating / sizeof *allocating; i++)
		if (strncmp(basename(path), allocating[i], strlen(allocating[i])) == 0)
			hazards |= HAZARD_ALLOCATING;
	if (!IMAGE_FIND_IS_LOCK_FREE && (uintptr_t)pthread_mutex_trylock - start < bytes)
		hazards |= HAZARD_LOADER;
	return hazards;
}

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
	     segment++) {
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;
		struct stretch stretch = {start, segment->p_memsz,
		                          hazards_of(object->dlpi_name, start, segment->p_memsz)};
		if (stretch.hazards && segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    stretch_count < MOST_STRETCHES)
			stretches[stretch_count++] = stretch;
	}
	return 0;
}

void hazards_find(void)
{
	dl_iterate_phdr(visit, NULL);
}

bool hazards_lie_at(uintptr_t address, enum hazard hazard)
{
	for (const struct stretch *stretch = stretches; stretch < stretches + stretch_count; stretch++)
		if (address - stretch->start < stretch->bytes)
			return stretch->hazards & hazard;
	return false;
}
