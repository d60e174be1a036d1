/* remedies.h: the changes to a program that are worth a replay. */
#ifndef ANALYZER_ANALYSES_FINDINGS_REMEDIES_H
#define ANALYZER_ANALYSES_FINDINGS_REMEDIES_H

#include "analyzer/analyses/findings/growth.h"
#include "analyzer/analyses/findings/place_groups.h"
#include "analyzer/analyses/graph/causes.h"
#include "analyzer/analyses/graph/path.h"
#include "analyzer/analyses/graph/replay.h"

/* A gain below this share of the run is not mentioned. */
#define SMALLEST_GAIN 0.01

enum remedy_kind {
	REMEDY_BALANCE_RANKS,
	REMEDY_BALANCE_THREADS,
	REMEDY_PARALLELISE,
	REMEDY_SEND_EARLIER, /* or let tasks start earlier */

	/* The group of each of these has the places that wait. */
	REMEDY_PROGRESS,
	REMEDY_RECEIVE_EARLIER,
	REMEDY_UNLOCK,
	REMEDY_OVERLAP_DEVICE,

	/* These take all of a cost away, so their gain is a bound. */
	REMEDY_LESS_MPI,
	REMEDY_LESS_OPENMP,
	REMEDY_LESS_IO,
	REMEDY_LESS_OFFLOAD,

	REMEDY_REUSE_MEMORY,
	REMEDY_SCALE,    /* the work is no more than in the base of a series */
	REMEDY_SPEED_UP, /* twice as fast */
	REMEDY_KINDS
};

/* What is known of a run. */
struct evidence {
	const struct graph *graph;
	const struct metrics *metrics;
	const char *region; /* NULL, or the name of the only region that may be changed */
	struct causes causes;
	struct critical_path path;
	const struct series *series; /* NULL unless the run has more threads than a base whose work is known */
};

struct remedy {
	enum remedy_kind kind;
	struct place_group group;
	struct change change; /* its `times` are set */
	unsigned waits;       /* one bit for each kind of wait that it shortens */

	/* A union has the other remedies of its kind, and all the work that they leave out. Only it has these, by place. */
	double *weights;

	double gain_alone, gain; /* the second leaves out what larger remedies gain too */
};

/* Returns an array of remedies, which frees what they hold. */
GArray *remedies_propose(const struct evidence *evidence);

#endif
