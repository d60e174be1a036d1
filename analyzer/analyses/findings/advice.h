/* advice.h: a priced remedy in words: who is at fault and where, what to change, and what that would gain. */
#ifndef ANALYZER_ANALYSES_FINDINGS_ADVICE_H
#define ANALYZER_ANALYSES_FINDINGS_ADVICE_H

#include "analyzer/analyses/findings/blame.h"

/* The texts are wording.h's. */
struct advice {
	const char *kind, *title, *text;
	uint32_t rank;            /* at fault, or NO_RANK */
	const char *region;       /* NULL if the cause has no one name */
	const char *location;     /* "" if it is not known */
	struct time_window worst; /* the worst instance; empty if it is not known */
};

struct advice advice_write(const struct evidence *evidence, struct remedy *remedy);

#endif
