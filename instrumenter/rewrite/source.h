/* source.h: a preprocessed text, and what the scanner of its language found in it. Positions are byte offsets. */
#ifndef INSTRUMENTER_SOURCE_H
#define INSTRUMENTER_SOURCE_H

#include "instrumenter/language.h"
#include "instrumenter/rewrite/directive.h"

enum { MAX_NESTING = 500 };

struct range {
	size_t begin, end;
};

/* A position as the user knows it. */
struct place {
	const char *file; /* interned, and escaped as in a line marker */
	unsigned line;
	bool system;
};

/* A function, or a Fortran program unit. */
struct routine {
	char *name; /* qualified */
	const char *short_name;
	size_t position;
	struct range body; /* Fortran: the executable part */
	bool device;       /* may run on a device */
	bool restricted;   /* may call no hook: pure, elemental, constexpr */
	bool hookless;     /* cannot have function hooks, as when it has several entries */
	bool traced;       /* gets function hooks */
	unsigned handle;
	bool is_doubtful; /* the scanner may have taken something else for a function */
	bool has_loop, has_loop_keyword, has_construct;
	GPtrArray *callees; /* interned */
	unsigned statements;
	struct range uses; /* indices into the source's words */

	/* For Fortran, whose variables are declared ahead. */
	size_t declarations;
	unsigned end_label; /* of the END statement */
	size_t end_keyword;
	bool may_be_pure; /* only its interface, elsewhere, tells */
	bool has_concurrent_loop;
	bool is_main, all_saved;
	unsigned handles;
	GArray *variables; /* whether each slot is used */
	GPtrArray *hooks;
};

/* A construct's variables, counted from its slot. */
enum { SLOT_OLD_TASK, SLOT_NEW_TASK, SLOT_HOISTED };

/* A combined construct has more: for `if`, num_threads and a chunk size, and for each loop's bounds and step. */
enum { HOISTED_CLAUSES = 3, HOISTED_PER_LOOP = 3, MAX_HOISTED = HOISTED_CLAUSES + HOISTED_PER_LOOP * MAX_LOOPS };

/* A loop that belongs to a combined construct. */
struct loop {
	char *variable;     /* empty in a loop over a range */
	char *control;      /* all between C's parentheses; in Fortran, what follows the `=` */
	struct range range; /* of Fortran's `control` */
};

/* A directive where it stands, or a call of a lock routine. */
struct site {
	struct directive *directive;     /* NULL for a lock */
	struct directive *end_directive; /* Fortran's, if one is written */
	const char *lock_hook;
	struct range head; /* the directive's text */
	struct range tail; /* the end directive; empty at the construct's end if there is none */
	int depth;         /* orders edits at the same position */
	struct site *parent;
	struct routine *routine;
	struct range uses;   /* indices into the source's words */
	struct block *block; /* C only */
	GArray *loops;

	bool traced;
	bool cancellable;
	bool encloses_hooks;
	unsigned slot, end_slot; /* it and what it encloses use the variables from slot to end_slot - 1 */
	unsigned handle;
	struct site *region_begin, *region_end; /* of the user region that this directive belongs to */
	struct site *outer_region;              /* the one that is open before this directive */
	struct block *guard_block;
};

/* A statement that may leave a user region. */
struct jump {
	struct range statement;
	size_t destination; /* SIZE_MAX for a return */
	int depth;
	struct routine *routine;
	size_t other_destination; /* of a computed goto */

	/* For Fortran. */
	size_t condition_end; /* not 0 if it is the action of a logical IF */
	unsigned label;       /* the statement's own, which begins at `label_range` */
	unsigned target;      /* not 0 for a branch, whose label is at `label_range` */
	struct range label_range;
};

/* Replaces a range, which may be empty. At one position, closing edits come first and the deepest of them first. */
struct edit {
	struct range range;
	int rank; /* the depth; negative if it closes something */
	char *text;
	bool joins_before, joins_after; /* the text is part of the statement there */
};

struct source_kind {
	enum language language;
	bool openmp;
	GPtrArray *prefix_maps; /* OLD=NEW, for the paths in descriptions */

