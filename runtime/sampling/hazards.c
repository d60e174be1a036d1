#include "runtime/sampling/hazards.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STRETCHES = 16 };
enum { OF_THE_SYSTEM = HAZARD_ALLOCATING | (__GLIBC_PREREQ(2, 35) ? 0 : HAZARD_UNWINDING) };

static struct stretch {
	uintptr_t start, bytes;
	unsigned hazards;
} stretches[MOST_STRETCHES];
static size_t stretch_count;

static unsigned hazards_of(const char *path)
{
	static const struct {
		const char *start;
		unsigned hazards;
	} libraries[] = {
		{"libc.so", OF_THE_SYSTEM},         {"libpthread.so", OF_THE_SYSTEM},
		{"ld-linux", OF_THE_SYSTEM},        {"libgcc_s.so", HAZARD_UNWINDING},
		{"libunwind.so", HAZARD_UNWINDING}, {"libpapi.so", HAZARD_ALLOCATING},
	};
	for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
		if (strncmp(basename(path), libraries[i].start, strlen(libraries[i].start)) == 0)
			return libraries[i].hazards;
	return 0;
}

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
	     segment++) {
		struct stretch stretch = {object->dlpi_addr + segment->p_vaddr, segment->p_memsz,
		                          hazards_of(object->dlpi_name)};
		if ((uintptr_t)malloc - stretch.start < stretch.bytes)
			stretch.hazards |= HAZARD_ALLOCATING;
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
