/* image_symbol.h: the bounds of a variable or a function, from its binary's symbol table. Unlike symbols/, this is safe in a
 * signal handler and keeps nothing. Each call reads the whole table. */
#ifndef RUNTIME_ADDRESSES_IMAGE_SYMBOL_H
#define RUNTIME_ADDRESSES_IMAGE_SYMBOL_H

#include "runtime/core/unwind/image.h"

struct image_symbol {
	uintptr_t start, end; /* in memory; if no symbol holds the address, those of the gap between two */
	char name[32];        /* the start of it; empty for a gap */
};

/* `type` is STT_OBJECT or STT_FUNC. */
struct image_symbol image_symbol_at(const struct image *image, uintptr_t address, unsigned type);

#endif
