/* nameless.h: a file in TMPDIR that has no name, and so goes when it is closed. */
#ifndef TOOLS_COMMON_NAMELESS_H
#define TOOLS_COMMON_NAMELESS_H

#include <glib.h>
#include <unistd.h>

/* Returns its descriptor, or -1 with errno set. */
static inline int nameless_open(void)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "traceprv-XXXXXX", NULL);
	int fd = g_mkstemp(path);
	if (fd >= 0)
		unlink(path);
	return fd;
}

#endif
