#include "runtime/core/files/outbox.h"

#include <fcntl.h>
#include <string.h>

#include "base/system/file.h"
#include "runtime/core/system/futex.h"
#include "runtime/core/system/valgrind.h"

enum {
	/* Page n of the file holds its bytes from n times this. */
	PAGE_BYTES = SPOOL_SLOT_BYTES - SPOOL_SLOT_HEADER_BYTES,
	/* Writes that end at multiples of this fill the kernel's large pages, and take a quarter less time. */
	WRITE_BYTES = 256 << 10,
	/* How long the writer waits for more, before it writes less than that. */
	PATIENCE_NS = 200000000,
	MOST_PARTS = 64,
	/* Linux 5.9's, which older headers lack. */
	SYS_CLOSE_RANGE = 436,
	RANGE_UNSHARES = 2,
};

static struct own_file *file;
static _Atomic uint64_t appended, written;
static _Atomic int failure;

/* The pages from `oldest` up to `next` are in use. The page that was freed last is taken first, so that a quick disk
 * leaves the others untouched. */
static struct spool_slot *in_use[OUTBOX_MOST_PAGES], *free_pages[OUTBOX_MOST_PAGES];
static uint64_t oldest, next, free_count;

/* The words of two futexes. */
static _Atomic uint32_t is_writing, wake_ups;

static _Atomic bool is_over, cpus_have_changed;
static cpu_set_t writers_cpus;

static void wake_writer(void)
{
	wake_ups++;
	futex_wake_all(&wake_ups);
}

static char *address_of(uint64_t offset)
{
	return (char *)in_use[offset / PAGE_BYTES % OUTBOX_MOST_PAGES]->first + offset % PAGE_BYTES;
}

static size_t within_page(uint64_t offset, uint64_t bytes)
{
	return bytes < PAGE_BYTES - offset % PAGE_BYTES ? bytes : PAGE_BYTES - offset % PAGE_BYTES;
}

/* Writes at `written`. Returns how many bytes, or an errno value, negated; -EBADF if the descriptor is not the file's. */
typedef long outbox_put(int fd, struct iovec *parts, int count, uint64_t bytes);

static long put_through_libc(int fd, struct iovec *parts, int count, uint64_t bytes)
{
	int error = own_file_is_open(file) ? file_write_parts(fd, parts, count, written, file->is_local) : EBADF;
	return error ? -error : (long)bytes;
}

static long put_directly(int fd, struct iovec *parts, int count, uint64_t bytes)
{
	struct stat status;
	/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel fills it */
	if (SYSTEM_CALL(SYS_fstat, fd, &status) != 0 || status.st_dev != file->device || status.st_ino != file->inode)
		return -EBADF;
	if (file->is_local && bytes >= WRITE_BYTES / 2) /* as in file_write_parts */
		SYSTEM_CALL(SYS_fallocate, fd, FALLOC_FL_KEEP_SIZE, written, bytes);
	long done = SYSTEM_CALL(SYS_pwritev, fd, parts, count, written);
	return done == -EINTR ? 0 : done ? done : -ENOSPC;
}

/* Writes some of the bytes before `until`, or else waits for the thread that is writing. False if the descriptor is
 * not the file's. */
static bool write_some(outbox_put *put, int fd, uint64_t until)
{
	if (atomic_exchange(&is_writing, true)) {
		futex_await(&is_writing, true, 0);
		return true;
	}
	struct iovec parts[MOST_PARTS];
	int count = 0;
	uint64_t end = written;
	for (; end < until && count < MOST_PARTS; end += parts[count++].iov_len)
		parts[count] = (struct iovec){address_of(end), within_page(end, until - end)};
	long done = count && !failure ? put(fd, parts, count, end - written) : 0;
	if (done >= 0)
		written += (uint64_t)done;
	else if (done != -EBADF)
		failure = (int)-done;
	is_writing = false;
	futex_wake_all(&is_writing);
	return done != -EBADF;
}

/* On a thread of the program, which alone may open the file again: it must not take a descriptor meanwhile. */
static int write_until(uint64_t least)
{
	while (written < least && !failure) {
		int error = own_file_reopen(file);
		if (error || (!write_some(put_through_libc, file->fd, appended) && own_file_is_open(file)))
			failure = error ? error : EBADF;
	}
	return failure;
}

