/* nvtx.c: the tool behind NVTX. Pushed ranges are regions. A started range need not nest, nor end on the thread that
 * started it, so it is a pair of instant events. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "base/map.h"
#include "runtime/core/record/thread.h"

/* Deeper ranges are counted, but not recorded. */
enum { DEEPEST = 256 };

static _Thread_local struct {
	unsigned count;
	struct nvtx_range {
		nvtxDomainHandle_t domain;
		uint32_t id;
	} open[DEEPEST];
} ranges;

#define ASCII(text) (&(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = text})
#define WIDE(text) (&(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = text})

struct nvtx_text {
	char bytes[1024];
};

static const char *text_of(const nvtxEventAttributes_t *event, struct nvtx_text *room)
{
	if (!event || !event->messageType || !event->message.ascii)
		return "";
	if (event->messageType != NVTX_MESSAGE_TYPE_UNICODE)
		return event->message.ascii; /* a registered string's handle is its text */
	return snprintf(room->bytes, sizeof room->bytes, "%ls", event->message.unicode) < 0 ? "" : room->bytes;
}

static uint32_t define(uint32_t type, const nvtxEventAttributes_t *event)
{
	struct nvtx_text room;
	return definition_id(&(struct definition){.type = type, .label = text_of(event, &room)});
}

struct nvtx_string {
	struct map_key hash;
	char *copy;
};
static struct map strings = MAP_OF(struct nvtx_string, UINT32_MAX);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The handle of a string or a domain: the one copy of its text. */
static void *intern(const nvtxEventAttributes_t *event)
{
	struct nvtx_text room;
	const char *text = text_of(event, &room);
	pthread_mutex_lock(&mutex);
	struct nvtx_string *string = map_get(&strings, hash_text(0, text), 0);
	char *copy = string && string->copy ? string->copy : strdup(text);
	if (string)
		string->copy = copy;
	pthread_mutex_unlock(&mutex);
	return copy;
}

static int depth_in(nvtxDomainHandle_t domain)
{
	int depth = 0;
	for (unsigned i = 0; i < ranges.count; i++)
		depth += i >= DEEPEST || ranges.open[i].domain == domain;
	return depth;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
	int depth = depth_in(domain);
	if (ranges.count++ >= DEEPEST)
		return depth;
	struct thread *thread = thread_acquire_for(RECORD_CUDA);
	uint32_t id = thread ? define(TYPE_USER_FUNCTION, event) : 0;
	ranges.open[ranges.count - 1] = (struct nvtx_range){domain, id};
	if (thread) {
		thread_enter(thread, id, clock_ticks());
		thread_release(thread);
	}
	return depth;
}

static int pop(nvtxDomainHandle_t domain)
{
	if (ranges.count > DEEPEST) {
		ranges.count--;
		return depth_in(domain);
	}
	unsigned above = ranges.count;
	while (above && ranges.open[above - 1].domain != domain)
		above--;
	if (!above)
		return -1;
	uint32_t id = ranges.open[above - 1].id;
	memmove(&ranges.open[above - 1], &ranges.open[above], (ranges.count-- - above) * sizeof *ranges.open);
	struct thread *thread = id ? thread_acquire() : NULL;
	if (thread) {
		thread_leave(thread, id, clock_ticks());
		thread_release(thread);
	}
	return depth_in(domain);
}

/* For the start of a range, returns the definition ID of its end. */
static uint32_t put_mark(uint32_t type, const nvtxEventAttributes_t *event)
{
	struct thread *thread = thread_acquire_for(RECORD_CUDA);
	if (!thread)
		return 0;
	thread_mark(thread, define(type, event), clock_ticks());
	uint32_t end = type == TYPE_NVTX_START ? define(TYPE_NVTX_END, event) : 0;
	thread_release(thread);
	return end;
}

/* A range's ID has a serial number in bits 32-63, and the definition ID of its end below. */
static nvtxRangeId_t start(const nvtxEventAttributes_t *event)
{
	static _Atomic uint64_t started;
	return ++started << 32 | put_mark(TYPE_NVTX_START, event);
}

