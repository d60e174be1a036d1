#include "runtime/core/plugins.h"

#include <errno.h>

#include "paraver-writer/library.h"
#include "runtime/core/counters.h"
#include "runtime/core/say.h"
#include "runtime/core/state.h"
#include "runtime/core/window.h"

void (*counters_hook)(struct thread *thread, int step);

void plugins_load(void)
{
	static _Atomic bool has_run;
	const struct settings *settings = process_settings();
	if (state.phase == PHASE_STOPPED || atomic_exchange(&has_run, true))
		return;
	window_start();

	const struct plugin {
		const char *name, *setting;
		bool wanted;
	} plugins[] = {
		{"counters", "TRACECC_COUNTERS", *settings->counters},
		{"opencl", "opencl in TRACECC_RECORD", settings->record & RECORD_OPENCL},
		{"cuda", "cuda in TRACECC_RECORD", settings->record & RECORD_CUDA},
	};

	int error = errno;
	const char *reason;
	for (const struct plugin *plugin = plugins; plugin < plugins + sizeof plugins / sizeof *plugins; plugin++)
		if (plugin->wanted && !library_open(plugin->name, &reason))
			say_once(plugin->setting, "%s is ignored, and the rest is recorded: %s.", plugin->setting,
			         reason);
	errno = error;
}
