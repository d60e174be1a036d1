/* gzip_stream.h: gzip behind a FILE. */
#ifndef TOOLS_COMMON_GZIP_STREAM_H
#define TOOLS_COMMON_GZIP_STREAM_H

#include <stdio.h>

/* A stream that compresses into `file`, and closes `file` when it is closed itself. NULL if there is no memory. */
FILE *gzip_stream(FILE *file);

#endif
