/* barrier.h: shows the wait in the closing barrier of a loop or `sections` that cannot take `nowait`. The source has no
 * place for hooks there, so the wrappers rename the OpenMP library's barriers in the object of such a file. */
#ifndef POMP2_BARRIER_BARRIER_H
#define POMP2_BARRIER_BARRIER_H

#include <stdbool.h>

#include "pomp2/include/tracecc/hooks.h"

/* These define tracecc_NAME, which stands for the library's NAME. */

#define BARRIER(name, parameters, arguments)                    \
	void name parameters, tracecc_##name parameters;        \
	void tracecc_##name parameters                          \
	{                                                       \
		int64_t task = tracecc_closing_barrier_enter(); \
		name arguments;                                 \
		tracecc_closing_barrier_exit(task);             \
	}

#define CANCELLABLE_BARRIER(result, name, parameters, arguments) \
	result name parameters, tracecc_##name parameters;       \
	result tracecc_##name parameters                         \
	{                                                        \
		int64_t task = tracecc_closing_barrier_enter();  \
		result cancelled = name arguments;               \
		tracecc_closing_barrier_exit(task);              \
		return cancelled;                                \
	}

#endif
