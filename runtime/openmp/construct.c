#include "runtime/openmp/construct.h"

#include <stdio.h>

#include "runtime/core/code/code.h"

enum { LABEL_BYTES = 3136 }; /* a function's name of 1 KiB, a file's of 2 KiB, and the rest */

#define FRAME(its_type, its_value, its_state, its_label)                                                     \
	{                                                                                                    \
		{.type = TYPE_OMP_##its_type, .value = its_value, .state = its_state, .label = its_label}, 0 \
	}

struct lazy_definition openmp_constructs[OPENMP_CONSTRUCTS] = {
	[OPENMP_PARALLEL_LOOP] = FRAME(PARALLEL, 1, STATE_SCHEDULING, "DO (open)"),
	[OPENMP_PARALLEL_SECTIONS] = FRAME(PARALLEL, 2, STATE_SCHEDULING, "SECTIONS (open)"),
	[OPENMP_PARALLEL] = FRAME(PARALLEL, 3, STATE_SCHEDULING, "REGION (open)"),
	[OPENMP_LOOP] = FRAME(WORKSHARING, 4, 0, "DO"),
	[OPENMP_SECTIONS] = FRAME(WORKSHARING, 5, 0, "SECTIONS"),
	[OPENMP_SINGLE] = FRAME(WORKSHARING, 6, 0, "SINGLE"),
	[OPENMP_MASTER] = FRAME(WORKSHARING, 7, 0, "MASTER"),
	[OPENMP_WORKSHARE] = FRAME(WORKSHARING, 8, 0, "WORKSHARE"),
	[OPENMP_ATOMIC] = FRAME(ATOMIC, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_FLUSH] = FRAME(FLUSH, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_BARRIER] = FRAME(BARRIER, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKWAIT] = FRAME(TASKWAIT, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKYIELD] = FRAME(TASKYIELD, 1, STATE_SYNCHRONIZATION, "Begin"),
	[OPENMP_TASKLOOP] = FRAME(TASKLOOP, 1, 0, "Begin"),
	[OPENMP_TARGET] = FRAME(TARGET, 1, STATE_MEMORY_TRANSFER, "Begin"),
	[OPENMP_TASKGROUP] = FRAME(TASKGROUP, 1, 0, "Begin"),
	[OPENMP_TASKGROUP_START] = FRAME(TASKGROUP_CALL, 1, STATE_SYNCHRONIZATION, "Start"),
	[OPENMP_TASKGROUP_END] = FRAME(TASKGROUP_CALL, 2, STATE_SYNCHRONIZATION, "End"),
	[OPENMP_WAIT] = {{.state = STATE_SYNCHRONIZATION}, 0},
};

uint32_t openmp_construct_define(const char *name, uint32_t type, const struct openmp_location *where)
{
	char label[LABEL_BYTES];
	struct definition code = {.type = type, .label = label, .file = where->file, .line = where->line};
	if (where->address)
		code = *definition_of(code_id(type, where->address));
	else if (!where->line)
		snprintf(label, sizeof label, "%s (%s)", where->function, name);
	else if (*where->function)
		snprintf(label, sizeof label, "%s (%s at %s:%u)", where->function, name, basename(where->file),
		         where->line);
	else
		snprintf(label, sizeof label, "%s at %s:%u", name, basename(where->file), where->line);
	code.state = type == TYPE_OMP_TASK_CREATION ? STATE_SCHEDULING : STATE_RUNNING;
	return definition_id(&code);
}

bool openmp_construct_in_worksharing(void)
{
	struct thread *thread = thread_self ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return false;
	uint32_t newest = thread->frames[(ptrdiff_t)thread->depth - 1];
	bool found = newest &&
	             (newest == openmp_construct_id(OPENMP_LOOP) || newest == openmp_construct_id(OPENMP_SECTIONS));
	thread_release(thread);
	return found;
}
