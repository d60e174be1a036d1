#include "instrumenter/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "tools-common/tool.h"

static char *temporary_folder;

char *file_read(const char *path)
{
	char *text = NULL;
	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

const char *file_skip_byte_order_mark(const char *text)
{
	return text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0);
}

char *file_without_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');
	return dot && !strchr(dot, '/') ? g_strndup(path, (size_t)(dot - path)) : g_strdup(path);
}

char *file_temporary(const char *name)
{
	/* Like the compiler, skip a TMPDIR that cannot be used. */
	const char *parents[] = {g_get_tmp_dir(), P_tmpdir, "."};
	for (size_t i = 0; !temporary_folder && i < G_N_ELEMENTS(parents); i++) {
		g_autofree char *pattern = g_build_filename(parents[i], "tracecc-XXXXXX", NULL);
		temporary_folder = g_strdup(g_mkdtemp(pattern));
	}
	if (!temporary_folder)
		tool_exit(EXIT_FAILURE, "cannot make a temporary folder: %s; set TMPDIR to a writable one",
		          strerror(errno));
	return g_build_filename(temporary_folder, name, NULL);
}

bool file_write(const char *path, const char *content, gssize size, GError **error)
{
	remove(path); /* GLib 2.74 does not truncate */
	return g_file_set_contents_full(path, content, size, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	remove(path);
	return 0;
}

void file_remove_folder(const char *folder)
{
	nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void file_remove_temporary(void)
{
	if (temporary_folder)
		file_remove_folder(temporary_folder);
	g_clear_pointer(&temporary_folder, g_free);
}
