/* cpython.h: the interpreter in this process. Its functions are looked up by name, and its objects are opaque, so one
 * library serves every version from 3.9, with or without the GIL. */
#ifndef RUNTIME_PYTHON_CPYTHON_H
#define RUNTIME_PYTHON_CPYTHON_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct python_object PyObject;

enum { METH_VARARGS = 0x1, METH_KEYWORDS = 0x2, METH_NOARGS = 0x4, METH_O = 0x8, METH_FASTCALL = 0x80 };

/* PyMethodDef, which is part of the stable ABI. */
struct python_method {
	const char *name;
	void (*function)(void);
	int flags;
	const char *doc;
};
#define METHOD(name, function, ...)                           \
	{                                                     \
		name, (void (*)(void))(function), __VA_ARGS__ \
	}

extern struct cpython {
#define FUNCTION(result, name, parameters, old_name) result(*name) parameters;
#include "runtime/python/cpython.def"
#undef FUNCTION
	PyObject *None, *code_type;
	unsigned minor; /* of version 3 */
	bool has_gil;
} py;

/* Fills `py`. Returns NULL, or why this interpreter cannot be traced. */
const char *cpython_find(void);

/* Any other symbol of the interpreter's, or NULL. */
void *cpython_symbol(const char *name);

/* A reference that ends with its scope. It may be NULL. */
#define OWNED __attribute__((cleanup(cpython_release))) PyObject *
static inline void cpython_release(PyObject **object)
{
	py.Py_DecRef(*object);
}

/* Keeps the program's exception, if it has one, until the end of the scope, and there discards any of ours. */
#define KEEP_EXCEPTION                                                                             \
	__attribute__((cleanup(cpython_restore_exception), unused)) struct python_exception kept = \
		cpython_fetch_exception()
struct python_exception {
	PyObject *type, *value, *traceback;
};
struct python_exception cpython_fetch_exception(void);
void cpython_restore_exception(const struct python_exception *exception);

/* These take NULL for an object, and leave no exception. They return NULL, 0 or "" in place of what is missing. */
PyObject *cpython_attribute(PyObject *object, const char *name);
long cpython_number(PyObject *object, const char *attribute);
void cpython_copy_text(char *text, size_t size, PyObject *string);

#endif
