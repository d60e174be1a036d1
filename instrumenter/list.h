/* list.h: what the wrappers add to GLib's arrays. */
#ifndef INSTRUMENTER_LIST_H
#define INSTRUMENTER_LIST_H

#include <glib.h>
#include <stdbool.h>

#include "tools-common/intern.h"
#include <stdint.h>

/* Loops over a GArray of `type`, and over a GPtrArray of pointers to `type`. The array must not grow meanwhile. */
#define VALUES_FOR_EACH(type, item, array) \
	for (type *item = (type *)(array)->data; item && item < (type *)(array)->data + (array)->len; item++)
#define POINTERS_FOR_EACH(type, item, array)                                                               \
	for (type * item, **item##_at = (type **)(array)->pdata;                                           \
	     item##_at && item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at, true); \
	     item##_at++)

/* Returns a list that owns its strings and ends in NULL, such as the words of a command line. */
GPtrArray *list_new(void);

/* Adds a copy of each string, up to the first NULL. Returns the list. */
GPtrArray *list_add(GPtrArray *list, ...) G_GNUC_NULL_TERMINATED;
#define LIST(...) list_add(list_new(), __VA_ARGS__, NULL)

/* Adds a copy of each string of another list. Returns the first. */
GPtrArray *list_extend(GPtrArray *list, const GPtrArray *more);

/* Adds the compiler's option that passes one word to the linker. */
void list_add_for_linker(GPtrArray *list, const char *word);

/* Whether a list of `words` with single spaces between them has the `length` characters at `text`. */
static inline bool list_has_span(const char *words, const char *text, size_t length)
{
	for (size_t size; *words; words += size + (words[size] == ' '))
		if ((size = strcspn(words, " ")) == length && memcmp(words, text, length) == 0)
			return true;
	return false;
}

static inline bool list_has(const char *words, const char *word)
{
	return word && list_has_span(words, word, strlen(word));
}

/* Returns an array of structures. `clear` frees what one of them owns. */
GArray *list_of_values(size_t size, GDestroyNotify clear);

/* Returns a hash table from pointers to arrays of pointers. */
GHashTable *list_table_new(void);
void list_table_add(GHashTable *table, const void *key, void *value);

#endif
