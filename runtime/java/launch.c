/* launch.c: adds this library to the options of the JVM as an agent. JAVA_TOOL_OPTIONS would do that too, but the JVM
 * then prints a line, and the program's children inherit the variable. */
#include <dlfcn.h>
#include <jni.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/lending.h"
#include "runtime/core/record/thread.h"
#include "runtime/loader/object.h"

#define CREATOR "JNI_CreateJavaVM"

static jint (*plain_create)(JavaVM **vm, void **jni, void *arguments);

static jint create_with_agent(JavaVM **vm, void **jni, void *given)
{
	static char agent[sizeof "-agentpath:" + PATH_MAX];
	struct object self;
	if (!object_of(agent, &self))
		return plain_create(vm, jni, given);
	snprintf(agent, sizeof agent, "-agentpath:%s", self.loaded.dlpi_name);
	JavaVMInitArgs arguments = *(JavaVMInitArgs *)given;
	JavaVMOption options[arguments.nOptions + 1];
	for (jint i = 0; i < arguments.nOptions; i++)
		options[i] = arguments.options[i];
	options[arguments.nOptions++] = (JavaVMOption){agent, NULL};
	arguments.options = options;
	return plain_create(vm, jni, &arguments);
}

/* The launcher, libjli, loads the JVM and looks its functions up. */
static void *find_for_launcher(void *library, const char *name)
{
	void *symbol = dlsym(library, name);
	if (!symbol || strcmp(name, CREATOR) != 0)
		return symbol;
	plain_create = (__typeof__(plain_create))symbol;
	return (void *)create_with_agent;
}

/* It runs the program on a new thread, for which the process's first thread only waits. That thread borrows the first
 * row, or the efficiencies would count an idle worker. It cannot if another source gives each thread a row at its start. */

static struct thread *lent_row;
static void *(*run_program)(void *arguments);

static void *run_on_first_row(void *arguments)
{
	lending_borrow(lent_row);
	void *result = run_program(arguments);
	lending_give();
	return result;
}

static int create_for_launcher(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                               void *arguments)
{
	const struct settings *settings = process_settings();
	bool is_watched = settings->record & (RECORD_LIBC | RECORD_ADDRESSES | RECORD_RUSAGE) || *settings->counters ||
	                  settings->sampling.period;
	run_program = routine;
	lent_row = recording_includes(RECORD_JAVA) && !is_watched ? lending_give() : NULL;
	int error = pthread_create(id, attributes, lent_row ? run_on_first_row : routine, arguments);
	if (error && lent_row)
		lending_borrow(lent_row);
	return error;
}

static int join_for_launcher(pthread_t other, void **result)
{
	static struct lazy_definition waiting = {.definition = {.state = STATE_SYNCHRONIZATION}};
	struct thread *thread = thread_acquire_for(RECORD_JAVA);
	if (thread) {
		thread_label(thread, "launcher");
		thread_enter(thread, definition_lazy_id(&waiting), clock_ticks());
		thread_release(thread);
	}
	int error = pthread_join(other, result);
	if (lent_row && !error)
		lending_borrow(lent_row);
	return error;
}

__attribute__((constructor)) static void start(void)
{
	struct object object;
	plain_create = (__typeof__(plain_create))object_find_first(CREATOR, &object);
	FOR_EACH_OBJECT (object) {
		bool is_launcher = object_find(&object, "JLI_Launch");
		FOR_EACH_REFERENCE (reference, &object) {
			if (is_launcher && strcmp(reference.name, "dlsym") == 0)
				object_redirect(&object, &reference, find_for_launcher);
			else if (is_launcher && strcmp(reference.name, "pthread_create") == 0)
				object_redirect(&object, &reference, create_for_launcher);
			else if (is_launcher && strcmp(reference.name, "pthread_join") == 0)
				object_redirect(&object, &reference, join_for_launcher);
			else if (plain_create && reference.imports_function && strcmp(reference.name, CREATOR) == 0)
				object_redirect(&object, &reference, create_with_agent);
		}
	}
}
