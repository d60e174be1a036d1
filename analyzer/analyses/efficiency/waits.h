/* waits.h: how much of the time in MPI calls is spent waiting for a partner, and for which partner. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_WAITS_H
#define ANALYZER_ANALYSES_EFFICIENCY_WAITS_H

#include "analyzer/model/model.h"
#include "base/map.h"

enum site_kind {
	WAIT_LATE_SENDER,
	WAIT_LATE_RECEIVER,
	WAIT_COLLECTIVE,
	WAIT_SERIAL, /* in a collective, for the only member that had work since the previous collective */
	WAIT_COUNT
};

/* A place where MPI is called. The key is the call's type and value, then the caller's line and the code around it. */
struct mpi_site {
	struct map_key key;
	uint32_t type, code;
	int64_t value, caller_line;
	uint64_t calls, time, waits[WAIT_COUNT];
};

/* A task's part in one kind of wait at a site. The key is waits_blame_key and the task. */
struct wait_blame {
	struct map_key key;
	uint64_t caused, suffered;
};

struct waits {
	const struct model *model;
	struct map sites, blames;
	struct waiting_call *calls; /* for each row */
	struct map collectives;
};

/* The model owns the result. Its user must follow MPI calls as frames, and pass their entries and exits on. */
struct waits *waits_attach(struct model *model);

/* `code` is the index of the code around the call, and `useful` is the row's useful time so far. */
void waits_enter(struct waits *waits, const struct model_row *row, uint32_t code, uint64_t useful);

/* Adds the call to its site. */
void waits_leave(struct waits *waits, const struct model_row *row, uint64_t time);

static inline uint64_t waits_blame_key(const struct waits *waits, const struct mpi_site *site, enum site_kind kind)
{
	return (uint64_t)(site - (const struct mpi_site *)waits->sites.items) * WAIT_COUNT + kind;
}

#endif
