/* trace_profile.h: the profile of a trace, made by the library that also makes profile mode's. */
#ifndef ANALYZER_ANALYSES_TRACE_PROFILE_H
#define ANALYZER_ANALYSES_TRACE_PROFILE_H

#include "analyzer/model/model.h"
#include "profile/profile.h"

/* Returns a profile that the model owns, and fills when it finishes. */
const struct profile *trace_profile_attach(struct model *model);

#endif
