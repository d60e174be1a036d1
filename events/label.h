/* label.h: the labels of source lines and of OpenMP's constructs. */
#ifndef EVENTS_LABEL_H
#define EVENTS_LABEL_H

#include <stddef.h>
#include <stdint.h>

/* The label and the value of a function or a line that is not known. */
#define SYMBOL_UNRESOLVED "Unresolved"
enum { VALUE_UNRESOLVED = 1 };

struct label_location {
	char text[256];
};

/* Turns "12 (app.c)" or "12 (app.c) [12 (/src/app.c)]" into "app.c:12". Empty for NULL and for line 0. */
struct label_location label_location(const char *label);

/* Writes a source line's label, in one of those two forms. */
void label_line(char *label, size_t size, const char *file, uint32_t line);

/* Writes the name of a region or a task: "solve (parallel at app.c:12)". `function` may be NULL or empty. With no line,
 * `file` is a binary and `offset` an address in it, or 0. */
void label_construct(char *label, size_t size, const char *function, const char *construct, const char *file,
                     uint32_t line, uint64_t offset);

/* For the code of a region or a task that is defined by its address and has a state: the directive's name. Else NULL. */
const char *label_directive(uint32_t type, uint32_t state);

#endif
