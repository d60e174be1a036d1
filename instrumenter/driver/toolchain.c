#include "instrumenter/driver/toolchain.h"

#include "configuration.h"

/* Set for the compiler, so that a wrapper notices when the compiler has called it back. */
#define CALLER_VARIABLE "_TRACECC_CALLER"

static const struct {
	const char *variable, *usual;
} compilers[] = {
	[LANGUAGE_C] = {"TRACECC_CC", "cc"},
	[LANGUAGE_CXX] = {"TRACECC_CXX", "c++"},
	[LANGUAGE_FORTRAN] = {"TRACECC_FC", "gfortran"},
};

static void add_list(GPtrArray *words, const char *option, const char *list)
{
	g_auto(GStrv) items = g_strsplit(list, ";", -1);
	for (char **item = items; *item; item++)
		g_ptr_array_add(words, g_strconcat(option, *item, NULL));
}

static bool is_mpi_wrapper(const char *program)
{
	g_autofree char *name = g_path_get_basename(program);
	bool cray = g_getenv("CRAYPE_VERSION") && g_strv_contains((const char *[]){"cc", "CC", "ftn", NULL}, name);
	return cray || g_str_has_prefix(name, "mpi");
}

static bool find_compiler(struct toolchain *toolchain, GError **error)
{
	const char *variable = compilers[toolchain->language].variable, *chosen = g_getenv(variable);
	if (!chosen || !*chosen)
		chosen = compilers[toolchain->language].usual;
	if (g_strcmp0(g_getenv(CALLER_VARIABLE), g_get_prgname()) == 0)
		return problem_set(error, PROBLEM_MISTAKE,
		                   "the compiler, %s, calls %s again; set %s to a real compiler", chosen,
		                   g_get_prgname(), variable);
	g_setenv(CALLER_VARIABLE, g_get_prgname(), true);

	g_auto(GStrv) words = NULL;
	if (g_file_test(chosen, G_FILE_TEST_IS_REGULAR) || !g_shell_parse_argv(chosen, NULL, &words, NULL))
		words = g_strdupv((char *[]){(char *)chosen, NULL});
	for (char **word = words; *word; word++) {
		words_add(toolchain->compiler, *word, NULL);
		toolchain->brings_mpi |= **word != '-' && is_mpi_wrapper(*word);
	}
	g_autofree char *path = g_find_program_in_path(words[0]);
	return path || problem_set(error, PROBLEM_MISTAKE,
	                           "cannot find the compiler %s; install it, or set %s to another", words[0], variable);
}

bool toolchain_find(struct toolchain *toolchain, enum language language, GError **error)
{
	*toolchain = (struct toolchain){language, words_new(), NULL, false};
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);
	if (!self)
		return false;
	toolchain->prefix = g_canonicalize_filename("../..", self);
	return find_compiler(toolchain, error);
}

void toolchain_clear(struct toolchain *toolchain)
{
	g_ptr_array_unref(toolchain->compiler);
	g_free(toolchain->prefix);
}

GPtrArray *toolchain_command(const struct toolchain *toolchain)
{
	GPtrArray *words = words_new();
	words_add_all(words, toolchain->compiler);
	return words;
}

char *toolchain_version(const struct toolchain *toolchain)
{
	g_autoptr(GPtrArray) words = toolchain_command(toolchain);
	words_add(words, "--version", NULL);
	return process_ask(words) ?: g_strdup("");
}

void toolchain_add_headers(const struct toolchain *toolchain, enum language language, GPtrArray *words)
{
	bool fortran = language == LANGUAGE_FORTRAN;
	const char *option = fortran ? "-I" : "-isystem";
	words_add(words, "-DTRACECC", NULL);
	/* Naming /usr/include would change the order of the search, which breaks C++'s headers. */
	if (fortran || !g_str_equal(toolchain->prefix, "/usr"))
		g_ptr_array_add(words, g_strconcat(option, toolchain->prefix, "/include", NULL));
	if (!fortran)
		add_list(words, option, C_HEADERS);
	if (!toolchain->brings_mpi)
		add_list(words, option, fortran ? MPI_FORTRAN_HEADERS : MPI_C_HEADERS);
}

void toolchain_add_leniency(const struct toolchain *toolchain, GPtrArray *words)
{
	bool is_gfortran = false;
	for (guint i = 0; i < toolchain->compiler->len; i++) {
		g_autofree char *name = g_path_get_basename(toolchain->compiler->pdata[i]);
		is_gfortran |= strstr(name, "gfortran") != NULL;
	}
	g_auto(GStrv) options = g_strsplit(MPI_FORTRAN_LENIENCY, ";", -1);
	for (char **option = options; is_gfortran && *option; option++)
		g_ptr_array_insert(words, (gint)toolchain->compiler->len, g_strdup(*option));
}

GPtrArray *toolchain_mpi_libraries(void)
{
	GPtrArray *libraries = words_new();
	add_list(libraries, "", MPI_CXX_LIBRARIES);
	add_list(libraries, "", MPI_FORTRAN_LIBRARIES);
	add_list(libraries, "", MPI_C_LIBRARIES);
	return libraries;
}
