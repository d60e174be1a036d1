/* source.h: a preprocessed text, and what the scanner of its language found in it. Positions are byte offsets.
 * Strings that are const are interned, or part of the text. */
#ifndef INSTRUMENTER_REWRITE_MODEL_SOURCE_H
#define INSTRUMENTER_REWRITE_MODEL_SOURCE_H

#include "instrumenter/language.h"
#include "instrumenter/rewrite/model/place.h"
#include "instrumenter/rewrite/model/site.h"
#include "tools-common/error.h"

#define MAX_NESTING 500

/* From tokens alone, the braces of an initialiser or a requirement can look like the body of a function. */
enum function_certainty { FUNCTION_CERTAIN, FUNCTION_LIKELY, FUNCTION_UNLIKELY };

/* A function, or a Fortran program unit. */
struct routine {
	char *name; /* qualified */
	const char *short_name;
	size_t position;
	struct extent body; /* Fortran: the executable part */
	bool device;        /* may run on a device */
	bool restricted;    /* may call no hook: pure, elemental, constexpr */
	bool hookless;      /* cannot have function hooks, as when it has several entries */
	bool traced;        /* gets function hooks */
	unsigned handle;
	struct extent uses; /* indices into the source's `called_names` */

	/* What --trace-functions chooses by. The scanner estimates these, and libclang may correct them. */
	enum function_certainty certainty;
	bool is_inline, has_loop, has_loop_keyword, has_parallel;
	GPtrArray *callees; /* interned names, one for each call */
	unsigned statements;
	unsigned long_calls; /* how many calls go to functions that are worth seeing */

	/* For Fortran, whose variables are declared ahead. */
	size_t declarations;
	unsigned end_label; /* of the END statement */
	size_t end_keyword;
	bool may_be_pure; /* a `module procedure`, whose interface is elsewhere */
	bool has_concurrent_loop;
	bool is_main, all_saved;
	unsigned handles;
	GPtrArray *inserted; /* the interned names of the hooks and variables that must be declared */
};

struct c_label {
	const char *name;
	size_t position;
};

/* A statement that may leave a user region. */
struct jump {
	struct extent statement;
	size_t destination; /* SIZE_MAX for a return */
	int depth;
	struct routine *routine;
	guint next_site; /* the index of the first site after it */

	/* For a computed goto. */
	GArray *labels;        /* those whose address the function takes */
	struct extent address; /* its expression */

	/* For Fortran. */
	size_t condition_end; /* not 0 if it is the action of a logical IF */
	unsigned label;       /* the statement's own, which begins at `label_range` */
	unsigned target;      /* not 0 for a branch, whose label is at `label_range` */
	struct extent label_range;
};

/* Replaces a range, which may be empty. At one position, closing edits come first and the deepest of them first. */
struct edit {
	struct extent range;
	int rank; /* the depth; negative if it closes something */
	const char *text;
	bool joins_before, joins_after; /* the text continues the statement before it, or after it */
};

static inline void edit_add(GArray *edits, struct edit edit)
{
	g_array_append_val(edits, edit);
}

/* What the command line says about a source, and what earlier attempts to compile it have shown. */
struct source_kind {
	enum source_language language;
	bool openmp, atomics; /* -fopenmp and --trace-atomics */
	bool openacc;
	GPtrArray *prefix_maps; /* OLD=NEW, for the paths in descriptions */

	GHashTable *ignored;       /* the positions of pomp directives to ignore; may be NULL */
	GPtrArray *system_folders; /* if not NULL, a file outside these folders is no system header */

	bool never_splits;   /* every combined construct stays whole */
	bool weak_unwinding; /* the object links without the C++ library's routine that unwinds its frames */

	/* For Fortran. */
	bool fixed_form, debug_lines, all_saved, no_underscore;
	bool has_automatic; /* the compiler knows the attribute AUTOMATIC */
	unsigned width;     /* of fixed form; 0 for none */
	GPtrArray *folders; /* where INCLUDE looks */
	GHashTable *pure;   /* the positions of the `module procedure`s that have turned out pure; may be NULL */
};

struct source_file {
	struct source_kind kind;
	const char *path;
	GString *text;
	GArray *line_starts, *markers;
	GHashTable *system_files;
	GHashTable *labels; /* the Fortran statement labels that are in use */
	bool has_pomp, has_device_code, needs_externals, uses_automatic, has_longer_lines, has_hoisted_bounds;

	GPtrArray *routines, *sites, *blocks;
	GArray *jumps;
	GArray *edits;           /* the scanner's own changes; splicing adds to a copy */
	GPtrArray *called_names; /* the names that may be called, interned; kept only if there is device code */
	GPtrArray *omissions;    /* messages about what cannot be traced */
	bool has_work;           /* the text must be rewritten */
	bool is_from_clang;
	bool uses_cleanup; /* inserted code runs when an exception passes */
};

/* The arrays and the table in `kind` must outlive the source. */
struct source_file *source_new(const char *path, const char *text, size_t size, struct source_kind kind);
void source_free(struct source_file *source);

/* Each language's scanner fills a new source. */
bool c_scanner_run(struct source_file *source, GError **error);
bool fortran_scanner_run(struct source_file *source, GError **error);

/* Call this once the text is final, before any place is asked for. */
void source_index_lines(struct source_file *source);

/* Notes a line marker, if the line at `position` is one. Markers must be noted in order. */
bool source_note_marker(struct source_file *source, size_t position);

struct file_line source_place(const struct source_file *source, size_t position);
bool source_is_system(const struct source_file *source, size_t position);

/* Returns FILE:LINE. */
const char *source_locate(const struct source_file *source, size_t position);

/* Sets an error that starts with the file and line. Returns false. */
bool source_fail(const struct source_file *source, size_t position, GError **error, const char *message);

/* Adds an omission: a message that says why the directive at `position` is not traced. */
void source_omit(struct source_file *source, size_t position, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes over the name. */
struct routine *source_add_routine(struct source_file *source, char *name, const char *short_name, size_t position);

/* Parses what follows a sentinel. Returns NULL for a directive to ignore; a wrong pomp directive is an omission. */
struct directive *source_parse_directive(struct source_file *source, size_t position, const char *text, bool pomp);
struct directive *source_parse_openacc(struct source_file *source, size_t position, const char *text);

/* Takes over the directive. Sites must be added in order. */
struct hook_site *source_add_site(struct source_file *source, struct directive *directive, struct extent head,
                                  struct hook_site *parent, struct routine *routine);

/* Returns a name interned, and in lower case if it is Fortran's. */
const char *source_name(const struct source_file *source, const char *name);

static inline bool source_is_fortran(const struct source_file *source)
{
	return source->kind.language == LANGUAGE_FORTRAN;
}

#endif
