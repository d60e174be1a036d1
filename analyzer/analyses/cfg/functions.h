/* functions.h: Paraver's semantic functions and statistics, by the names that a .cfg gives them. */
#ifndef ANALYZER_ANALYSES_CFG_FUNCTIONS_H
#define ANALYZER_ANALYSES_CFG_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

enum { FUNCTION_PARAMETERS = 2 };

/* Each parameter is a list of numbers. */
struct cfg_parameter {
	double *items;
	size_t count;
};

/* What divides a thread's time into intervals, and the number that each of those marks has. */
enum mark_kind {
	MARK_STATE,
	MARK_EVENT_VALUE,
	MARK_EVENT_TYPE,
	MARK_EVENT_BYTES, /* events, with the sizes of the messages between them */
	MARK_APPLICATION, /* this and the next two are one mark at the start */
	MARK_THREAD,
	MARK_NODE,

	/* The rest are ends of messages. The first six add an amount at a send, and take it away at its receive. */
	MARK_SENT_COUNT,
	MARK_SENT_BYTES,
	MARK_SENT_RATE,
	MARK_RECEIVED_COUNT,
	MARK_RECEIVED_BYTES,
	MARK_RECEIVED_RATE,
	MARK_RECEIVER, /* a send, with the row that it goes to, from 1 */
	MARK_SENDER,
	MARK_SENDS, /* two marks for each: the row that it goes to, from 0, and its size */
	MARK_RECEIVES,
};

/* What a function knows of an interval. Times are in the window's unit. */
struct cfg_step {
	const struct cfg_parameter *parameters;
	double begin, length;
	double value;    /* of the mark that begins the interval, or what the function is applied to */
	double next;     /* of the mark that ends it */
	double previous; /* the function's last result */
	double bytes;
	bool has_begin, has_end; /* whether there are such marks */

	/* For the function's own use, from one interval to the next. */
	double kept;
	ARRAY(double) stack;
};

/* A thread function, or a compose function, which has no marks. */
struct cfg_function {
	const char *name;
	double (*apply)(struct cfg_step *step);
	enum mark_kind marks;
};

/* Combines two windows, or two of an object's parts. `kept` is for its own use. */
struct cfg_operation {
	const char *name;
	double (*apply)(double first, double second, double *kept);
	enum { OF_ALL_PARTS, AVERAGE_OF_PARTS, ONE_PART, CHANGED_PART } choice; /* for a level function */
};

/* The sums of one cell of a table. Times are in the control window's unit. */
struct cfg_sums {
	double time, squares, bursts, sum, integral;
	double nonzero_time, nonzero_bursts; /* where the data window is not 0 */
	double least, most;                  /* of the data that is not 0 */
	double controlled_time;              /* where the control window is not 0 */
};

struct cfg_cell_sums {
	const struct cfg_sums *cell, *row;
	double window_time;
	double data_units; /* in one of the control window's */
};

struct cfg_statistic {
	const char *name;
	double (*apply)(const struct cfg_cell_sums *sums);
	const struct cfg_function *of_messages; /* has their marks, if each burst is a message and its data the size */
};

/* Each returns NULL for a name that it does not know. */
const struct cfg_function *cfg_thread_function(const char *name);
const struct cfg_function *cfg_compose_function(const char *name);
const struct cfg_function *cfg_cpu_function(const char *name);
const struct cfg_operation *cfg_derived_function(const char *name);
const struct cfg_operation *cfg_level_function(const char *name);
const struct cfg_statistic *cfg_statistic(const char *name);

#endif
