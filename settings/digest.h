/* digest.h: tells whether a script has changed a variable that tracerun acts on. It calls no function, so the preload
 * can use it before any library is initialised. */
#ifndef SETTINGS_DIGEST_H
#define SETTINGS_DIGEST_H

#include "base/hash.h"
#include "settings/tracerun.h"

enum { DIGEST_LETTERS = 16 };

/* The rest of `text` if it starts so, else NULL. */
static inline char *digest_after(char *text, const char *start)
{
	for (; *start; start++, text++)
		if (*text != *start)
			return NULL;
	return text;
}

static inline bool digest_covers(char *variable)
{
	return digest_after(variable, "EXTRAE_") || digest_after(variable, "TRACECC_RECORD=") ||
	       digest_after(variable, "TRACECC_MODE=");
}

/* Shells reorder the variables, so their hashes are added. Extrae's XML file can refer to any variable. */
static inline void digest_write(char *const *variables, char letters[DIGEST_LETTERS])
{
	uint64_t covered = 0, all = 0;
	bool has_translation = false;
	for (; *variables; variables++) {
		uint64_t hash = 0;
		for (const char *byte = *variables; *byte; byte++)
			hash = hash_word(hash, (unsigned char)*byte);
		covered += digest_covers(*variables) ? hash : 0;
		all += digest_after(*variables, TRACERUN_DIGEST "=") ? 0 : hash;
		has_translation |= digest_after(*variables, TRACERUN_MADE "=") != NULL;
	}
	for (int i = 0; i < DIGEST_LETTERS; i++)
		letters[i] = (char)('a' + ((has_translation ? all : covered) >> 4 * i & 15));
}

#endif
