#include "runtime/python/profiler.h"

#include <pthread.h>

#include "runtime/functions/throttle.h"
#include "runtime/python/function.h"

/* Returns whether the call was recorded. */
HOT_INLINE bool enter(uint32_t id)
{
	struct thread *thread = id ? thread_acquire_for(RECORD_PYTHON) : NULL;
	if (LIKELY(thread)) {
		throttle_enter(thread, id);
		thread_release(thread);
	}
	return thread;
}

HOT_INLINE void leave(uint32_t id)
{
	struct thread *thread = id ? thread_acquire_for(RECORD_PYTHON) : NULL;
	if (LIKELY(thread)) {
		throttle_exit(thread, id);
		thread_release(thread);
	}
}

/* From 3.12, sys.monitoring calls these with the code object first. None is immortal there. */

static PyObject *on_entry(PyObject *self, PyObject *const *arguments, ssize_t count)
{
	(void)self, (void)count;
	enter(function_of(arguments[0]).id);
	return py.None;
}

static PyObject *on_exit_of_call(PyObject *self, PyObject *const *arguments, ssize_t count)
{
	(void)self, (void)count;
	leave(function_recall(arguments[0]).id);
	return py.None;
}

static const char *start_monitoring(void)
{
	enum { TOOL = 4 }; /* 0, 1, 2 and 5 are for debuggers, coverage, profilers and optimisers */
	static const struct python_method entry = METHOD("enter", on_entry, METH_FASTCALL, NULL),
					  exit = METHOD("leave", on_exit_of_call, METH_FASTCALL, NULL);
	static const struct monitored_event {
		const char *name;
		const struct python_method *callback;
	} monitored[] = {{"PY_START", &entry}, {"PY_RESUME", &entry}, {"PY_THROW", &entry},
	                 {"PY_RETURN", &exit}, {"PY_YIELD", &exit},   {"PY_UNWIND", &exit}};

	PyObject *monitoring = py.PySys_GetObject("monitoring");
	OWNED events = cpython_attribute(monitoring, "events");
	OWNED claimed = events ? py.PyObject_CallMethod(monitoring, "use_tool_id", "is", TOOL, "tracecc") : NULL;
	long all = 0;
	for (size_t i = 0; claimed && i < sizeof monitored / sizeof *monitored; i++) {
		long event = cpython_number(events, monitored[i].name);
		py.Py_DecRef(py.PyObject_CallMethod(monitoring, "register_callback", "ilN", TOOL, event,
		                                    py.PyCFunction_NewEx(monitored[i].callback, NULL, NULL)));
		all |= event;
	}
	OWNED started = claimed ? py.PyObject_CallMethod(monitoring, "set_events", "il", TOOL, all) : NULL;
	return started ? NULL : "sys.monitoring refused";
}

/* Before 3.12, the interpreter's function that evaluates a frame is replaced (PEP 523). */

typedef PyObject *frame_evaluator(void *thread_state, void *frame, int throws);

static frame_evaluator evaluate, *plain_evaluator, *(*get_evaluator)(void *interpreter);
static void (*set_evaluator)(void *interpreter, frame_evaluator *evaluator);

/* The start of 3.11's _PyInterpreterFrame. No function of that version gives its code. */
struct frame_of_3_11 {
	PyObject *function, *globals, *builtins, *locals, *code;
	void *object, *previous, *instruction;
	int stack_top;
	bool is_entry;
	char owner; /* 0 until a generator has taken the frame */
};

/* With an evaluator, each call takes room on the machine's stack, where 3.11 would take none. So calls go unseen in the
 * last three quarters of a thread's stack, which lie between these addresses. */
static THREAD_LOCAL uintptr_t stack_end, stack_limit = UINTPTR_MAX;

static void find_stack(void)
{
	pthread_attr_t attributes;
	void *end = NULL;
	size_t size = 0;
	HOLD(NULL);
	if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &end, &size);
		pthread_attr_destroy(&attributes);
	}
	stack_end = (uintptr_t)end;
	stack_limit = stack_end + size / 4 * 3;
}

static void note_depth(void)
{
	static bool is_noted;
	struct thread *thread = is_noted ? NULL : thread_acquire_for(RECORD_PYTHON);
	if (!thread)
		return;
	is_noted = true;
	definition_note("no Python call was recorded while a thread was thousands of calls deep");
	thread_release(thread);
}

static __attribute__((noinline)) PyObject *evaluate_deep(void *thread_state, void *frame, int throws)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	void *interpreter = py.PyInterpreterState_Main();
	if (stack_limit == UINTPTR_MAX) {
		find_stack();
		return evaluate(thread_state, frame, throws);
	}
	if (here < stack_end || get_evaluator(interpreter) != evaluate)
		return plain_evaluator(thread_state, frame, throws);
	note_depth();
	set_evaluator(interpreter, plain_evaluator);
	PyObject *result = plain_evaluator(thread_state, frame, throws);
	if (get_evaluator(interpreter) == plain_evaluator)
		set_evaluator(interpreter, evaluate);
	return result;
}

/* Apart from `evaluate`, whose frame must be small. */
static __attribute__((noinline)) uint32_t enter_frame(void *frame)
{
	struct python_function function;
	if (py.minor == 11) {
		const struct frame_of_3_11 *known = frame;
		function = function_of(known->code);
		if (function.is_generator && !known->owner) /* this call only makes the generator */
			return 0;
	} else {
		OWNED code = py.PyFrame_GetCode(frame);
		function = function_of(code);
	}
	return enter(function.id) ? function.id : 0;
}

static PyObject *evaluate(void *thread_state, void *frame, int throws)
{
	if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < stack_limit))
		return evaluate_deep(thread_state, frame, throws);
	uint32_t id = enter_frame(frame);
	PyObject *result = plain_evaluator(thread_state, frame, throws);
	leave(id);
	return result;
}

static const char *start_evaluating(void)
{
	get_evaluator = (__typeof__(get_evaluator))cpython_symbol("_PyInterpreterState_GetEvalFrameFunc");
	set_evaluator = (__typeof__(set_evaluator))cpython_symbol("_PyInterpreterState_SetEvalFrameFunc");
	if (!get_evaluator || !set_evaluator)
		return "this Python's evaluator cannot be replaced";
	plain_evaluator = get_evaluator(py.PyInterpreterState_Main());
	set_evaluator(py.PyInterpreterState_Main(), evaluate);
	return NULL;
}

const char *profiler_start(void)
{
	if (!function_prepare())
		return "other tools have taken all the room in Python's code objects";
	return py.minor >= 12 ? start_monitoring() : start_evaluating();
}
