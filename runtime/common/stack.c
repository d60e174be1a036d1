#include "runtime/common/stack.h"

#include <pthread.h>

#include "runtime/core/code/code.h"
#include "runtime/core/system/pages.h"
#include "runtime/core/unwind/handler.h"
#include "runtime/core/unwind/image.h"

enum { KNOWN_RULES = 512, MOST_OWN_FRAMES = 8 };

struct stack_walker {
	uintptr_t low, high; /* the thread's own stack; 0 if that is not known */
	uintptr_t last_page; /* of another stack, within one walk */
	/* A cache by definition ID, which stays valid when another library is loaded at the same address. */
	struct known_rule {
		uint32_t id;
		struct frame_rule rule;
	} rules[KNOWN_RULES];
};

static THREAD_LOCAL struct stack_walker *self;

/* pthread_getattr_np calls malloc, which a signal handler must not. */
void stack_begin(struct thread *thread)
{
	(void)thread;
	pthread_attr_t attributes;
	void *low;
	size_t bytes;
	if (!(self = pages_resize(NULL, sizeof *self)) || handler_is_running() ||
	    pthread_getattr_np(pthread_self(), &attributes) != 0)
		return;
	if (pthread_attr_getstack(&attributes, &low, &bytes) == 0) {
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

static bool is_below_top(uintptr_t address, void *stack)
{
	return address < ((const struct stack_walker *)stack)->high;
}

/* Moves to the caller of the frame, whose address has the definition `id`. */
static bool step(struct stack_frame *frame, uint32_t id)
{
	if (!self || !frame->sp)
		return false;
	struct known_rule *known = &self->rules[id % KNOWN_RULES];
	if (UNLIKELY(known->id != id))
		*known = (struct known_rule){id, frame_rule_at(image_unwind_table((const void *)frame_address(frame)),
		                                               frame_address(frame))};
	if (LIKELY(frame->sp >= self->low && frame->sp < self->high))
		return frame_step(frame, &known->rule, is_below_top, self);
	return frame_step(frame, &known->rule, frame_is_readable, &self->last_page);
}

static void begin_walk(void)
{
	if (self)
		self->last_page = UINTPTR_MAX;
}

void stack_skip_to(struct stack_frame *frame, uintptr_t pc, uint32_t type)
{
	begin_walk();
	for (int skipped = 0; frame->pc != pc; skipped++)
		if (skipped == MOST_OWN_FRAMES || !step(frame, code_id(type, (const void *)frame_address(frame))))
			*frame = (struct stack_frame){.pc = pc};
}

void stack_record(struct thread *thread, struct stack_frame *frame, uint32_t levels, uint32_t type)
{
	uint32_t id;
	begin_walk();
	do
		thread_note(thread, id = code_id(type, (const void *)frame_address(frame)));
	while (--levels && step(frame, id));
}
