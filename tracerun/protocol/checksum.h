/* checksum.h: tells whether a script has changed a variable that tracerun acts on. It calls no function, so the preload
 * can use it before any library is initialised. */
#ifndef TRACERUN_PROTOCOL_CHECKSUM_H
#define TRACERUN_PROTOCOL_CHECKSUM_H

#include "base/hash.h"
#include "tracerun/protocol/protocol.h"

enum { CHECKSUM_LETTERS = 16 };

/* The rest of `text` if it begins with `start`, else NULL. */
static inline char *checksum_after(char *text, const char *start)
{
	for (; *start; start++, text++)
		if (*text != *start)
			return NULL;
	return text;
}

static inline bool checksum_covers(char *variable)
{
	return checksum_after(variable, "EXTRAE_") || checksum_after(variable, "TRACECC_RECORD=") ||
	       checksum_after(variable, "TRACECC_MODE=");
}

/* Shells reorder the variables, so the hashes are added. If Extrae's settings were translated, all variables count,
 * since the XML file can refer to any. */
static inline void checksum_write(char *const *variables, char letters[CHECKSUM_LETTERS])
{
	uint64_t covered = 0, all = 0;
	bool has_extrae_settings = false;
	for (; *variables; variables++) {
		uint64_t hash = 0;
		for (const char *byte = *variables; *byte; byte++)
			hash = hash_word(hash, (unsigned char)*byte);
		covered += checksum_covers(*variables) ? hash : 0;
		all += checksum_after(*variables, TRACERUN_CHECKSUM "=") ? 0 : hash;
		has_extrae_settings |= checksum_after(*variables, TRACERUN_EXPORTED "=") != NULL;
	}
	for (int i = 0; i < CHECKSUM_LETTERS; i++)
		letters[i] = (char)('a' + ((has_extrae_settings ? all : covered) >> 4 * i & 15));
}

#endif
