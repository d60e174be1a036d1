#include "runtime/openmp/gomp/gate.h"

#include <stdarg.h>

THREAD_LOCAL struct gomp_arrival gomp_arrival;

#define HANDLER(name) (gomp_function *)(void (*)(void))name, _Generic(&name, gomp_function * : false, default : true)

static const struct gomp_entry entries[] = {
#define ENTRY(name, handler, construct) {#name, HANDLER(gomp_##handler), OPENMP_##construct, NULL},
#define EARLY_ENTRY ENTRY
#define LATE_ENTRY ENTRY
#define LOCK(name, handler, test) {#name, HANDLER(gomp_##handler), OPENMP_NAMED_LOCK, #test},
#include "runtime/openmp/gomp/entries.def"
};

const struct gomp_entry *gomp_entry_named(const char *name)
{
	for (const struct gomp_entry *entry = entries; entry < entries + sizeof entries / sizeof *entries; entry++)
		if (strcmp(entry->name, name) == 0)
			return entry;
	return NULL;
}

/* A copy of libgomp takes about twenty gates. Their numbers are octal. */
#define EIGHT(each, number)                                                                             \
	each(number##0) each(number##1) each(number##2) each(number##3) each(number##4) each(number##5) \
		each(number##6) each(number##7)
#define SIXTY_FOUR(each, number) \
	EIGHT(each, number##0)   \
	EIGHT(each, number##1)   \
	EIGHT(each, number##2)   \
	EIGHT(each, number##3)   \
	EIGHT(each, number##4) EIGHT(each, number##5) EIGHT(each, number##6) EIGHT(each, number##7)
#define ALL_GATES(each) SIXTY_FOUR(each, 00) SIXTY_FOUR(each, 01) SIXTY_FOUR(each, 02) SIXTY_FOUR(each, 03)
enum { GATES = 0400 };

static struct gomp_gate gates[GATES];

/* The parameters that may lie on the stack have no names, so they are only read: runtime/core/system/registers.h. */
static intptr_t call_handler(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, ...)
{
	va_list rest;
	va_start(rest, f);
	intptr_t g = va_arg(rest, intptr_t), h = va_arg(rest, intptr_t), i = va_arg(rest, intptr_t);
	intptr_t j = va_arg(rest, intptr_t), k = va_arg(rest, intptr_t);
	va_end(rest);
	return gomp_arrival.gate->handler(GOMP_ARGUMENTS);
}

HOT_INLINE gomp_stub *real_if(bool is_done)
{
	return is_done ? gomp_real_stub(gomp_arrival.gate) : gomp_arrival.gate->record;
}

/* A hooked call leaves no frame of ours, whose return would be mispredicted in a recursion of tasks. */
static long unless_hooked(REGISTER_PARAMETERS)
{
	return real_if(openmp_takes_hook())(REGISTER_ARGUMENTS);
}

/* A hook does not tell of dependences or events. The flags are the seventh argument, which every such call has. */
#ifdef __x86_64__
static long unless_hooked_task(REGISTER_PARAMETERS, long g)
#else
static long unless_hooked_task(REGISTER_PARAMETERS)
#endif
{
	return real_if(!(g & (GOMP_DEPEND_FLAG | GOMP_DETACH_FLAG)) && openmp_takes_hook())(REGISTER_ARGUMENTS);
}

static void choose_stubs(struct gomp_gate *gate, const struct gomp_entry *entry)
{
	gomp_stub *record =
		(gomp_stub *)(entry->is_stub ? (void (*)(void))entry->handler : (void (*)(void))call_handler);
	bool has_hook = entry->handler == gomp_parallel || record == gomp_region || record == gomp_barrier ||
	                record == gomp_taskwait || record == gomp_acquire || record == gomp_release;
	gate->record = record;
	gate->next = entry->construct == OPENMP_TASK ? (gomp_stub *)(void (*)(void))unless_hooked_task
	             : has_hook                      ? unless_hooked
	                                             : record;
}

#define DEFINE_GATE(number)                                                                        \
	static long gate_##number(REGISTER_PARAMETERS)                                             \
	{                                                                                          \
		gomp_arrival = (struct gomp_arrival){&gates[number], __builtin_return_address(0)}; \
		return gates[number].next(REGISTER_ARGUMENTS);                                     \
	}
ALL_GATES(DEFINE_GATE)

#define NAME_GATE(number) gate_##number,
static void *const functions[GATES] = {ALL_GATES(NAME_GATE)};

/* Threads that race may take two gates for one function. */
void *gomp_gate_for(const struct gomp_entry *entry, const struct gomp_callees *callees)
{
	static _Atomic unsigned taken;
	for (unsigned i = 0; i < taken && i < GATES; i++)
		if (__atomic_load_n(&gates[i].handler, __ATOMIC_ACQUIRE) == entry->handler &&
		    gates[i].construct == entry->construct && memcmp(&gates[i].callees, callees, sizeof *callees) == 0)
			return functions[i];
	unsigned number = taken < GATES ? taken++ : GATES;
	if (number >= GATES)
		return callees->real;
	choose_stubs(&gates[number], entry);
	gates[number].construct = entry->construct;
	gates[number].callees = *callees;
	__atomic_store_n(&gates[number].handler, entry->handler, __ATOMIC_RELEASE);
	return functions[number];
}

openmp_lock_routine *gomp_gate_bypass(openmp_lock_routine *routine)
{
	for (unsigned i = 0; i < GATES; i++)
		if (functions[i] == (void *)routine)
			return (void *)gates[i].callees.real;
	return routine;
}
