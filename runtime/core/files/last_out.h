/* last_out.h: ranks that never meet in MPI sign a list in the spool folder as they end, so that the last can merge. */
#ifndef RUNTIME_CORE_FILES_LAST_OUT_H
#define RUNTIME_CORE_FILES_LAST_OUT_H

#include <stdbool.h>
#include <stdint.h>

/* The first ID, from `run` on, in which no other live process of the spool folder has this rank. */
uint64_t last_out_free_run(uint64_t run, uint32_t rank);

/* Call once the events file is complete. Returns the other ranks' files, up to a NULL, if this rank is the last; else
 * NULL. Sets `is_first` if no rank has signed before, or if the list cannot be kept. It does not call malloc. */
const char *const *last_out_sign(bool *is_first);

#endif
