/* subscriber.c: attaches to CUPTI, receives its callback for each call, and decides when to flush its buffers. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/devices/cuda/activity.h"
#include "runtime/devices/cuda/api.h"

/* A buffer can take hours to fill, and a job that is killed loses what is in it. */
static const uint64_t flush_period_ns = 1000000000;

static _Atomic bool has_context, exiting;

/* CUDA may be gone by the time that recording ends. Its exit handlers are older than this one, so they run later. */
static void flush_at_exit(void)
{
	if (recording_includes(RECORD_CUDA))
		activity_flush(true);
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
		activity_flush(false);
	if (!enters && depth) {
		depth--;
		api_leave(*data->correlationData);
	}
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
	else if (domain == CUPTI_CB_DOMAIN_RESOURCE && !atomic_exchange(&has_context, true))
		atexit(flush_at_exit);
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
		activity_flush(true);
	activity_finish();
}

static CUptiResult subscribe(void)
{
	CUpti_SubscriberHandle subscriber;
	CUptiResult result = cuptiSubscribe(&subscriber, on_callback, NULL);
	if (result)
		return result;
	if ((result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API)) ||
	    (result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API)) ||
	    (result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
	                                  CUPTI_CBID_RESOURCE_CONTEXT_CREATED)) ||
	    (result = activity_start()))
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
