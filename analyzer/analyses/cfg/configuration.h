/* configuration.h: a Paraver .cfg: windows, which give each object a value at each time, and tables of them. */
#ifndef ANALYZER_ANALYSES_CFG_CONFIGURATION_H
#define ANALYZER_ANALYSES_CFG_CONFIGURATION_H

#include "analyzer/analyses/cfg/functions.h"
#include "analyzer/analyses/cfg/levels.h"

/* The limit holds for a file, and for what one window is made of, with a window counted each time that it is used. */
enum { CFG_MAX_WINDOWS = 1000 };

enum cfg_filter_kind { FILTER_TYPE, FILTER_VALUE, FILTER_FROM, FILTER_TO, FILTER_TAG, FILTER_SIZE, FILTER_KINDS };

struct cfg_filter {
	enum { PASS_ALL, PASS_NONE, PASS_EQUAL, PASS_UNEQUAL, PASS_BELOW, PASS_ABOVE, PASS_BETWEEN } test;
	struct cfg_parameter numbers;
};

bool cfg_filter_passes(const struct cfg_filter *filter, double number);

struct cfg_call {
	const struct cfg_function *function;
	struct cfg_parameter parameters[FUNCTION_PARAMETERS];
};

struct cfg_window {
	const char *name;
	enum cfg_level level, base_level; /* the second is that of its thread function or operation */
	double unit;                      /* in nanoseconds */
	const char *unit_name;
	double begin, end; /* as shares of the trace's duration */
	bool has_gradient; /* its values are amounts, and not codes */
	size_t size;       /* how many windows it is made of */

	/* It has either a thread function with filters, or an operation on two earlier windows. */
	struct cfg_call thread;
	struct cfg_filter filters[FILTER_KINDS];
	bool wants_either[FILTER_KINDS / 2]; /* for each pair of filters: one of them is enough */
	bool is_logical, is_physical, passes_within_node, passes_between_nodes; /* of messages */
	const struct cfg_operation *operation;
	const struct cfg_window *operands[2];
	double factors[2];

	struct cfg_call cpu; /* applies to the value of the thread that is on a CPU */
	const struct cfg_operation *level_functions[LEVEL_COUNT];
	double chosen_part; /* of "Thread i", from 1 */
	struct cfg_call
		composes[LEVEL_COUNT + 2]; /* each level's, then the two top ones in the order in which they apply */
};

struct cfg_axis {
	const struct cfg_window *window;
	bool is_automatic;
	double least, most, step;
	bool keeps_step, may_start_at_zero; /* when the range is computed */
};

struct cfg_table {
	const char *name;
	const struct cfg_statistic *statistic;
	const struct cfg_window *data;
	struct cfg_axis columns, planes; /* the second has no window unless the table is 3D */
	bool is_of_whole_trace;
	/* For a statistic of messages, whose columns are the partners: a window with their marks. Else NULL. */
	const struct cfg_window *messages;
};

/* What Paraver would show: the tables, or if there is none, the last window. */
struct cfg_file {
	ARRAY(struct cfg_table) tables;
	const struct cfg_window *timeline;
	GPtrArray *windows; /* those that are used */
	GPtrArray *memory;
};

/* Finds event types and values by their labels in the trace, as Paraver does. Exits, naming the line, if the file is
 * malformed or needs a function that is not supported. */
struct cfg_file configuration_read(const char *path, const struct trace *trace);
void configuration_clear(struct cfg_file *file);

#endif
