/* Like many a hand-written kernel, a function puts data in the frame pointer and on the stack, and its table does not
 * say so. The data are numbers of every size, and addresses in code and near the stack. */
#include <stdint.h>

#include "work.h"

void misleading(uintptr_t in_frame_pointer, uintptr_t on_stack);

#ifdef __x86_64__
__asm__(".text\n.globl misleading\n.type misleading, @function\n"
        "misleading: .cfi_startproc\n"
        "push %rbp; push %rsi; mov %rdi, %rbp; mov $20000, %eax\n"
        "1: dec %eax; jnz 1b\n"
        "pop %rsi; pop %rbp; ret\n"
        ".cfi_endproc\n.size misleading, . - misleading");
#endif

int main(void)
{
	uint64_t random = 1;
	for (double end = cpu_ms() + 150; cpu_ms() < end;) {
		uintptr_t data[2];
		for (int i = 0; i < 2; i++) {
			random = random * 6364136223846793005 + 1442695040888963407;
			const uintptr_t choices[] = {random >> (random >> 58), (uintptr_t)main + (random >> 57),
			                             (uintptr_t)data + (random >> 48) - 8192,
			                             (uintptr_t)abort + (random >> 44)};
			data[i] = choices[random >> 32 & 3];
		}
		misleading(data[0], data[1]);
	}
	return 0;
}
