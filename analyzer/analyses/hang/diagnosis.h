/* diagnosis.h: why a job that was cut short had stopped, in sentences. */
#ifndef ANALYZER_ANALYSES_HANG_DIAGNOSIS_H
#define ANALYZER_ANALYSES_HANG_DIAGNOSIS_H

#include "analyzer/read/trace.h"

enum remark_kind {
	REMARK_DIED,      /* a rank ended well before the others */
	REMARK_MISMATCH,  /* ranks disagree on a collective */
	REMARK_NEAR_MISS, /* an unmatched send nearly fits a waiting receive */
	REMARK_DEADLOCK,
	REMARK_AWAITED, /* ranks outside MPI, for which others wait */
	REMARK_STALLED, /* a collective that all have entered has not ended */
	REMARK_WARNING, /* what the trace cannot tell */
	REMARK_PLACE,   /* ranks that are at the same place */
	REMARK_KINDS
};

struct remark {
	enum remark_kind kind;
	GArray *ranks;        /* of uint32_t, ascending */
	const char *location; /* "" if it is not known */
	const char *text;
};

/* Makes a pass over the trace, if that was cut short. Returns an array of remarks, in the order of their kinds. */
GArray *diagnosis_find(struct trace *trace);

/* Likewise, but returns the texts of the first few remarks of each kind. */
GPtrArray *diagnosis_summarize(struct trace *trace);

#endif
