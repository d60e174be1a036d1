/* ops.h: the graph as a program of 8-byte operations, which can be read in either direction.
 *
 * A row's operations are in order of time, and their times add up to the row's. A *point* holds the latest time at
 * which some row arrived at it. An edge makes a row wait for the arrivals that come before the edge in the program.
 * A point's number is used again once nothing more depends on it. */
#ifndef ANALYZER_ANALYSES_GRAPH_OPS_H
#define ANALYZER_ANALYSES_GRAPH_OPS_H

#include <stdbool.h>
#include <string.h>

#include "analyzer/analyses/graph/scratch.h"

enum op_kind {
	/*             subject          amount */
	OP_ROW,     /* the XOR of the numbers of the rows before and after it */
	OP_WORK,    /* a place          nanoseconds */
	OP_MARK,    /* a point          enum op_flag; the point is new, and this row's arrival is its only one */
	OP_OPEN,    /* a point          enum op_flag; the point is new, and arrivals follow */
	OP_ARRIVE,  /* a point          enum op_flag */
	OP_EDGE,    /* a point          see op_edge */
	OP_BLOCKED, /* the row at fault nanoseconds and kind; after the edges, if any held the row up. May be repeated */
	OP_WAIT,    /* a place          nanoseconds that the call or barrier took beyond its edges, which it ends */
	OP_PHASE,   /* enum op_phase */
};

enum op_flag {
	OP_REAL = 1 << 0,   /* the edge is one of the measured run */
	OP_IDEAL = 1 << 1,  /* the edge, or the point, is one of the ideal network's rules */
	OP_LAST = 1 << 2,   /* no further row arrives at the point */
	OP_REMOTE = 1 << 3, /* the edge crosses the network */
	OP_DEPEND =
		1 << 4, /* of an arrival: it ends a task, and the point is that of a `depend` clause or a taskwait */
};

/* Work is balanced within a phase. */
enum op_phase {
	PHASE_RANKS,  /* the row arrives at a collective of all ranks */
	PHASE_THREAD, /* it arrives at a barrier of its task's outermost team */
	PHASE_TEAM,   /* that team is forked, or all its threads have arrived; the same of the task's pthreads */
};

enum wait_kind {
	WAIT_LATE_SENDER, /* also in a probe or a polling loop */
	WAIT_LATE_RECEIVER,
	WAIT_PROGRESS,   /* for a partner that is ready, but does not enter MPI */
	WAIT_COLLECTIVE, /* also for the other members of a fence, an epoch or a collective file call */
	WAIT_FORK,       /* an idle thread's, for serial code to end */
	WAIT_BARRIER,    /* also at a join */
	WAIT_LOCK,
	WAIT_TASK,
	WAIT_DEVICE, /* the host's, for a device */
	WAIT_HOST,   /* a device's, for the host */
	WAIT_KINDS
};

/* An operation has its kind in bits 0-3, its subject in bits 4-23 and its amount in bits 24-63. */
enum { OP_SUBJECT_SHIFT = 4, OP_AMOUNT_SHIFT = 24, OP_SUBJECTS = 1 << 20, OP_PAGE_WORDS = 8192 };
#define OP_MAX_AMOUNT ((UINT64_C(1) << 40) - 1)
#define OP_MAX_BLOCKED (OP_MAX_AMOUNT >> 4)

static inline uint64_t op_make(enum op_kind kind, uint32_t subject, uint64_t amount)
{
	return kind | subject << OP_SUBJECT_SHIFT | amount << OP_AMOUNT_SHIFT;
}

static inline enum op_kind op_kind(uint64_t op)
{
	return (enum op_kind)(op & 15);
}

static inline uint32_t op_subject(uint64_t op)
{
	return op >> OP_SUBJECT_SHIFT & (OP_SUBJECTS - 1);
}

static inline uint64_t op_amount(uint64_t op)
{
	return op >> OP_AMOUNT_SHIFT;
}

/* Of an edge, or of OP_BLOCKED. */
static inline enum wait_kind op_wait_kind(uint64_t op)
{
	return (enum wait_kind)(op_amount(op) & 15);
}

static inline uint64_t op_blocked_time(uint64_t op)
{
	return op_amount(op) >> 4;
}

/* An edge's amount has the kind of wait, flags and hops in 4 bits each, and then the top 28 bits of its bytes as a float.
 * `hops` is how many latencies lie between the point and the waiting row. */
static inline uint64_t op_edge(enum wait_kind kind, unsigned flags, unsigned hops, uint64_t bytes)
{
	float size = (float)(int64_t)bytes;
	uint32_t bits;
	memcpy(&bits, &size, sizeof bits);
	return kind | flags << 4 | hops << 8 | (uint64_t)(bits >> 4) << 12;
}

static inline unsigned op_edge_flags(uint64_t op)
{
	return op_amount(op) >> 4 & 15;
}

static inline unsigned op_edge_hops(uint64_t op)
{
	return op_amount(op) >> 8 & 15;
}

static inline double op_edge_bytes(uint64_t op)
{
	uint32_t bits = (uint32_t)(op_amount(op) >> 12) << 4;
	float size;
	memcpy(&size, &bits, sizeof size);
	return size;
}

struct op_list {
	struct scratch scratch;
	uint64_t count;
	uint32_t last_row; /* the program starts on row 0, and ends on this one */
};

/* Reads a list page by page. */
struct op_page {
	const uint64_t *begin, *end;
	uint64_t buffer[OP_PAGE_WORDS];
};

static inline uint64_t ops_pages(const struct op_list *ops)
{
	return (ops->count + OP_PAGE_WORDS - 1) / OP_PAGE_WORDS;
}

/* False beyond the last page. */
static inline bool ops_read(const struct op_list *ops, uint64_t number, struct op_page *page)
{
	if (number >= ops_pages(ops))
		return false;
	uint64_t rest = ops->count - number * OP_PAGE_WORDS;
	page->begin = scratch_read(&ops->scratch, number, page->buffer);
	page->end = page->begin + (rest < OP_PAGE_WORDS ? rest : OP_PAGE_WORDS);
	return true;
}

#endif
