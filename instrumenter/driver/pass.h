/* pass.h: each run of the compiler on one source. The original is the user's own text.
 * The messages of a hidden pass go to a file, and the user does not see them. */
#ifndef INSTRUMENTER_DRIVER_PASS_H
#define INSTRUMENTER_DRIVER_PASS_H

#include "instrumenter/command/invocation.h"
#include "instrumenter/rewrite/model/source.h"

enum { FIXED_FORM_WIDTH = 72 };

struct source_job {
	const struct invocation *invocation;
	const struct command_line *command;
	const struct argument *input;
	bool fortran;
	char *stem; /* the source's name without folder and suffix */
	char *output;
	char *standard_input;     /* the path of a copy of the source, if that is a stream */
	char *messages;           /* the file for the messages of hidden passes */
	bool noisy;               /* a hidden pass failed or printed a message */
	GString *text;            /* preprocessed */
	struct source_kind kind;  /* how the next scan reads the text */
	unsigned libclang_failed; /* how often */
	struct source_file *source;
};

/* Sets `text`, by running the preprocessor if the source needs it. */
bool pass_preprocess(struct source_job *job, GError **error);

/* Builds the output from the rewritten text, in a hidden pass. `proven` says that the original is known to compile,
 * so the rewritten text may drop checks such as default(none). */
bool pass_compile_rewritten(struct source_job *job, bool proven, GError **error);

/* Builds the output from the original, with warnings only if `aloud`. Returns the exit status. */
int pass_compile_original(const struct source_job *job, bool aloud);

/* Compiles the original only for its messages. Returns the exit status. */
int pass_diagnose_original(const struct source_job *job);

/* Whether the original draws a warning that the rewritten text hides and that the user must see. Such warnings need
 * the user's layout and macros, and cost a further parse. */
bool pass_finds_lost_warning(struct source_job *job);

/* Compiles the original in a hidden pass. Returns the path of a temporary object, or NULL. */
char *pass_compile_hidden(struct source_job *job, GError **error);

#endif
