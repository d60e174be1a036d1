/* settings.h: the TRACECC_ variables of settings.def, parsed. Allocates nothing. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "settings/recording_window.h"
#include "settings/sampling.h"

/* In the order of their choices in settings.def. */
enum mode { MODE_TRACE, MODE_BURST, MODE_PROFILE, MODE_OFF };
enum clock_choice { CLOCK_CHOICE_AUTO, CLOCK_CHOICE_POSIX };
enum record_source {
	RECORD_MPI = 1 << 0,
	RECORD_OPENMP = 1 << 1,
	RECORD_USER = 1 << 2,
	RECORD_PTHREAD = 1 << 3,
	RECORD_IO = 1 << 4,
	RECORD_MEMORY = 1 << 5,
	RECORD_SYSCALL = 1 << 6,
	RECORD_OPENCL = 1 << 7,
	RECORD_CUDA = 1 << 8,
	RECORD_RUSAGE = 1 << 9,
	RECORD_ADDRESSES = 1 << 10,
	RECORD_PYTHON = 1 << 11,
	RECORD_JAVA = 1 << 12,
	RECORD_OPENACC = 1 << 13,
};

/* The sources that intercept the C library, and so need preloading. */
enum { RECORD_LIBC = RECORD_PTHREAD | RECORD_IO | RECORD_MEMORY | RECORD_SYSCALL };

typedef char setting_text[PATH_MAX];

/* TYPE(NAME, its type in C, the call that parses `text` into `*field`, its forms in words) */
#define SETTING_TYPES(TYPE)                                                                                   \
	TYPE(TEXT, setting_text, parse_text(text, *field), "text of up to 4095 bytes")                        \
	TYPE(SWITCH, bool, parse_switch(text, field), "1 or 0 (also on, off, yes, no, true, false)")          \
	TYPE(CHOICE, unsigned, parse_choice(setting->choices, text, field), "one of ")                        \
	TYPE(SET, unsigned, parse_set(setting->choices, text, field), "a list, or changes with + and -, of ") \
	TYPE(SIZE, uint64_t, units_parse_size(text, field), UNITS_SIZE_FORMS) /* in bytes */                  \
	TYPE(TIME, uint64_t, units_parse_time(text, field), UNITS_TIME_FORMS) /* in nanoseconds */            \
	TYPE(RANKS, struct ranges, ranges_parse_ranks(text, field), RANKS_FORMS)                              \
	TYPE(WINDOW, struct recording_window, recording_window_parse(text, field), WINDOW_FORMS)              \
	TYPE(DEPTH, unsigned, sampling_parse_depth(text, field), DEPTH_FORMS)                                 \
	TYPE(SAMPLING, struct sampling, sampling_parse(text, field), SAMPLING_FORMS)

#define SETTING_TYPEDEF(NAME, type, ...) typedef type setting_##NAME;
SETTING_TYPES(SETTING_TYPEDEF)

struct settings {
#define SETTING(name, field, type, ...) setting_##type field;
#include "settings/settings.def"
#undef SETTING
};

struct setting {
	const char *name;
	bool (*parse)(const struct setting *setting, const char *text, void *field);
	const char *forms; /* in words, which the choices follow */
	size_t offset;
	const char *choices, *initial, *shown_default, *help;
};

/* Ends with a row that has no name. */
extern const struct setting settings_table[];

/* Reads the environment. A setting that cannot be parsed keeps its default. `complain`, unless NULL, is called
 * once for each such setting, and for each variable whose name is close to a setting's. */
void settings_read(struct settings *settings, void (*complain)(const char *message));

#endif
