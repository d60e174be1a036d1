#include "runtime/core/files/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "events/types.h"
#include "runtime/core/files/outbox.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/pages.h"
#include "spool/folder.h"

enum {
	CREATION_ATTEMPTS = 8,
	/* The outbox's pages for the first row and for each other, and the inverse of its largest share of any limit. */
	FIRST_PAGES = 4,
	ROW_PAGES = 2,
	OUTBOX_SHARE = 8,
	/* The free bytes needed for each byte of spool. The trace's text is 5 to 15 times as long as the spool, and may
	 * take half the disk. */
	ROOM_BESIDE_TEXT = 32,
	ROOM_OTHERWISE = 3,
	LONGEST_UNCHECKED = 64 << 20,
};

static struct own_file events = {.fd = -1}, live = {.fd = -1};
static uint64_t live_bytes, next_check;
static size_t pages_left; /* that the outbox may still get */
static bool made_folder, shares_disk_with_text, is_queued;

static bool fail(const char *path, int error)
{
	/* strerror may allocate, to translate. */
	return recording_fail(paths_shown(path), strerrordesc_np(error),
	                      error == ENOSPC || error == EDQUOT || error == EFBIG
	                              ? "Set TRACECC_SPOOL to a folder with more room."
	                              : "Set TRACECC_OUTPUT or TRACECC_SPOOL to a folder that can be written.");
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
			error = own_file_create(&events, 0666);
	return error;
}

static int create_live(bool in_memory)
{
	this_process.id.live_in_memory = in_memory;
	memcpy(live.path, spool_live_path(events.path, in_memory).text, sizeof live.path);
	return own_file_create(&live, in_memory ? 0600 : 0666);
}

static void create_files(void *unused)
{
	(void)unused;
	int error = create_events();
	/* The live file goes to memory on other file systems: mappings are slow over a network, and with copy-on-write
	 * a write to a reserved page can still fail. */
	if (!error && (events.is_local || create_live(true) != 0))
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
}

const char *spool_path(void)
{
	return events.inode ? events.path : NULL;
}

const char *spool_readable_path(void)
{
	static char descriptor[48];
	if (!spool_path() || access(events.path, F_OK) == 0 || !own_file_is_open(&events))
		return spool_path();
	snprintf(descriptor, sizeof descriptor, "/proc/%u/fd/%d", this_process.id.pid, events.fd);
	return descriptor;
}

static struct spool_chunk_head head;

bool spool_append(const struct spool_chunk_parts *parts)
{
	if (!spool_path())
		return false;
	outbox_append(&head, spool_chunk_build(&head, parts));
	int error = outbox_append(parts->words, 8 * parts->word_count);
	if (!error && !is_queued)
		error = outbox_flush();
	return !error || fail(paths.spool, error);
}

void spool_append_text(enum spool_chunk_kind kind, uint64_t subject, const char *text)
{
	spool_append(&(struct spool_chunk_parts){kind, &(struct spool_label){subject}, sizeof(struct spool_label),
	                                         .texts = {text}});
}

static struct spool_chunk_parts identity(void)
{
	return (struct spool_chunk_parts){CHUNK_PROCESS, &this_process.id, sizeof this_process.id,
	                                  .texts = {this_process.host, this_process.program}};
}

static void append_identity(void)
{
	struct spool_chunk_parts parts = identity();
	spool_append(&parts);
}

void spool_identify(void)
{
	struct spool_chunk_parts parts = identity();
	int error = outbox_flush();
	if (!error && !(error = own_file_reopen(&events)))
		error = file_write(events.fd, &head, spool_chunk_build(&head, &parts), 0);
	if (error)
		fail(paths.spool, error);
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

/* The most that the two files may take, unless the user has set a limit. */
static uint64_t default_limit(void)
{
	return free_share(events.fd, events.is_local && !shares_disk_with_text) /
	       (shares_disk_with_text ? ROOM_BESIDE_TEXT : ROOM_OTHERWISE);
}

static bool disk_has_room(uint64_t total)
{
	if (total < next_check || own_file_reopen(&events) != 0)
		return true;
	uint64_t allowed = default_limit();
	if (total > allowed)
		return false;
	next_check = total + ((allowed - total) / 8 < LONGEST_UNCHECKED ? (allowed - total) / 8 : LONGEST_UNCHECKED);
	return true;
}

bool spool_admits(uint64_t bytes)
{
	uint64_t total = outbox_end() + live_bytes + bytes, limit = recording_settings.max_size;
	if (limit && total > limit / identity_ranks())
		return recording_fail(paths_shown(paths.spool), "the size limit is reached",
		                      "Raise TRACECC_MAX_SIZE for a longer trace.");
	return limit || disk_has_room(total) || stop_for_room();
}

/* The most that the live file may take. */
static uint64_t live_limit(void)
{
	return free_share(live.fd, events.is_local || this_process.id.live_in_memory) / ROOM_OTHERWISE;
}

/* Adds slots to the live file. Returns NULL with errno set. */
static char *map_slots(size_t count)
{
	size_t bytes = count * SPOOL_SLOT_BYTES;
	if ((errno = file_check_size(live_bytes + bytes)) ||
	    (errno = posix_fallocate(live.fd, (off_t)live_bytes, (off_t)bytes)))
		return NULL;
	char *slots = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, live.fd, (off_t)live_bytes);
	if (slots == MAP_FAILED)
		return NULL;
	live_bytes += bytes;
	return slots;
}

