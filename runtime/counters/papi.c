#include "runtime/counters/papi.h"

#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/api.h"

static THREAD_LOCAL bool is_registered;

static const char *explain_absence(bool is_preset)
{
	static char text[PAPI_HUGE_STR_LEN + 128];
	const PAPI_component_info_t *cpu = PAPI_get_component_info(0);
	if (!cpu || !cpu->disabled)
		return is_preset ? "this CPU does not have it; papi_avail lists those that it has"
		                 : "PAPI has no event of that name; papi_avail and papi_native_avail list them";
	snprintf(text, sizeof text, "%sPAPI cannot use this machine's CPU counters (%s)",
	         is_preset ? "" : "no event has that name, and ", cpu->disabled_reason);
	return text;
}

const char *papi_look_up(struct counter *counter)
{
	static bool has_started;
	if (!has_started && PAPI_library_init(PAPI_VER_CURRENT) != (int)PAPI_VER_CURRENT)
		return "PAPI could not start; is it the version that Tracecc was built with?";
	if (!has_started)
		PAPI_thread_init(pthread_self);
	has_started = true;
	PAPI_event_info_t info;
	if (PAPI_event_name_to_code(counter->name, &counter->papi_code) != PAPI_OK ||
	    PAPI_get_event_info(counter->papi_code, &info) != PAPI_OK)
		return explain_absence(false);
	bool is_preset = IS_PRESET(counter->papi_code);
	if (is_preset && !info.count)
		return explain_absence(true);

	counter->preset = is_preset ? counter->papi_code & 0xffff : -1;
	counter->component = PAPI_get_event_component(counter->papi_code);
	if (is_preset)
		snprintf(counter->name, sizeof counter->name, "%.*s", COUNTER_NAME_BYTES - 1, info.symbol);
	snprintf(counter->description, sizeof counter->description, "%.*s", (int)sizeof counter->description - 1,
	         is_preset ? info.short_descr : info.long_descr);
	return counter->component < 0 ? PAPI_strerror(counter->component) : NULL;
}

bool papi_is_uncore(const struct counter *counter)
{
	const PAPI_component_info_t *component = PAPI_get_component_info(counter->component);
	return component && strstr(component->name, "uncore");
}

const char *papi_encode(const struct counter *counter, struct perf_event_attr *attributes, size_t size)
{
	PAPI_event_info_t info;
	const char *name = counter->name;
	if (counter->preset >= 0) {
		if (PAPI_get_event_info(counter->papi_code, &info) != PAPI_OK || info.count != 1)
			return "on this CPU it is computed from several counters";
		name = info.name[0];
	}
	struct perf_event_attr encoded = {.size = sizeof encoded};
	pfm_perf_encode_arg_t request = {.attr = &encoded, .size = sizeof request};
	if (pfm_initialize() != PFM_SUCCESS ||
	    pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS)
		return "it is not a counter of the CPU";
	memcpy(attributes, &encoded, size < sizeof encoded ? size : sizeof encoded);
	attributes->size = (uint32_t)size;
	return NULL;
}

static const char *explain(int result, size_t added)
{
	if (result == PAPI_EPERM)
		return "it is not permitted; see kernel.perf_event_paranoid";
	if (added && (result == PAPI_ECNFLCT || result == PAPI_ECOUNT || result == PAPI_EINVAL))
		return "the CPU cannot count it with the others; start another set with ;";
	if (result == PAPI_ENOEVNT || result == PAPI_ENOSUPP)
		return "this machine has no such hardware counter, as is usual in a virtual one";
	return PAPI_strerror(result);
}

const char *papi_start(const struct counter *counters, size_t count, int *event_set, size_t *added)
{
	is_registered = true;
	*event_set = PAPI_NULL;
	int result = PAPI_create_eventset(event_set);
	for (*added = 0; result == PAPI_OK && *added < count; *added += result == PAPI_OK)
		result = PAPI_add_event(*event_set, counters[*added].papi_code);
	if (result == PAPI_OK && (result = PAPI_start(*event_set)) == PAPI_OK)
		return NULL;
	*added -= *added == count;
	papi_stop(*event_set);
	return explain(result, *added);
}

int papi_read(int event_set, long long *values)
{
	return PAPI_read(event_set, values);
}

void papi_stop(int event_set)
{
	PAPI_stop(event_set, NULL);
	PAPI_cleanup_eventset(event_set);
	PAPI_destroy_eventset(&event_set);
}

void papi_leave(void)
{
	if (is_registered)
		PAPI_unregister_thread();
}
