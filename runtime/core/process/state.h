/* state.h: what the core's files share about the process. The lock guards all that is not atomic. */
#ifndef RUNTIME_CORE_PROCESS_STATE_H
#define RUNTIME_CORE_PROCESS_STATE_H

#include <limits.h>

#include "events/types.h"
#include "runtime/core/process/process.h"
#include "spool/format.h"

enum phase {
	PHASE_READY, /* nothing has been recorded */
	PHASE_RECORDING,
	PHASE_STOPPED, /* nothing more will be */
};

struct process_state {
	_Atomic enum phase phase;
	struct settings settings;
	struct spool_process identity;
	uint64_t own_run; /* a number for a run that this process leads */
	uint32_t node_ranks;
	char host[HOST_NAME_MAX + 1], program[NAME_MAX + 1];
	char start_folder[PATH_MAX], output[PATH_MAX], spool[PATH_MAX]; /* absolute */
	bool replace;                                                   /* the output was named by the user */
	bool joined;                                                    /* MPI_Init was called */
	bool follows;             /* another rank, the first of those that are traced, speaks for the job */
	bool finished;            /* the spool was merged or left, or is the parent's */
	bool exits_early;         /* without MPI_Finalize, after MPI_Init */
	bool is_ending;           /* at exit or exec, where the program's heap and threads cannot be trusted */
	bool files_are_preloaded; /* a library in LD_PRELOAD stands between us and the file system */
	struct observer *observers;
};

extern struct process_state state;

/* A path as messages give it: from the folder where the run started. */
const char *state_shown(const char *path);

/* Recording is paused while any of these applies. process_pause gives the first. */
enum pause_reason { PAUSE_PROGRAM = 1 << 0, PAUSE_WINDOW = 1 << 1, PAUSE_RANK = 1 << 2 };
void process_pause_for(enum pause_reason reason, bool applies);

/* Gives the process its identity, with the rank that it has. */
void state_start_run(struct spool_instant start);

/* Makes the output STEM.TAG.prv, so that the process leaves alone the name that its parent was given. */
void state_tag_output(const char *tag);

/* Tells the observers that recording is about to end, once. */
void process_finish_sources(void);

/* Stops recording for good, and keeps what there is. With the lock held. */
void state_stop(enum cut_short why);

#endif
