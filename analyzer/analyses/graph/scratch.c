#include "analyzer/analyses/graph/scratch.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/read/append.h"
#include "base/system/file.h"
#include "tools-common/tool.h"

enum { PAGES_BEHIND = 32 };

/* Both queues hold frames. One without data ends the thread. */
struct scratch_writer {
	struct scratch *scratch;
	GAsyncQueue *full, *spare;
	GThread *thread;
	struct scratch_frame frames[PAGES_BEHIND];
};

void scratch_check(int error)
{
	if (error)
		tool_exit(
			EXIT_FAILURE,
			"what does not fit in memory cannot be kept in %s: %s. Set TMPDIR to a folder with more room.",
			g_get_tmp_dir(), g_strerror(error));
}

static struct scratch_extent extent_of(const struct scratch *scratch, uint64_t page)
{
	return scratch->packing ? scratch->extents.items[page]
	                        : (struct scratch_extent){page * scratch->page_bytes, scratch->page_bytes};
}

static void write_frame(struct scratch *scratch, const struct scratch_frame *frame)
{
	g_autofree void *packed = scratch->packing ? g_malloc(scratch->page_bytes) : NULL;
	size_t bytes = packed ? scratch->packing->pack(frame->data, packed) : 0;
	if (packed) {
		while (scratch->extents.count <= frame->page)
			*ARRAY_APPEND(scratch->extents) = (struct scratch_extent){0};
		scratch->extents.items[frame->page] =
			(struct scratch_extent){scratch->packed_bytes, bytes ?: scratch->page_bytes};
		scratch->packed_bytes += bytes ?: scratch->page_bytes;
	}
	struct scratch_extent extent = extent_of(scratch, frame->page);
	scratch_check(file_write(scratch->fd, bytes ? packed : frame->data, extent.bytes, extent.start));
}

static void *write_behind(void *context)
{
	struct scratch_writer *writer = context;
	for (struct scratch_frame *frame; (frame = g_async_queue_pop(writer->full))->data;) {
		write_frame(writer->scratch, frame);
		g_async_queue_push(writer->spare, frame);
	}
	return NULL;
}

static void start_writer(struct scratch *scratch)
{
	struct scratch_writer *writer = scratch->writer = g_new(struct scratch_writer, 1);
	*writer = (struct scratch_writer){scratch, g_async_queue_new(), g_async_queue_new(), .thread = NULL};
	for (struct scratch_frame *frame = writer->frames; frame < writer->frames + PAGES_BEHIND; frame++) {
		frame->data = g_malloc(scratch->page_bytes);
		g_async_queue_push(writer->spare, frame);
	}
	if (!(writer->thread = g_thread_try_new("scratch", write_behind, writer, NULL)))
		scratch_settle(scratch);
}

void scratch_settle(struct scratch *scratch)
{
	struct scratch_writer *writer = g_steal_pointer(&scratch->writer);
	scratch->writes_behind = false;
	if (!writer)
		return;
	struct scratch_frame end = {0};
	g_async_queue_push(writer->full, &end);
	if (writer->thread)
		g_thread_join(writer->thread);
	for (size_t i = 0; i < PAGES_BEHIND; i++)
		g_free(writer->frames[i].data);
	g_async_queue_unref(writer->full);
	g_async_queue_unref(writer->spare);
	g_free(writer);
}

/* May give the frame other memory. */
static void write_out(struct scratch *scratch, struct scratch_frame *frame)
{
	if (!scratch->pages_in_file) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), "traceprv-XXXXXX", NULL);
		scratch_check((scratch->fd = g_mkstemp(path)) < 0 ? errno : 0);
		unlink(path);
		if (scratch->writes_behind)
			start_writer(scratch);
	}
	scratch->pages_in_file = MAX(scratch->pages_in_file, frame->page + 1);
	if (!scratch->writer) {
		write_frame(scratch, frame);
		return;
	}
	struct scratch_frame *spare = g_async_queue_pop(scratch->writer->spare), full = *frame;
	frame->data = spare->data;
	*spare = full;
	g_async_queue_push(scratch->writer->full, spare);
}

static void *read_in(const struct scratch *scratch, uint64_t page, void *data)
{
	struct scratch_extent extent =
		page < scratch->pages_in_file ? extent_of(scratch, page) : (struct scratch_extent){0};
	if (!extent.bytes)
		return memset(data, 0, scratch->page_bytes);
	g_autofree void *packed = extent.bytes < scratch->page_bytes ? g_malloc(scratch->page_bytes) : NULL;
	scratch_check(file_read(scratch->fd, packed ?: data, extent.bytes, extent.start) < extent.bytes ? EIO : 0);
	if (packed)
		scratch->packing->unpack(packed, data);
	return data;
}

void *scratch_load(struct scratch *scratch, uint64_t page)
{
	struct scratch_frame *frame = &scratch->frames[page % SCRATCH_FRAMES];
	if (frame->data)
		write_out(scratch, frame);
	else
		frame->data = g_malloc(scratch->page_bytes);
	if (page < scratch->pages_in_file)
		scratch_settle(scratch);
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
	scratch_settle(scratch);
	for (size_t i = 0; i < SCRATCH_FRAMES; i++)
		g_free(scratch->frames[i].data);
	g_free(scratch->extents.items);
	if (scratch->pages_in_file)
		close(scratch->fd);
}