/* Where space is short, it goes to events and not to the outbox. */
static size_t count_spare_pages(void)
{
	struct rlimit longest_file = {RLIM_INFINITY, RLIM_INFINITY};
	getrlimit(RLIMIT_FSIZE, &longest_file);
	uint64_t limits[] = {recording_settings.max_size ? recording_settings.max_size / identity_ranks()
	                                                 : default_limit(),
	                     live_limit(), longest_file.rlim_cur};
	uint64_t pages = OUTBOX_MOST_PAGES;
	for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
		if (limits[i] / OUTBOX_SHARE / SPOOL_SLOT_BYTES < pages)
			pages = limits[i] / OUTBOX_SHARE / SPOOL_SLOT_BYTES;
	return pages;
}

/* Without pages in the live file, the outbox gets private ones, and is flushed after each chunk. */
static bool open_outbox(void)
{
	void *pages = is_queued ? NULL : pages_resize(NULL, (size_t)ROW_PAGES * SPOOL_SLOT_BYTES);
	if (!is_queued && !pages)
		return fail(paths.spool, ENOMEM);
	if (pages) {
		outbox_add_pages(pages, ROW_PAGES);
		pages_left = 0;
	}
	outbox_open(&events);
	append_identity();
	return recording_phase != PHASE_STOPPED;
}

void *spool_map_slot(uint32_t row)
{
	if (!row)
		own_stack_run(create_files, NULL);
	if (recording_phase == PHASE_STOPPED)
		return NULL;
	int error = row < PARAVER_MAX_ROWS ? own_file_reopen(&live) : EAGAIN;
	/* Slots are mostly empty, so no room is set aside for their text. */
	if (!error && !recording_settings.max_size && live_bytes + SPOOL_SLOT_BYTES > live_limit()) {
		stop_for_room();
		return NULL;
	}
	if (!row)
		pages_left = count_spare_pages();
	size_t pages = row ? ROW_PAGES : FIRST_PAGES;
	char *slot = !error && pages <= pages_left ? map_slots(1 + pages) : NULL;
	if (slot) {
		outbox_add_pages(slot + SPOOL_SLOT_BYTES, pages);
		pages_left -= pages;
		is_queued = true;
	} else if (error || !(slot = map_slots(1))) {
		fail(this_process.id.live_in_memory ? live.path : paths.spool, error ? error : errno);
		return NULL;
	}
	return row || open_outbox() ? slot : NULL;
}

bool spool_is_queued(void)
{
	return is_queued;
}

void spool_close(const struct spool_end *end)
{
	append_identity();
	if (spool_append(&(struct spool_chunk_parts){CHUNK_END, end, .fixed_bytes = sizeof *end}) && !outbox_flush())
		unlink(live.path);
	outbox_end_writer();
}

static void remove_files(void *unused)
{
	(void)unused;
	spool_remove(events.path, this_process.id.run);
}

/* NFS shows a file's new bytes to other nodes once a descriptor for writing is closed. */
void spool_share(void)
{
	if (spool_path())
		close(open(spool_path(), O_WRONLY | O_CLOEXEC));
}

void spool_discard(void)
{
	if (spool_path())
		own_stack_run(remove_files, NULL);
	own_file_close(&events);
	own_file_close(&live);
	spool_tidy();
}

bool spool_tidy(void)
{
	bool ours = made_folder || paths.spool[file_stem(paths.spool, ".spool")];
	return !(ours && rmdir(paths.spool) == 0) && access(paths.spool, F_OK) == 0;
}

void spool_forget(void)
{
	own_file_close(&events);
	own_file_close(&live);
	outbox_forget();
	live_bytes = next_check = 0;
	made_folder = is_queued = false;
}
