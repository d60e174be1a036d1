/* registers.h: for a stub that passes on any list of integers and pointers by a tail call, which leaves the stack
 * arguments and the caller's return address in place. Its file is compiled so that tail calls are certain.
 *
 * The stub names only the arguments that registers hold. Where a call has fewer than a stub names, the stack holds the
 * caller's variables in their place. A compiler may store into a named parameter, if only to put back what it has read,
 * and so undo another thread's write. */
#ifndef RUNTIME_CORE_SYSTEM_REGISTERS_H
#define RUNTIME_CORE_SYSTEM_REGISTERS_H

#if defined(__x86_64__)
#define REGISTER_PARAMETERS long a, long b, long c, long d, long e, long f
#define REGISTER_ARGUMENTS a, b, c, d, e, f
#elif defined(__aarch64__)
#define REGISTER_PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define REGISTER_ARGUMENTS a, b, c, d, e, f, g, h
#else /* No tail call is certain, so the stub copies as many arguments as any call has. */
#define REGISTER_PARAMETERS \
	long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m, long n
#define REGISTER_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
#endif

#endif
