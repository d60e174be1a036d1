/* gate.h: the table of entry points, and the gates that stand for them. */
#ifndef RUNTIME_OPENMP_GOMP_GATE_H
#define RUNTIME_OPENMP_GOMP_GATE_H

#include "runtime/openmp/gomp/entry.h"
#include "runtime/openmp/model/lock.h"

struct gomp_entry {
	const char *name;
	gomp_function *handler; /* or a gomp_stub, if it `is_stub` */
	bool is_stub;
	enum openmp_construct construct;
	const char *test; /* NULL unless it is a lock routine */
};

/* NULL if the function is not recorded. */
const struct gomp_entry *gomp_entry_named(const char *name) OPENMP_API(gomp_entry_named);

/* Returns the function to call in place of `callees->real`: its gate or, if no gate is left, itself. */
void *gomp_gate_for(const struct gomp_entry *entry, const struct gomp_callees *callees) OPENMP_API(gomp_gate_for);

/* If a lock routine is a gate, returns the real one; else the routine itself. */
openmp_lock_routine *gomp_gate_bypass(openmp_lock_routine *routine) OPENMP_API(gomp_gate_bypass);

#endif
