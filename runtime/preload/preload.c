#include "runtime/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system/library.h"
#include "runtime/core/process/job.h"
#include "runtime/core/process/plugins.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/core/unwind/image.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/role.h"
#include "runtime/sampling/hooks.h"
#include "tracerun/protocol/protocol.h"

_Atomic bool preload_measures_threads;

static pid_t traced_pid;
static _Atomic bool lacks_mpi;
static bool shows_language; /* Python or Java is recorded */

bool preload_is_traced(void)
{
	return getpid() == traced_pid;
}

bool preload_declines(void)
{
	return role_of_process() != ROLE_PROGRAM;
}

const char *preload_folder(size_t *length)
{
	struct image image = {.name = ""};
	image_find(&traced_pid, &image);
	*length = (size_t)(basename(image.name) - image.name);
	return image.name;
}

/* A sanitizer in the executable intercepts first, so our code would run on a new thread before it is set up. */
static bool has_sanitizer_within(void)
{
	const void *thread = intercept_find_global("__tsan_init"),
		   *start = thread ? thread : intercept_find_global("__msan_init");
	struct image image;
	return start && image_find(start, &image) && !*image.name;
}

/* These ranks cannot communicate, so only rank 0 prints the message. */
void preload_notice_other_mpi(const char *obstacle)
{
	if (!atomic_exchange(&lacks_mpi, true) && this_process.id.rank == 0)
		say("the program's MPI calls are not recorded, and each rank leaves a trace of its own: %s.", obstacle);
}

/* Removes the entries that hold `part` from a list with colons, and the variable if nothing else is in it. */
static void remove_entries(const char *variable, const char *part)
{
	const char *entry = getenv(variable);
	if (!entry)
		return;
	char kept[strlen(entry) + 2], *end = kept;
	for (size_t length;; entry += length + 1) {
		length = strcspn(entry, ":");
		if (!memmem(entry, length, part, strlen(part)))
			end = stpcpy(mempcpy(end, entry, length), ":");
		if (!entry[length])
			break;
	}
	if (end == kept) {
		unsetenv(variable);
	} else {
		end[-1] = '\0';
		setenv(variable, kept, true);
	}
}

static void spare_children(void)
{
	remove_entries("LD_PRELOAD", "libtracecc-");
	remove_entries("ASAN_OPTIONS", TRACERUN_ASAN_OPTION);
	unsetenv(TRACERUN_PID);
	unsetenv(TRACERUN_CHECKSUM);
	unsetenv(TRACERUN_PARENT);
}

/* Says why the trace is empty or incomplete. */
static void explain_gaps(void)
{
	/* Samples are answer enough, but not for a rank of a job. */
	bool was_empty = !rows_first || (identity_ranks() > 1 && sampling_hooks && sampling_hooks->has_only_samples());
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	if (was_empty && !this_process.has_joined && !lacks_mpi)
		say_once("empty",
		         "no event was seen, so the trace shows only the run's length and any samples. MPI and "
		         "OpenMP are seen only in shared libraries; TRACECC_RECORD=+pthread,+io,+memory,+syscall "
		         "records more.");
	if (lacks_mpi)
		definition_note("MPI's calls were not recorded, since Tracecc has no layer for this MPI");
	thread_release(thread);
}

/* restart.c marks the checksum before it tries, and tracerun removes a marked one. */
static void check_restart(void)
{
	const char *checksum = getenv(TRACERUN_CHECKSUM);
	if (checksum && *checksum == TRACERUN_RESTARTED)
		say_once("restart", "the program cannot be started again, so changes to TRACECC_RECORD and to Extrae's "
		                    "settings since tracerun may be ignored; set them before tracerun starts.");
}

/* A program that the wrappers built has regions to show, and a runtime of its own. Samples of Python or Java
 * would name only the interpreter. */
static void sample_unless_rebuilt(void)
{
	struct image image;
	if (image_find(&rows_first, &image) && *image.name && !shows_language)
		plugins_sample_unasked();
	if (sampling_hooks && gettid() == getpid())
		sampling_hooks->begin_thread();
}

/* These are loaded even if their source is off, since they also serve the program's own regions and events. */
static void load_language(const char *name, enum record_source source)
{
	const char *reason;
	if (library_open(name, &reason))
		shows_language |= recording_includes(source);
	else if (recording_includes(source))
		say_once(name, "%s in TRACECC_RECORD is ignored, and the rest is recorded: %s.", name, reason);
}

static void load_languages(void)
{
	if (intercept_find_global("Py_IsInitialized"))
		load_language("python", RECORD_PYTHON);
	if (intercept_find_global("JLI_Launch") || intercept_find_global("JNI_CreateJavaVM"))
		load_language("java", RECORD_JAVA);
}

static void start_program(void)
{
	static struct observer observer = {.finish = explain_gaps};
	plugins_load();
	check_restart();
	spare_children();
	traced_pid = getpid();
	observer_add(&observer);
	load_languages();

	const struct settings *settings = process_settings();
	bool measures = *settings->counters || settings->sampling.period;
	sample_unless_rebuilt();
	plugins_sample_addresses();
	measures |= address_hooks != NULL;
	if (!(settings->record & RECORD_LIBC || measures))
		return;
	if (has_sanitizer_within()) {
		say_once("sanitizer",
		         "the program holds a thread or memory sanitizer, so its threads and its calls to the C "
		         "library are not followed; the rest is recorded.");
		return;
	}
	preload_measures_threads = measures;
	intercept_sources = settings->record & RECORD_LIBC;
}

__attribute__((constructor)) void preload_start(void)
{
	static _Atomic bool has_started;
	if (atomic_exchange(&has_started, true))
		return;
	int error = errno;
	if (role_of_process() == ROLE_PROGRAM) {
		start_program();
	} else if (role_of_process() == ROLE_OTHER_RELEASE) {
		spare_children();
	} else if (role_of_process() == ROLE_MPI_LAUNCHER) {
		spare_children();
		say("%s was started under tracerun, so its ranks are not traced; put tracerun after it: mpirun -np 4 "
		    "tracerun ./app",
		    program_invocation_short_name);
	}
	errno = error;
}
