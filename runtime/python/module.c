#include "runtime/python/module.h"

#include <stdlib.h>
#include <string.h>

#include "base/system/file.h"
#include "base/system/library.h"
#include "runtime/api/include/tracecc.h"
#include "runtime/core/record/thread.h"
#include "runtime/extrae/include/extrae_user_events.h"
#include "runtime/python/cpython.h"

#define FOLDER "../share/tracecc/python" /* from the folder of the libraries */

static const struct python_package {
	const char *name, *file;
} packages[] = {{"tracecc", "/tracecc/__init__.py"}, {"pyextrae", "/pyextrae/__init__.py"}};

static bool is_used;

static PyObject *none(void)
{
	return py.Py_BuildValue("");
}

static PyObject *begin(PyObject *self, PyObject *arguments)
{
	(void)self;
	const char *name, *file;
	unsigned line;
	if (!py.PyArg_ParseTuple(arguments, "yyI", &name, &file, &line))
		return NULL;
	return py.PyLong_FromLong(tracecc_begin_at(name, file, line));
}

static PyObject *end(PyObject *self, PyObject *number)
{
	(void)self;
	tracecc_end_numbered(&(uint32_t){(uint32_t)py.PyLong_AsLong(number)});
	return py.PyErr_Occurred() ? NULL : none();
}

/* Takes whether to read the counters, and then a type and a value for each event. */
static PyObject *events(PyObject *self, PyObject *const *arguments, ssize_t count)
{
	enum { MOST = 128 };
	(void)self;
	for (ssize_t next = 1; next + 1 < count;) {
		extrae_type_t types[MOST];
		extrae_value_t values[MOST];
		unsigned taken = 0;
		for (; taken < MOST && next + 1 < count && !py.PyErr_Occurred(); taken++, next += 2) {
			types[taken] = (extrae_type_t)py.PyLong_AsUnsignedLongLongMask(arguments[next]);
			values[taken] = py.PyLong_AsUnsignedLongLongMask(arguments[next + 1]);
		}
		if (py.PyErr_Occurred())
			return NULL;
		(py.PyLong_AsLong(arguments[0]) ? Extrae_neventandcounters : Extrae_nevent)(taken, types, values);
	}
	return none();
}

static PyObject *label_type(PyObject *self, PyObject *arguments)
{
	(void)self;
	unsigned type;
	const char *label;
	if (!py.PyArg_ParseTuple(arguments, "Iy", &type, &label))
		return NULL;
	tracecc_label_type(type, label);
	return none();
}

static PyObject *label_value(PyObject *self, PyObject *arguments)
{
	(void)self;
	unsigned type;
	unsigned long long value;
	const char *label;
	if (!py.PyArg_ParseTuple(arguments, "IKy", &type, &value, &label))
		return NULL;
	tracecc_label_value(type, (int64_t)value, label);
	return none();
}

static PyObject *set_paused(PyObject *self, PyObject *is_paused)
{
	(void)self;
	(py.PyLong_AsLong(is_paused) ? tracecc_pause : tracecc_resume)();
	return none();
}

static PyObject *records_functions(PyObject *self, PyObject *unused)
{
	(void)self, (void)unused;
	return py.PyLong_FromLong(recording_includes(RECORD_PYTHON));
}

static const struct python_method methods[] = {METHOD("begin", begin, METH_VARARGS, NULL),
                                               METHOD("end", end, METH_O, NULL),
                                               METHOD("events", events, METH_FASTCALL, NULL),
                                               METHOD("label_type", label_type, METH_VARARGS, NULL),
                                               METHOD("label_value", label_value, METH_VARARGS, NULL),
                                               METHOD("set_paused", set_paused, METH_O, NULL),
                                               METHOD("records_functions", records_functions, METH_NOARGS, NULL),
                                               {0}};

/* Our folder is in sys.path only for this import. It comes first, since Extrae's pyextrae would load a second tracer. */
static void import_package(const char *name)
{
	char found[PATH_MAX], folder[PATH_MAX];
	PyObject *path = py.PySys_GetObject("path");
	OWNED entry = path && library_find(FOLDER, found) && realpath(found, folder)
	                      ? py.PyUnicode_DecodeFSDefault(folder)
	                      : NULL;
	OWNED inserted = entry ? py.PyObject_CallMethod(path, "insert", "iO", 0, entry) : NULL;
	if (!inserted)
		return;
	py.Py_DecRef(py.PyImport_ImportModule(name));
	py.PyErr_Clear();
	py.Py_DecRef(py.PyObject_CallMethod(path, "remove", "O", entry));
}

void module_before_import(const char *name)
{
	static THREAD_LOCAL bool is_importing;
	if (strcmp(name, "_tracecc") == 0) {
		PyObject *module = py.PyImport_AddModule(name);
		is_used |= module && py.PyModule_AddFunctions(module, methods) == 0;
	}
	for (size_t i = 0; i < sizeof packages / sizeof *packages && !is_importing; i++) {
		size_t length = strlen(packages[i].name);
		if (strncmp(name, packages[i].name, length) == 0 && (!name[length] || name[length] == '.')) {
			is_importing = true;
			import_package(packages[i].name);
			is_importing = false;
		}
	}
}

bool module_is_used(void)
{
	return is_used;
}

bool module_owns(const char *file)
{
	return file[file_stem(file, packages[0].file)] || file[file_stem(file, packages[1].file)];
}
