/* both.h: two walks at once. The graph's readers share nothing but the graph. */
#ifndef ANALYZER_ANALYSES_GRAPH_BOTH_H
#define ANALYZER_ANALYSES_GRAPH_BOTH_H

#include <glib.h>

/* One after the other, if a login node's limits refuse a thread. */
static inline void run_both(GThreadFunc first, GThreadFunc second, void *context)
{
	GThread *helper = g_thread_try_new("walk", second, context, NULL);
	first(context);
	if (helper)
		g_thread_join(helper);
	else
		second(context);
}

#endif
