/* cursor.h: the intervals of one window on one object, from left to right. */
#ifndef ANALYZER_ANALYSES_CFG_CURSOR_H
#define ANALYZER_ANALYSES_CFG_CURSOR_H

#include "analyzer/analyses/cfg/marks.h"

/* Intervals leave no gap, and some have no length. They start with the trace's span; the one after its end has no end. */
struct cfg_cursor {
	uint64_t begin, end;
	double value;
	void (*advance)(struct cfg_cursor *cursor);
	void (*clear)(struct cfg_cursor *cursor);
};

struct cfg_input {
	const struct trace *trace;
	const struct mark_store *marks;
};

/* The cursor is at its first interval. If the window's level is higher than `level`, it is that of the object that holds this one. */
struct cfg_cursor *cursor_new(const struct cfg_input *input, const struct cfg_window *window, enum cfg_level level,
                              uint32_t object);
void cursor_free(struct cfg_cursor *cursor);

#endif
