/* row.h: the sums of one row. */
#ifndef PROFILE_ROW_H
#define PROFILE_ROW_H

#include "base/array.h"
#include "base/map.h"
#include "events/counter_pair.h"
#include "events/untraced_report.h"
#include "profile/accesses.h"
#include "profile/samples.h"

/* The kinds before KIND_PATH are frames, and this folder calls them all functions. Snapshots store the numbers. */
enum entry_kind {
	KIND_FUNCTION,
	KIND_PARALLEL,
	KIND_TASK,
	KIND_MPI,
	KIND_ACCELERATOR_CALL,
	KIND_KERNEL,
	KIND_TRANSFER,
	KIND_PATH,
	KIND_STATE,
	KIND_DEVICE,
	KIND_COUNTER,
	KIND_NOTE,
	KIND_OTHER_CALL, /* or construct. Its time also counts for the frame around it */
	KIND_CALL_SITE,
	KIND_SAMPLED_FUNCTION,
	KIND_SAMPLED_PATH,
	KIND_SAMPLED_LINE,
	KIND_EFFICIENCY, /* see efficiency.c */
	KIND_OBJECT,     /* this and the next: see objects.c */
	KIND_OBJECT_USER,
	KIND_COUNT
};
_Static_assert(KIND_TRANSFER == ROLE_TRANSFER - ROLE_FUNCTION, "the first kinds follow the roles");

/* In place of an index: none. */
#define NO_ITEM UINT32_MAX

enum { ROW_STATES = 64 };

struct entry_sums {
	uint64_t calls, untraced_calls, inclusive, exclusive;
	union {
		uint64_t waiting;
		uint64_t unpaired; /* of instructions or cycles: the part that was counted without the other */
	};
	uint64_t bytes, sent;
	union {
		uint64_t received;
		uint64_t estimated_calls; /* of a function: the untraced calls that its times include */
	};
};

/* The major key has the type in bits 0-31 and the line's value in bits 32-63. The minor key is the value. */
struct row_function {
	struct map_key key;
	struct entry_sums sums;
	enum entry_kind kind;
	uint32_t open; /* its open frames; only the outermost adds to the inclusive time */
	int64_t line;
	uint64_t joining; /* of a parallel region: how long this row has waited after it for the rest of its team */
};

/* The type of the function that stands for all polling loops. */
enum { POLLING_LOOP_TYPE = TYPE_MPI_TEST_TIME };

/* The keys are the indices of the parent path and of the function. A parent's index is lower than its children's. */
struct row_path {
	struct map_key key;
	uint64_t calls, inclusive, exclusive;
	uint64_t useful, in_mpi; /* without the paths inside it */
	uint64_t owed;           /* estimated time of untraced calls, which their caller could not give yet */
};

/* The keys are the function's index, or NO_ITEM for the whole row, and the counter's type. */
struct row_counter {
	struct map_key key;
	uint64_t sum, paired;
};

/* The major key has an MPI call's index in bits 0-31 and its caller's line in bits 32-63. The minor key is the caller. */
struct row_site {
	struct map_key key;
	uint64_t calls, time;
};

struct profile_frame {
	uint64_t entered;
	uint32_t type, function;
	uint32_t path; /* the frame's own call path, or that of the nearest frame below that has one */
	bool owns_path;
	uint32_t site; /* an MPI call's: its index + 1, or 0 */
};

/* A row's times so far. */
struct row_progress {
	uint64_t recorded, useful, in_mpi;
};

struct profile_row {
	const struct allocator *allocator;
	uint64_t now;
	uint64_t state_since;
	uint32_t state;
	uint32_t interval_function; /* on top in the interval that ends now, and so gets its counter readings */
	ARRAY(struct profile_frame) frames;
	uint32_t joined; /* the index + 1 of the parallel region that the row has just left, or 0 */
	uint64_t join_start;
	size_t lost_depth;    /* open frames for which there was no room */
	int64_t caller;       /* the function to which the next TYPE_CALLER_LINE belongs */
	bool resuming;        /* entries reopen a fiber's frames, and do not count as calls */
	bool was_paused;      /* in the interval that ends now, so its counter readings are left out */
	bool had_frame_event; /* a frame was entered or left at this instant */
	bool incomplete;      /* events were left out. The caller may set this and the next */
	bool is_monitor;      /* it only reads counters, and does not count as a thread of the program */
	bool has_gaps;        /* the caller may set this if it feeds frames that neither count nor take time */
	bool was_in_team;     /* so it waits for work when it is Idle */
	bool runs_tasks;      /* of a task runtime, so its regions are no phases of the whole process */
	bool flushing, paths_folded, has_several_sets;
	struct counter_pair pair;
	struct untraced_report untraced;
	uint64_t unframed; /* the time outside all frames */
	uint64_t start, events, flush_time, busy_time;
	uint64_t in_mpi;                         /* in calls and polling loops */
	struct row_progress started, finalizing; /* when it left MPI_Init and entered MPI_Finalize; else zeros */
	struct map functions, paths, counters, sites;
	struct row_samples samples;
	struct row_accesses accesses;
	char *device;
	uint64_t state_times[ROW_STATES];
};

/* A row that is Idle from `start`. `device` is the name of a device's row, or NULL for a thread. NULL without memory. */
struct profile_row *profile_row_new(const struct allocator *allocator, uint64_t start, const char *device);
void profile_row_free(struct profile_row *row);

/* NULL without memory. */
struct profile_row *profile_row_copy(const struct profile_row *row);

/* Feed a row with the following calls, in time order. Enter and leave take every frame (role_is_frame). `line` is
 * the value of the type's line type, or 0. A leave ends the innermost frame of its type, which has that value, and
 * frames of other types above that one stay open. */
void profile_row_enter(struct profile_row *row, uint64_t time, uint32_t type, int64_t value, int64_t line);
void profile_row_leave(struct profile_row *row, uint64_t time, uint32_t type, int64_t value);
void profile_row_state(struct profile_row *row, uint64_t time, uint32_t state);

/* Takes every other event: a counter's increase, the size of the call in progress, a throttled function's report,
 * a sample, a caller.
 * Events that the profile does not show still count towards the estimate of the tracer's overhead. */
void profile_row_value(struct profile_row *row, uint64_t time, uint32_t type, int64_t value);

/* In place of a report's events, for a caller that has gathered them. */
void profile_row_untraced(struct profile_row *row, const struct untraced_report *report);

/* Point-to-point bytes of the MPI call in progress. */
void profile_row_message(struct profile_row *row, uint64_t sent, uint64_t received);

struct row_progress profile_row_progress(const struct profile_row *row);

/* Leaves the frames that are still open. */
void profile_row_end(struct profile_row *row, uint64_t time);

#endif
