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
};

/* The sources that intercept the C library, and so need preloading. */
enum { RECORD_LIBC = RECORD_PTHREAD | RECORD_IO | RECORD_MEMORY | RECORD_SYSCALL };

enum setting_type {
	SETTING_TEXT,
	SETTING_SWITCH,
	SETTING_CHOICE,
	SETTING_SET,
	SETTING_SIZE,
	SETTING_TIME,
	SETTING_RANKS,
	SETTING_WINDOW,
	SETTING_DEPTH,
	SETTING_SAMPLING,
};
typedef char setting_TEXT[PATH_MAX];
typedef bool setting_SWITCH;
typedef unsigned setting_CHOICE;
typedef unsigned setting_SET;
typedef uint64_t setting_SIZE; /* bytes */
typedef uint64_t setting_TIME; /* nanoseconds */
typedef struct ranges setting_RANKS;
typedef struct recording_window setting_WINDOW;
typedef unsigned setting_DEPTH;
typedef struct sampling setting_SAMPLING;

struct settings {
#define SETTING(name, field, type, ...) setting_##type field;
#include "settings/settings.def"
#undef SETTING
};

struct setting {
	const char *name;
	enum setting_type type;
	size_t offset;
	const char *choices, *initial, *shown_default, *help;
};

/* Ends with a row that has no name. */
extern const struct setting settings_table[];

/* Writes the forms that a setting accepts, in words. */
void setting_forms(const struct setting *setting, char *text, size_t size);

/* Reads the environment. A setting that cannot be parsed keeps its default. `complain` is called once for each such
 * setting, and for each variable whose name is close to a setting's. */
void settings_read(struct settings *settings, void (*complain)(const char *message));

#endif
