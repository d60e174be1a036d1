/* writer.h: collects the inserted code as edits. A dialect spells that code in one language. */
#ifndef INSTRUMENTER_REWRITE_HOOKS_WRITER_H
#define INSTRUMENTER_REWRITE_HOOKS_WRITER_H

#include "instrumenter/rewrite/hooks/steps.h"
#include "instrumenter/rewrite/model/source.h"

struct hook_writer {
	struct source_file *source;
	const struct dialect *dialect;
	GArray *edits;
	unsigned handles, labels;
	GString *declarations; /* of the hooks that C's inserted code calls */
	GString *text;         /* what has been written since the last writer_take */
	struct file_line place;
	struct routine *routine;
};

/* What a hook's operands stand for. */
struct operands {
	unsigned handle, slot;
	const char *description;
};

/* An expression that the combined construct evaluates before its team starts. It goes into a variable first. */
struct hoisted {
	const char *expression;
	bool is_condition;
};

struct dialect {
	void (*call)(struct hook_writer *writer, const struct hook_step *step, struct operands operands);
	void (*statement)(struct hook_writer *writer, const char *text);
	void (*directive)(struct hook_writer *writer, const char *text);

	/* The statements that make several into one. Only C ends a group, and declares variables where they are used. */
	const char *group_begin, *group_end;
	void (*declare)(struct hook_writer *writer, unsigned slot);
	void (*assign)(struct hook_writer *writer, unsigned slot, const struct hoisted *hoisted);

	/* A user region remembers whether it is open, so that it is closed once. The caller writes the first hook. */
	void (*open_region)(struct hook_writer *writer, struct hook_site *begin);
	void (*close_region)(struct hook_writer *writer, const struct hook_site *begin);

	/* Makes the code written so far run just before a jump. */
	void (*intercept)(struct hook_writer *writer, const struct jump *jump);

	void (*rename_lock)(struct hook_writer *writer, const struct hook_site *site);
	void (*trace_routine)(struct hook_writer *writer, struct routine *routine, const char *description);

	/* Declares the hooks and variables that the inserted code uses. */
	void (*finish)(struct hook_writer *writer);

	/* Appends an edit to the text before it, and prepares for the text after it. */
	void (*apply)(struct source_file *source, const struct edit *edit, GString *text);
};

extern const struct dialect c_dialect, fortran_dialect;

/* What is written next belongs to this position's line and routine. */
void writer_move(struct hook_writer *writer, size_t position, struct routine *routine);

/* Writes a line of the user's language, after a line marker. */
void writer_line(struct hook_writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *writer_task_variable(enum operand operand, struct operands operands);

const char *writer_spell_operands(const struct hook_step *step, struct operands operands,
                                  const char *(*spell)(enum operand, struct operands));

/* Returns what has been written, and empties the buffer. */
const char *writer_take(struct hook_writer *writer);

/* Replaces a range by what has been written. */
void writer_replace(struct hook_writer *writer, size_t begin, size_t end, int rank);

unsigned writer_new_handle(struct hook_writer *writer);

/* Returns a region's description in OPARI2's form; `fields` are further fields, each ending in `*`. */
const char *writer_describe(const struct source_file *source, const char *type, struct extent range,
                            const char *fields);

#endif
