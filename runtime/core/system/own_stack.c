#include "runtime/core/system/own_stack.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "runtime/core/system/floating_point.h"
#include "runtime/core/system/signals.h"
#include "runtime/core/system/valgrind.h"
#include "runtime/libc/system_call.h"

/* The margins keep the stack far from others, since Valgrind takes a shorter move of the stack pointer for a call. */
enum { STACK_BYTES = 1 << 20, MARGIN_BYTES = 2 << 20, MAPPED_BYTES = STACK_BYTES + 2 * MARGIN_BYTES };

/* Unlike swapcontext, this leaves a chain of frames that debuggers follow, and sanitizers do not intercept it. */
#if defined(__x86_64__)
#define SWITCH_AND_CALL                                                                                       \
	"push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register rbp;" \
	"mov %rdx, %rsp; call *%rsi; leave; .cfi_def_cfa rsp, 8; ret"
#elif defined(__aarch64__)
#define SWITCH_AND_CALL                                                                                           \
	"stp x29, x30, [sp, -16]!; mov x29, sp; .cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8;" \
	"mov sp, x2; blr x1; mov sp, x29; ldp x29, x30, [sp], 16; ret"
#endif

#ifdef SWITCH_AND_CALL
__attribute__((visibility("hidden"))) void own_stack_call(void *context, void (*work)(void *context), void *stack_top);
__asm__(".pushsection .text; .p2align 4; .globl own_stack_call; .hidden own_stack_call; .type own_stack_call, "
        "%function;"
        "own_stack_call: .cfi_startproc;" SWITCH_AND_CALL
        "; .cfi_endproc; .size own_stack_call, . - own_stack_call; .popsection");
#else
#define own_stack_call(context, work, stack_top) ((void)(stack_top), work(context))
#endif

/* The top of the tracer's stack that the thread is on, or NULL. */
static THREAD_LOCAL char *current_top;

static void call_on(char *stack, void (*work)(void *context), void *context)
{
	char *outer_top = current_top;
	unsigned id = VALGRIND_STACK_REGISTER(stack, stack + STACK_BYTES);
	own_stack_call(context, work, current_top = stack + STACK_BYTES);
	VALGRIND_STACK_DEREGISTER(id);
	current_top = outer_top;
}

static void call_on_new_stack(void (*work)(void *context), void *context)
{
	/* For a program that exits because it has run out of memory. */
	static _Alignas(64) char reserve[STACK_BYTES];
	static atomic_flag reserve_is_taken = ATOMIC_FLAG_INIT;

	char *mapped = mmap(NULL, MAPPED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (mapped != MAP_FAILED && mprotect(mapped + MARGIN_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0) {
		call_on(mapped + MARGIN_BYTES, work, context);
	} else if (!atomic_flag_test_and_set(&reserve_is_taken)) {
		call_on(reserve, work, context);
		atomic_flag_clear(&reserve_is_taken);
	} else {
		work(context);
	}
	if (mapped != MAP_FAILED)
		munmap(mapped, MAPPED_BYTES);
}

void own_stack_run(void (*work)(void *context), void *context)
{
	int error = errno;
	struct floating_point floating_point = floating_point_save();
	if ((uintptr_t)current_top - (uintptr_t)__builtin_frame_address(0) < STACK_BYTES) {
		work(context);
	} else {
		/* Off the alternate signal stack, a new signal's handler would start at its top, over the frames in
		 * use. */
		stack_t alternate = {0};
		SYSTEM_CALL(SYS_sigaltstack, NULL, &alternate);
		uint64_t blocked = signals_block(alternate.ss_flags & SS_ONSTACK ? UINT64_MAX : 0);
		call_on_new_stack(work, context);
		signals_restore(blocked);
	}
	floating_point_restore(floating_point);
	errno = error;
}
