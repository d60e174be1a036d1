/* activity.h: CUPTI's buffers of what the GPUs did. None of these waits for a GPU; the thread must not be acquired. */
#ifndef RUNTIME_DEVICES_CUDA_ACTIVITY_H
#define RUNTIME_DEVICES_CUDA_ACTIVITY_H

#include <cupti.h>
#include <stdbool.h>

CUptiResult activity_start(void);

/* Takes the buffers whose work has finished, or else all. */
void activity_flush(bool all);

/* Writes what has been taken, and reports what is missing. */
void activity_finish(void);

#endif
