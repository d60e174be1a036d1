#include "runtime/callers/stack.h"

#include <stdbool.h>
#include <unwind.h>

enum { MOST_OWN_FRAMES = 12 };

struct walk {
	uintptr_t start, *addresses;
	size_t count, most, skipped;
	bool has_started;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
	struct walk *walk = context;
	int was_interrupted;
	uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
	if (!walk->has_started) {
		walk->has_started = address == walk->start;
		return walk->skipped++ < MOST_OWN_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
	}
	if (address)
		walk->addresses[walk->count++] = address - !was_interrupted;
	return walk->count < walk->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t stack_callers(uintptr_t start, uintptr_t *addresses, size_t most)
{
	struct walk walk = {.start = start, .most = most};
	walk.addresses = addresses;
	if (most)
		_Unwind_Backtrace(visit, &walk);
	return walk.count;
}
