#include "paraver-writer/prv_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>

#include "paraver-writer/file_io.h"

/* The usual stripe of a parallel file system. */
enum { PIECE_BYTES = 1 << 20, COMPRESSION_LEVEL = 1 };

static _Noreturn void fail(const struct prv_file *file, int error)
{
	char folder[1024];
	file_folder(file->path, folder, sizeof folder);
	worker_fail(file->worker, "cannot write the trace in %s: %s.", folder, strerror(error));
}

static void write_bytes(const struct prv_file *file, const char *data, size_t size, uint64_t offset)
{
	int error = file_write(file->fd, data, size, offset);
	if (error)
		fail(file, error);
}

void prv_file_open(struct prv_file *file, struct worker *worker, const char *path, bool compress, uint64_t token)
{
	*file = (struct prv_file){.worker = worker,
	                          .path = path,
	                          .sizes = worker_allocate(worker, worker->size + 1, sizeof(uint64_t)),
	                          .parcels = worker_allocate(worker, worker->size + 2, sizeof(struct parcel))};
	if (compress && !(file->compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL)))
		fail(file, ENOMEM);
	if (worker->rank == 0) {
		unlink(path);
		file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (!(file->is_open = file->fd >= 0))
			fail(file, errno);
		write_bytes(file, (const char *)&token, sizeof token, 0);
		close(dup(file->fd)); /* makes NFS send it */
	}
	worker_agree(worker);

	uint64_t seen = token;
	if (worker->rank) {
		file->fd = open(path, O_RDWR | O_CLOEXEC);
		file->is_open = file->fd >= 0;
		if (!file->is_open || file_read(file->fd, &seen, sizeof seen, 0) < sizeof seen)
			seen = ~token;
	}
	file->is_shared = worker_reduce_one(worker, seen == token, REDUCE_MIN);
}

/* Gzip members may simply follow each other. */
static void compress_text(struct prv_file *file)
{
	struct bytes *text = &file->text, *bytes = &file->bytes;
	if (!text->count)
		return;
	size_t bound = libdeflate_gzip_compress_bound(file->compressor, text->count);
	ARRAY_RESERVE(file->worker, *bytes, bytes->count + bound);
	bytes->count += libdeflate_gzip_compress(file->compressor, text->items, text->count,
	                                         bytes->items + bytes->count, bound);
	text->count = 0;
}

void prv_file_write(struct prv_file *file)
{
	struct bytes *bytes = &file->bytes;
	if (file->due_bytes)
		write_bytes(file, bytes->items + file->due_from, file->due_bytes, file->due_offset);
	if (file->kept_bytes)
		memmove(bytes->items, bytes->items + bytes->count - file->kept_bytes, file->kept_bytes);
	bytes->count = file->kept_bytes;
}

/* Worker 0 writes its whole pieces, or everything, and keeps the rest. */
static void plan_alone(struct prv_file *file, bool everything)
{
	file->kept_bytes = everything ? 0 : file->bytes.count % PIECE_BYTES;
	file->due_from = 0;
	file->due_bytes = file->bytes.count - file->kept_bytes;
	file->due_offset = file->offset;
	file->offset += file->due_bytes;
}

void prv_file_write_alone(struct prv_file *file)
{
	compress_text(file);
	plan_alone(file, false);
	prv_file_write(file);
}

static void funnel(struct prv_file *file, const uint64_t *starts, bool last)
{
	struct worker *worker = file->worker;
	struct bytes *bytes = &file->bytes;
	for (size_t peer = 1; peer < worker->size; peer++) {
		size_t size = starts[peer + 1] - starts[peer];
		if (!size)
			continue;
		if (worker->rank == 0) {
			prv_file_write_alone(file);
			ARRAY_RESERVE(worker, *bytes, bytes->count + size);
		}
		worker_exchange(worker, &(struct parcel){0, bytes->items, size}, worker->rank == peer,
		                &(struct parcel){(int)peer, bytes->items + bytes->count, size}, worker->rank == 0);
		bytes->count += worker->rank == 0 ? size : 0;
	}
	if (worker->rank == 0)
		plan_alone(file, last);
	else
		file->due_bytes = file->kept_bytes = 0;
}

