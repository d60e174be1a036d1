/* command.h: the compiler's command line, understood as far as the wrappers need. */
#ifndef INSTRUMENTER_COMMAND_COMMAND_H
#define INSTRUMENTER_COMMAND_COMMAND_H

#include "instrumenter/language.h"
#include "instrumenter/subprocess.h"

/* Which of the compiler's stages an argument is meant for. */
enum argument_role {
	ROLE_GENERAL = 1 << 0,
	ROLE_PREPROCESSOR = 1 << 1,
	ROLE_SEARCH = 1 << 2,     /* -I, which Fortran also needs after preprocessing */
	ROLE_LISTING = 1 << 3,    /* changes what -E prints */
	ROLE_DEPENDENCY = 1 << 4, /* -MD and its family */
	ROLE_LINKER = 1 << 5,
	ROLE_STAGE = 1 << 6,
	ROLE_OUTPUT = 1 << 7,
	ROLE_LANGUAGE = 1 << 8,
	ROLE_INPUT = 1 << 9,
};

/* Where the compiler stops; if options ask for several stages, the earliest wins. */
enum compiler_stage { STAGE_NO_CODE, STAGE_MODULE, STAGE_ASSEMBLY, STAGE_OBJECT, STAGE_LINK };

struct input_kind {
	const char *name;     /* for -x */
	const char *suffixes; /* separated by spaces */
	enum source_language language;
	bool preprocess, fixed_form;
};

struct argument {
	enum argument_role role;
	const char *word;
	const char *next;   /* the option's value, if that is a separate word */
	const char *option; /* the option's name, if it is in the table of known options */
	const char *value;
	const struct input_kind *kind; /* NULL for an input that goes to the linker */
	const char *forced_language;   /* the -x in force at an input */
	char *object;                  /* the temporary object that replaces a source in the link */
};

struct command_line {
	GArray *arguments;
	enum compiler_stage stage;
	const char *output;
	unsigned inputs, sources;
	bool incomplete; /* the last option lacks its value */
};

/* The command refers to `words`, which must outlive it. */
void command_parse(struct command_line *command, char **words, enum source_language wrapper);
void command_clear(struct command_line *command);

#define COMMAND_FOR_EACH(item, command) VALUES_FOR_EACH (struct argument, item, (command)->arguments)

/* Returns the last option that matches one of `patterns`, which are separated by spaces and may end in `*`. */
const char *command_find(const struct command_line *command, const char *patterns);

/* NULL for a file that goes to the linker. */
const struct input_kind *command_kind_by_suffix(const char *path);

bool command_has_openmp(const struct command_line *command);

/* Adds the arguments that have one of `roles`, in order. */
void command_select(const struct command_line *command, unsigned roles, GPtrArray *words);

void command_add_argument(const struct argument *argument, GPtrArray *words);

/* Whether an input goes through the preprocessor. */
bool command_preprocesses(const struct command_line *command, const struct argument *input);

#endif
