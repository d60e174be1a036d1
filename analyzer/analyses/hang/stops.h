/* stops.h: where each thread was when its trace was cut short, and what its process had under way in MPI. */
#ifndef ANALYZER_ANALYSES_HANG_STOPS_H
#define ANALYZER_ANALYSES_HANG_STOPS_H

#include "analyzer/model/model.h"
#include "base/map.h"

enum { LONGEST_POLL_GAP_NS = 500000000 };
enum { ANY_PEER = 0, ANY_TAG = -1 };

struct unfinished_operation {
	enum unfinished kind;
	bool is_awaited;
	uint32_t row;
	int64_t peer; /* a task, counted from 1 */
	int64_t tag, group, instance;
};

/* A frame, or a sample. Its type is 0 if there is none. */
struct stop_frame {
	uint32_t type;
	int64_t value, line;
	uint64_t entered;
	int64_t caller; /* of an MPI call */
};

struct row_stop {
	enum cut_short why; /* 0 if the row was not cut short, or went on afterwards */
	uint64_t time;      /* of the cut */
	uint32_t state;     /* just before it */
	uint64_t state_since;

	/* The innermost frames that were open at the cut: of the program's own code, and of any other kind. */
	struct stop_frame region, construct;
	struct stop_frame sample; /* the last one since an MPI call */
	struct stop_frame lock;   /* the last request for one */
	uint64_t lock_got;        /* 0 until that has ended. A cut ends it too */
	bool awaits_lock;

	/* The last MPI call. It was open at the cut if `call_left` is the cut's time. */
	struct stop_frame call;
	uint64_t call_left;
	int64_t group, instance;

	/* The tests and probes since that call, which have all found nothing. */
	uint64_t first_miss, polled,
		last_poll; /* when the first was made, the time in loops of them, and when the last loop ended */
	uint32_t poll_state;

	/* In burst mode: when the last burst ended, and the statistic of the gap after it that has the most time. */
	bool in_bursts;
	uint64_t burst_end;
	struct stop_frame gap;

	uint64_t left_at; /* when the frames in `region` and `construct` were left */
	size_t operation; /* the index + 1 of the one whose details are being read, or 0 */
	bool is_root, has_joined;
};

/* Two ranks that disagree on a collective: each made another call, or else each took itself for the root. */
struct collective_mismatch {
	struct map_key group;
	struct collective_entry {
		uint32_t task;
		struct stop_frame call;
	} entries[2];
};

struct stops {
	const struct trace *trace;
	struct row_stop *rows;
	ARRAY(struct unfinished_operation) operations;
	struct map mismatches; /* the first on each communicator */
	struct map groups, instances, progress;
	bool has_bursts;
};

/* The model owns the result. */
const struct stops *stops_attach(struct model *model);

/* The tasks of a communicator, from 0 and ascending; empty if it is not declared. */
const GArray *stops_members(const struct stops *stops, int64_t group);

/* Whether a task has entered that collective, or a later one on the same communicator, window or file. */
bool stops_has_entered(const struct stops *stops, uint32_t task, int64_t group, int64_t instance);

static inline bool stops_in_call(const struct row_stop *stop)
{
	return stop->why && stop->call.type && stop->call_left == stop->time;
}

/* Whether the row was in a loop of tests or probes that had found nothing yet. Losing the core can break such a loop up. */
static inline bool stops_in_poll(const struct row_stop *stop)
{
	return stop->why && !stops_in_call(stop) && stop->polled && 2 * stop->polled >= stop->time - stop->first_miss &&
	       stop->last_poll + MIN(stop->polled / 4, LONGEST_POLL_GAP_NS) >= stop->time;
}

/* Whether the row was between two bursts, where single calls are not recorded. */
static inline bool stops_in_gap(const struct row_stop *stop)
{
	return stop->in_bursts && stop->why == CUT_KILLED && !stops_in_call(stop) && stop->state != STATE_RUNNING;
}

static inline uint64_t stops_waits_since(const struct row_stop *stop)
{
	return stops_in_poll(stop) ? stop->first_miss : stop->call.entered;
}

#endif
