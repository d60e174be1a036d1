#include "runtime/python/processes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "runtime/core/process/exit.h"
#include "runtime/core/process/family/children.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/thread.h"
#include "runtime/loader/object.h"
#include "runtime/preload/preload.h"
#include "runtime/python/cpython.h"

/* Two methods of multiprocessing.process.BaseProcess are wrapped, in C so that no traceback shows it. Each function's
 * `self` is the method that it replaces. */

static THREAD_LOCAL bool is_starting_process;

static PyObject *start(PyObject *method, PyObject *arguments, PyObject *keywords)
{
	is_starting_process = true;
	preload_child_variable = children_expect();
	PyObject *result = py.PyObject_Call(method, arguments, keywords);
	preload_child_variable = NULL;
	is_starting_process = false;
	return result;
}

/* A pool ends its workers by SIGTERM, even when all went well. The handler has been reset, so the signal kills. */
static void end_by_signal(int number)
{
	exit_before_exec();
	raise(number);
}

/* Signals wait meanwhile: a pool with little work may end a worker that has only just begun. */
static bool begin_child(void)
{
	HOLD(NULL);
	struct sigaction old, ours = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
	if (!children_begin())
		return false;
	if (sigaction(SIGTERM, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
		sigaction(SIGTERM, &ours, NULL);
	return true;
}

/* This is all that a child runs, and _exit may follow. */
static PyObject *bootstrap(PyObject *method, PyObject *arguments, PyObject *keywords)
{
	preload_child_variable = NULL;
	is_starting_process = false;
	bool records = begin_child();
	PyObject *result = py.PyObject_Call(method, arguments, keywords);
	if (records) {
		HOLD(NULL); /* or the signal would end the process halfway */
		exit_before_exec();
	}
	return result;
}

void processes_follow(void)
{
	static const struct python_method wrappers[] = {
		METHOD("start", start, METH_VARARGS | METH_KEYWORDS, "start(self)\n--\n\nStart child process"),
		METHOD("_bootstrap", bootstrap, METH_VARARGS | METH_KEYWORDS, NULL)};
	static PyObject *followed;
	PyObject *module = py.PyDict_GetItemString(py.PyImport_GetModuleDict(), "multiprocessing.process");
	OWNED class = module != followed ? cpython_attribute(module, "BaseProcess") : NULL;
	for (size_t i = 0; class && i < sizeof wrappers / sizeof *wrappers; i++) {
		OWNED method = cpython_attribute(class, wrappers[i].name);
		OWNED function = method ? py.PyCFunction_NewEx(&wrappers[i], method, NULL) : NULL;
		OWNED wrapper = function ? py.PyInstanceMethod_New(function) : NULL;
		if (wrapper)
			py.PyObject_SetAttrString(class, wrappers[i].name, wrapper);
		followed = module;
	}
}

void processes_before_fork(void)
{
	static bool is_noted;
	struct thread *thread = is_noted || is_starting_process ? NULL : thread_acquire_for(RECORD_PYTHON);
	if (!thread)
		return;
	is_noted = true;
	definition_note("the processes of os.fork are not traced; those of multiprocessing are");
	thread_release(thread);
}

/* From 3.12, os.fork warns if this file tells of other threads, which may be only the tracer's. Without the file, Python
 * counts its own. */
static FILE *open_unless_threads_mislead(const char *path, const char *mode)
{
	if (strcmp(path, "/proc/self/stat") != 0 || background_has_company())
		return fopen(path, mode);
	errno = ENOENT;
	return NULL;
}

void processes_prepare(void)
{
	struct object interpreter;
	if (py.minor < 12 || !object_of(py.code_type, &interpreter))
		return;
	FOR_EACH_REFERENCE (reference, &interpreter)
		if (strcmp(reference.name, "fopen") == 0 || strcmp(reference.name, "fopen64") == 0)
			object_redirect(&interpreter, &reference, open_unless_threads_mislead);
}
