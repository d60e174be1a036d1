/* gzip.h: writes gzip as a series of independent members, which every gzip reader takes as one file.
 * A member's header gives its size, as in BGZF, so that a reader can hand the members to several threads. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include <stdint.h>

#include "base/array.h"

enum { GZIP_HEADER_BYTES = 20, GZIP_TRAILER_BYTES = 8 };

/* Appends the text to `out`, as members that end where lines do. False if there is no memory. */
bool gzip_append(const struct allocator *allocator, struct bytes *out, const char *text, size_t size);

/* The size of a member with this header, if gzip_append wrote it and its text ends with a newline; else 0. */
uint32_t gzip_member_size(const char header[GZIP_HEADER_BYTES]);

#endif