static uint64_t round_up(uint64_t offset)
{
	return (offset + PIECE_BYTES - 1) / PIECE_BYTES * PIECE_BYTES;
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* A piece belongs to the worker that has its first byte. Worker 0 keeps the unfinished last one for the next round. */
static void deal_pieces(struct prv_file *file, const uint64_t *starts, bool last)
{
	struct worker *worker = file->worker;
	struct bytes *bytes = &file->bytes;
	size_t self = worker->rank, out_count = 0, in_count = 0;
	uint64_t start = starts[self], end = starts[self + 1], total = starts[worker->size];
	uint64_t whole = last ? total : total - total % PIECE_BYTES;
	uint64_t from = least(round_up(start), whole), to = least(round_up(end), whole);
	ARRAY_RESERVE(worker, *bytes, bytes->count + 2 * PIECE_BYTES);
	struct parcel *out = file->parcels, *in = out + 2;

	if (start < least(from, end)) {
		size_t owner = self;
		while (starts[owner] > start - start % PIECE_BYTES)
			owner--;
		out[out_count++] = (struct parcel){(int)owner, bytes->items, least(from, end) - start};
	}
	for (size_t peer = self + 1; from < to && peer < worker->size && starts[peer] < to; peer++)
		if (starts[peer + 1] > starts[peer])
			in[in_count++] = (struct parcel){(int)peer, bytes->items + (starts[peer] - start),
			                                 least(starts[peer + 1], to) - starts[peer]};
	worker_exchange(worker, out, out_count, in, in_count);
	file->due_from = from < to ? from - start : 0;
	file->due_bytes = from < to ? to - from : 0;
	file->due_offset = from;
	file->offset = whole;

	/* The unfinished piece follows worker 0's own. */
	out_count = in_count = 0;
	if (self && end > whole && end > start) {
		uint64_t first = start > whole ? start : whole;
		out[out_count++] = (struct parcel){0, bytes->items + (first - start), end - first};
	}
	for (size_t peer = 1; self == 0 && peer < worker->size; peer++) {
		uint64_t first = starts[peer] > whole ? starts[peer] : whole;
		if (starts[peer + 1] > first)
			in[in_count++] = (struct parcel){(int)peer, bytes->items + file->due_bytes + (first - whole),
			                                 starts[peer + 1] - first};
	}
	worker->transport->exchange(worker->transport, out, out_count, in, in_count);
	file->kept_bytes = self ? 0 : total - whole;
	bytes->count = file->due_bytes + file->kept_bytes;
}

void prv_file_share(struct prv_file *file, bool last)
{
	struct worker *worker = file->worker;
	uint64_t *starts = file->sizes;
	compress_text(file);

	memset(starts, 0, (worker->size + 1) * sizeof *starts);
	starts[0] = worker->rank ? 0 : file->offset;
	starts[worker->rank + 1] = file->bytes.count;
	worker_reduce(worker, starts, worker->size + 1, REDUCE_SUM);
	for (size_t peer = 0; peer < worker->size; peer++)
		starts[peer + 1] += starts[peer];
	(file->is_shared ? deal_pieces : funnel)(file, starts, last);
}

void prv_file_finish(struct prv_file *file)
{
	bool was_open = file->is_open;
	file->is_open = false;
	if (was_open && close(file->fd) != 0)
		fail(file, errno);
	worker_agree(file->worker);
}

void prv_file_close(struct prv_file *file)
{
	if (file->is_open)
		close(file->fd);
	libdeflate_free_compressor(file->compressor);
	*file = (struct prv_file){0};
}
