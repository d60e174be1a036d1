#include "analyzer/analyses/graph/scratch.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system/file.h"
#include "tools-common/tool.h"

void scratch_check(int error)
{
	if (error)
		tool_exit(
			EXIT_FAILURE,
			"what does not fit in memory cannot be kept in %s: %s. Set TMPDIR to a folder with more room.",
			g_get_tmp_dir(), g_strerror(error));
}

static void write_out(struct scratch *scratch, const struct scratch_frame *frame)
{
	if (!scratch->pages_in_file) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), "traceprv-XXXXXX", NULL);
		scratch_check((scratch->fd = g_mkstemp(path)) < 0 ? errno : 0);
		unlink(path);
	}
	scratch->pages_in_file = MAX(scratch->pages_in_file, frame->page + 1);
	scratch_check(file_write(scratch->fd, frame->data, scratch->page_bytes, frame->page * scratch->page_bytes));
}

static void *read_in(const struct scratch *scratch, uint64_t page, void *data)
{
	if (page >= scratch->pages_in_file)
		return memset(data, 0, scratch->page_bytes);
	scratch_check(file_read(scratch->fd, data, scratch->page_bytes, page * scratch->page_bytes) <
	                              scratch->page_bytes
	                      ? EIO
	                      : 0);
	return data;
}

void *scratch_load(struct scratch *scratch, uint64_t page)
{
	struct scratch_frame *frame = &scratch->frames[page % SCRATCH_FRAMES];
	if (frame->data)
		write_out(scratch, frame);
	else
		frame->data = g_malloc(scratch->page_bytes);
	frame->page = page;
	return read_in(scratch, page, frame->data);
}

const void *scratch_read(const struct scratch *scratch, uint64_t page, void *buffer)
{
	const struct scratch_frame *frame = &scratch->frames[page % SCRATCH_FRAMES];
	return frame->data && frame->page == page ? frame->data : read_in(scratch, page, buffer);
}

void scratch_clear(struct scratch *scratch)
{
	for (size_t i = 0; i < SCRATCH_FRAMES; i++)
		g_free(scratch->frames[i].data);
	if (scratch->pages_in_file)
		close(scratch->fd);
}
