#include "runtime/core/files/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "base/units.h"
#include "runtime/core/process/state.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/own_stack.h"
#include "spool/folder.h"

enum {
	/* Descriptors this high stay clear of those that programs take for granted. */
	FIRST_DESCRIPTOR = 200,
	CREATION_ATTEMPTS = 8,
	MOST_PADDING = 5 << 10,
	/* The free bytes needed for each byte of spool. Its text is 5 to 15 times as long, and may take half the disk. */
	ROOM_BESIDE_TEXT = 32,
	ROOM_OTHERWISE = 3,
	LONGEST_UNCHECKED = 64 << 20,
};

struct file {
	char path[PATH_MAX];
	int fd;
	dev_t device;
	ino_t inode;
};

static struct file events = {.fd = -1}, live = {.fd = -1};
static uint64_t events_bytes, live_bytes, next_check;
static bool made_folder, is_local, shares_disk_with_text;

static bool stop(const char *path, const char *cause, const char *advice)
{
	if (state.phase == PHASE_STOPPED)
		return false;
	uint64_t elapsed = clock_instant().ns - state.identity.start.ns;
	if (state.phase == PHASE_READY)
		say_once("stopped", "%s: %s; nothing is recorded and the program goes on. %s", state_shown(path), cause,
		         advice);
	else
		say_once("stopped", "%s: %s; recording stopped at %s and the program goes on. %s", state_shown(path),
		         cause, units_time(elapsed).text, advice);
	state_stop(CUT_STOPPED);
	return false;
}

static bool fail(const char *path, int error)
{
	/* strerror may allocate, to translate. */
	return stop(path, strerrordesc_np(error),
	            error == ENOSPC || error == EDQUOT || error == EFBIG
	                    ? "Set TRACECC_SPOOL to a folder with more room."
	                    : "Set TRACECC_OUTPUT or TRACECC_SPOOL to a folder that can be written.");
}