	/* These two are borrowed, and may be NULL. */
	GHashTable *ignored;             /* the positions of pomp directives to pass over */
	const GPtrArray *system_folders; /* a file elsewhere is the user's, whatever its line marker says */

	bool never_splits;   /* every combined construct stays whole */
	bool weak_unwinding; /* the object links without the C++ library's routine that unwinds its frames */

	/* For Fortran. */
	bool fixed_form, debug_lines, all_saved, no_underscore;
	unsigned width;     /* of fixed form; 0 for none */
	GPtrArray *folders; /* where INCLUDE looks */
};

struct source {
	struct source_kind kind;
	char *path;
	GString *text;
	GArray *line_starts, *markers;
	GHashTable *system_files;
	GHashTable *labels; /* those of Fortran that are in use */
	bool has_pomp, has_device_code, needs_externals, uses_automatic, has_longer_lines, has_hoisted_bounds;

	GPtrArray *routines, *sites, *blocks;
	GArray *jumps;
	GArray *edits;        /* those that the scanner needs; splicing adds to a copy */
	GPtrArray *words;     /* the names that may be called, interned; kept only if there is device code */
	GPtrArray *omissions; /* messages about what cannot be traced */
	bool has_work;
	bool is_from_clang;
	bool keeps_barrier; /* a traced loop or `sections` ends in a barrier that no hook surrounds */
	bool keeps_whole;   /* a traced parallel region has no hooks within */
	bool uses_cleanup;  /* inserted code runs when an exception passes */
};

/* Takes over the other arrays in `kind`. */
struct source *source_new(const char *path, const char *text, size_t size, struct source_kind kind);
void source_free(struct source *source);

const char *source_skip_byte_order_mark(const char *text);

/* Call it once the text is final, before any place is asked for. */
void source_index_lines(struct source *source);

/* Notes a line marker, if the line at `position` is one. Markers must be noted in order. */
bool source_note_marker(struct source *source, size_t position);

struct place source_place(const struct source *source, size_t position);
bool source_is_system(const struct source *source, size_t position);

struct place place_in_file(const char *path, unsigned line);

/* If `line` is a line marker, moves `place` to where it says. `enters` is set if it begins an included file. */
bool place_read_marker(struct place *place, const char *line, bool *enters);
void place_print_marker(struct place place, GString *text);

/* Returns FILE:LINE. */
char *source_locate(const struct source *source, size_t position);

/* Sets an error that starts with the file and line. Returns false. */
bool source_complain(const struct source *source, size_t position, GError **error, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* Notes why what stands at a position is not traced. */
void source_omit(struct source *source, size_t position, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns a region's description in OPARI2's form; `fields` are further ones, each ending in `*`. */
char *source_describe(const struct source *source, const char *type, struct range range, const char *fields);

/* Takes over the name. */
struct routine *source_add_routine(struct source *source, char *name, const char *short_name, size_t position);

/* Parses what follows a sentinel. Returns NULL for a directive to pass over; a wrong pomp one is an omission. */
struct directive *source_parse_directive(struct source *source, size_t position, const char *text, bool pomp);

/* Takes over the directive. Sites must be added in order. */
struct site *source_add_site(struct source *source, struct directive *directive, struct range head, struct site *parent,
                             struct routine *routine);

/* Whether the next loop within a site, which may be NULL, is to be added to its `loops`. */
bool site_awaits_loop(const struct site *site);

/* Returns how many variables a site has. */
unsigned site_count_slots(const struct site *site);

void source_note_word(struct source *source, const char *word, size_t length);

/* Returns the hook that stands for an OpenMP lock routine, or NULL. */
const char *source_lock_hook(const char *name, size_t length);

GArray *edits_new(void);

/* Takes over the edit's text. */
void edits_add(GArray *edits, struct edit edit);

/* For a table whose values are arrays. */
void multimap_add(GHashTable *table, const void *key, void *value);

#define VARIABLE_PREFIX "tracecc_"
char *site_variable(unsigned slot);

#endif
