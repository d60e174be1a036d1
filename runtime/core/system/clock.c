#include "runtime/core/system/clock.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "runtime/core/system/kernel_file.h"

#if defined(__x86_64__)
#define COUNTER_NAME "tsc\n"
#elif defined(__aarch64__)
#define COUNTER_NAME "arch_sys_counter\n"
#else
#define COUNTER_NAME "none that we can read"
#endif

enum { ATTEMPTS = 3 };

/* Every event reads this, so it must not share a cache line with the program's data, which comes just before. */
_Alignas(128) bool clock_is_posix = true;

static uint64_t epoch_offset;
static struct spool_instant first;

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * CLOCK_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

struct spool_instant clock_instant(void)
{
	struct spool_instant best = {0};
	uint64_t narrowest = UINT64_MAX;
	for (int i = 0; i < ATTEMPTS; i++) {
		uint64_t before = clock_ticks(), ns = clock_monotonic_ns(), width = clock_ticks() - before;
		if (width < narrowest) {
			narrowest = width;
			best = (struct spool_instant){clock_is_posix ? ns : before + width / 2, ns + epoch_offset};
		}
	}
	return best;
}

double clock_ticks_per_ns(void)
{
	struct spool_instant now = clock_instant();
	return now.ns > first.ns ? (double)(now.ticks - first.ticks) / (double)(now.ns - first.ns) : 1;
}

uint64_t clock_ticks_in(uint64_t ns)
{
	struct spool_instant now = clock_instant();
	uint64_t past_ticks = now.ticks - first.ticks, past_ns = now.ns - first.ns;
	for (; (past_ticks | past_ns) > UINT32_MAX; past_ns /= 2)
		past_ticks /= 2;
	return past_ns ? ns / past_ns * past_ticks + ns % past_ns * past_ticks / past_ns : ns;
}

struct spool_instant clock_start(bool force_posix)
{
	char source[32];
	kernel_file_read("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
	clock_is_posix = force_posix || strcmp(source, COUNTER_NAME) != 0;
	epoch_offset = read_clock(CLOCK_REALTIME) - clock_monotonic_ns();
	return first = clock_instant();
}

uint64_t clock_identity(const char *host)
{
	char boot[64];
	struct stat time_namespace = {0};
	kernel_file_read("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
	if (clock_is_posix)
		stat("/proc/self/ns/time", &time_namespace);
	return hash_word(hash_text(hash_text(clock_is_posix, host), boot), time_namespace.st_ino);
}
