/* Uses NVTX, which needs no GPU, and prints the depths that it returns. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>

static void *end_range(void *range)
{
	nvtxRangeEnd(*(nvtxRangeId_t *)range);
	return NULL;
}

int main(void)
{
	nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
	nvtxEventAttributes_t registered = {.version = NVTX_VERSION,
	                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
	                                    .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
	                                    .message.registered = nvtxDomainRegisterStringA(domain, "registered")};
	nvtxRangeId_t range = nvtxRangeStartA("loading");
	printf("%d", nvtxRangePushA("step"));
	printf(" %d", nvtxRangePushW(L"wide"));
	printf(" %d", nvtxDomainRangePushEx(domain, &registered));
	nvtxMarkA("here");
	printf(" %d", nvtxDomainRangePop(domain));
	for (int i = 0; i < 3; i++)
		printf(" %d", nvtxRangePop());
	printf("\n");

	for (int i = 0; i < 300; i++)
		nvtxRangePushA("deep");
	for (int i = 0; i < 300; i++)
		nvtxRangePop();
	pthread_t other;
	pthread_create(&other, NULL, end_range, &range);
	pthread_join(other, NULL);
}
