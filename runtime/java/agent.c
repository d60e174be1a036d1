/* agent.c: records Java's threads, and their waits, exceptions and collections, through JVMTI. */
#include <stdio.h>

#include "runtime/core/record/thread.h"
#include "runtime/java/names.h"

#define FRAME(TYPE, number, STATE, text)                                                         \
	{                                                                                        \
		{.type = TYPE_##TYPE, .value = number, .state = STATE_##STATE, .label = text}, 0 \
	}

static struct lazy_definition collecting = FRAME(JAVA_COLLECTION, 1, OTHERS, "Garbage collector running"),
			      throwing = FRAME(JAVA_EXCEPTION, 1, OTHERS, "In exception"),
			      awaiting = FRAME(JAVA_WAIT, 1, SYNCHRONIZATION, "Object.wait"),
			      parking = FRAME(JAVA_WAIT, 2, SYNCHRONIZATION, "LockSupport.park"),
			      sleeping = FRAME(JAVA_WAIT, 3, BLOCKED, "Thread.sleep"),
			      ending = {{.state = STATE_SYNCHRONIZATION}, 0};

static THREAD_LOCAL uint32_t own_frame;                   /* 0 unless the thread is the program's */
static THREAD_LOCAL uint32_t monitor_frame, notice_frame; /* between the two events of a wait */
static jclass virtual_thread;                             /* NULL before Java 21 */

static struct thread *acquire(void)
{
	return own_frame ? thread_acquire_for(RECORD_JAVA) : NULL;
}

/* Returns the frame's ID, or 0. */
static uint32_t enter(struct thread *thread, struct lazy_definition *frame)
{
	uint32_t id = thread ? definition_lazy_id(frame) : 0;
	if (thread) {
		thread_enter(thread, id, clock_ticks());
		thread_release(thread);
	}
	return id;
}

static void leave(uint32_t id)
{
	struct thread *thread = id ? thread_acquire_for(RECORD_JAVA) : NULL;
	if (thread) {
		thread_leave(thread, id, clock_ticks());
		thread_release(thread);
	}
}

static void close_frame(uint32_t *frame)
{
	leave(*frame);
	*frame = 0;
}

/* The JVM's own threads wait where no event shows it, and would seem to run. */
static bool is_of_program(jvmtiEnv *jvmti, const jvmtiThreadInfo *thread)
{
	jvmtiThreadGroupInfo group = {0};
	(*jvmti)->GetThreadGroupInfo(jvmti, thread->thread_group, &group);
	bool is = group.parent && group.name && strcmp(group.name, "InnocuousThreadGroup") != 0;
	(*jvmti)->Deallocate(jvmti, (unsigned char *)group.name);
	return is;
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread)
{
	(void)jni;
	jvmtiThreadInfo info;
	char name[NAME_BYTES];
	if (own_frame || (*jvmti)->GetThreadInfo(jvmti, java_thread, &info) != JVMTI_ERROR_NONE)
		return;
	names_copy(name, info.name);
	struct thread *thread = is_of_program(jvmti, &info) ? thread_acquire_for(RECORD_JAVA) : NULL;
	(*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
	if (!thread)
		return;
	/* When main has returned, its thread comes back under this name to wait for the others. */
	if (strcmp(name, "DestroyJavaVM") == 0) {
		enter(thread, &ending);
		return;
	}
	thread_label(thread, name);
	own_frame =
		definition_id(&(struct definition){.type = TYPE_JAVA_THREAD, .state = STATE_RUNNING, .label = name});
	thread_enter(thread, own_frame, clock_ticks());
	thread_release(thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread)
{
	(void)jvmti, (void)jni, (void)java_thread;
	close_frame(&own_frame);
}

/* These two come on a thread of the JVM's, while all others are stopped. */
static void JNICALL on_collection_start(jvmtiEnv *jvmti)
{
	(void)jvmti;
	static THREAD_LOCAL bool is_named;
	struct thread *thread = thread_acquire_for(RECORD_JAVA);
	if (thread && !is_named && !own_frame)
		thread_label(thread, "garbage collector");
	is_named = true;
	enter(thread, &collecting);
}

static void JNICALL on_collection_finish(jvmtiEnv *jvmti)
{
	(void)jvmti;
	leave(collecting.id);
}

/* No event follows an exception that native code catches, or that ends its thread. So the frame is to close at once,
 * unless a catch moves its end before the thread's next event. */
static const uint64_t exception_ticket = UINT64_MAX - TYPE_JAVA_EXCEPTION;

static void JNICALL on_exception(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catcher, jlocation catch_location)
{
	(void)java_thread, (void)method, (void)location, (void)catcher, (void)catch_location;
	char name[NAME_BYTES];
	close_frame(&notice_frame); /* an Object.wait that throws may have no event for its end */
	names_of_class(jvmti, (*jni)->GetObjectClass(jni, exception), name);
	struct thread *thread = acquire();
	if (!thread)
		return;
	uint32_t class = definition_id(&(struct definition){.type = TYPE_JAVA_EXCEPTION_CLASS, .label = name});
	uint32_t depth = thread->depth;
	uint64_t ticks = thread_enter(thread, definition_lazy_id(&throwing), clock_ticks());
	thread_note(thread, class);
	thread_issue_ticket(thread, exception_ticket);
	thread_defer_unwind(thread, exception_ticket, depth, ticks);
	thread_release(thread);
}

static void JNICALL on_catch(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jmethodID method, jlocation location,
                             jobject exception)
{
	(void)jvmti, (void)jni, (void)java_thread, (void)method, (void)location, (void)exception;
	struct thread *thread = thread_acquire_unsettled();
	if (thread && thread_unwind_is_pending(thread))
		thread_defer_unwind(thread, exception_ticket, thread->slot.unwind_depth, clock_ticks());
	thread_release(thread);
}

/* A virtual thread that waits may leave its carrier, and go on on another. */
static bool has_row(JNIEnv *jni, jthread java_thread)
{
	return own_frame && !(virtual_thread && (*jni)->IsInstanceOf(jni, java_thread, virtual_thread));
}

static void JNICALL on_contention(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jobject monitor)
{
	(void)monitor;
	if (!has_row(jni, java_thread))
		return;
	uint64_t ticks = clock_ticks();
	char place[NAME_BYTES], label[sizeof "monitor in " + NAME_BYTES];
	names_of_place(jvmti, place);
	snprintf(label, sizeof label, "monitor in %s", place);
	struct thread *thread = acquire();
	if (!thread)
		return;
	monitor_frame = definition_id(
		&(struct definition){.type = TYPE_JAVA_MONITOR, .state = STATE_SYNCHRONIZATION, .label = label});
	thread_enter(thread, monitor_frame, ticks);
	thread_release(thread);
}

static void JNICALL on_monitor_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jobject monitor)
{
	(void)jvmti, (void)jni, (void)java_thread, (void)monitor;
	close_frame(&monitor_frame);
}

static void JNICALL on_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jobject monitor, jlong time)
{
	(void)jvmti, (void)monitor, (void)time;
	if (has_row(jni, java_thread))
		notice_frame = enter(acquire(), &awaiting);
}

static void JNICALL on_waited(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jobject monitor, jboolean timed_out)
{
	(void)jvmti, (void)jni, (void)java_thread, (void)monitor, (void)timed_out;
	close_frame(&notice_frame);
}

/* These waits have no events, so their native methods are wrapped. */

static void(JNICALL *plain_park)(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);
static void(JNICALL *plain_sleep)(JNIEnv *jni, jclass class, jlong time);

static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
	uint32_t id = enter(acquire(), &parking);
	plain_park(jni, unsafe, is_absolute, time);
	leave(id);
}

