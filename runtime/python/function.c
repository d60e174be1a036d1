#include "runtime/python/function.h"

#include <stdio.h>

#include "base/system/file.h"
#include "runtime/common/name.h"
#include "runtime/core/record/thread.h"
#include "runtime/python/module.h"

enum { CO_OPTIMIZED = 0x1, CO_GENERATOR = 0x20, CO_COROUTINE = 0x80, CO_ASYNC_GENERATOR = 0x200 };

ssize_t function_slot;
static ssize_t name_slot; /* before 3.11, whose code objects have no qualified name */

/* The standard library's functions whose own time is spent waiting. */
static const struct waiting_function {
	const char *file, *name;
} waiting[] = {
	{"/threading.py", "Condition.wait"},
	{"/threading.py", "Thread.join"},
	{"/threading.py", "Thread._wait_for_tstate_lock"},
	{"/threading.py", "_shutdown"},
	{"/selectors.py", "_PollLikeSelector.select"},
	{"/selectors.py", "EpollSelector.select"},
	{"/subprocess.py", "Popen._try_wait"},
	{"/concurrent/futures/thread.py", "_worker"},
	{"/multiprocessing/connection.py", "Connection._recv"},
	{"/multiprocessing/connection.py", "Connection._send"},
	{"/multiprocessing/pool.py", "worker"},
	{"/multiprocessing/pool.py", "Pool._handle_tasks"},
	{"/multiprocessing/pool.py", "Pool._handle_results"},
	{"/multiprocessing/popen_fork.py", "Popen.poll"},
	{"/multiprocessing/queues.py", "Queue.get"},
	{"/multiprocessing/synchronize.py", "SemLock.__enter__"},
	{"/multiprocessing/synchronize.py", "Condition.wait"},
};

static enum state state_within(const char *file, const char *name)
{
	for (size_t i = 0; i < sizeof waiting / sizeof *waiting; i++)
		if (strcmp(name, waiting[i].name) == 0 && file[file_stem(file, waiting[i].file)])
			return STATE_SYNCHRONIZATION;
	return STATE_RUNNING;
}

/* Tracebacks leave out the import machinery too. Our own module's functions would end the regions that they open. */
static bool is_hidden(const char *file)
{
	static const char importlib[] = "<frozen importlib.";
	return strncmp(file, importlib, strlen(importlib)) == 0 || module_owns(file);
}

/* Every module's code is called <module>, and a package's file __init__.py. */
static void name_module(char name[NAME_BYTES], const char *file)
{
	size_t end = file_stem(file, file[file_stem(file, "/__init__.py")] ? "/__init__.py" : ".py");
	const char *slash = memrchr(file, '/', end), *start = slash ? slash + 1 : file;
	if (file[end] && strcmp(name, "<module>") == 0)
		snprintf(name, NAME_BYTES, "<module %.*s>", (int)(file + end - start), start);
}

bool function_prepare(void)
{
	function_slot = py.PyUnstable_Eval_RequestCodeExtraIndex(NULL);
	name_slot = py.minor < 11 ? py.PyUnstable_Eval_RequestCodeExtraIndex(py.Py_DecRef) : 0;
	return function_slot >= 0 && name_slot >= 0;
}

/* Returns the qualified name that a code object holds. If it has none, it and all the code nested in it get one, which
 * works because a module's code runs before that of its functions. `outer` is the start of the name, or NULL. */
static PyObject *qualify(PyObject *code, PyObject *outer)
{
	void *qualified = NULL;
	py.PyUnstable_Code_GetExtra(code, name_slot, &qualified);
	if (qualified)
		return qualified;
	OWNED name = cpython_attribute(code, "co_name");
	OWNED constants = cpython_attribute(code, "co_consts");
	if (!name || !constants || !(qualified = py.PyUnicode_FromFormat("%V%U", outer, "", name)) ||
	    py.PyUnstable_Code_SetExtra(code, name_slot, qualified) != 0)
		return NULL;
	char plain[sizeof "<lambda>"];
	cpython_copy_text(plain, sizeof plain, name);
	bool is_function = cpython_number(code, "co_flags") & CO_OPTIMIZED;
	bool has_locals = is_function && (*plain != '<' || strcmp(plain, "<lambda>") == 0);
	OWNED start = is_function || *plain != '<'
	                      ? py.PyUnicode_FromFormat(has_locals ? "%U.<locals>." : "%U.", qualified)
	                      : NULL;
	for (ssize_t i = 0; i < py.PyTuple_Size(constants); i++)
		if (py.PyObject_IsInstance(py.PyTuple_GetItem(constants, i), py.code_type) > 0)
			qualify(py.PyTuple_GetItem(constants, i), start);
	return qualified;
}

/* Without the GIL, two threads must not store at once. The one that yields stores at a later call. */
static void remember(PyObject *code, struct python_function function)
{
	static _Atomic bool is_busy;
	if (atomic_exchange(&is_busy, true))
		return;
	uintptr_t kept = (uintptr_t)function.id << 2 | (uintptr_t)function.is_generator << 1 | 1;
	py.PyUnstable_Code_SetExtra(code, function_slot, (void *)kept);
	is_busy = false;
}

struct python_function function_learn(PyObject *code)
{
	KEEP_EXCEPTION;
	PyObject *derived_name = py.minor < 11 ? qualify(code, NULL) : NULL;
	if (!recording_includes(RECORD_PYTHON))
		return (struct python_function){0};
	py.PyErr_Clear();
	OWNED own_name = derived_name ? NULL : cpython_attribute(code, "co_qualname");
	OWNED filename = cpython_attribute(code, "co_filename");
	char name[NAME_BYTES], file[NAME_BYTES];
	cpython_copy_text(name, sizeof name, derived_name ?: own_name);
	cpython_copy_text(file, sizeof file, filename);
	name_module(name, file);
	struct definition definition = {.type = TYPE_USER_FUNCTION,
	                                .state = state_within(file, name),
	                                .label = name,
	                                .file = file,
	                                .line = (uint32_t)cpython_number(code, "co_firstlineno")};
	bool is_generator = cpython_number(code, "co_flags") & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR);

	struct thread *thread = thread_acquire();
	if (!thread)
		return (struct python_function){0};
	struct python_function function = {is_hidden(file) ? 0 : definition_id(&definition), true, is_generator};
	thread_release(thread);
	remember(code, function);
	return function;
}
