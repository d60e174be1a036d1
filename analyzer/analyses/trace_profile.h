/* trace_profile.h: the profile of a trace, made by the library that also makes profile mode's. */
#ifndef ANALYZER_ANALYSES_TRACE_PROFILE_H
#define ANALYZER_ANALYSES_TRACE_PROFILE_H

#include "analyzer/analyses/region.h"
#include "profile/profile.h"

struct trace_profile_options {
	struct named_region *region; /* if not NULL, a task's time counts only while one of its threads is in it */
	/* May be NULL. Gets each row's sums when the model finishes. */
	void (*take_row)(void *context, uint32_t row, const struct profile_row *sums);
	void *context;
	struct profile *sum; /* if not NULL, the profile to add to */
	bool is_brief;       /* it leaves out bytes and call sites, and so is made sooner */
};

/* Each returns a profile that the model owns, and fills when it finishes. It has the tasks whose rows the trace's filter
 * keeps, which must be whole tasks. */
const struct profile *trace_profile_attach(struct model *model);
const struct profile *trace_profile_attach_with(struct model *model, struct trace_profile_options options);

#endif
