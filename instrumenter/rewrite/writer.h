/* writer.h: how a language spells what splicing inserts. */
#ifndef INSTRUMENTER_WRITER_H
#define INSTRUMENTER_WRITER_H

#include "instrumenter/rewrite/recipe.h"
#include "instrumenter/rewrite/split.h"

struct writer {
	struct source *source;
	const struct dialect *dialect;
	GArray *edits;
	unsigned handles, labels;
	GPtrArray *hooks; /* the steps that are called, one for each hook */
	GString *text;    /* what has been written since the last writer_take */
	struct place place;
	struct routine *routine;
};

/* What a hook's operands stand for. */
struct operands {
	unsigned handle, slot;
	const char *description;
};

struct dialect {
	void (*call)(struct writer *writer, const struct step *step, struct operands operands);
	void (*statement)(struct writer *writer, const char *text);
	void (*directive)(struct writer *writer, const char *text);

	/* Makes several statements one. Only C closes a group, and declares variables where they are used. */
	void (*open_group)(struct writer *writer);
	void (*close_group)(struct writer *writer);
	void (*declare)(struct writer *writer, unsigned slot);
	void (*assign)(struct writer *writer, unsigned slot, const struct hoisted *hoisted);

	/* A user region remembers whether it is open, so that it is closed once. `open` is followed by its hook. */
	void (*open_region)(struct writer *writer, struct site *begin);
	void (*close_region)(struct writer *writer, const struct site *begin, const struct step *hook);

	/* Puts what has been written in the way of a jump. */
	void (*intercept)(struct writer *writer, const struct jump *jump);

	void (*rename_lock)(struct writer *writer, const struct site *site);
	void (*trace_routine)(struct writer *writer, struct routine *routine, const char *description);
	void (*leave_routine)(struct writer *writer);

	/* Declares what the rest has used. */
	void (*finish)(struct writer *writer);

	/* Appends an edit to the text before it, and prepares for the text after it. */
	void (*apply)(struct source *source, const struct edit *edit, GString *text);
};

extern const struct step function_enter, function_exit;
extern const struct dialect c_dialect, fortran_dialect;

/* What is written next belongs to this position's line and routine. */
void writer_move(struct writer *writer, size_t position, struct routine *routine);

/* Writes a line of the user's language, after a line marker. */
void writer_line(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the number of the variable that an operand is. */
unsigned operand_slot(enum operand operand, struct operands operands);

char *step_spell_operands(const struct step *step, struct operands operands,
                          char *(*spell)(enum operand, struct operands));

/* Returns what has been written, and starts afresh. */
char *writer_take(struct writer *writer);

/* Replaces a range by what has been written. */
void writer_replace(struct writer *writer, size_t begin, size_t end, int rank);

unsigned writer_new_handle(struct writer *writer);

#endif
