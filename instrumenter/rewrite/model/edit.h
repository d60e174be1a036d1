/* edit.h: a change to a source's text. */
#ifndef INSTRUMENTER_REWRITE_MODEL_EDIT_H
#define INSTRUMENTER_REWRITE_MODEL_EDIT_H

#include "instrumenter/rewrite/model/site.h"

/* Replaces a range, which may be empty. At one position, closing edits come first and the deepest of them first. */
struct edit {
	struct extent range;
	int rank; /* the depth; negative if it closes something */
	char *text;
	bool joins_before, joins_after; /* the text continues the statement before it, or after it */
};

static inline void edit_clear(void *edit)
{
	g_free(((struct edit *)edit)->text);
}

/* Takes over the edit's text. */
static inline void edit_add(GArray *edits, struct edit edit)
{
	g_array_append_val(edits, edit);
}

#endif
