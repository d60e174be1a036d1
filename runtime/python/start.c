/* start.c: joins the interpreter as it starts, and follows it through its audit events. The program's environment,
 * sys.path and sitecustomize stay as they are, and -I and -S make no difference. */
#include "runtime/core/process/family/children.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/python/cpython.h"
#include "runtime/python/module.h"
#include "runtime/python/processes.h"
#include "runtime/python/profiler.h"

static bool wants_functions, has_started;

static void refuse(const char *reason)
{
	if (reason && wants_functions)
		say_once("python", "python in TRACECC_RECORD is ignored, and the rest is recorded: %s.", reason);
}

static void before_import(PyObject *arguments)
{
	const char *name = py.PyUnicode_AsUTF8(py.PyTuple_GetItem(arguments, 0));
	if (name)
		module_before_import(name);
	py.PyErr_Clear();
	if (wants_functions || module_is_used() || children_is_waiting())
		processes_follow();
}

static int audit(const char *event, PyObject *arguments, void *unused)
{
	(void)unused;
	bool is_import = *event == 'i' && strcmp(event, "import") == 0;
	if (*event == 'o' && strcmp(event, "os.fork") == 0)
		processes_before_fork();
	if ((has_started && !is_import) || !py.Py_IsInitialized() ||
	    py.PyInterpreterState_Get() != py.PyInterpreterState_Main())
		return 0;
	KEEP_EXCEPTION;
	if (!has_started) {
		has_started = true;
		refuse(wants_functions ? profiler_start() : NULL);
		py.PyErr_Clear();
	}
	if (is_import)
		before_import(arguments);
	return 0;
}

/* A hook that is added before Python has chosen its allocator would be freed by the wrong one. So it is added as Python
 * sets up a built-in module that every start needs. */
static PyObject *(*plain_initialiser)(void);

static PyObject *initialise_and_join(void)
{
	if (!py.Py_IsInitialized()) {
		has_started = false;
		py.PySys_AddAuditHook(audit, NULL);
	}
	return plain_initialiser();
}

static const char *await_interpreter(void)
{
	struct builtin_module {
		const char *name;
		PyObject *(*initialise)(void);
	} **table = cpython_symbol("PyImport_Inittab");
	for (struct builtin_module *module = table ? *table : NULL; module && module->name; module++) {
		if (strcmp(module->name, "marshal") == 0) {
			plain_initialiser = module->initialise;
			module->initialise = initialise_and_join;
			processes_prepare();
			return NULL;
		}
	}
	return "this Python has no table of built-in modules";
}

/* A thread that has ended leaves its outermost frame's ID behind. */
static void note_shared_lock(void)
{
	bool has_threads = false;
	FOR_EACH_ROW (row) {
		const struct definition *outermost = definition_of(row->frames[0]);
		has_threads |= row->row && outermost->type == TYPE_USER_FUNCTION && outermost->state;
	}
	struct thread *thread = has_threads && py.has_gil ? thread_acquire_for(RECORD_PYTHON) : NULL;
	if (!thread)
		return;
	definition_note("a Python thread that waits for the GIL counts as running, so the threads' efficiencies may be "
	                "too high");
	thread_release(thread);
}

__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.finish = note_shared_lock, .finishes_alone = true};
	observer_add(&observer);
	const struct settings *settings = process_settings();
	wants_functions = settings->record & RECORD_PYTHON && settings->mode != MODE_OFF;
	refuse(cpython_find() ?: await_interpreter());
}
