#include "runtime/callers/stack.h"

#include <pthread.h>

#include "runtime/callers/frame_rule.h"
#include "runtime/core/code.h"
#include "runtime/core/pages.h"

enum { KNOWN_RULES = 512, MOST_OWN_FRAMES = 8 };

/* A function may keep words this far below the stack pointer. */
enum { RED_ZONE = 128 };

struct stack {
	uintptr_t low, high;
	/* By definition, which stays true when another library takes the address. */
	struct known_rule {
		uint32_t id;
		struct frame_rule rule;
	} rules[KNOWN_RULES];
};

static THREAD_LOCAL struct stack *self;

void stack_begin(struct thread *thread)
{
	(void)thread;
	pthread_attr_t attributes;
	void *low;
	size_t bytes;
	if (pthread_getattr_np(pthread_self(), &attributes) != 0)
		return;
	if (pthread_attr_getstack(&attributes, &low, &bytes) == 0 && (self = pages_resize(NULL, sizeof *self))) {
		self->low = (uintptr_t)low + RED_ZONE;
		self->high = (uintptr_t)low + bytes;
	}
	pthread_attr_destroy(&attributes);
}

void stack_end(struct thread *thread)
{
	(void)thread;
	self = pages_resize(self, 0);
}

static uintptr_t address_in(const struct stack_frame *frame)
{
	return frame->pc - !frame->was_interrupted;
}

static bool is_on_stack(uintptr_t sp)
{
	return self && sp >= self->low && sp < self->high;
}

/* 0 if it is not known. */
__attribute__((no_sanitize("address"))) static uintptr_t value_of(struct origin origin, const struct stack_frame *frame,
                                                                  uintptr_t cfa, uintptr_t unchanged)
{
	const uintptr_t bases[] = {[BASE_UNKNOWN] = 0,
	                           [BASE_SP] = frame->sp,
	                           [BASE_FP] = frame->fp,
	                           [BASE_CFA] = cfa,
	                           [BASE_UNCHANGED] = unchanged};
	uintptr_t value = bases[origin.base] ? bases[origin.base] + (uintptr_t)(intptr_t)origin.offset : 0;
	if (!origin.is_stored)
		return value;
	return value >= frame->sp - RED_ZONE && value < self->high && value % sizeof value == 0
	               ? *(const uintptr_t *)value
	               : 0;
}

static uintptr_t without_signature(uintptr_t address)
{
#if defined(__aarch64__)
	register uintptr_t link __asm__("x30") = address;
	__asm__("hint #7" : "+r"(link)); /* xpaclri */
	return link;
#else
	return address;
#endif
}

/* Moves to the caller of the frame, whose address has the definition `id`. */
static bool step(struct stack_frame *frame, uint32_t id)
{
	if (!is_on_stack(frame->sp))
		return false;
	struct known_rule *known = &self->rules[id % KNOWN_RULES];
	if (UNLIKELY(known->id != id))
		*known = (struct known_rule){
			id, frame_rule_at(code_unwind_table((const void *)address_in(frame)), address_in(frame))};

	const struct frame_rule *rule = &known->rule;
	uintptr_t cfa = value_of(rule->cfa, frame, 0, 0);
	if (cfa < frame->sp)
		return false;
	*frame = (struct stack_frame){.pc = without_signature(value_of(rule->return_address, frame, cfa, frame->link)),
	                              .sp = cfa,
	                              .fp = value_of(rule->fp, frame, cfa, frame->fp),
	                              .was_interrupted = rule->is_signal};
	return frame->pc;
}

void stack_skip_to(struct stack_frame *frame, uintptr_t pc, uint32_t type)
{
	for (int skipped = 0; frame->pc != pc; skipped++)
		if (skipped == MOST_OWN_FRAMES || !step(frame, code_id(type, (const void *)address_in(frame))))
			*frame = (struct stack_frame){.pc = pc};
}

void stack_record(struct thread *thread, struct stack_frame *frame, uint32_t levels, uint32_t type)
{
	uint32_t id;
	do
		thread_note(thread, id = code_id(type, (const void *)address_in(frame)));
	while (--levels && step(frame, id));
}