void outbox_open(struct own_file *events)
{
	file = events;
}

void outbox_add_pages(void *slots, size_t count)
{
	while (count--) {
		struct spool_slot *page = (void *)((char *)slots + count * SPOOL_SLOT_BYTES);
		page->cursor = page->first = (uint64_t *)((char *)page + SPOOL_SLOT_HEADER_BYTES);
		page->magic = SPOOL_OUTBOX_MAGIC;
		free_pages[free_count++] = page;
	}
}

/* If the process is killed between any two steps, the page does not claim bytes that it lacks. */
static int begin_page(void)
{
	if (!free_count && write_until((oldest + 1) * PAGE_BYTES))
		return failure;
	for (; oldest < written / PAGE_BYTES; oldest++)
		free_pages[free_count++] = in_use[oldest % OUTBOX_MOST_PAGES];
	struct spool_slot *page = in_use[next % OUTBOX_MOST_PAGES] = free_pages[--free_count];
	page->cursor = page->first;
	page->position = next++ * PAGE_BYTES;
	return 0;
}

int outbox_append(const void *data, size_t bytes)
{
	for (size_t part; bytes && !failure; bytes -= part, data = (const char *)data + part) {
		uint64_t start = appended;
		if (start == next * PAGE_BYTES && begin_page())
			break;
		part = within_page(start, bytes);
		in_use[(next - 1) % OUTBOX_MOST_PAGES]->cursor = mempcpy(address_of(start), data, part);
		appended = start + part;
		if (start == written || start / WRITE_BYTES != appended / WRITE_BYTES)
			wake_writer();
	}
	return failure;
}

int outbox_flush(void)
{
	return write_until(appended);
}

uint64_t outbox_end(void)
{
	return appended;
}

void outbox_allow_cpus(const cpu_set_t *cpus)
{
	CPU_OR(&writers_cpus, &writers_cpus, cpus);
	cpus_have_changed = true;
}

/* `fd` is -1 if the thread shares the program's descriptors. Returns true after `longest_idle_ns`, unless that is 0. */
static bool serve(outbox_put *put, int fd, uint64_t longest_idle_ns)
{
	enum futex_outcome outcome = FUTEX_WOKEN;
	for (uint32_t seen = wake_ups; !is_over && !failure && outcome != FUTEX_REFUSED; seen = wake_ups) {
		if (atomic_exchange(&cpus_have_changed, false))
			SYSTEM_CALL(SYS_sched_setaffinity, 0, sizeof writers_cpus, &writers_cpus);
		uint64_t until = appended / WRITE_BYTES * WRITE_BYTES;
		if (until <= written && appended > written &&
		    (outcome = futex_await(&wake_ups, seen, PATIENCE_NS)) == FUTEX_TIMED_OUT)
			until = appended;
		bool is_idle = until > written ? !write_some(put, fd < 0 ? file->fd : fd, until) : appended == written;
		if (is_idle && (outcome = futex_await(&wake_ups, seen, longest_idle_ns)) == FUTEX_TIMED_OUT)
			return true;
	}
	return false;
}

/* The thread takes a table of descriptors of its own, so the program cannot put another file in the place of ours just
 * before a write. Valgrind keeps its own descriptors in that table. */
int outbox_serve(void *unused)
{
	(void)unused;
	if (RUNNING_ON_VALGRIND || SYSTEM_CALL(SYS_CLOSE_RANGE, 0, ~0U, RANGE_UNSHARES) != 0)
		return serve(put_directly, -1, 0);
	long fd = SYSTEM_CALL(SYS_openat, AT_FDCWD, file->path, O_WRONLY | O_NOFOLLOW);
	return fd >= 0 && serve(put_directly, (int)fd, 0);
}

bool outbox_serve_through_libc(void)
{
	return serve(put_through_libc, -1, CLOCK_SECOND);
}

void outbox_end_writer(void)
{
	is_over = true;
	wake_writer();
}

void outbox_forget(void)
{
	appended = written = oldest = next = free_count = 0;
	failure = 0;
	is_writing = false;
	is_over = false;
}
