#include "runtime/core/run/recording.h"

#include "base/units.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/clock.h"

struct settings recording_settings;
_Atomic enum recording_phase recording_phase;
bool recording_is_finished;
_Atomic unsigned recording_ignored, recording_muted;
void (*recording_on_stop)(enum cut_short why);

void recording_stop(enum cut_short why)
{
	if (recording_phase == PHASE_STOPPED)
		return;
	recording_phase = PHASE_STOPPED;
	recording_ignored = ~0U;
	if (recording_on_stop)
		recording_on_stop(why);
}

bool recording_fail(const char *subject, const char *cause, const char *advice)
{
	if (recording_phase == PHASE_READY)
		say_once("stopped", "%s: %s; nothing is recorded and the program goes on. %s", subject, cause, advice);
	else if (recording_phase == PHASE_RECORDING)
		say_once("stopped", "%s: %s; recording stopped at %s and the program goes on. %s", subject, cause,
		         units_time(clock_instant().ns - this_process.id.start.ns).text, advice);
	recording_stop(CUT_STOPPED);
	return false;
}
