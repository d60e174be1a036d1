#include "instrumenter/driver/fortran_modules.h"

#include <glib/gstdio.h>

#include "configuration.h"
#include "instrumenter/command/compilers.h"

static const char *const sources[] = {"tracecc.F90", "extrae_module.f90"};

/* Compilers agree on no option for the modules' folder, but all write into the working one. */
static bool compile_in(const struct toolchain *toolchain, const char *folder)
{
	g_autoptr(GPtrArray) words = LIST("sh", "-c", "cd \"$0\" && exec \"$@\"", folder);
	g_autofree char *found = g_find_program_in_path(toolchain->compiler->pdata[0]);
	g_ptr_array_add(words, g_canonicalize_filename(found, NULL));
	for (guint i = 1; i < toolchain->compiler->len; i++)
		list_add(words, toolchain->compiler->pdata[i], NULL);
	list_add(words, "-DTRACECC", "-c", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
		g_ptr_array_add(words, g_build_filename(toolchain->prefix, "include", sources[i], NULL));
	return subprocess_run(words, (struct redirection){"/dev/null", "/dev/null", "/dev/null"}, NULL) == 0;
}

static char *name_of_cache(const struct toolchain *toolchain)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_checksum_update(sum, (const guchar *)compiler_version(toolchain), -1);
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		g_autofree char *path = g_build_filename(toolchain->prefix, "include", sources[i], NULL);
		g_autofree char *text = file_read(path);
		g_checksum_update(sum, (const guchar *)(text ?: ""), -1);
	}
	return g_strdup_printf("%s/tracecc/modules-%.16s", g_get_user_cache_dir(), g_checksum_get_string(sum));
}

/* The folder lasts, since dependency files name the modules. Of parallel compilations, the first to finish makes it. */
char *fortran_modules_folder(const struct toolchain *toolchain)
{
	if (compiler_family(toolchain) == COMPILER_GCC && strlen(GFORTRAN_VERSION) > 0 &&
	    strstr(compiler_version(toolchain), ") " GFORTRAN_VERSION))
		return NULL;
	g_autofree char *cache = name_of_cache(toolchain), *parent = g_path_get_dirname(cache);
	if (g_file_test(cache, G_FILE_TEST_IS_DIR))
		return g_steal_pointer(&cache);
	g_autofree char *draft = g_strconcat(cache, ".XXXXXX", NULL);
	if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(draft)) {
		g_autofree char *temporary = file_temporary(".");
		return compile_in(toolchain, temporary) ? g_steal_pointer(&temporary) : NULL;
	}
	if (!compile_in(toolchain, draft) || g_rename(draft, cache) != 0)
		file_remove_folder(draft);
	return g_file_test(cache, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&cache) : NULL;
}
