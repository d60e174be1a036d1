#include "runtime/core/files/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "events/types.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/own_stack.h"
#include "spool/folder.h"

enum {
	/* Descriptors this high stay clear of those that programs take for granted. */
	FIRST_DESCRIPTOR = 200,
	CREATION_ATTEMPTS = 8,
	MOST_PADDING = 5 << 10,
	/* The free bytes needed for each byte of spool. The trace's text is 5 to 15 times as long as the spool, and may
	 * take half the disk. */
	ROOM_BESIDE_TEXT = 32,
	ROOM_OTHERWISE = 3,
	LONGEST_UNCHECKED = 64 << 20,
};

struct own_file {
	char path[PATH_MAX];
	int fd;
	dev_t device;
	ino_t inode;
};

static struct own_file events = {.fd = -1}, live = {.fd = -1};
static uint64_t events_bytes, live_bytes, next_check;
static bool made_folder, is_local, shares_disk_with_text;

static bool fail(const char *path, int error)
{
	/* strerror may allocate, to translate. */
	return recording_fail(paths_shown(path), strerrordesc_np(error),
	                      error == ENOSPC || error == EDQUOT || error == EFBIG
	                              ? "Set TRACECC_SPOOL to a folder with more room."
	                              : "Set TRACECC_OUTPUT or TRACECC_SPOOL to a folder that can be written.");
}

