/* source.h: lets another plug-in's perf events use the signal of samples, which has one handler. */
#ifndef RUNTIME_SAMPLING_SOURCE_H
#define RUNTIME_SAMPLING_SOURCE_H

#include <linux/perf_event.h>
#include <signal.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/unwind/frame.h"

#define SAMPLING_API(name) RELEASE_API(sampling, name)

/* All three are called with the signal blocked, mostly in its handler. */
struct sample_source {
	bool (*has_sent)(const siginfo_t *signal);
	/* With the thread acquired. Not called during a pause, or for a signal that interrupted the tracer. */
	void (*record)(struct thread *thread, const struct stack_frame *interrupted);
	/* After each of the source's signals until recording ends, and when one may have been lost. */
	void (*go_on)(void);
};

/* Both return NULL, or why they failed. */

/* There can be one source. Call it from a constructor. */
const char *sampling_add_source(const struct sample_source *source) SAMPLING_API(add_source);

/* Opens an event whose overflow signals the calling thread, in the group of `leader` unless that is -1. */
const char *sampling_open_event(const struct perf_event_attr *event, int leader, int *fd) SAMPLING_API(open_event);

#endif
