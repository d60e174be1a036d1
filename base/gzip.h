/* gzip.h: writes gzip as a series of independent members, which every gzip reader takes as one file. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include "base/array.h"

struct libdeflate_compressor;

/* NULL if there is no memory. Freeing NULL does nothing. */
struct libdeflate_compressor *gzip_new(void);
void gzip_free(struct libdeflate_compressor *compressor);

/* Appends the data to `out` as one member. False if there is no memory. */
bool gzip_append(struct libdeflate_compressor *compressor, const struct allocator *allocator, struct bytes *out,
                 const void *data, size_t size);

#endif
