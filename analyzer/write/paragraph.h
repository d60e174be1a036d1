/* paragraph.h: sentences, for the terminal and for JSON. */
#ifndef ANALYZER_WRITE_PARAGRAPH_H
#define ANALYZER_WRITE_PARAGRAPH_H

#include <glib.h>
#include <stdio.h>

/* A paragraph that starts with `lead` and is indented as far. Only a terminal's is broken into lines. */
void paragraph_write(FILE *file, const char *lead, const char *text);

/* A list of strings. */
void paragraph_write_json(FILE *file, const GPtrArray *sentences);

#endif
