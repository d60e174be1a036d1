/* event_line.h: records several of a program's events with one time, on an acquired thread. */
#ifndef RUNTIME_EXTRAE_EVENT_LINE_H
#define RUNTIME_EXTRAE_EVENT_LINE_H

#include "runtime/api/shown_type.h"
#include "runtime/core/record/thread.h"
#include "runtime/extrae/locations.h"
#include "runtime/extrae/registered_types.h"

struct event_line {
	struct thread *thread;
	uint64_t ticks;
	unsigned room; /* for values, after the last mark. Whoever opens or closes a frame sets it to 0 */
};

/* Makes sure that the last timed event is a mark, to which values can be added. */
static inline void event_line_mark(struct event_line *line)
{
	if (line->room) {
		line->room--;
		return;
	}
	line->ticks = thread_mark(line->thread, 0, line->ticks);
	line->room = MOST_ON_A_LINE / 2 - 1;
}

/* A code location becomes two events, for the function and for its line; `value` is then 0 or locations_function's. */
static inline void event_line_put(struct event_line *line, struct registered_type type, uint64_t value)
{
	event_line_mark(line);
	if (type.line_type && value) {
		thread_note(line->thread, locations_name((uint32_t)value, api_shown_type(type.type)));
		thread_note(line->thread, locations_line((uint32_t)value, api_shown_type(type.line_type)));
		return;
	}
	thread_value(line->thread, api_shown_type(type.type), (int64_t)value);
	if (type.line_type)
		thread_value(line->thread, api_shown_type(type.line_type), 0);
}

#endif
