#include "runtime/common/stack.h"

#include <pthread.h>

#include "runtime/core/code/code.h"
#include "runtime/core/system/pages.h"
#include "runtime/core/unwind/handler.h"
#include "runtime/core/unwind/image.h"

enum { KNOWN_RULES = 512, MOST_OWN_FRAMES = 8, MOST_SKIPPED = 64 };

struct stack_walker {
	uintptr_t low, high; /* the thread's own stack; 0 if that is not known */
	uintptr_t last_page; /* of another stack, within one walk */
	/* A cache by definition ID, which stays valid when another library is loaded at the same address. */
	struct known_rule {
		uint32_t id;
		bool is_tracers;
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

struct stack_bounds stack_bounds(void)
{
	return self ? (struct stack_bounds){self->low, self->high} : (struct stack_bounds){0};
}

static bool is_below_top(uintptr_t address, void *stack)
{
	return address < ((const struct stack_walker *)stack)->high;
}

/* The tracer's libraries stand between the program and the threads and regions that it starts. */
bool stack_is_tracers(const void *address)
{
	struct image image;
	return image_find(address, &image) && strncmp(basename(image.name), "libtracecc-", strlen("libtracecc-")) == 0;
}

/* `id` is the definition of the frame's address. */
static const struct known_rule *rule_of(const struct stack_frame *frame, uint32_t id)
{
	struct known_rule *known = &self->rules[id % KNOWN_RULES];
	const void *address = (const void *)frame_address(frame);
	if (UNLIKELY(known->id != id))
		*known = (struct known_rule){id, stack_is_tracers(address),
		                             frame_rule_at(image_unwind_table(address), (uintptr_t)address)};
	return known;
}

/* Moves to the caller of the frame. */
static bool step(struct stack_frame *frame, uint32_t id)
{
	if (!self || !frame->sp)
		return false;
	const struct frame_rule *rule = &rule_of(frame, id)->rule;
	if (LIKELY(frame->sp >= self->low && frame->sp < self->high))
		return frame_step(frame, rule, is_below_top, self);
	return frame_step(frame, rule, frame_is_readable, &self->last_page);
}

static void begin_walk(void)
{
	if (self)
		self->last_page = UINTPTR_MAX;
}

bool stack_step(struct stack_frame *frame, uint32_t type)
{
	begin_walk();
	return step(frame, code_id(type, (const void *)frame_address(frame)));
}

void stack_skip_to(struct stack_frame *frame, uintptr_t pc, uint32_t type)
{
	begin_walk();
	for (int skipped = 0; frame->pc != pc; skipped++)
		if (skipped == MOST_OWN_FRAMES || !step(frame, code_id(type, (const void *)frame_address(frame))))
			*frame = (struct stack_frame){.pc = pc};
}

bool stack_leave_library(struct thread *thread, struct stack_frame *frame, uint32_t type)
{
	if (!self)
		stack_begin(thread);
	begin_walk();
	const void *library = image_unwind_table((const void *)frame_address(frame));
	for (int skipped = 0; skipped < MOST_SKIPPED; skipped++) {
		if (!step(frame, code_id(type, (const void *)frame_address(frame))))
			return false;
		if (image_unwind_table((const void *)frame_address(frame)) != library)
			return true;
	}
	return false;
}

void stack_record(struct thread *thread, struct stack_frame *frame, uint32_t levels, uint32_t type)
{
	uint32_t id = code_id(type, (const void *)frame_address(frame));
	begin_walk();
	thread_note(thread, id);
	for (int skipped = 0; levels > 1 && skipped < MOST_SKIPPED && step(frame, id);) {
		id = code_id(type, (const void *)frame_address(frame));
		if (rule_of(frame, id)->is_tracers) {
			skipped++;
		} else {
			thread_note(thread, id);
			levels--;
		}
	}
}
