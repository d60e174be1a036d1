/* command.h: the compiler's command line, understood as far as the wrappers need. */
#ifndef INSTRUMENTER_DRIVER_COMMAND_H
#define INSTRUMENTER_DRIVER_COMMAND_H

#include "instrumenter/language.h"
#include "instrumenter/process.h"

/* Which steps an argument is for. */
enum role {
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

/* Where the compiler stops; the earliest that is asked for wins. */
enum stage { STAGE_NO_CODE, STAGE_ASSEMBLY, STAGE_OBJECT, STAGE_LINK };

struct input_kind {
	const char *name;     /* for -x */
	const char *suffixes; /* each between spaces */
	enum language language;
	bool preprocess, fixed_form;
};

struct argument {
	enum role role;
	const char *word;
	const char *next;   /* a value that is a word of its own */
	const char *option; /* the option's name, if it is one that we know */
	const char *value;
	const struct input_kind *kind; /* NULL for an input that is the linker's */
	const char *forced_language;   /* the -x in force at an input */
	char *object;                  /* what an input has been compiled to, for the link */
};

struct command {
	GArray *arguments;
	enum stage stage;
	const char *output;
	unsigned inputs, sources;
	bool incomplete; /* the last option lacks its value */
};

/* The command refers to `words`, which must outlive it. */
void command_parse(struct command *command, const GPtrArray *words, enum language wrapper);
void command_clear(struct command *command);

#define COMMAND_FOR_EACH(argument, command)                                             \
	for (struct argument *argument = (struct argument *)(command)->arguments->data; \
	     argument < (struct argument *)(command)->arguments->data + (command)->arguments->len; argument++)

/* Returns the last option that matches one of `patterns`, which are separated by spaces and may end in `*`. */
const char *command_find(const struct command *command, const char *patterns);

bool command_has_openmp(const struct command *command);

/* Adds the arguments that have one of `roles`, in order. */
void command_select(const struct command *command, unsigned roles, GPtrArray *words);

void argument_add(const struct argument *argument, GPtrArray *words);

/* Whether an input goes through the preprocessor. */
bool command_preprocesses(const struct command *command, const struct argument *input);

#endif
