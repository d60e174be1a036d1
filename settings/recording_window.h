/* recording_window.h: the value of TRACECC_WINDOW, which says when to record. */
#ifndef SETTINGS_RECORDING_WINDOW_H
#define SETTINGS_RECORDING_WINDOW_H

#include <limits.h>

#include "base/ranges.h"

#define WINDOW_FORMS "all; paused; times, such as 10s-20s,1h-; region:NAME:100-110 for its iterations; or file:PATH"

struct recording_window {
	enum { WINDOW_ALL, WINDOW_PAUSED, WINDOW_TIMES, WINDOW_REGION, WINDOW_FILE } kind;
	struct ranges ranges; /* nanoseconds, or iterations counted from 1 */
	char name[PATH_MAX];  /* of the region or the file */
};

/* Returns false, and leaves the result alone, unless all of `text` has one of the forms above. */
bool recording_window_parse(const char *text, struct recording_window *window);

#endif
