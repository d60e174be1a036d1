#include "runtime/core/process/plugins.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/system/library.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/relaunch.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"

const struct counter_hooks *counter_hooks;
const struct sampling_hooks *sampling_hooks;
const struct address_hooks *_Atomic address_hooks;
void (*callers_hook)(struct thread *thread, const void *caller);
bool callers_are_sites;

bool plugins_is_named(const char *source)
{
	const char *list = getenv("TRACECC_RECORD");
	for (size_t length = strlen(source); list && *list; list++)
		if (strncasecmp(list, source, length) == 0)
			return true;
	return false;
}

static void load_wanted(void)
{
	const struct settings *settings = &recording_settings;
	callers_are_sites = settings->callers == 1 || settings->callers == DEPTH_AUTO;
	const struct source_plugin {
		const char *name, *setting;
		bool wanted, needs_trace;
	} plugins[] = {
		{"counters", "TRACECC_COUNTERS", *settings->counters, false},
		{"rusage", "rusage in TRACECC_RECORD", settings->record & RECORD_RUSAGE, true},
		{"callers", "TRACECC_CALLERS", settings->callers && !callers_are_sites, false},
		{"sampling", "TRACECC_SAMPLING", settings->sampling.period, false},
		{"opencl", "opencl in TRACECC_RECORD", settings->record & RECORD_OPENCL && plugins_is_named("opencl"),
	         false},
		{"cuda", "cuda in TRACECC_RECORD", settings->record & RECORD_CUDA, false},
	};

	int error = errno;
	for (const struct source_plugin *plugin = plugins; plugin < plugins + sizeof plugins / sizeof *plugins;
	     plugin++) {
		const char *reason = "it needs a trace, and TRACECC_MODE is profile";
		if (plugin->wanted &&
		    ((plugin->needs_trace && !rows_mode->has_trace) || !library_open(plugin->name, &reason)))
			say_once(plugin->setting, "%s is ignored, and the rest is recorded: %s.", plugin->setting,
			         reason);
	}
	errno = error;
}

/* The module for Extrae reads EXTRAE_LABELS, but a program that never calls Extrae was linked without it. */
static void load_label_reader(void)
{
	extern PUBLIC const bool tracecc_reads_label_file __attribute__((weak));
	const char *path = getenv("EXTRAE_LABELS"), *reason;
	int error = errno;
	if (path && *path && !&tracecc_reads_label_file && !library_open("extrae", &reason))
		say_once("labels", "EXTRAE_LABELS is ignored, and the rest is recorded: %s.", reason);
	errno = error;
}

/* Counts and samples start with the row, and may be all that a program records. */
static void begin_row_now(void)
{
	struct thread *thread = thread_acquire();
	if (thread)
		thread_release(thread);
}

static void forget_hooks(void)
{
	counter_hooks = NULL;
	callers_hook = NULL;
	address_hooks = NULL;
}

void plugins_load(void)
{
	static struct observer observer = {.forget = forget_hooks};
	static _Atomic bool has_run;
	process_settings();
	if (recording_phase == PHASE_STOPPED || atomic_exchange(&has_run, true))
		return;
	observer_add(&observer);
	relaunch_report_lack();
	window_start();
	thread_load_observers(load_wanted);
	load_label_reader();

	if (counter_hooks || recording_settings.sampling.period)
		begin_row_now();
}

static THREAD_LOCAL struct {
	const char *name;
	void *handle;
} needed;

static void load_needed(void)
{
	const char *reason;
	needed.handle = library_open(needed.name, &reason);
}

void *plugins_load_needed(const char *name)
{
	needed.name = name;
	thread_load_observers(load_needed);
	return needed.handle;
}

static void load_sampling(void)
{
	const char *reason;
	library_open("sampling", &reason);
}

void plugins_sample_unasked(void)
{
	enum { PERIOD_NS = 10000000 };
	struct settings *settings = &recording_settings;
	if (!settings->sampling.is_automatic || settings->mode == MODE_BURST || recording_phase == PHASE_STOPPED)
		return;
	settings->sampling.period = PERIOD_NS;
	thread_load_observers(load_sampling);
}

static void load_addresses(void)
{
	const char *reason;
	if (!library_open("addresses", &reason))
		say_once("addresses", "addresses in TRACECC_RECORD is ignored, and the rest is recorded: %s.", reason);
}

void plugins_sample_addresses(void)
{
	if (!(recording_settings.record & RECORD_ADDRESSES) || recording_phase == PHASE_STOPPED)
		return;
	thread_load_observers(load_addresses);
	begin_row_now();
}

__attribute__((constructor(101))) static void start_early(void)
{
	plugins_load();
}
