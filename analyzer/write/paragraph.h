/* paragraph.h: sentences, for the terminal and for JSON. */
#ifndef ANALYZER_WRITE_PARAGRAPH_H
#define ANALYZER_WRITE_PARAGRAPH_H

#include <glib.h>
#include <stdio.h>

/* Writes `lead` and the text. On a terminal, breaks the text into lines that are indented by the width of `lead`. */
void paragraph_write(FILE *file, const char *lead, const char *text);

/* Writes the sentences as a JSON list. */
void paragraph_write_json(FILE *file, const GPtrArray *sentences);

#endif
