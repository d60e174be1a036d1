#include "runtime/core/process/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/core/code/code.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/pause.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/release.h"
#include "runtime/core/run/say.h"

enum {
	/* A job looks for its control file about 1000 times a second at most, to spare the file system. */
	SHORTEST_POLL = CLOCK_SECOND / 10,
	POLL_PER_RANK = CLOCK_SECOND / 1000,
};

static const struct recording_window *const window = &recording_settings.window;
static _Atomic bool has_opened;
static uint64_t start_ns;

/* The first thread that enters the region counts its iterations. */
static struct thread *_Atomic counter;
static uint64_t iterations;
static uint32_t region_depth; /* the region's depth during an iteration; 0 between iterations */

static void pause_for(enum pause_reason reason, bool applies)
{
	if (recording_phase == PHASE_STOPPED)
		return;
	struct thread *self = thread_acquire_unsettled();
	pause_set(reason, applies);
	if (self && thread_attend(self))
		thread_release(self);
}

static void set_open(bool open)
{
	static bool is_open = true;
	if (open)
		has_opened = true;
	if (open != is_open)
		pause_for(PAUSE_WINDOW, !(is_open = open));
}

void window_pause(bool paused)
{
	pause_for(PAUSE_PROGRAM, paused);
	if (!paused && window->kind == WINDOW_PAUSED)
		has_opened = true;
}

void window_before_entry(struct thread *thread, uint32_t id)
{
	struct thread *first = counter;
	if ((first && (first != thread || region_depth)) || definition_of(id)->type != TYPE_USER_FUNCTION ||
	    strcmp(code_name(id), window->name) != 0)
		return;
	if (!first && !atomic_compare_exchange_strong(&counter, &first, thread))
		return;
	region_depth = thread->depth + 1;
	set_open(ranges_hold(&window->ranges, iterations += !thread->reopening));
	if (thread->attention)
		thread_attend(thread);
}

/* The pause takes effect when the thread is next acquired. */
void window_after_exit(struct thread *thread)
{
	if (thread != counter || thread->depth >= region_depth)
		return;
	region_depth = 0;
	if (!ranges_hold(&window->ranges, iterations + 1))
		set_open(false);
}

/* Opens or closes the window. Returns the nanoseconds until the next update; 0 if the window will not change again. */
static uint64_t update(void)
{
	if (window->kind == WINDOW_FILE) {
		char path[2 * PATH_MAX];
		snprintf(path, sizeof path, "%s/%s", *window->name == '/' ? "" : paths.start_folder, window->name);
		set_open(access(path, F_OK) == 0);
		uint64_t period = (uint64_t)this_process.id.ranks * POLL_PER_RANK;
		return period > SHORTEST_POLL ? period : SHORTEST_POLL;
	}
	uint64_t now = clock_monotonic_ns() - start_ns, edge = ranges_next_edge(&window->ranges, now);
	set_open(ranges_hold(&window->ranges, now));
	return edge == UINT64_MAX ? 0 : edge - now < CLOCK_SECOND ? edge - now : CLOCK_SECOND;
}

static void watch(void)
{
	for (uint64_t wait; (wait = update()) && background_sleep(wait);)
		continue;
}

static void start_watching(void)
{
	HOLD(NULL);
	start_ns = clock_monotonic_ns();
	if (update() && !background_start(watch))
		say_once("window", "no thread could be started for TRACECC_WINDOW; it stays as it is now.");
}

static void report_if_never_open(void)
{
	if (has_opened)
		return;
	if (window->kind == WINDOW_REGION)
		say_once("window", "TRACECC_WINDOW never opened, so no event is kept: \"%s\" ran %" PRIu64 " times.",
		         window->name, iterations);
	else
		say_once("window", "TRACECC_WINDOW never opened, so no event is kept: %s.",
		         window->kind == WINDOW_FILE     ? "its file never existed"
		         : window->kind == WINDOW_PAUSED ? "the program never resumed recording"
		                                         : "the run ended before");
}

void window_choose_ranks(const struct ranges *ranks)
{
	struct ranges *chosen = &recording_settings.ranks;
	if (ranks)
		*chosen = *ranks;
	pause_for(PAUSE_RANK, !ranges_hold(chosen, this_process.id.rank));
	if (this_process.has_joined && !release_is_foreign() && !ranges_hold(chosen, 0) &&
	    ranges_next_edge(chosen, 0) >= this_process.id.ranks)
		say_once("ranks", "none of the job's %u ranks is among those chosen to record; see TRACECC_RANKS.",
		         this_process.id.ranks);
}

void window_start(void)
{
	static struct observer observer = {.finish = report_if_never_open};
	window_choose_ranks(NULL);
	if (window->kind == WINDOW_ALL)
		return;
	observer_add(&observer);
	if (window->kind == WINDOW_PAUSED)
		window_pause(true);
	else if (window->kind == WINDOW_REGION)
		set_open(false);
	else
		start_watching();
}
