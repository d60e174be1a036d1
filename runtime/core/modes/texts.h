/* texts.h: the labels and notes that profile mode keeps in memory, having no spool to write them to. */
#ifndef RUNTIME_CORE_MODES_TEXTS_H
#define RUNTIME_CORE_MODES_TEXTS_H

#include "profile/profile.h"
#include "spool/format.h"

/* Needs the lock. A later label of a subject replaces an earlier one; equal notes are kept once. */
void texts_keep(enum spool_chunk_kind kind, uint64_t subject, const char *text);

/* These take the lock. The first returns NULL if the subject has no label. */
const char *texts_find(enum spool_chunk_kind kind, uint64_t subject);
void texts_add_notes(struct profile *profile);

#endif
