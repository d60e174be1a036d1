/* process_profile.h: the profile of all the process's rows, with names in place of numbers. */
#ifndef RUNTIME_CORE_MODES_PROCESS_PROFILE_H
#define RUNTIME_CORE_MODES_PROCESS_PROFILE_H

#include "profile/profile.h"

/* Covers the run so far. The profile is empty in other modes, and NULL without memory. Only the search for the names
 * of addresses calls malloc, and at exit that search is skipped if malloc is not safe. */
struct profile *process_profile(bool is_at_exit);

#endif
