/* cupti.c: attaches to CUPTI, receives its callback for each call and its buffers of what the GPUs did, and decides
 * when to flush those. Nothing here waits for a GPU. */
#include <cupti.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/devices/common/device_place.h"
#include "runtime/devices/cuda/api.h"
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

/* Takes the buffers whose work has finished, or else all. The thread must not be acquired. */
static void flush(bool all)
{
	size_t dropped = 0;
	cuptiActivityFlushAll(all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
	cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
	struct thread *self = lock();
	streams_count_dropped(dropped);
	streams_write(UINT64_MAX);
	unlock(self);
}

/* A buffer can take hours to fill, and a job that is killed loses what is in it. */
static const uint64_t flush_period_ns = 1000000000;

static _Atomic bool has_context, exiting;

/* CUDA may be gone by the time that recording ends. Its exit handlers are older than this one, so they run later. */
static void flush_at_exit(void)
{
	if (recording_includes(RECORD_CUDA))
		flush(true);
	exiting = true;
}

static bool flush_is_due(void)
{
	static _Atomic uint64_t due;
	uint64_t now = clock_monotonic_ns(), seen = due;
	return exiting || (now >= seen && atomic_compare_exchange_strong(&due, &seen, now + flush_period_ns));
}

static void on_call(const struct api_call *call, const CUpti_CallbackData *data)
{
	/* Only the outermost call flushes: within another, CUDA may hold its locks. */
	static _Thread_local unsigned depth;
	bool enters = data->callbackSite == CUPTI_API_ENTER;
	if (enters) {
		*data->correlationData = api_enter(call);
		depth++;
	}
	if (depth == 1 && has_context && recording_includes(RECORD_CUDA) &&
	    (enters ? api_traits(call) & API_DESTROYS : api_traits(call) & API_WAITS && flush_is_due()))
		flush(false);
	if (!enters && depth) {
		depth--;
		api_leave(*data->correlationData);
	}
}

/* With CUDA_VISIBLE_DEVICES or a cgroup, every rank's GPU is its device 0. The driver is loaded by now. */
static void place_device(CUcontext context)
{
	uint32_t device;
	char address[32];
	void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
	__typeof__(cuDeviceGetPCIBusId) *get_address = driver ? dlsym(driver, "cuDeviceGetPCIBusId") : NULL;
	if (get_address && cuptiGetDeviceId(context, &device) == CUPTI_SUCCESS &&
	    get_address(address, sizeof address, (CUdevice)device) == CUDA_SUCCESS)
		streams_place_device(device, device_place("/sys/bus/pci/drivers/nvidia", address));
}

static void on_context(const CUpti_ResourceData *data)
{
	place_device(data->context);
	if (!atomic_exchange(&has_context, true))
		atexit(flush_at_exit);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId number, const void *details)
{
	(void)unused;
	int error = errno;
	const CUpti_CallbackData *data = details;
	if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API)
		on_call(&(struct api_call){domain == CUPTI_CB_DOMAIN_DRIVER_API, number, data->functionName,
		                           data->correlationId},
		        data);
	else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
		on_context(details);
	errno = error;
}

static void finish(void)
{
	if (!recording_includes(RECORD_CUDA))
		return;
	if (!has_context) {
		say_once("CUDA", "CUDA found no GPU, or the program used none; the rest is recorded as usual.");
		return;
	}
	if (!exiting)
		flush(true);
	struct thread *self = lock();
	streams_finish();
	unlock(self);
}

static CUptiResult subscribe(void)
{
	static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
	                                           CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
	CUpti_SubscriberHandle subscriber;
	CUptiResult result = cuptiSubscribe(&subscriber, on_callback, NULL);
	if (result)
		return result;
	streams_start();
	if (!(result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API)) &&
	    !(result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API)) &&
	    !(result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
	                                   CUPTI_CBID_RESOURCE_CONTEXT_CREATED)))
		result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
	for (size_t i = 0; !result && i < sizeof kinds / sizeof *kinds; i++)
		result = cuptiActivityEnable(kinds[i]);
	if (result)
		cuptiUnsubscribe(subscriber);
	return result;
}

static void explain(CUptiResult result)
{
	const char *name = "an unknown error";
	cuptiGetResultString(result, &name);
	if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL))
		say_once("CUDA", "there is no NVIDIA driver, so CUDA is not recorded; the rest is, as usual.");
	else
		say_once("CUDA",
		         "CUPTI did not start (%s), so CUDA is not recorded; the rest is. Check that there is a GPU, "
		         "that no other profiler is attached, and that the driver suits the CUDA that Tracecc was "
		         "built with.",
		         name);
}

/* It does not initialise CUDA: the program may yet fork, or set CUDA_VISIBLE_DEVICES. */
__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.finish = finish};
	if (!recording_includes(RECORD_CUDA))
		return;
	/* NVTX has room for one tool. */
	setenv("NVTX_INJECTION64_PATH", "libtracecc-cuda.so", 0);
	CUptiResult result = subscribe();
	if (result)
		explain(result);
	else
		observer_add(&observer);
}
