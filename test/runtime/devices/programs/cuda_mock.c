/* Stands in for the parts of CUPTI that need a GPU, and plays a run with records in the header's newest layouts. The
 * real library still walks the buffers and tells the time. MOCK_CUDA picks a run with no GPU, or a killed one. */
#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_record;
typedef CUpti_ActivityMemset4 memset_record;

static CUpti_CallbackFunc callback;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint8_t *buffer;
static size_t size, used, dropped;

static int is_run(const char *name)
{
	const char *run = getenv("MOCK_CUDA");
	return run && strcmp(run, name) == 0;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *data)
{
	*subscriber = data;
	callback = function;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
	(void)enable, (void)subscriber, (void)domain;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                                CUpti_CallbackId number)
{
	(void)number;
	return cuptiEnableDomain(enable, subscriber, domain);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
	/* The other kind of kernel record would make kernels run one at a time. */
	return kind == CUPTI_ACTIVITY_KIND_KERNEL ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                           CUpti_BuffersCallbackCompleteFunc take)
{
	request = give;
	complete = take;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
	(void)context, (void)stream;
	*count = dropped;
	dropped = 0;
	return CUPTI_SUCCESS;
}

static void *deliver(void *unused)
{
	if (buffer)
		complete(NULL, 0, buffer, size, used);
	buffer = NULL;
	used = 0;
	return unused;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
	(void)flags;
	deliver(NULL);
	return CUPTI_SUCCESS;
}

static void add_record(const void *record, size_t bytes)
{
	pthread_t worker;
	if (buffer && used + bytes > size && pthread_create(&worker, NULL, deliver, NULL) == 0)
		pthread_join(worker, NULL);
	if (!buffer)
		request(&buffer, &size, &(size_t){0});
	memcpy(buffer + used, record, bytes);
	used += bytes;
}

#define ADD(type, ...) add_record(&(type){__VA_ARGS__}, sizeof(type))

static uint32_t correlation;

/* A call of the runtime, with one of the driver within it. Returns a time after it, before which nothing else began. */
static uint64_t call(const char *name, CUpti_CallbackId number)
{
	uint64_t outer_word, inner_word, now, later;
	CUpti_CallbackData outer = {
		.functionName = name, .correlationData = &outer_word, .correlationId = ++correlation};
	CUpti_CallbackData inner = {
		.functionName = "cuLaunchKernel", .correlationData = &inner_word, .correlationId = correlation};
	callback(NULL, CUPTI_CB_DOMAIN_RUNTIME_API, number, &outer);
	callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &inner);
	inner.callbackSite = outer.callbackSite = CUPTI_API_EXIT;
	callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &inner);
	callback(NULL, CUPTI_CB_DOMAIN_RUNTIME_API, number, &outer);
	cuptiGetTimestamp(&now);
	do
		cuptiGetTimestamp(&later);
	while (later < now + 1000);
	return now;
}

#define CALL(name, version) call(#name, CUPTI_RUNTIME_TRACE_CBID_##name##_##version)
#define ON(device, stream, now) \
	.deviceId = device, .streamId = stream, .correlationId = correlation, .start = now, .end = now + 1000

int main(void)
{
	CALL(cudaMalloc, v3020);
	if (is_run("no GPU"))
		return 0;
	callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &(CUpti_ResourceData){0});

	uint64_t now = CALL(cudaMemcpyAsync, v3020);
	ADD(copy_record, CUPTI_ACTIVITY_KIND_MEMCPY, ON(0, 7, now), .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
	    .flags = CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC, .bytes = 5000000000);
	for (int i = 0; i < 10000; i++) {
		now = CALL(cudaLaunchKernel, v7000);
		ADD(kernel_record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, ON(0, 7, now), .name = "_Z4axpyIfEvPT_i",
		    .gridX = 2, .gridY = 3, .gridZ = 4, .blockX = 32, .blockY = 2, .blockZ = 1);
	}
	CALL(cudaDeviceSynchronize, v3020);
	if (is_run("killed"))
		_exit(9);

	now = CALL(cudaMemcpyPeer, v4000);
	ADD(peer_record, CUPTI_ACTIVITY_KIND_MEMCPY2, ON(1, 13, now), .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
	    .bytes = 64);
	now = CALL(cudaMemset, v3020);
	ADD(memset_record, CUPTI_ACTIVITY_KIND_MEMSET, ON(1, 13, now), .bytes = 32);
	dropped = 3;
	usleep(1000);
}
#else
int main(void)
{
	return 77;
}
#endif