static void end(nvtxRangeId_t range)
{
	uint32_t id = range >> 32 ? (uint32_t)range & SPOOL_MAX_ARGUMENT : 0;
	struct thread *thread = id ? thread_acquire_for(RECORD_CUDA) : NULL;
	if (thread) {
		thread_mark(thread, id, clock_ticks());
		thread_release(thread);
	}
}

#define DOMAIN __attribute__((unused)) nvtxDomainHandle_t domain
#define EVENT const nvtxEventAttributes_t *event

/* NVTX's entry points: (module, name, result, `return` or nothing, parameters, the call). */
#define ADAPTERS(X)                                                                                      \
	X(CORE, MarkEx, void, , (EVENT), put_mark(TYPE_NVTX_MARK, event))                                \
	X(CORE, MarkA, void, , (const char *text), put_mark(TYPE_NVTX_MARK, ASCII(text)))                \
	X(CORE, MarkW, void, , (const wchar_t *text), put_mark(TYPE_NVTX_MARK, WIDE(text)))              \
	X(CORE, RangeStartEx, nvtxRangeId_t, return, (EVENT), start(event))                              \
	X(CORE, RangeStartA, nvtxRangeId_t, return, (const char *text), start(ASCII(text)))              \
	X(CORE, RangeStartW, nvtxRangeId_t, return, (const wchar_t *text), start(WIDE(text)))            \
	X(CORE, RangeEnd, void, , (nvtxRangeId_t range), end(range))                                     \
	X(CORE, RangePushEx, int, return, (EVENT), push(NULL, event))                                    \
	X(CORE, RangePushA, int, return, (const char *text), push(NULL, ASCII(text)))                    \
	X(CORE, RangePushW, int, return, (const wchar_t *text), push(NULL, WIDE(text)))                  \
	X(CORE, RangePop, int, return, (void), pop(NULL))                                                \
	X(CORE2, DomainMarkEx, void, , (DOMAIN, EVENT), put_mark(TYPE_NVTX_MARK, event))                 \
	X(CORE2, DomainRangeStartEx, nvtxRangeId_t, return, (DOMAIN, EVENT), start(event))               \
	X(CORE2, DomainRangeEnd, void, , (DOMAIN, nvtxRangeId_t range), end(range))                      \
	X(CORE2, DomainRangePushEx, int, return, (DOMAIN, EVENT), push(domain, event))                   \
	X(CORE2, DomainRangePop, int, return, (DOMAIN), pop(domain))                                     \
	X(CORE2, DomainCreateA, void *, return, (const char *text), intern(ASCII(text)))                 \
	X(CORE2, DomainCreateW, void *, return, (const wchar_t *text), intern(WIDE(text)))               \
	X(CORE2, DomainRegisterStringA, void *, return, (DOMAIN, const char *text), intern(ASCII(text))) \
	X(CORE2, DomainRegisterStringW, void *, return, (DOMAIN, const wchar_t *text), intern(WIDE(text)))

#define DEFINE(module, name, type, give, parameters, call) \
	static type adapt_##name parameters                \
	{                                                  \
		give call;                                 \
	}
ADAPTERS(DEFINE)

#define ENTRY(module, name, ...) \
	{NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name, (NvtxFunctionPointer)adapt_##name},

static const struct nvtx_entry_point {
	NvtxCallbackModule module;
	unsigned number;
	NvtxFunctionPointer function;
} entries[] = {ADAPTERS(ENTRY)};

/* Each copy of NVTX in the process calls this once. Returns 0 to be left out. */
PUBLIC int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
	const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
	if (!callbacks)
		return 0;
	for (const struct nvtx_entry_point *entry = entries; entry < entries + sizeof entries / sizeof *entries;
	     entry++) {
		NvtxFunctionTable table;
		unsigned size;
		if (callbacks->GetModuleFunctionTable(entry->module, &table, &size) && entry->number < size &&
		    table[entry->number])
			*table[entry->number] = entry->function;
	}
	return 1;
}
