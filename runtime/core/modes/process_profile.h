/* process_profile.h: the profile of all the process's rows, with names in place of numbers. */
#ifndef RUNTIME_CORE_MODES_PROCESS_PROFILE_H
#define RUNTIME_CORE_MODES_PROCESS_PROFILE_H

#include "profile/profile.h"
#include "runtime/core/record/mode.h"

/* Covers the run so far. The profile is empty in other modes, and NULL without memory. Only the search for the names
 * of addresses calls malloc, and at exit that search is skipped if malloc is not safe. */
struct profile *process_profile(bool is_at_exit);

/* Profile mode's operations. Having no spool, it keeps labels and notes in memory. */
void process_profile_keep_text(enum spool_chunk_kind kind, uint64_t subject, const char *text);
bool process_profile_take(struct thread *thread, struct mode_words given);

#endif
