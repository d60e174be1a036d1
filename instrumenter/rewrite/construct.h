/* construct.h: the hooks around and within one OpenMP construct. */
#ifndef INSTRUMENTER_CONSTRUCT_H
#define INSTRUMENTER_CONSTRUCT_H

#include "instrumenter/rewrite/writer.h"

void construct_splice(struct writer *writer, struct site *site, bool lenient, GError **error);

#endif
