#include "runtime/python/cpython.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

struct cpython py;

void *cpython_symbol(const char *name)
{
	void *symbol = name ? dlsym(RTLD_DEFAULT, name) : NULL;
	dlerror();
	return symbol;
}

const char *cpython_find(void)
{
	const char *(*version)(void) = (const char *(*)(void))cpython_symbol("Py_GetVersion");
	if (!version || sscanf(version(), "3.%u", &py.minor) != 1 || py.minor < 9)
		return "it needs CPython 3.9 or later";
	py.has_gil = !strstr(version(), "free-threading");
#define FUNCTION(result, name, parameters, old_name)                                                \
	if (!(py.name = (result(*) parameters)(cpython_symbol(#name) ?: cpython_symbol(old_name)))) \
		return "this Python lacks " #name;
#include "runtime/python/cpython.def"
	py.None = cpython_symbol("_Py_NoneStruct");
	py.code_type = cpython_symbol("PyCode_Type");
	return py.None && py.code_type ? NULL : "this Python lacks PyCode_Type";
}

struct python_exception cpython_fetch_exception(void)
{
	struct python_exception exception;
	py.PyErr_Fetch(&exception.type, &exception.value, &exception.traceback);
	return exception;
}

void cpython_restore_exception(const struct python_exception *exception)
{
	py.PyErr_Restore(exception->type, exception->value, exception->traceback);
}

PyObject *cpython_attribute(PyObject *object, const char *name)
{
	PyObject *value = object ? py.PyObject_GetAttrString(object, name) : NULL;
	py.PyErr_Clear();
	return value;
}

long cpython_number(PyObject *object, const char *attribute)
{
	OWNED value = cpython_attribute(object, attribute);
	long number = value ? py.PyLong_AsLong(value) : 0;
	py.PyErr_Clear();
	return number;
}

void cpython_copy_text(char *text, size_t size, PyObject *string)
{
	/* A file's name may hold bytes that are not UTF-8. */
	OWNED bytes = string ? py.PyUnicode_AsEncodedString(string, "utf-8", "surrogateescape") : NULL;
	py.PyErr_Clear();
	snprintf(text, size, "%s", bytes ? py.PyBytes_AsString(bytes) : "");
}
