/* construct.h: the hooks around and within one OpenMP construct. */
#ifndef INSTRUMENTER_REWRITE_CONSTRUCT_H
#define INSTRUMENTER_REWRITE_CONSTRUCT_H

#include "instrumenter/rewrite/hooks/writer.h"

void construct_splice(struct hook_writer *writer, struct hook_site *site, bool lenient);

#endif
