#include "instrumenter/command/toolchain.h"

#include "configuration.h"

/* Set for the compiler, so that a wrapper notices when the compiler has called it back. */
#define CALLER_VARIABLE "_TRACECC_CALLER"

static const struct {
	const char *variable;
	const char *built, *usual; /* the compiler that built Tracecc, and a name for where that is not installed */
} compilers[] = {
	[LANGUAGE_C] = {"TRACECC_CC", DEFAULT_CC, "cc"},
	[LANGUAGE_CXX] = {"TRACECC_CXX", DEFAULT_CXX, "c++"},
	[LANGUAGE_FORTRAN] = {"TRACECC_FC", DEFAULT_FC, "gfortran"},
};

static bool is_mpi_wrapper(const char *program)
{
	g_autofree char *name = g_path_get_basename(program);
	bool cray = g_getenv("CRAYPE_VERSION") && list_has("cc CC ftn", name);
	return cray || g_str_has_prefix(name, "mpi");
}

static bool find_compiler(struct toolchain *toolchain, GError **error)
{
	const char *variable = compilers[toolchain->language].variable, *chosen = g_getenv(variable);
	if (!chosen || !*chosen)
		chosen = g_file_test(compilers[toolchain->language].built, G_FILE_TEST_IS_EXECUTABLE)
		                 ? compilers[toolchain->language].built
		                 : compilers[toolchain->language].usual;
	if (g_strcmp0(g_getenv(CALLER_VARIABLE), tool_name) == 0)
		return error_set(error, 0, "the compiler, %s, calls %s again; set %s to a real compiler", chosen,
		                 tool_name, variable);
	g_setenv(CALLER_VARIABLE, tool_name, true);

	g_auto(GStrv) words = NULL;
	if (g_file_test(chosen, G_FILE_TEST_IS_REGULAR) || !g_shell_parse_argv(chosen, NULL, &words, NULL))
		words = g_strdupv((char *[]){(char *)chosen, NULL});
	for (char **word = words; *word; word++) {
		list_add(toolchain->compiler, *word, NULL);
		toolchain->brings_mpi |= **word != '-' && is_mpi_wrapper(*word);
	}
	g_autofree char *path = g_find_program_in_path(words[0]);
	return path ||
	       error_set(error, 0, "cannot find the compiler %s; install it, or set %s to another", words[0], variable);
}

bool toolchain_find(struct toolchain *toolchain, enum source_language language, GError **error)
{
	*toolchain = (struct toolchain){language, list_new(), NULL, false};
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);
	if (!self)
		return false;
	toolchain->prefix = g_canonicalize_filename("../..", self);
	return find_compiler(toolchain, error);
}

GPtrArray *toolchain_command(const struct toolchain *toolchain)
{
	return list_extend(list_new(), toolchain->compiler);
}

char *toolchain_ask(const struct toolchain *toolchain, const char *option)
{
	return subprocess_output(list_add(toolchain_command(toolchain), option, NULL));
}

void toolchain_add_headers(const struct toolchain *toolchain, enum source_language language, GPtrArray *words)
{
	bool fortran = language == LANGUAGE_FORTRAN;
	const char *option = fortran ? "-I" : "-isystem";
	list_add(words, "-DTRACECC", NULL);
	if (fortran && toolchain->modules)
		g_ptr_array_add(words, g_strconcat(option, toolchain->modules, NULL));
	/* Naming /usr/include would change the order of the search, which breaks C++'s headers. */
	if (fortran || !g_str_equal(toolchain->prefix, "/usr"))
		g_ptr_array_add(words, g_strconcat(option, toolchain->prefix, "/include", NULL));
	/* Only a source that includes them needs the headers of OPARI2, so they may be missing. */
	if (!fortran && g_file_test(OPARI2_HEADERS, G_FILE_TEST_IS_DIR))
		list_add(words, option, OPARI2_HEADERS, NULL);
	list_extend(words, fortran ? toolchain->mpi.fortran_headers : toolchain->mpi.c_headers);
}
