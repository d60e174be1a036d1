/* wrapper.c: the native methods of Wrapper.java, which checks their arguments. */
#include "events/types.h"
#include "runtime/extrae/include/extrae_user_events.h"
#include "runtime/java/names.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define NATIVE(name, ...) \
	JNIEXPORT void JNICALL Java_es_bsc_cepbatools_extrae_Native_##name(JNIEnv *jni, jclass class, ##__VA_ARGS__)

static char *copy_string(JNIEnv *jni, jstring string, char copy[NAME_BYTES])
{
	const char *text = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
	names_copy(copy, text);
	if (text)
		(*jni)->ReleaseStringUTFChars(jni, string, text);
	return copy;
}

NATIVE(check)
{
}

NATIVE(event, jint type, jlong value, jboolean reads_counters)
{
	(reads_counters ? Extrae_eventandcounters : Extrae_event)((extrae_type_t)type, (extrae_value_t)value);
}

NATIVE(events, jint count, jintArray types, jlongArray values, jboolean reads_counters)
{
	enum { MOST = 128 };
	for (jint first = 0; first < count; first += MOST) {
		extrae_type_t some_types[MOST];
		extrae_value_t some_values[MOST];
		jint taken = count - first < MOST ? count - first : MOST;
		(*jni)->GetIntArrayRegion(jni, types, first, taken, (jint *)some_types);
		if ((*jni)->ExceptionCheck(jni))
			return;
		(*jni)->GetLongArrayRegion(jni, values, first, taken, (jlong *)some_values);
		if ((*jni)->ExceptionCheck(jni))
			return;
		(reads_counters ? Extrae_neventandcounters : Extrae_nevent)((unsigned)taken, some_types, some_values);
	}
}

NATIVE(label, jint type, jstring type_label, jboolean has_value, jlong value, jstring value_label)
{
	char first[NAME_BYTES], second[NAME_BYTES];
	Extrae_define_event_type(&(extrae_type_t){(extrae_type_t)type}, copy_string(jni, type_label, first),
	                         &(unsigned){has_value}, &(extrae_value_t){(extrae_value_t)value},
	                         &(char *){copy_string(jni, value_label, second)});
}

NATIVE(setOptions, jint options)
{
	Extrae_set_options(options);
}

NATIVE(setPaused, jboolean is_paused)
{
	(is_paused ? Extrae_shutdown : Extrae_restart)();
}

NATIVE(communicate, jboolean sends, jint tag, jint size, jint partner, jlong id)
{
	struct extrae_UserCommunication message = {sends ? EXTRAE_USER_SEND : EXTRAE_USER_RECV, (unsigned)tag,
	                                           (unsigned)size, (unsigned)partner, id};
	struct extrae_CombinedEvents events;
	Extrae_init_CombinedEvents(&events);
	events.nCommunications = 1;
	events.Communications = &message;
	Extrae_emit_CombinedEvents(&events);
}

static unsigned task, tasks = 1;

static unsigned get_task(void)
{
	return task;
}

static unsigned get_tasks(void)
{
	return tasks;
}

NATIVE(setTask, jint number, jint count)
{
	task = (unsigned)number;
	tasks = (unsigned)count;
	Extrae_set_taskid_function(get_task);
	Extrae_set_numtasks_function(get_tasks);
}

NATIVE(initialise)
{
	Extrae_init();
}

NATIVE(resumeVirtualThread, jlong number)
{
	Extrae_resume_virtual_thread((unsigned)number);
}

NATIVE(suspendVirtualThread)
{
	Extrae_suspend_virtual_thread();
}

NATIVE(nameFunction, jlong address, jstring name, jstring file, jint line)
{
	char first[NAME_BYTES], second[NAME_BYTES];
	Extrae_register_function_address((void *)address, copy_string(jni, name, first), copy_string(jni, file, second),
	                                 (unsigned)line);
}

NATIVE(enterFunction, jlong address)
{
	Extrae_function_from_address(TYPE_USER_FUNCTION, (void *)address);
}
