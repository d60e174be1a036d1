/* protocol.h: what tracerun and the runtime agree on. */
#ifndef TRACERUN_PROTOCOL_PROTOCOL_H
#define TRACERUN_PROTOCOL_PROTOCOL_H

#include "settings/settings.h"

/* Each of these sources has a library, libtracecc-NAME.so, which is preloaded only if the source is on. */
static const struct tracerun_source {
	const char *name;
	unsigned bits; /* of the sources that need it */
} tracerun_sources[] = {{"pthread", RECORD_PTHREAD},
                        {"io", RECORD_IO},
                        {"memory", RECORD_MEMORY | RECORD_ADDRESSES},
                        {"syscall", RECORD_SYSCALL},
                        {0}};

/* Only tracerun can read these settings of Extrae's. */
static const char *const tracerun_variables[] = {"EXTRAE_CONFIG_FILE", "EXTRAE_ON", NULL};

/* Holds tracerun's process ID, from its exec until the traced program starts. */
#define TRACERUN_PID "TRACERUN_PID"

/* Holds a checksum of the environment that tracerun passed on. A program that finds another checksum starts again
 * under tracerun, and says so by changing the first character to TRACERUN_RESTARTED. */
#define TRACERUN_CHECKSUM "TRACERUN_DIGEST"
#define TRACERUN_RESTARTED '-'

/* Holds the settings that tracerun translated from Extrae's, if there were any. */
#define TRACERUN_EXPORTED "TRACERUN_MADE"

/* In a child that is to record for its parent's trace: the run's ID, a colon, and the spool folder. */
#define TRACERUN_PARENT "TRACERUN_PARENT"

/* `tracerun --instead-of FILE ARGV0 ARGUMENT...` replaces a program's exec, so no mistake in the settings may stop
 * it. */
#define TRACERUN_INSTEAD_OF "--instead-of"

/* Added to ASAN_OPTIONS, since that sanitizer refuses to come after a preloaded library. */
#define TRACERUN_ASAN_OPTION "verify_asan_link_order=0"

#endif
