#include "runtime/devices/cuda/activity.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/system/clock.h"
#include "runtime/devices/cuda/streams.h"

enum { BUFFER_BYTES = 512 << 10 };

/* Threads have buffers of their own, so recent work waits this long for earlier work of its stream. */
static const uint64_t patience_ns = 1000000000;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *const directions[UINT8_MAX + 1] = {
	[CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = "Host to device",  [CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = "Device to host",
	[CUPTI_ACTIVITY_MEMCPY_KIND_HTOA] = "Host to array",   [CUPTI_ACTIVITY_MEMCPY_KIND_ATOH] = "Array to host",
	[CUPTI_ACTIVITY_MEMCPY_KIND_ATOA] = "Array to array",  [CUPTI_ACTIVITY_MEMCPY_KIND_ATOD] = "Array to device",
	[CUPTI_ACTIVITY_MEMCPY_KIND_DTOA] = "Device to array", [CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = "Device to device",
	[CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = "Host to host",    [CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = "Peer to peer",
};

#define PLACE_AND_TIME(record)                                                                              \
	.device = (record)->deviceId, .stream = (record)->streamId, .correlation = (record)->correlationId, \
	.start = (record)->start, .end = (record)->end

#define COPY(record)                                                         \
	.kind = WORK_COPY, PLACE_AND_TIME(record), .bytes = (record)->bytes, \
	.asynchronous = (record)->flags & CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC,  \
	.direction = directions[(record)->copyKind]

/* Each release of CUPTI has added fields at the end of these records, so the old layouts read them all. */
static void translate(const CUpti_Activity *record)
{
	const CUpti_ActivityKernel4 *kernel = (const void *)record;
	const CUpti_ActivityMemcpy *copy = (const void *)record;
	const CUpti_ActivityMemcpyPtoP *peer_copy = (const void *)record;
	const CUpti_ActivityMemset *fill = (const void *)record;
	switch (record->kind) {
	case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
		streams_add(&(struct cuda_work){.kind = WORK_KERNEL,
		                                PLACE_AND_TIME(kernel),
		                                .name = kernel->name,
		                                .blocks = (int64_t)kernel->gridX * kernel->gridY * kernel->gridZ,
		                                .threads = (int64_t)kernel->blockX * kernel->blockY * kernel->blockZ});
		break;
	case CUPTI_ACTIVITY_KIND_MEMCPY:
		streams_add(&(struct cuda_work){COPY(copy)});
		break;
	case CUPTI_ACTIVITY_KIND_MEMCPY2:
		streams_add(&(struct cuda_work){COPY(peer_copy)});
		break;
	case CUPTI_ACTIVITY_KIND_MEMSET:
		streams_add(&(struct cuda_work){.kind = WORK_MEMSET,
		                                PLACE_AND_TIME(fill),
		                                .bytes = fill->bytes,
		                                .asynchronous = fill->flags & CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC});
		break;
	default:
		break;
	}
}

/* The program's threads have rows by now, through their CUDA calls. A thread without one is CUPTI's, and gets none. */
static struct thread *lock(void)
{
	struct thread *self = thread_acquire_unsettled();
	if (!self)
		thread_exclude();
	pthread_mutex_lock(&mutex);
	return self;
}

static void unlock(struct thread *self)
{
	pthread_mutex_unlock(&mutex);
	thread_release(self);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = malloc(BUFFER_BYTES);
	*size = *buffer ? BUFFER_BYTES : 0;
	*most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	(void)size;
	if (recording_includes(RECORD_CUDA)) {
		size_t dropped = 0;
		cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
		uint64_t ns = 0, before = clock_ticks();
		cuptiGetTimestamp(&ns);
		uint64_t now = clock_ticks(), patience = clock_ticks_in(patience_ns);

		struct thread *self = lock();
		streams_count_dropped(dropped);
		streams_set_clock(ns, before, now);
		for (CUpti_Activity *record = NULL; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
			translate(record);
		streams_write(now > patience ? now - patience : 0);
		unlock(self);
	}
	free(buffer);
}

CUptiResult activity_start(void)
{
	static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
	                                           CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
	streams_start();
	CUptiResult result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
	for (size_t i = 0; result == CUPTI_SUCCESS && i < sizeof kinds / sizeof *kinds; i++)
		result = cuptiActivityEnable(kinds[i]);
	return result;
}

void activity_flush(bool all)
{
	size_t dropped = 0;
	cuptiActivityFlushAll(all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
	cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
	struct thread *self = lock();
	streams_count_dropped(dropped);
	streams_write(UINT64_MAX);
	unlock(self);
}

void activity_finish(void)
{
	struct thread *self = lock();
	streams_finish();
	unlock(self);
}
