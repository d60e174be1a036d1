/* hooks.h: what tracerun's library tells and asks of sampling. `sampling_hooks` is NULL unless samples are taken. */
#ifndef RUNTIME_SAMPLING_HOOKS_H
#define RUNTIME_SAMPLING_HOOKS_H

#include <signal.h>

#include "runtime/core/process/plugins.h"

struct sampling_hooks {
	/* Samples the calling thread from now on. It gets a row only at its first sample. */
	void (*begin_thread)(void);
	/* The calling thread has created another. */
	void (*after_creation)(void);
	/* The program has given the calling thread this alternate signal stack. */
	void (*check_signal_stack)(const stack_t *stack);
	/* Whether the process has recorded nothing but samples of the calling thread. */
	bool (*has_only_samples)(void);
};

#endif
