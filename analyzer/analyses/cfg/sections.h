/* sections.h: the syntax of a .cfg. Each window and table is a section of lines, each a key and a text. */
#ifndef ANALYZER_ANALYSES_CFG_SECTIONS_H
#define ANALYZER_ANALYSES_CFG_SECTIONS_H

#include "analyzer/analyses/cfg/functions.h"
#include "analyzer/read/trace.h"

/* A line of several functions is several entries, with keys such as "window_selected_functions thread". Other keys of
 * several words are those such as "window_filter_module evt_type" and "window_semantic_module thread Given State". */
struct cfg_section {
	const char *path;
	unsigned line;
	bool is_table;
	GHashTable *entries;
	GPtrArray *memory; /* for what is made from the entries */
};

/* Returns the sections. Exits if the file cannot be read or is no configuration. */
GPtrArray *sections_read(const char *path, GPtrArray *memory);

/* Exits with a message that names the key's line. */
G_GNUC_NORETURN G_GNUC_PRINTF(3, 4) void section_fail(const struct cfg_section *section, const char *key,
                                                      const char *format, ...);

/* Each returns `absent` if there is no such key. A text lasts as long as `memory`. */
const char *section_text(const struct cfg_section *section, const char *key, const char *absent);
double section_number(const struct cfg_section *section, const char *key, double absent);
bool section_flag(const struct cfg_section *section, const char *key, bool absent);

/* All numbers of the key's text, whatever braces and commas lie between them. */
struct cfg_parameter section_numbers(const struct cfg_section *section, const char *key);

/* The position of the key's text among the choices, which end with NULL; 0 if there is no such key. */
unsigned section_choice(const struct cfg_section *section, const char *key, const char *const *choices);

/* Of keys that set the same thing, the one that comes last in the file; without any, the first. The list ends in NULL. */
const char *section_last_key(const struct cfg_section *section, const char *const *keys);

#endif
