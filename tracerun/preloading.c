#include "tracerun/preloading.h"

#include <string.h>
#include <unistd.h>

#include "settings/settings.h"
#include "tools-common/error.h"
#include "tracerun/protocol/protocol.h"

/* These come after the sources in LD_PRELOAD: "preload" looks up the functions that the sources intercept. */
static const char *const always[] = {"preload", "extrae", "api", "functions", "switches", "restart"};

/* Old entries that contain `ours` come from an earlier tracerun, and are dropped. */
static void prepend(const char *variable, const char *entries, const char *ours)
{
	g_autoptr(GString) value = g_string_new(entries);
	g_auto(GStrv) old = g_getenv(variable) ? g_strsplit(g_getenv(variable), ":", -1) : NULL;
	for (char **entry = old; entry && *entry; entry++)
		if (!strstr(*entry, ours) || strchr(*entry, ' '))
			g_string_append_printf(value, ":%s", *entry);
	g_setenv(variable, value->str, TRUE);
}

bool preloading_arrange(unsigned record, GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);
	if (!self)
		return false;
	g_autofree char *folder = g_canonicalize_filename("../../lib", self);
	if (strchr(folder, ':'))
		return error_set(error, 0, "the loader cannot take a path with a colon, as %s is; move Tracecc",
		                 folder);

	/* LD_PRELOAD cannot hold a blank, but LD_LIBRARY_PATH can. */
	bool by_name = strchr(folder, ' ');
	g_autoptr(GString) libraries = g_string_new("");
	g_autoptr(GPtrArray) modules = g_ptr_array_new();
	for (const struct tracerun_source *source = tracerun_sources; source->name; source++)
		if (record & source->bit)
			g_ptr_array_add(modules, (void *)source->name);
	for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
		g_ptr_array_add(modules, (void *)always[i]);
	for (guint i = 0; i < modules->len; i++) {
		g_autofree char *path = g_strdup_printf("%s/libtracecc-%s.so", folder, (const char *)modules->pdata[i]);
		if (access(path, R_OK) != 0)
			return error_set(error, 0, "%s is missing; install Tracecc again", path);
		g_string_append_printf(libraries, "%s%s", libraries->len ? ":" : "", by_name ? basename(path) : path);
	}

	prepend("LD_PRELOAD", libraries->str, "libtracecc-");
	prepend("ASAN_OPTIONS", TRACERUN_ASAN_OPTION, TRACERUN_ASAN_OPTION);
	if (by_name)
		prepend("LD_LIBRARY_PATH", folder, folder);
	return true;
}
