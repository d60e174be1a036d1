/* label.h: the labels of source lines. */
#ifndef EVENTS_LABEL_H
#define EVENTS_LABEL_H

#define SYMBOL_UNRESOLVED "Unresolved"

struct label_location {
	char text[256];
};

/* Turns "12 (app.c)" or "12 (app.c) [12 (/src/app.c)]" into "app.c:12". Empty for NULL and for line 0. */
struct label_location label_location(const char *label);

#endif
