/* site.h: a place in a source that may get hooks: a directive, or a call of a lock routine. */
#ifndef INSTRUMENTER_REWRITE_MODEL_SITE_H
#define INSTRUMENTER_REWRITE_MODEL_SITE_H

#include "instrumenter/rewrite/model/directive.h"

struct extent {
	size_t begin, end;
};

/* The inserted variables are tracecc_N, where N is called a slot. These are offsets from a construct's first slot. */
enum { SLOT_OLD_TASK, SLOT_NEW_TASK, SLOT_HOISTED };

/* A combined construct has more variables: for `if`, num_threads, a chunk size, and each loop's bounds and step. */
enum { HOISTED_CLAUSES = 3, HOISTED_PER_LOOP = 3, MAX_HOISTED = HOISTED_CLAUSES + HOISTED_PER_LOOP * MAX_LOOPS };

/* A loop that belongs to a combined construct. */
struct site_loop {
	const char *variable; /* empty in a loop over a range */
	const char *control;  /* all between C's parentheses; in Fortran, what follows the `=` */
	struct extent range;  /* of Fortran's `control` */
};

/* A scope in which a user region's guard can be declared. */
struct c_block {
	struct c_block *parent; /* NULL where no jump can come from outside, as in a function's or a construct's body */
	struct extent inside;
	int depth;
	bool entered; /* a jump may bypass its beginning, and so the guard's initialisation */
	unsigned number, first_guard, end_guard;
};

struct hook_site {
	struct directive *directive;     /* NULL for a lock */
	struct directive *end_directive; /* in Fortran, if the user wrote one */
	const char *lock_hook;
	struct extent head; /* the directive's text */
	struct extent tail; /* the end directive; empty at the construct's end if there is none */
	int depth;          /* orders edits at the same position */
	struct hook_site *parent;
	struct routine *routine;
	struct extent uses;    /* indices into the source's `called_names` */
	struct c_block *block; /* C only */
	GArray *loops;

	bool traced;
	bool cancellable;
	bool encloses_hooks;
	unsigned slot, end_slot; /* the site and those within it use the slots from slot to end_slot - 1 */
	unsigned handle;         /* an index into the inserted array tracecc_regions */
	struct hook_site *region_begin, *region_end; /* of the user region that this directive belongs to */
	struct hook_site *outer_region;              /* the user region that is open before this directive */
	struct c_block *guard_block;
};

void site_free(void *site);

/* Whether the next loop within a site, which may be NULL, is to be added to its `loops`. */
bool site_awaits_loop(const struct hook_site *site);

/* Returns how many variables a site has. */
unsigned site_count_slots(const struct hook_site *site);

/* Returns the hook that stands for an OpenMP lock routine, or NULL. */
const char *site_lock_hook(const char *name, size_t length);

#define VARIABLE_PREFIX "tracecc_"
const char *site_variable(unsigned slot);

#endif
