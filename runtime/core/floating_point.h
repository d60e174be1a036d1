/* floating_point.h: keeps the tracer's arithmetic apart from the program's traps, flags and rounding. <fenv.h> would do
 * it, but is in libm, which the program may not link. */
#ifndef RUNTIME_CORE_FLOATING_POINT_H
#define RUNTIME_CORE_FLOATING_POINT_H

#include <stdint.h>

struct floating_point {
	uint64_t control, status;
};

/* The compiler may move arithmetic on local variables across these. Put it in a function that is not inlined. */
static inline void floating_point_restore(struct floating_point saved)
{
#if defined(__x86_64__)
	__asm__ volatile("ldmxcsr %0" : : "m"(saved.control) : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(saved.control), "r"(saved.status) : "memory");
#else
	(void)saved;
#endif
}

/* Returns the thread's state, and sets the default one. */
static inline struct floating_point floating_point_save(void)
{
	struct floating_point saved = {0}, standard = {0};
#if defined(__x86_64__)
	standard.control = 0x1f80;
	__asm__ volatile("stmxcsr %0" : "+m"(saved.control) : : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(saved.control), "=r"(saved.status) : : "memory");
#endif
	floating_point_restore(standard);
	return saved;
}

#endif
