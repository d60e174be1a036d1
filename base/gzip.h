/* gzip.h: writes gzip as a series of independent members, which every gzip reader takes as one file. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include "base/array.h"

/* Appends the data to `out` as one member. False if there is no memory. */
bool gzip_append(const struct allocator *allocator, struct bytes *out, const void *data, size_t size);

#endif
