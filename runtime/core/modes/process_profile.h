/* process_profile.h: the profile of all the process's rows, with names in place of numbers. */
#ifndef RUNTIME_CORE_MODES_PROCESS_PROFILE_H
#define RUNTIME_CORE_MODES_PROCESS_PROFILE_H

#include "profile/profile.h"

/* Up to now, or to the end of recording. Empty in another mode, NULL without memory. It calls malloc only to find
 * the names of addresses, and at exit only if that is safe. */
struct profile *process_profile(bool is_at_exit);

#endif
