/* definitions.h: the regions, communicators and counters of an OTF2 archive. A row is the location of its number, and a task
 * the location group. */
#ifndef ANALYZER_WRITE_OTF2_DEFINITIONS_H
#define ANALYZER_WRITE_OTF2_DEFINITIONS_H

#include <otf2/otf2.h>

#include "analyzer/model/model.h"

/* The regions that no frame stands for: all of a rank's run, the wait at a parallel region's end, and those over the limit. */
enum { ARCHIVE_PROGRAM, ARCHIVE_JOIN, ARCHIVE_OTHER_REGIONS };

/* The communicator of all tasks, whose ranks are their numbers. */
enum { ARCHIVE_WORLD };

enum { ARCHIVE_MOST_COUNTERS = UINT8_MAX };

struct archive_location {
	ARRAY(uint32_t) counters; /* their types. Each row that has some has a metric, numbered in the order of rows */
	uint64_t events;
};

/* Of MPI, with tasks in the order of their ranks; or a team of OpenMP, with rows in ascending order. */
struct archive_communicator {
	const uint32_t *members;
	uint32_t size;
	bool is_team;
	uint64_t id; /* in the trace */
};

struct archive_definitions {
	struct model *model;
	struct map regions, declared, ranks, teams;
	ARRAY(struct archive_communicator) communicators;
	struct archive_location locations[];
};

/* The model owns the result. */
struct archive_definitions *archive_definitions_new(struct model *model);

OTF2_RegionRef archive_region(struct archive_definitions *definitions, const struct model_frame *frame);

/* The communicator that has this ID in the task's application; OTF2_UNDEFINED_COMM if the trace declares none. */
OTF2_CommRef archive_communicator(const struct archive_definitions *definitions, uint32_t task, int64_t id);

/* UINT32_MAX if the task is no member. */
uint32_t archive_rank(const struct archive_definitions *definitions, OTF2_CommRef communicator, uint32_t task);

/* Sorts the rows. */
OTF2_CommRef archive_team(struct archive_definitions *definitions, uint32_t *rows, uint32_t count);
bool archive_team_has(const struct archive_definitions *definitions, OTF2_CommRef team, uint32_t row);

/* A collective call that OTF2 has an operation for. */
struct archive_collective {
	int64_t value, non_blocking_value;
	OTF2_CollectiveOp operation;
	OTF2_RegionRole role;
};

/* NULL for any other call. */
const struct archive_collective *archive_collective(int64_t value);

/* Call it last, when the locations' events have been counted. */
void archive_definitions_write(const struct archive_definitions *definitions, OTF2_GlobalDefWriter *writer);

#endif
