/* window.h: a stretch of a trace's time, in nanoseconds. */
#ifndef ANALYZER_MODEL_WINDOW_H
#define ANALYZER_MODEL_WINDOW_H

#include <stdint.h>

struct window {
	uint64_t from, to;
};

#define WHOLE_TRACE ((struct window){0, UINT64_MAX})

#endif
