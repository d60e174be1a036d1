/* stack.h: walks the calling thread's stack, with the tables that exceptions use and without frame pointers.
 *
 * libgcc's unwinder trusts those tables, and so crashes when a signal comes at the end of a throw or in assembly code
 * whose table is wrong. This one reads only what is mapped, takes no lock, and keeps the rules it has found. */
#ifndef RUNTIME_COMMON_STACK_H
#define RUNTIME_COMMON_STACK_H

#include "runtime/core/record/thread.h"
#include "runtime/core/unwind/frame.h"

/* Call these from an observer. A thread's stack is walked only between the two. */
void stack_begin(struct thread *thread);
void stack_end(struct thread *thread);

/* Of the thread's own stack; zeros if they are not known. */
struct stack_bounds {
	uintptr_t low, high;
} stack_bounds(void);

/* Whether code or data lies in one of the tracer's shared libraries. */
bool stack_is_tracers(const void *address);

/* These need the thread acquired. `type` is the one with which the stack's addresses are defined. */

/* Moves to the caller of the frame. False if none is found. */
bool stack_step(struct stack_frame *frame, uint32_t type);

/* Moves outwards to the frame that continues at `pc`. If that is not near, gives a frame at `pc` that has no caller. */
void stack_skip_to(struct stack_frame *frame, uintptr_t pc, uint32_t type);

/* Adds up to `levels` addresses to the last timed event, from the frame outwards. Callers in the tracer's libraries are
 * left out. */
void stack_record(struct thread *thread, struct stack_frame *frame, uint32_t levels, uint32_t type);

/* Moves outwards to the first frame that lies in another binary. It needs no stack_begin. False if none is near. */
bool stack_leave_library(struct thread *thread, struct stack_frame *frame, uint32_t type);

#endif
