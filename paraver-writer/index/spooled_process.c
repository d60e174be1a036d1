#include "paraver-writer/index/spooled_process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/system/file.h"
#include "spool/folder.h"

enum { KEPT_OPEN = 8, MOST_RANKS = 1 << 24 };

int spooled_process_open(struct process_reader *reader, struct spooled_process *process, enum word_place place)
{
	if (process->fds[place] >= 0)
		return process->fds[place];
	struct spool_path live = spool_live_path(process->path, false);
	int fd = open(place == PLACE_LIVE ? live.text : process->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0 && place == PLACE_LIVE && errno == ENOENT) {
		live = spool_live_path(process->path, true);
		fd = open(live.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	}
	if (fd < 0 && (place == PLACE_EVENTS || errno != ENOENT))
		worker_fail(reader->worker, "%s: %s.", place == PLACE_LIVE ? live.text : process->path,
		            strerror(errno));
	return process->fds[place] = fd;
}

void spooled_process_close(struct spooled_process *process)
{
	for (int place = PLACE_EVENTS; place <= PLACE_LIVE; place++) {
		if (process->path && process->fds[place] >= 0)
			close(process->fds[place]);
		process->fds[place] = -1;
	}
}

/* Reads the events file, and beyond its end what the outbox still held. */
static size_t read_events(void *context, void *data, size_t bytes, uint64_t offset)
{
	const struct spooled_process *process = context;
	size_t done = 0;
	ARRAY_EACH (piece, process->pieces) {
		uint64_t at = offset + done;
		if (done < bytes && at >= piece->start && at < piece->end)
			done += file_read(process->fds[piece->place], (char *)data + done,
			                  bytes - done < piece->end - at ? bytes - done : piece->end - at,
			                  piece->offset + (at - piece->start));
	}
	return done;
}

struct chunk_reader spooled_process_chunks(struct process_reader *reader, struct spooled_process *process)
{
	ARRAY_EACH (piece, process->pieces)
		spooled_process_open(reader, process, piece->place);
	return (struct chunk_reader){read_events, process, reader->buffer,
	                             .size = process->pieces.items[process->pieces.count - 1].end};
}

void spooled_process_read(struct process_reader *reader, struct spooled_process *process, enum word_place place,
                          void *data, size_t bytes, uint64_t offset)
{
	bool was_open = process->fds[place] >= 0;
	if (place == PLACE_EVENTS)
		spooled_process_chunks(reader, process);
	if ((place == PLACE_EVENTS
	             ? read_events(process, data, bytes, offset)
	             : file_read(spooled_process_open(reader, process, place), data, bytes, offset)) != bytes)
		worker_fail(reader->worker, "%s changed or became unreadable during the merge.", process->path);
	if (!was_open && reader->open_files++ >= KEPT_OPEN)
		spooled_process_close(process);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct events_piece *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

/* A page that has been written, or that follows a gap, is of no use. */
static void find_pieces(struct process_reader *reader, struct spooled_process *process)
{
	struct stat status = {0};
	fstat(spooled_process_open(reader, process, PLACE_EVENTS), &status);
	uint64_t size = (uint64_t)status.st_size;
	*WORKER_ADD(reader->worker, process->pieces) = (struct events_piece){0, size, 0, PLACE_EVENTS};

	struct spool_slot slot;
	int fd = spooled_process_open(reader, process, PLACE_LIVE);
	for (uint64_t at = 0;
	     fd >= 0 && at < SPOOL_LONGEST_LIVE && file_read(fd, &slot, sizeof slot, at) == sizeof slot;
	     at += SPOOL_SLOT_BYTES) {
		uint64_t bytes = (uintptr_t)slot.cursor - (uintptr_t)slot.first;
		if (slot.magic == SPOOL_OUTBOX_MAGIC && bytes <= 8 * SPOOL_BLOCK_WORDS && slot.position + bytes > size)
			*WORKER_ADD(reader->worker, process->pieces) = (struct events_piece){
				slot.position, slot.position + bytes, at + SPOOL_SLOT_HEADER_BYTES, PLACE_LIVE};
	}
	struct events_piece *pieces = process->pieces.items;
	qsort(pieces + 1, process->pieces.count - 1, sizeof *pieces, compare_pieces);
	size_t joined = 1;
	while (joined < process->pieces.count && pieces[joined].start <= pieces[joined - 1].end)
		joined++;
	process->pieces.count = joined;
}

void spooled_process_identify(struct process_reader *reader, struct spooled_process *process, const char *path)
{
	*process = (struct spooled_process){.path = path, .host = "unknown", .program = "trace", .fds = {-1, -1}};
	process->header.run = process->header.clock = hash_text(0, path);
	if (!reader->buffer)
		reader->buffer = WORKER_BUFFER(reader->worker, CHUNK_BUFFER_BYTES, char);

	find_pieces(reader, process);
	struct chunk_reader chunks = spooled_process_chunks(reader, process);
	reader->bytes += chunks.size;
	for (const struct spool_chunk *chunk; (chunk = chunk_reader_next(&chunks));) {
		const struct spool_process *header = (const void *)(chunk + 1);
		const char *host = chunk_texts(chunk, sizeof *header, 2);
		if (chunk->version > SPOOL_VERSION || chunk->kind != CHUNK_PROCESS || !host ||
		    header->rank >= MOST_RANKS || header->ranks > MOST_RANKS)
			continue;
		process->header = *header;
		process->host = worker_copy_text(reader->worker, host);
		process->program = worker_copy_text(reader->worker, host + strlen(host) + 1);
		break;
	}
	spooled_process_close(process);
}
