#include "runtime/sampling/signal_stack.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "runtime/core/api.h"
#include "runtime/libc/system_call.h"

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

/* The program's own handlers that ask for an alternate stack run on it too. Only the pages in use take memory. */
enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 1 << 16 };

/* What the kernel pushes, where it does not say, and what the handler needs until it has moved to the tracer's stack. */
enum { USUAL_FRAME_BYTES = 4096, HANDLER_BYTES = 1024 };

/* Those of ended threads, so that a program that creates many pays for no mapping. */
static char *_Atomic spare_stacks[16];

static THREAD_LOCAL char *own_stack;

static char *exchange_spare(char *stack)
{
	for (size_t i = 0; i < sizeof spare_stacks / sizeof *spare_stacks; i++) {
		char *spare = spare_stacks[i];
		if (!spare != !stack && atomic_compare_exchange_strong(&spare_stacks[i], &spare, stack))
			return spare;
	}
	return stack;
}

static char *map_stack(void)
{
	char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (guard == MAP_FAILED)
		return NULL;
	mprotect(guard, GUARD_BYTES, PROT_NONE);
	return guard + GUARD_BYTES;
}

static stack_t current_stack(void)
{
	stack_t current = {0};
	SYSTEM_CALL(SYS_sigaltstack, NULL, &current);
	return current;
}

bool signal_stack_suffices(const stack_t *stack)
{
	size_t frame_bytes = getauxval(AT_MINSIGSTKSZ) ?: USUAL_FRAME_BYTES;
	return stack->ss_flags & SS_DISABLE || stack->ss_size >= frame_bytes + HANDLER_BYTES;
}

bool signal_stack_begin(void)
{
	stack_t current = current_stack();
	if (!(current.ss_flags & SS_DISABLE))
		return signal_stack_suffices(&current);
	own_stack = own_stack ?: exchange_spare(NULL) ?: map_stack();
	return own_stack &&
	       SYSTEM_CALL(SYS_sigaltstack, (&(stack_t){.ss_sp = own_stack, .ss_size = STACK_BYTES}), NULL) == 0;
}

void signal_stack_end(void)
{
	if (!own_stack || (current_stack().ss_sp == own_stack &&
	                   SYSTEM_CALL(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0))
		return;
	if (exchange_spare(own_stack))
		munmap(own_stack - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
	own_stack = NULL;
}

bool signal_stack_is_in_use(void)
{
	return own_stack && (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own_stack < STACK_BYTES;
}

void signal_stack_keep(ucontext_t *context)
{
	if (own_stack)
		context->uc_stack = (stack_t){.ss_sp = own_stack, .ss_size = STACK_BYTES};
}
