/* waits.h: how much of the time in MPI calls is waiting for a partner, and for which. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_WAITS_H
#define ANALYZER_ANALYSES_EFFICIENCY_WAITS_H

#include "analyzer/read/trace.h"
#include "base/map.h"

enum wait_kind {
	WAIT_LATE_SENDER,
	WAIT_LATE_RECEIVER,
	WAIT_COLLECTIVE,
	WAIT_SERIAL, /* in a collective, for the only member that had work since the one before */
	WAIT_COUNT
};

/* A place where MPI is called. The key is the call's type and value, then the caller's line and the code around it. */
struct mpi_site {
	struct map_key key;
	uint32_t type, code;
	int64_t value, caller_line;
	uint64_t calls, time, waits[WAIT_COUNT];
};

/* A task's part in one kind of wait at a site. The key is the site's index times WAIT_COUNT plus the kind, and the task. */
struct wait_blame {
	struct map_key key;
	uint64_t caused, suffered;
};

struct waits {
	const struct trace *trace;
	struct map sites, blames, communicators, members;
	struct open_call *calls;
	bool names_communicators;
};

struct waits *waits_new(const struct trace *trace);
void waits_free(struct waits *waits);

/* `useful` is the row's useful time so far. Where the .pcf knows no communicators, collectives are taken to be on one. */
void waits_enter(struct waits *waits, const struct trace_record *entry, uint32_t code, uint64_t useful);

/* Takes the communicator or the caller's line of the call that the row has just entered. */
void waits_describe(struct waits *waits, const struct trace_record *event);

/* Returns the call's value. A call that is not `counted` only keeps the partners in step. */
int64_t waits_leave(struct waits *waits, uint32_t row, uint64_t time, bool counted);

void waits_add_message(struct waits *waits, const struct trace_record *record);

#endif
