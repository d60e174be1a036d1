/* scratch.h: an array of pages of any length, in fixed memory. What does not fit goes to an unlinked temporary file.
 * The functions exit if that file cannot be written or read. */
#ifndef ANALYZER_ANALYSES_GRAPH_SCRATCH_H
#define ANALYZER_ANALYSES_GRAPH_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

enum { SCRATCH_FRAMES = 128 };

/* A shorter form for the pages in the file. Both forms are in memory of `page_bytes`. */
struct scratch_packing {
	size_t (*pack)(const void *page, void *packed); /* returns its bytes, or 0 to leave the page as it is */
	void (*unpack)(const void *packed, void *page);
};

struct scratch_extent {
	uint64_t start, bytes;
};

/* Starts as zeros, except for `page_bytes`. */
struct scratch {
	size_t page_bytes;
	uint64_t pages_in_file;
	int fd;
	struct scratch_writer *writer;
	bool writes_behind; /* may be set at the start: a thread writes the pages, until scratch_settle */
	const struct scratch_packing *packing; /* likewise; a page that is written again then takes new room */
	ARRAY(struct scratch_extent) extents;  /* of each page in the file, with `packing` */
	uint64_t packed_bytes;
	struct scratch_frame {
		void *data;
		uint64_t page;
	} frames[SCRATCH_FRAMES];
};

void *scratch_load(struct scratch *scratch, uint64_t page);

/* A page to read and change, until the next call. It starts as zeros. */
static inline void *scratch_page(struct scratch *scratch, uint64_t page)
{
	const struct scratch_frame *frame = &scratch->frames[page % SCRATCH_FRAMES];
	return frame->data && frame->page == page ? frame->data : scratch_load(scratch, page);
}

/* Waits until all pages are written. With `writes_behind`, call it before scratch_read. */
void scratch_settle(struct scratch *scratch);

/* A page to read, which may be put in `buffer`. Several threads may call this at once. */
const void *scratch_read(const struct scratch *scratch, uint64_t page, void *buffer);

/* Exits if a temporary file has failed with this errno value. */
void scratch_check(int error);

void scratch_clear(struct scratch *scratch);

#endif