static bool is_ours(const struct file *file)
{
	struct stat status;
	return fstat(file->fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

static int open_file(struct file *file, int flags, mode_t mode)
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

/* The lock says that the process lives. A mapping holds it, which the program cannot close and a child does not inherit. */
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
static int reach(struct file *file)
{
	return is_ours(file) ? 0 : open_file(file, 0, 0);
}

static int make_folder(bool with_parents)
{
	char *path = state.spool;
	for (char *slash = path; with_parents && (slash = strchr(slash + 1, '/'));) {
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
	if (snprintf(events.path, sizeof events.path, "%s/%016" PRIx64 "-%s-%u" SPOOL_EVENTS_SUFFIX, state.spool,
	             state.identity.start.ns, state.host, state.identity.pid) >= (int)sizeof events.path)
		return ENAMETOOLONG;
	int error = ENOENT;
	for (int attempt = 0; error == ENOENT && attempt < CREATION_ATTEMPTS; attempt++)
		if (!(error = spool_make_folder()))
			error = open_file(&events, O_CREAT | O_EXCL, 0666);
	return error;
}

static int create_live(bool in_memory)
{
	state.identity.live_in_memory = in_memory;
	memcpy(live.path, spool_live_path(events.path, in_memory).text, sizeof live.path);
	return open_file(&live, O_CREAT | O_EXCL, in_memory ? 0600 : 0666);
}

int spool_make_folder(void)
{
	return make_folder(*state.settings.spool);
}

static void create_files(void *unused)
{
	(void)unused;
	int error = create_events();
	/* Mappings are slow on network file systems, and those that copy on write may have no room for a reserved page. */
	is_local = !error && file_is_local(events.fd);
	if (!error && (is_local || create_live(true) != 0))
		error = create_live(false);
	if (error) {
		fail(state.spool, error);
		return;
	}
	/* Lustre may be mounted without locks. */
	if (!lock_for_life(events.path))
		lock_for_life(live.path);

	char folder[PATH_MAX];
	struct stat status;
	file_folder(state.output, folder, sizeof folder);
	shares_disk_with_text = stat(folder, &status) == 0 && status.st_dev == events.device &&
	                        !state.output[file_stem(state.output, ".gz")];
	spool_identify();
}

bool spool_open(void)
{
	if (state.settings.mode != MODE_PROFILE)
		own_stack_run(create_files, NULL);
	return state.phase != PHASE_STOPPED;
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
	snprintf(descriptor, sizeof descriptor, "/proc/%u/fd/%d", state.identity.pid, events.fd);
	return descriptor;
}

/* Returns the chunk's size, or 0. A full block is a little short of its slot, so the file's end drifts towards a multiple
 * of that size, and padding then keeps it there: such writes fill whole large pages, and take a quarter less time. */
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
	int error = reach(&events);
	if (!error && !(error = file_write_parts(events.fd, pieces, 4, offset, is_local)))
		return bytes;
	if (offset == events_bytes && is_ours(&events) && ftruncate(events.fd, (off_t)offset) != 0)
		error = errno;
	return fail(state.spool, error);
}

bool spool_append(const struct spool_chunk_parts *parts)
{
	size_t bytes = spool_path() ? write_chunk(parts, events_bytes) : 0;
	events_bytes += bytes;
	return bytes;
}

void spool_identify(void)
{
	struct spool_chunk_parts parts = {CHUNK_PROCESS, &state.identity, sizeof state.identity,
	                                  .texts = {state.host, state.program}};
	if (events_bytes)
		write_chunk(&parts, 0);
	spool_append(&parts);
	next_check = 0;
}

static bool stop_for_room(void)
{
	return stop(state.spool, "the space that is left is kept for the merge and the program",
	            "Set TRACECC_SPOOL to a larger disk, or TRACECC_MAX_SIZE to a limit of your own.");
}

/* This process's part of the free space. */
static uint64_t free_share(int fd, bool is_on_node)
{
	return file_free_bytes(fd) / (is_on_node && state.node_ranks ? state.node_ranks : process_ranks());
}

static bool disk_has_room(uint64_t total)
{
	if (total < next_check || reach(&events) != 0)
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
	uint64_t total = events_bytes + live_bytes + bytes, limit = state.settings.max_size;
	if (limit && total > limit / process_ranks())
		return stop(state.spool, "the size limit is reached", "Raise TRACECC_MAX_SIZE for a longer trace.");
	return limit || disk_has_room(total) || stop_for_room();
}

static void *map_private_slot(uint32_t row)
{
	void *slot = row < PARAVER_MAX_ROWS
	                     ? mmap(NULL, SPOOL_SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
	                     : MAP_FAILED;
	if (slot != MAP_FAILED)
		return slot;
	stop(state.program, "no memory for another thread's events", "The profile has what came before.");
	return NULL;
}

void *spool_map_slot(uint32_t row)
{
	if (state.settings.mode == MODE_PROFILE)
		return map_private_slot(row);
	uint64_t offset = (uint64_t)row * SPOOL_SLOT_BYTES;
	int error = row < PARAVER_MAX_ROWS ? reach(&live) : EAGAIN;
	/* Slots are mostly empty, so they leave no room for their text. */
	if (!error && !state.settings.max_size &&
	    offset + SPOOL_SLOT_BYTES >
	            free_share(live.fd, is_local || state.identity.live_in_memory) / ROOM_OTHERWISE) {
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
		fail(state.identity.live_in_memory ? live.path : state.spool, error ? error : errno);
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
	spool_remove(events.path, state.identity.run);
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
	bool ours = made_folder || state.spool[file_stem(state.spool, ".spool")];
	return !(ours && rmdir(state.spool) == 0) && access(state.spool, F_OK) == 0;
}

void spool_forget(void)
{
	if (is_ours(&events))
		close(events.fd);
	if (is_ours(&live))
		close(live.fd);
	events = live = (struct file){.fd = -1};
}
