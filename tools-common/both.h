/* both.h: two jobs at once, which share nothing but what they read. */
#ifndef TOOLS_COMMON_BOTH_H
#define TOOLS_COMMON_BOTH_H

#include <glib.h>
#include <stdbool.h>

/* One after the other, if a login node's limits refuse a thread. */
static inline void run_both(GThreadFunc first, GThreadFunc second, void *context)
{
	GThread *helper = g_thread_try_new("helper", second, context, NULL);
	first(context);
	if (helper)
		g_thread_join(helper);
	else
		second(context);
}

struct shared_jobs {
	void (*run)(void *context, unsigned index);
	void *context;
	int count, taken;
};

static inline void *take_shared_jobs(void *context)
{
	struct shared_jobs *jobs = context;
	for (int i; (i = g_atomic_int_add(&jobs->taken, 1)) < jobs->count;)
		jobs->run(jobs->context, (unsigned)i);
	return NULL;
}

/* Calls `run` for each index below `count`: two at a time, if that `is_worthwhile`. */
static inline void run_each(void (*run)(void *context, unsigned index), void *context, size_t count, bool is_worthwhile)
{
	struct shared_jobs jobs = {run, context, (int)count, 0};
	if (count > 1 && is_worthwhile)
		run_both(take_shared_jobs, take_shared_jobs, &jobs);
	else
		take_shared_jobs(&jobs);
}

#endif
