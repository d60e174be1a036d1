/* spool.h: the process's two files: the events file, which only grows, and the live file, whose slots are mapped.
 * All calls need the lock. A call that fails says why and stops recording. Without the files, chunks are dropped. */
#ifndef RUNTIME_CORE_FILES_SPOOL_H
#define RUNTIME_CORE_FILES_SPOOL_H

#include "spool/chunk.h"

/* Returns 0 or an errno value, and says nothing. Needs no lock. */
int spool_make_folder(void);

/* The events file, or NULL if there is none. */
const char *spool_path(void);

/* Likewise, but a path that works even if the file was deleted, as by a program that clears its folder. */
const char *spool_readable_path(void);

/* Beyond this many ranks, one process would take too long over the merge of all their files. */
enum { SPOOL_MOST_SHARED = 4096 };

/* Makes the events file, if there is one, whole for a reader on another node. Needs no lock. */
void spool_share(void);

/* Records that the process's identity has changed: at the start of the file, and at its end in case of damage. */
void spool_identify(void);

bool spool_append(const struct spool_chunk_parts *parts);
void spool_append_text(enum spool_chunk_kind kind, uint64_t subject, const char *text);

/* Whether this many more bytes stay within the size limit and leave room on the disk. If not, it stops recording. */
bool spool_admits(uint64_t bytes);

/* Returns the next row's slot, zeroed, on disk space that is reserved; or NULL. Row 0 creates the files. */
void *spool_map_slot(uint32_t row);

/* Whether chunks wait in the live file for a writer (outbox.h). If space is short, they are written at once. */
bool spool_is_queued(void);

/* Once all words are in the events file: marks its end and removes the live file. */
void spool_close(const struct spool_end *end);

/* Removes the spool folder if it is empty and the tracer made or named it. Returns whether it remains. Needs no
 * lock. */
bool spool_tidy(void);

/* Removes the files, when recording could not even start. */
void spool_discard(void);

/* In a forked child: lets go of the parent's files. */
void spool_forget(void);

#endif
