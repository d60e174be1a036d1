/* function.h: the definition of each Python function. It is kept in the code object, and so ends with that object. */
#ifndef RUNTIME_PYTHON_FUNCTION_H
#define RUNTIME_PYTHON_FUNCTION_H

#include <stdint.h>

#include "runtime/core/api.h"
#include "runtime/python/cpython.h"

struct python_function {
	uint32_t id;       /* 0 if its calls are not shown */
	bool is_known;     /* else the rest is 0 */
	bool is_generator; /* or a coroutine */
};

extern ssize_t function_slot;

/* Call once for each start of the interpreter. False if code objects have no room left. */
bool function_prepare(void);

/* What function_learn has found out. */
HOT_INLINE struct python_function function_recall(PyObject *code)
{
	void *kept = NULL;
	py.PyUnstable_Code_GetExtra(code, function_slot, &kept);
	return (struct python_function){(uint32_t)((uintptr_t)kept >> 2), (uintptr_t)kept & 1, (uintptr_t)kept & 2};
}

/* The thread must not be acquired. While nothing is recorded, the function stays unknown. */
struct python_function function_learn(PyObject *code);

HOT_INLINE struct python_function function_of(PyObject *code)
{
	struct python_function function = function_recall(code);
	return LIKELY(function.is_known) ? function : function_learn(code);
}

#endif
