/* floating_point.h: keeps the tracer's arithmetic apart from the program's traps, flags and rounding. <fenv.h> would do
 * it, but is in libm, which the program may not link. */
#ifndef RUNTIME_CORE_SYSTEM_FLOATING_POINT_H
#define RUNTIME_CORE_SYSTEM_FLOATING_POINT_H

#include <stdint.h>

struct floating_point {
	uint64_t control, status;
#ifdef __x86_64__
	uint32_t x87[7]; /* long double has a state of its own */
#endif
};

/* The compiler may move arithmetic on local variables across these two calls, so put the arithmetic in a function that
 * is not inlined. */
static inline void floating_point_restore(struct floating_point saved)
{
#if defined(__x86_64__)
	__asm__ volatile("ldmxcsr %0; fldenv %1" : : "m"(saved.control), "m"(saved.x87) : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(saved.control), "r"(saved.status) : "memory");
#else
	(void)saved;
#endif
}

/* Returns the thread's state, and sets the default one. */
static inline struct floating_point floating_point_save(void)
{
	struct floating_point saved = {0};
#if defined(__x86_64__)
	static const uint32_t standard_sse = 0x1f80;
	static const uint16_t standard_x87 = 0x37f;
	__asm__ volatile("stmxcsr %0; fnstenv %1; fnclex; ldmxcsr %2; fldcw %3"
	                 : "+m"(saved.control), "=m"(saved.x87)
	                 : "m"(standard_sse), "m"(standard_x87)
	                 : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr\n\tmsr fpcr, xzr"
	                 : "=r"(saved.control), "=r"(saved.status)
	                 :
	                 : "memory");
#endif
	return saved;
}

#endif
