#include "runtime/core/modes/profile_mode.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "profile/files.h"
#include "runtime/core/files/heartbeat.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/process_profile.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/ranks.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"
#include "spool/folder.h"

/* Snapshots come often at first, so that a kill never loses more than half the run. */
enum { LONGEST_SNAPSHOT_SECONDS = 300 };

static pthread_mutex_t snapshot_lock = PTHREAD_MUTEX_INITIALIZER;
static char snapshot_path[PATH_MAX];
static bool is_over;

static bool write_snapshot(bool is_last, bool is_at_exit)
{
	struct snapshot_header header = {.run = this_process.id.run,
	                                 .rank = this_process.id.rank,
	                                 .ranks = this_process.id.ranks,
	                                 .is_last = is_last};
	memcpy(header.program, this_process.program, sizeof header.program);

	struct profile *profile = process_profile(is_at_exit);
	int error = !profile                                         ? ENOMEM
	            : paths_in_spool(snapshot_path, SNAPSHOT_SUFFIX) ? spool_make_folder()
	                                                             : ENAMETOOLONG;
	if (!error)
		error = snapshot_write(snapshot_path, &header, profile);
	profile_free(profile);
	if (error)
		say_once("snapshot", "%s: %s; %s. Set TRACECC_OUTPUT or TRACECC_SPOOL to a folder that can be written.",
		         paths_shown(paths.spool), strerrordesc_np(error),
		         is_last ? "the profile is lost" : "if the program is killed, its profile will be lost");
	return !error;
}

static void keep_snapshots(void)
{
	for (unsigned elapsed = 0, wait = 1; background_sleep(wait * CLOCK_SECOND);) {
		HOLD(&snapshot_lock);
		if (!is_over)
			write_snapshot(false, false);
		elapsed += wait;
		wait = elapsed < LONGEST_SNAPSHOT_SECONDS ? elapsed : LONGEST_SNAPSHOT_SECONDS;
	}
}

static void start(void)
{
	static _Atomic uint64_t last_beat;
	pthread_mutex_init(&snapshot_lock, NULL); /* a forked child may find it locked */
	heartbeat_start(&last_beat);
	background_start(keep_snapshots);
}

static void *map_slot(uint32_t row)
{
	void *slot = row < PARAVER_MAX_ROWS ? pages_resize(NULL, SPOOL_SLOT_BYTES) : NULL;
	if (!slot)
		recording_fail(this_process.program, "no memory for another thread's events",
		               "The profile has what came before.");
	return slot;
}

const struct mode_operations profile_mode = {
	.omits = OMITS_MESSAGES,
	.block_words = SPOOL_BLOCK_WORDS,
	.map_slot = map_slot,
	.start = start,
	.keep_text = process_profile_keep_text,
	.take = process_profile_take,
};

/* Returns true only at the first call, and only if the process has a profile. */
static bool stop_snapshots(void)
{
	HOLD(&snapshot_lock);
	bool was_over = is_over;
	is_over = true;
	return !was_over && rows_mode == &profile_mode && rows_first;
}

const char *profile_mode_leave(bool is_at_exit)
{
	return stop_snapshots() && write_snapshot(true, is_at_exit) ? snapshot_path : NULL;
}

/* The receiver answers the size with 0 if it has no memory. Both sides return whether the profile arrived. */
static bool send_profile(struct transport *transport, int peer, const struct profile *profile)
{
	size_t size = 0;
	void *packed = profile ? profile_pack(profile, 0, &size) : NULL;
	uint64_t agreed = packed ? size : 0;
	ranks_pass(transport, peer, &agreed, sizeof agreed, true);
	ranks_pass(transport, peer, &agreed, sizeof agreed, false);
	if (agreed)
		ranks_pass(transport, peer, packed, size, true);
	pages_resize(packed, 0);
	return agreed;
}

static bool receive_profile(struct transport *transport, int peer, struct profile *profile)
{
	uint64_t size = 0;
	ranks_pass(transport, peer, &size, sizeof size, false);
	void *packed = profile && size ? malloc(size) : NULL;
	size = packed ? size : 0;
	ranks_pass(transport, peer, &size, sizeof size, true);
	if (size)
		ranks_pass(transport, peer, packed, size, false);
	bool combined = size && profile_combine(profile, packed, size);
	free(packed);
	return combined;
}

/* Up a binomial tree to rank 0. */
static bool gather(struct transport *transport, struct profile *profile)
{
	bool whole = profile != NULL;
	for (int step = 1; step < transport->size; step *= 2) {
		if (transport->rank & step)
			return send_profile(transport, transport->rank - step, profile) && whole;
		if (transport->rank + step < transport->size)
			whole &= receive_profile(transport, transport->rank + step, profile);
	}
	return whole;
}

void profile_mode_finish(struct transport *transport)
{
	bool has_profile = stop_snapshots();
	uint64_t ranks = ranks_reduce(transport, has_profile, REDUCE_SUM);
	if (!ranks)
		return;
	bool leads = !transport || transport->rank == 0;
	struct profile *profile = process_profile(false);
	bool done = ranks_reduce(transport, transport ? gather(transport, profile) : profile != NULL, REDUCE_MIN);
	if (leads && !done) {
		say("there is no memory for the profile.");
	} else if (leads) {
		struct profile_paths written;
		profile_note_absent_ranks(profile, ranks, identity_ranks());
		int error = profile_publish(profile, paths.output, paths.replaces, this_process.id.run, &written);
		if ((done = !error))
			say("wrote %s and %s.", paths_shown(written.text.text), paths_shown(written.json.text));
		else
			say("cannot write %s: %s.", paths_shown(written.text.text), strerrordesc_np(error));
	}
	profile_free(profile);

	if (!ranks_reduce(transport, done, REDUCE_MIN)) {
		if (ranks_reduce(transport, has_profile && write_snapshot(true, false), REDUCE_MAX) && leads)
			say("the spool is kept; finish with: %s",
			    spool_merge_command(paths_shown(paths.spool), NULL).text);
	} else if (*snapshot_path) {
		unlink(snapshot_path);
		spool_tidy();
	}
}
