/* Calls entry points of libgomp that have fewer arguments than the longest list, from a stack whose caller's part is
 * read-only. A store there could undo what a task has written to one of the caller's variables. */
#include <omp.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { STACK_BYTES = 1 << 20, PAGE = 4096 };

void GOMP_task(void), GOMP_parallel(void), GOMP_barrier(void), GOMP_taskwait(void), GOMP_taskyield(void),
	GOMP_critical_start(void), GOMP_critical_end(void), GOMP_single_start(void), GOMP_taskgroup_start(void),
	GOMP_taskgroup_end(void), GOMP_loop_dynamic_start(void), GOMP_loop_end(void);

void call_on(void *stack, void (*function)(void), const intptr_t registers[6]);
__asm__(".text\ncall_on: push %rbx; mov %rsp, %rbx; mov %rdi, %rsp; mov %rsi, %r11; mov %rdx, %r10\n"
        "mov (%r10), %rdi; mov 8(%r10), %rsi; mov 16(%r10), %rdx; mov 24(%r10), %rcx; mov 32(%r10), %r8\n"
        "mov 40(%r10), %r9; call *%r11; mov %rbx, %rsp; pop %rbx; ret");

#define CALL(function, ...) call_on(stack, (void (*)(void))function, (intptr_t[6]){__VA_ARGS__})
/* GOMP_task has four more arguments, which the callee owns. They are all 0. */
#define CALL_TASK(...) call_on(stack - 4 * sizeof(intptr_t), GOMP_task, (intptr_t[6]){__VA_ARGS__})

static int runs;

static void run(void *data)
{
	runs += data != NULL;
}

int main(void)
{
	char *stack = mmap(NULL, STACK_BYTES + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(stack += STACK_BYTES, PAGE, PROT_READ);
	omp_lock_t lock;
	omp_init_lock(&lock);
	for (int round = 0; round < 2; round++) {
		long data[20] = {0}, first, last;
		CALL(GOMP_parallel, (intptr_t)run, (intptr_t)data, 1);
		CALL(GOMP_taskgroup_start, 0);
		for (intptr_t bytes = sizeof *data; bytes <= (intptr_t)sizeof data; bytes *= 20) {
			memset(stack - PAGE, 0, PAGE);
			CALL_TASK((intptr_t)run, (intptr_t)data, 0, bytes, sizeof *data, 1);
		}
		CALL(GOMP_taskwait, 0);
		CALL(GOMP_taskyield, 0);
		CALL(GOMP_taskgroup_end, 0);
		CALL(GOMP_barrier, 0);
		CALL(GOMP_single_start, 0);
		CALL(GOMP_critical_start, 0);
		CALL(GOMP_critical_end, 0);
		CALL(GOMP_loop_dynamic_start, 0, 1, 1, 1, (intptr_t)&first, (intptr_t)&last);
		CALL(GOMP_loop_end, 0);
		CALL(omp_set_lock, (intptr_t)&lock);
		CALL(omp_unset_lock, (intptr_t)&lock);
	}
	return runs != 6;
}
