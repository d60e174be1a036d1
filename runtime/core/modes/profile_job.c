#include "runtime/core/modes/profile_job.h"
#include "runtime/core/system/pages.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "profile/files.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/process_profile.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "spool/folder.h"

/* They come often at first, so that a kill never costs more than half the run. */
enum { LONGEST_SNAPSHOT_SECONDS = 300 };

static pthread_mutex_t snapshot_lock = PTHREAD_MUTEX_INITIALIZER;
static char snapshot_path[PATH_MAX + 128];
static bool is_over;

static bool write_snapshot(bool is_last)
{
	struct snapshot_header header = {.run = state.identity.run,
	                                 .rank = state.identity.rank,
	                                 .ranks = state.identity.ranks,
	                                 .is_last = is_last};
	memcpy(header.program, state.program, sizeof header.program);
	snprintf(snapshot_path, sizeof snapshot_path, "%s/%016" PRIx64 "-%s-%u" SNAPSHOT_SUFFIX, state.spool,
	         state.identity.start.ns, state.host, state.identity.pid);

	struct profile *profile = process_profile(is_last && state.is_ending);
	int error = profile ? spool_make_folder() : ENOMEM;
	if (!error)
		error = snapshot_write(snapshot_path, &header, profile);
	profile_free(profile);
	if (error)
		say_once("snapshot", "%s: %s; %s. Set TRACECC_OUTPUT or TRACECC_SPOOL to a folder that can be written.",
		         state_shown(state.spool), strerrordesc_np(error),
		         is_last ? "the profile is lost" : "if the program is killed, its profile will be lost");
	return !error;
}

void profile_job_keep_snapshots(void)
{
	for (unsigned elapsed = 0, wait = 1; background_sleep(wait * CLOCK_SECOND);) {
		pthread_mutex_lock(&snapshot_lock);
		if (!is_over)
			write_snapshot(false);
		pthread_mutex_unlock(&snapshot_lock);
		elapsed += wait;
		wait = elapsed < LONGEST_SNAPSHOT_SECONDS ? elapsed : LONGEST_SNAPSHOT_SECONDS;
	}
}

/* Returns whether there is a profile that no call before has seen to. */
static bool stop_snapshots(void)
{
	pthread_mutex_lock(&snapshot_lock);
	bool was_over = is_over;
	is_over = true;
	pthread_mutex_unlock(&snapshot_lock);
	return !was_over && state.settings.mode == MODE_PROFILE && rows_first();
}

const char *profile_job_leave(void)
{
	return stop_snapshots() && write_snapshot(true) ? snapshot_path : NULL;
}

static void pass(struct transport *transport, int peer, void *data, size_t bytes, bool send)
{
	struct parcel parcel = {peer, data, bytes};
	transport->exchange(transport, &parcel, send, &parcel, !send);
}

/* The receiver answers the size with 0 if it has no room. Both return whether the profile arrived. */
static bool send_profile(struct transport *transport, int peer, const struct profile *profile)
{
	size_t size = 0;
	void *packed = profile ? profile_pack(profile, 0, &size) : NULL;
	uint64_t agreed = packed ? size : 0;
	pass(transport, peer, &agreed, sizeof agreed, true);
	pass(transport, peer, &agreed, sizeof agreed, false);
	if (agreed)
		pass(transport, peer, packed, size, true);
	pages_resize(packed, 0);
	return agreed;
}

static bool receive_profile(struct transport *transport, int peer, struct profile *profile)
{
	uint64_t size = 0;
	pass(transport, peer, &size, sizeof size, false);
	void *packed = profile && size ? malloc(size) : NULL;
	size = packed ? size : 0;
	pass(transport, peer, &size, sizeof size, true);
	if (size)
		pass(transport, peer, packed, size, false);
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

static bool publish(struct profile *profile, uint64_t ranks, uint64_t all_ranks)
{
	struct profile_paths paths;
	profile_note_absent_ranks(profile, ranks, all_ranks);
	int error = profile_publish(profile, state.output, state.replace, state.identity.run, &paths);
	if (error)
		say("cannot write %s: %s.", state_shown(paths.text.text), strerrordesc_np(error));
	else
		say("wrote %s and %s.", state_shown(paths.text.text), state_shown(paths.json.text));
	return !error;
}

static uint64_t combined(struct transport *transport, uint64_t value, enum reduction how)
{
	if (transport)
		transport->reduce(transport, &value, 1, how);
	return value;
}

void profile_job_finish(struct transport *transport)
{
	bool has_profile = stop_snapshots();
	uint64_t ranks = combined(transport, has_profile, REDUCE_SUM);
	if (!ranks)
		return;
	bool leads = !transport || transport->rank == 0;
	struct profile *profile = process_profile(false);
	bool done = combined(transport, transport ? gather(transport, profile) : profile != NULL, REDUCE_MIN);
	if (leads && !done)
		say("there is no memory for the profile.");
	if (leads && done)
		done = publish(profile, ranks, transport ? process_ranks() : 1);
	profile_free(profile);

	if (!combined(transport, done, REDUCE_MIN)) {
		if (combined(transport, has_profile && write_snapshot(true), REDUCE_MAX) && leads)
			say("the spool is kept; finish with: %s",
			    spool_merge_command(state_shown(state.spool), NULL).text);
	} else if (*snapshot_path) {
		unlink(snapshot_path);
		spool_tidy();
	}
}
