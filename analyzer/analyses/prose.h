/* prose.h: sentences, for the terminal and for JSON. */
#ifndef ANALYZER_ANALYSES_PROSE_H
#define ANALYZER_ANALYSES_PROSE_H

#include <glib.h>
#include <stdio.h>

/* A paragraph that starts with `lead` and is indented as far. Only a terminal's is broken into lines. */
void prose_write(FILE *file, const char *lead, const char *text);

/* A list of strings. */
void prose_write_json(FILE *file, const GPtrArray *sentences);

#endif
