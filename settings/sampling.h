/* sampling.h: parses the sampling period and the depth of call stacks. Allocates nothing. */
#ifndef SETTINGS_SAMPLING_H
#define SETTINGS_SAMPLING_H

#include <stdbool.h>
#include <stdint.h>

#define DEPTH_FORMS "auto, off, or a number of levels up to 64"
#define SAMPLING_FORMS \
	"auto; off; a time of 50us or more, such as 1ms; or a counter and a count, such as PAPI_TOT_CYC@2e6"

enum { DEPTH_MOST = 64, DEPTH_AUTO };

struct sampling {
	bool is_automatic; /* the period is 0 until tracerun's library chooses one */
	uint64_t period;   /* 0: off */
	char counter[256]; /* empty if the period is in nanoseconds */
};

/* Each returns false, and leaves the result alone, unless all of `text` has one of the forms above. */
bool sampling_parse_depth(const char *text, unsigned *depth);
bool sampling_parse(const char *text, struct sampling *sampling);

#endif