static void JNICALL sleep_for(JNIEnv *jni, jclass class, jlong time)
{
	uint32_t id = enter(acquire(), &sleeping);
	plain_sleep(jni, class, time);
	leave(id);
}

static void JNICALL on_native_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread, jmethodID method, void *address,
                                   void **new_address)
{
	(void)jni, (void)java_thread;
	/* A method's name may go on, as in sleep0 and sleepNanos0. */
	static const struct wrapped_method {
		const char *class, *name, *signature;
		void **plain, *wrapper;
	} wrapped[] = {{"jdk.internal.misc.Unsafe", "park", "(ZJ)V", (void **)&plain_park, park},
	               {"java.lang.Thread", "sleep", "(J)V", (void **)&plain_sleep, sleep_for}};
	char *name, *signature, class_name[NAME_BYTES];
	jclass class;
	if ((*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL) != JVMTI_ERROR_NONE)
		return;
	for (const struct wrapped_method *each = wrapped; each < wrapped + sizeof wrapped / sizeof *wrapped; each++) {
		if (strncmp(name, each->name, strlen(each->name)) != 0 || strcmp(signature, each->signature) != 0 ||
		    (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
			continue;
		names_of_class(jvmti, class, class_name);
		if (strcmp(class_name, each->class) == 0 && (!*each->plain || *each->plain == address)) {
			*each->plain = address;
			*new_address = each->wrapper;
		}
	}
	(*jvmti)->Deallocate(jvmti, (unsigned char *)name);
	(*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread java_thread)
{
	jclass found = (*jni)->FindClass(jni, "java/lang/BaseVirtualThread");
	(*jni)->ExceptionClear(jni);
	virtual_thread = found ? (*jni)->NewGlobalRef(jni, found) : NULL;
	on_thread_start(jvmti, jni, java_thread);
}

static bool listen(JavaVM *vm)
{
	static const jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1,
	                                               .can_generate_exception_events = 1,
	                                               .can_generate_monitor_events = 1,
	                                               .can_generate_native_method_bind_events = 1,
	                                               .can_generate_early_vmstart = 1,
	                                               .can_get_line_numbers = 1,
	                                               .can_get_source_file_name = 1};
	static const jvmtiEventCallbacks callbacks = {.VMInit = on_start,
	                                              .ThreadStart = on_thread_start,
	                                              .ThreadEnd = on_thread_end,
	                                              .GarbageCollectionStart = on_collection_start,
	                                              .GarbageCollectionFinish = on_collection_finish,
	                                              .Exception = on_exception,
	                                              .ExceptionCatch = on_catch,
	                                              .MonitorContendedEnter = on_contention,
	                                              .MonitorContendedEntered = on_monitor_entered,
	                                              .MonitorWait = on_wait,
	                                              .MonitorWaited = on_waited,
	                                              .NativeMethodBind = on_native_bind};
	static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT,
	                                    JVMTI_EVENT_THREAD_START,
	                                    JVMTI_EVENT_THREAD_END,
	                                    JVMTI_EVENT_GARBAGE_COLLECTION_START,
	                                    JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
	                                    JVMTI_EVENT_EXCEPTION,
	                                    JVMTI_EVENT_EXCEPTION_CATCH,
	                                    JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
	                                    JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
	                                    JVMTI_EVENT_MONITOR_WAIT,
	                                    JVMTI_EVENT_MONITOR_WAITED,
	                                    JVMTI_EVENT_NATIVE_METHOD_BIND};
	jvmtiEnv *jvmti;
	bool listens = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_9) == JNI_OK &&
	               (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
	               (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;
	for (size_t i = 0; listens && i < sizeof events / sizeof *events; i++)
		listens = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) == JVMTI_ERROR_NONE;
	return listens;
}

/* Without +java the agent is there only so that the JVM finds the native methods of Extrae's class. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
	(void)options, (void)reserved;
	if (recording_includes(RECORD_JAVA) && !listen(vm))
		say_once("java",
		         "java in TRACECC_RECORD is ignored, and the rest is recorded: it needs Java 9 or later.");
	return JNI_OK;
}
