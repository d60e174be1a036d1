/* splittable.h: whether a combined construct computes the same when it is taken apart. */
#ifndef INSTRUMENTER_REWRITE_SPLITTABLE_H
#define INSTRUMENTER_REWRITE_SPLITTABLE_H

#include "instrumenter/rewrite/model/source.h"

/* Whether each clause is one whose meaning is known to survive a split, or the addition of nowait. */
bool splittable_clauses(const struct directive *directive);

bool splittable(const struct source_file *source, const struct hook_site *site);

/* Whether the compiler evaluates the combined construct's bounds, or its chunk size, once before the team starts.
 * If not, each thread evaluates them. */
bool splittable_bounds_come_first(const struct source_file *source, const struct directive *directive);
bool splittable_chunk_comes_first(const struct source_file *source, const struct directive *directive);

/* Whether an `if` clause also applies to the inner part. */
bool splittable_shares_condition(const struct directive *directive, const struct clause *clause);

#endif
