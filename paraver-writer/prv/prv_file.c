#include "paraver-writer/prv/prv_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/system/file.h"
#include "base/units.h"

/* The usual stripe of a parallel file system. */
enum { PIECE_BYTES = 1 << 20 };

static _Noreturn void fail(const struct prv_file *file, int error)
{
	char folder[1024];
	file_folder(file->path, folder, sizeof folder);
	worker_fail(file->worker, "cannot write the trace in %s: %s.", folder, strerror(error));
}

static void write_bytes(const struct prv_file *file, const char *data, size_t size, uint64_t offset)
{
	if (offset + size > file->most_bytes)
		worker_fail(
			file->worker,
			"the trace would pass %s, half of the free space; one whose name ends in .prv.gz is smaller.",
			units_size(file->most_bytes).text);
	int error = file_write_parts(file->fd, &(struct iovec){(void *)data, size}, 1, offset, file->is_local);
	if (error)
		fail(file, error);
}

void prv_file_open(struct prv_file *file, struct worker *worker, const char *path, bool compress, uint64_t token)
{
	*file = (struct prv_file){.worker = worker,
	                          .path = path,
	                          .is_compressed = compress,
	                          .most_bytes = UINT64_MAX,
	                          .sizes = worker_allocate(worker, worker->size + 1, sizeof(uint64_t)),
	                          .parcels = worker_allocate(worker, worker->size, sizeof(struct parcel))};
	if (worker->rank == 0) {
		unlink(path);
		file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (!(file->is_open = file->fd >= 0))
			fail(file, errno);
		write_bytes(file, (const char *)&token, sizeof token, 0);
		close(dup(file->fd)); /* makes NFS flush the token */
	}
	worker_agree(worker);

	uint64_t seen = token;
	if (worker->rank) {
		file->fd = open(path, O_RDWR | O_CLOEXEC);
		file->is_open = file->fd >= 0;
		if (!file->is_open || file_read(file->fd, &seen, sizeof seen, 0) < sizeof seen)
			seen = ~token;
	}
	file->is_local = file->is_open && file_is_local(file->fd);
	file->is_shared = worker_reduce_one(worker, seen == token, REDUCE_MIN);
}

static void compress_text(struct prv_file *file)
{
	if (file->text.count &&
	    !gzip_append(&file->worker->allocator, &file->bytes, file->text.items, file->text.count))
		fail(file, ENOMEM);
	file->text.count = 0;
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

/* Plans a write by worker 0 alone: of its complete pieces, or of everything. */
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

static void gather_on_first(struct prv_file *file, const uint64_t *starts, bool last)
{
	struct worker *worker = file->worker;
	struct bytes *bytes = &file->bytes;
	for (size_t peer = 1; peer < worker->size; peer++) {
		size_t size = starts[peer + 1] - starts[peer];
		if (!size)
			continue;
		if (worker->rank == 0) {
			prv_file_write_alone(file);
			ARRAY_RESERVE(&worker->allocator, *bytes, bytes->count + size);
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

static int worker_in_turn(const struct prv_file *file, size_t turn)
{
	return (int)((file->leader + turn) % file->worker->size);
}

static size_t own_turn(const struct prv_file *file)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a merge has at least one worker */
	return (file->worker->rank + file->worker->size - file->leader) % file->worker->size;
}

/* The turn of the worker whose text has this byte. */
static size_t turn_at(const uint64_t *starts, size_t turn, uint64_t offset)
{
	while (starts[turn] > offset)
		turn--;
	return turn;
}

/* Each piece goes to the worker that has its first byte. The owner of the incomplete last piece leads the next
 * round. */
static void distribute_pieces(struct prv_file *file, const uint64_t *starts, bool last)
{
	struct worker *worker = file->worker;
	struct bytes *bytes = &file->bytes;
	size_t self = own_turn(file), in_count = 0;
	uint64_t start = starts[self], end = starts[self + 1], total = starts[worker->size];
	uint64_t whole = last ? total : total - total % PIECE_BYTES;
	uint64_t from = MIN(roundup(start, (uint64_t)PIECE_BYTES), end),
		 to = from < end ? MIN(roundup(end, (uint64_t)PIECE_BYTES), total) : end;
	ARRAY_RESERVE(&worker->allocator, *bytes, to - start);

	struct parcel head = {worker_in_turn(file, turn_at(starts, self, start - start % PIECE_BYTES)), bytes->items,
	                      from - start};
	for (size_t turn = self + 1; turn < worker->size && starts[turn] < to; turn++)
		if (starts[turn + 1] > starts[turn])
			file->parcels[in_count++] =
				(struct parcel){worker_in_turn(file, turn), bytes->items + (starts[turn] - start),
			                        MIN(starts[turn + 1], to) - starts[turn]};
	worker_exchange(worker, &head, head.bytes > 0, file->parcels, in_count);

	bytes->count = to - start;
	file->kept_bytes = from < to && to > whole ? to - whole : 0;
	file->due_from = from - start;
	file->due_bytes = to - from - file->kept_bytes;
	file->due_offset = from;
	file->offset = whole;
	if (whole < total)
		file->leader = (size_t)worker_in_turn(file, turn_at(starts, worker->size - 1, whole));
}

void prv_file_share(struct prv_file *file, bool last)
{
	struct worker *worker = file->worker;
	uint64_t *starts = file->sizes;
	compress_text(file);

	memset(starts, 0, (worker->size + 1) * sizeof *starts);
	starts[0] = own_turn(file) ? 0 : file->offset;
	starts[own_turn(file) + 1] = file->bytes.count;
	worker_reduce(worker, starts, worker->size + 1, REDUCE_SUM);
	for (size_t peer = 0; peer < worker->size; peer++)
		starts[peer + 1] += starts[peer];
	(file->is_shared ? distribute_pieces : gather_on_first)(file, starts, last);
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
	*file = (struct prv_file){0};
}