static bool is_ours(const struct own_file *file)
{
	struct stat status;
	return fstat(file->fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

static int open_file(struct own_file *file, int flags, mode_t mode)
{
	int low = open(file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, mode);
	if (low < 0)
		return errno;
	if ((file->fd = fcntl(low, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR)) >= 0)
		close(low);
	else
		file->fd = low;
	struct stat status = {0};
	fstat(file->fd, &status);
	file->device = status.st_dev;
	file->inode = status.st_ino;
	return 0;
}

/* A file lock tells the merge that the process is alive. A mapping holds the lock, since the program cannot close a
 * mapping as it can a descriptor, and a child does not inherit this one. */
static bool lock_for_life(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	bool locked = flock(fd, LOCK_EX | LOCK_NB) == 0;
	void *holder = locked ? mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	if (holder != MAP_FAILED)
		madvise(holder, 1, MADV_DONTFORK);
	close(fd);
	return holder != MAP_FAILED;
}

/* The program may have closed the descriptor, and may be using its number for a file of its own. */
static int reopen(struct own_file *file)
{
	return is_ours(file) ? 0 : open_file(file, 0, 0);
}

int spool_make_folder(void)
{
	char *path = paths.spool;
	for (char *slash = path; *recording_settings.spool && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	if (mkdir(path, 0777) == 0)
		made_folder = true;
	else if (errno != EEXIST)
		return errno;
	return 0;
}

/* Another run may remove the folder while it is still empty. */
static int create_events(void)
{
	if (!paths_in_spool(events.path, SPOOL_EVENTS_SUFFIX))
		return ENAMETOOLONG;
	int error = ENOENT;
	for (int attempt = 0; error == ENOENT && attempt < CREATION_ATTEMPTS; attempt++)
		if (!(error = spool_make_folder()))
			error = open_file(&events, O_CREAT | O_EXCL, 0666);
	return error;
}

static int create_live(bool in_memory)
{
	this_process.id.live_in_memory = in_memory;
	memcpy(live.path, spool_live_path(events.path, in_memory).text, sizeof live.path);
	return open_file(&live, O_CREAT | O_EXCL, in_memory ? 0600 : 0666);
}

static void create_files(void *unused)
{
	(void)unused;
	int error = create_events();
	/* The live file goes to memory on other file systems: mappings are slow over a network, and with copy-on-write
	 * a write to a reserved page can still fail. */
	is_local = !error && file_is_local(events.fd);
	if (!error && (is_local || create_live(true) != 0))
		error = create_live(false);
	if (error) {
		fail(paths.spool, error);
		return;
	}
	/* Lustre may be mounted without locks. */
	if (!lock_for_life(events.path))
		lock_for_life(live.path);

	char folder[PATH_MAX];
	struct stat status;
	file_folder(paths.output, folder, sizeof folder);
	shares_disk_with_text = stat(folder, &status) == 0 && status.st_dev == events.device &&
	                        !paths.output[file_stem(paths.output, ".gz")];
	spool_identify();
}

const char *spool_path(void)
{
	return events.inode ? events.path : NULL;
}

const char *spool_readable_path(void)
{
	static char descriptor[48];
	if (!spool_path() || access(events.path, F_OK) == 0 || !is_ours(&events))
		return spool_path();
	snprintf(descriptor, sizeof descriptor, "/proc/%u/fd/%d", this_process.id.pid, events.fd);
	return descriptor;
}

/* Returns the bytes written, or 0. A full block's chunk is a little shorter than a slot, so the file's end drifts
 * towards a multiple of the slot's size. Padding then keeps it aligned: aligned writes fill whole large pages, and take
 * a quarter less time. */
static size_t write_chunk(const struct spool_chunk_parts *parts, uint64_t offset)
{
	static struct spool_chunk_head head, padding;
	static uint64_t zeros[MOST_PADDING / 8];
	struct iovec pieces[4] = {{&head, spool_chunk_build(&head, parts)},
	                          {(void *)parts->words, 8 * parts->word_count}};
	size_t bytes = pieces[0].iov_len + pieces[1].iov_len, gap = -(offset + bytes) % SPOOL_SLOT_BYTES;
	if (parts->kind == CHUNK_BLOCK && gap >= sizeof padding.chunk && gap <= MOST_PADDING) {
		struct spool_chunk_parts filler = {CHUNK_PADDING, .words = zeros,
		                                   .word_count = (gap - sizeof padding.chunk) / 8};
		pieces[2] = (struct iovec){&padding, spool_chunk_build(&padding, &filler)};
		pieces[3] = (struct iovec){zeros, 8 * filler.word_count};
		bytes += gap;
	}
	int error = reopen(&events);
	if (!error && !(error = file_write_parts(events.fd, pieces, 4, offset, is_local)))
		return bytes;
	if (offset == events_bytes && is_ours(&events) && ftruncate(events.fd, (off_t)offset) != 0)
		error = errno;
	return fail(paths.spool, error);
}

bool spool_append(const struct spool_chunk_parts *parts)
{
	size_t bytes = spool_path() ? write_chunk(parts, events_bytes) : 0;
	events_bytes += bytes;
	return bytes;
}

void spool_append_text(enum spool_chunk_kind kind, uint64_t subject, const char *text)
{
	spool_append(&(struct spool_chunk_parts){kind, &(struct spool_label){subject}, sizeof(struct spool_label),
	                                         .texts = {text}});
}

void spool_identify(void)
{
	struct spool_chunk_parts parts = {CHUNK_PROCESS, &this_process.id, sizeof this_process.id,
	                                  .texts = {this_process.host, this_process.program}};
	if (events_bytes)
		write_chunk(&parts, 0);
	spool_append(&parts);
	next_check = 0;
}

static bool stop_for_room(void)
{
	return recording_fail(paths_shown(paths.spool), "the space that is left is kept for the merge and the program",
	                      "Set TRACECC_SPOOL to a larger disk, or TRACECC_MAX_SIZE to a limit of your own.");
}

/* This process's part of the free space. */
static uint64_t free_share(int fd, bool is_on_node)
{
	return file_free_bytes(fd) /
	       (is_on_node && this_process.node_ranks ? this_process.node_ranks : identity_ranks());
}

static bool disk_has_room(uint64_t total)
{
	if (total < next_check || reopen(&events) != 0)
		return true;
	uint64_t allowed = free_share(events.fd, is_local && !shares_disk_with_text) /
	                   (shares_disk_with_text ? ROOM_BESIDE_TEXT : ROOM_OTHERWISE);
	if (total > allowed)
		return false;
	next_check = total + ((allowed - total) / 8 < LONGEST_UNCHECKED ? (allowed - total) / 8 : LONGEST_UNCHECKED);
	return true;
}

bool spool_admits(uint64_t bytes)
{
	uint64_t total = events_bytes + live_bytes + bytes, limit = recording_settings.max_size;
	if (limit && total > limit / identity_ranks())
		return recording_fail(paths_shown(paths.spool), "the size limit is reached",
		                      "Raise TRACECC_MAX_SIZE for a longer trace.");
	return limit || disk_has_room(total) || stop_for_room();
}

void *spool_map_slot(uint32_t row)
{
	if (!row)
		own_stack_run(create_files, NULL);
	if (recording_phase == PHASE_STOPPED)
		return NULL;
	uint64_t offset = (uint64_t)row * SPOOL_SLOT_BYTES;
	int error = row < PARAVER_MAX_ROWS ? reopen(&live) : EAGAIN;
	/* Slots are mostly empty, so no room is set aside for their text. */
	if (!error && !recording_settings.max_size &&
	    offset + SPOOL_SLOT_BYTES >
	            free_share(live.fd, is_local || this_process.id.live_in_memory) / ROOM_OTHERWISE) {
		stop_for_room();
		return NULL;
	}
	if (!error)
		error = file_check_size(offset + SPOOL_SLOT_BYTES);
	if (!error)
		error = posix_fallocate(live.fd, (off_t)offset, SPOOL_SLOT_BYTES);
	void *slot = error ? MAP_FAILED
	                   : mmap(NULL, SPOOL_SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, live.fd, (off_t)offset);
	if (slot == MAP_FAILED) {
		fail(this_process.id.live_in_memory ? live.path : paths.spool, error ? error : errno);
		return NULL;
	}
	live_bytes = offset + SPOOL_SLOT_BYTES;
	return slot;
}

void spool_close(const struct spool_end *end)
{
	spool_identify();
	if (spool_append(&(struct spool_chunk_parts){CHUNK_END, end, .fixed_bytes = sizeof *end}))
		unlink(live.path);
}

static void remove_files(void *unused)
{
	(void)unused;
	spool_remove(events.path, this_process.id.run);
}

void spool_discard(void)
{
	if (spool_path())
		own_stack_run(remove_files, NULL);
	spool_forget();
	spool_tidy();
}

bool spool_tidy(void)
{
	bool ours = made_folder || paths.spool[file_stem(paths.spool, ".spool")];
	return !(ours && rmdir(paths.spool) == 0) && access(paths.spool, F_OK) == 0;
}

void spool_forget(void)
{
	if (is_ours(&events))
		close(events.fd);
	if (is_ours(&live))
		close(live.fd);
	events = live = (struct own_file){.fd = -1};
}
