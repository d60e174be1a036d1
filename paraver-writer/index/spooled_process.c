#include "paraver-writer/index/spooled_process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/system/file.h"
#include "spool/chunk.h"
#include "spool/folder.h"

enum { KEPT_OPEN = 8, MOST_RANKS = 1 << 24 };

int spooled_process_open(struct process_reader *reader, struct spooled_process *process, enum word_place place)
{
	if (process->fds[place] >= 0)
		return process->fds[place];
	struct spool_path live = spool_live_path(process->path, process->header.live_in_memory);
	int fd = open(place == PLACE_LIVE ? live.text : process->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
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

void spooled_process_read(struct process_reader *reader, struct spooled_process *process, enum word_place place,
                          void *data, size_t bytes, uint64_t offset)
{
	bool was_open = process->fds[place] >= 0;
	if (file_read(spooled_process_open(reader, process, place), data, bytes, offset) != bytes)
		worker_fail(reader->worker, "%s changed or became unreadable during the merge.", process->path);
	if (!was_open && reader->open_files++ >= KEPT_OPEN)
		spooled_process_close(process);
}

void spooled_process_identify(struct process_reader *reader, struct spooled_process *process, const char *path)
{
	*process = (struct spooled_process){.path = path, .host = "unknown", .program = "trace", .fds = {-1, -1}};
	process->header.run = process->header.clock = hash_text(0, path);
	if (!reader->buffer)
		reader->buffer = WORKER_BUFFER(reader->worker, CHUNK_BUFFER_BYTES, char);

	struct chunk_reader chunks;
	chunk_reader_open(&chunks, spooled_process_open(reader, process, PLACE_EVENTS), reader->buffer);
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
