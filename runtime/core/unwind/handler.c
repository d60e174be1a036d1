#include "runtime/core/unwind/handler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "runtime/core/unwind/frame.h"
#include "runtime/core/unwind/image.h"

static bool blocks_handled_signal(void)
{
	int error = errno;
	bool blocks = false;
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < NSIG && !blocks; number++) {
		struct sigaction action;
		blocks = sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
		         (action.sa_flags & (int)SA_RESETHAND ||
		          (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN));
	}
	errno = error;
	return blocks;
}

__attribute__((noinline)) bool handler_is_running(void)
{
	uintptr_t last_page = UINTPTR_MAX;
	for (struct stack_frame frame = FRAME_OF_CALLER;;) {
		uintptr_t address = frame_address(&frame);
		struct frame_rule rule = frame_rule_at(image_unwind_table((const void *)address), address);
		if (rule.is_signal)
			return true;
		if (rule.cfa.base != BASE_UNKNOWN && rule.return_address.base == BASE_UNKNOWN)
			return false; /* the thread's first frame */
		uintptr_t sp = frame.sp;
		if (!frame_step(&frame, &rule, frame_is_readable, &last_page) || frame.sp == sp)
			return blocks_handled_signal();
	}
}
