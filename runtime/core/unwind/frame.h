/* frame.h: a frame of the machine's stack, and the step from it to its caller's. */
#ifndef RUNTIME_CORE_UNWIND_FRAME_H
#define RUNTIME_CORE_UNWIND_FRAME_H

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/unwind/frame_rule.h"

/* A function may keep words this far below the stack pointer. */
enum { RED_ZONE = 128 };

struct stack_frame {
	uintptr_t pc, sp, fp;
	uintptr_t link;       /* the return address, if it may still be in a register */
	bool was_interrupted; /* else `pc` follows a call */
};

/* Asking for a function's frame address gives it a frame pointer, which points at the caller's. */
#define FRAME_OF_CALLER                                                     \
	((struct stack_frame){.pc = (uintptr_t)__builtin_return_address(0), \
	                      .sp = (uintptr_t)__builtin_dwarf_cfa(),       \
	                      .fp = *(const uintptr_t *)__builtin_frame_address(0)})

/* An address within the instruction that the frame is at. */
HOT_INLINE uintptr_t frame_address(const struct stack_frame *frame)
{
	return frame->pc - !frame->was_interrupted;
}

/* Whether the word at an address may be read. */
typedef bool frame_check(uintptr_t address, void *context);

/* A frame_check for a stack of unknown bounds. It has the kernel read each new page, through rt_sigprocmask, which
 * reads its argument before it rejects the operation. `last_page` points to a uintptr_t that starts as UINTPTR_MAX. */
static inline bool frame_is_readable(uintptr_t address, void *last_page)
{
	enum { SMALLEST_PAGE = 4096 };
	if (address / SMALLEST_PAGE == *(uintptr_t *)last_page)
		return true;
	int error = errno;
	bool is_readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, NSIG / 8) != 0 && errno == EINVAL;
	errno = error;
	if (is_readable)
		*(uintptr_t *)last_page = address / SMALLEST_PAGE;
	return is_readable;
}

__attribute__((no_sanitize("address"))) static inline uintptr_t frame_read(uintptr_t address)
{
	return *(const uintptr_t *)address;
}

/* The value that `origin` describes; 0 if it is not known. */
HOT_INLINE uintptr_t frame_value(struct frame_origin origin, const struct stack_frame *frame, uintptr_t cfa,
                                 uintptr_t unchanged, frame_check *check, void *context)
{
	const uintptr_t bases[] = {[BASE_UNKNOWN] = 0,
	                           [BASE_SP] = frame->sp,
	                           [BASE_FP] = frame->fp,
	                           [BASE_CFA] = cfa,
	                           [BASE_UNCHANGED] = unchanged};
	uintptr_t value = bases[origin.base] ? bases[origin.base] + (uintptr_t)(intptr_t)origin.offset : 0;
	if (!origin.is_stored)
		return value;
	return value && value >= frame->sp - RED_ZONE && value % sizeof value == 0 && check(value, context)
	               ? frame_read(value)
	               : 0;
}

HOT_INLINE uintptr_t frame_without_signature(uintptr_t address)
{
#if defined(__aarch64__)
	register uintptr_t link __asm__("x30") = address;
	__asm__("hint #7" : "+r"(link)); /* xpaclri */
	return link;
#else
	return address;
#endif
}

/* Moves to the caller, by the rule for the frame's address. False if no caller is found. */
HOT_INLINE bool frame_step(struct stack_frame *frame, const struct frame_rule *rule, frame_check *check, void *context)
{
	uintptr_t cfa = frame_value(rule->cfa, frame, 0, 0, check, context);
	if (cfa < frame->sp)
		return false;
	uintptr_t pc = frame_value(rule->return_address, frame, cfa, frame->link, check, context);
	*frame = (struct stack_frame){.pc = frame_without_signature(pc),
	                              .sp = cfa,
	                              .fp = frame_value(rule->fp, frame, cfa, frame->fp, check, context),
	                              .was_interrupted = rule->is_signal};
	return frame->pc;
}

#endif
