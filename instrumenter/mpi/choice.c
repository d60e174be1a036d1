#include "instrumenter/mpi/choice.h"

#include "configuration.h"
#include "instrumenter/link/library.h"
#include "instrumenter/mpi/evidence.h"
#include "settings/mpi_layer.h"

#define MPI_LIBRARY "^mpi(ch)?(_(abi|cray|gnu|ibm|intel|mt|nvidia|aocc)\\w*)?$"

/* How each of an MPI's compilers is named, beside its mpicc and in a layer's description. C's libraries come last. */
static const struct {
	enum source_language language;
	const char *key, *program;
} compilers[] = {{LANGUAGE_CXX, "c++", "mpicxx"}, {LANGUAGE_FORTRAN, "fortran", "mpif90"}, {LANGUAGE_C, "c", "mpicc"}};

static bool find_layer(const struct invocation *invocation, struct mpi_wish wish, struct mpi_layer *layer)
{
	g_autofree char *lib = g_build_filename(invocation->toolchain.prefix, "lib", NULL);
	return mpi_layer_find(lib, wish, layer);
}

/* Parses the command that a compiler of Open MPI's or MPICH's printed for -show. Its words are never freed. */
static struct command_line parse_shown(const char *shown)
{
	static char *none[] = {"", NULL};
	char **words = none;
	struct command_line command;
	g_shell_parse_argv(shown ?: "", NULL, &words, NULL);
	command_parse(&command, words + 1, LANGUAGE_C);
	return command;
}

static char *library_in(const struct invocation *invocation, const struct command_line *command)
{
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = library_name(argument);
		if (name && g_regex_match_simple(MPI_LIBRARY, name, G_REGEX_RAW, 0))
			return library_locate(invocation, command, argument);
	}
	return NULL;
}

static char *library_of_compiler(const struct invocation *invocation, GPtrArray *compiler)
{
	g_autofree char *shown = subprocess_output(list_add(compiler, "-show", NULL));
	struct command_line command = parse_shown(shown);
	char *library = library_in(invocation, &command);
	command_clear(&command);
	return library;
}

/* Libraries are named by their paths, since -L would change where the user's own are found. */
static void take_shown(struct invocation *invocation, enum source_language language, const char *shown, bool links)
{
	struct chosen_mpi *mpi = &invocation->toolchain.mpi;
	struct command_line command = parse_shown(shown);
	bool fortran = language == LANGUAGE_FORTRAN, c = language == LANGUAGE_C;
	COMMAND_FOR_EACH (argument, &command) {
		g_autofree char *name = links ? library_name(argument) : NULL;
		g_autofree char *path =
			name && (c || strstr(name, "mpi")) ? library_locate(invocation, &command, argument) : NULL;
		g_autofree char *folder = path && c && strstr(name, "mpi") ? g_path_get_dirname(path) : NULL;
		list_add(mpi->libraries, path, NULL);
		if (folder && !g_str_has_prefix(folder, "/usr/lib"))
			library_add_run_path(mpi->libraries, folder);
		if (fortran && argument->role == ROLE_SEARCH)
			command_add_argument(argument, mpi->fortran_headers);
		else if (fortran && g_str_has_prefix(argument->word, "-fallow-"))
			list_add(mpi->gfortran_options, argument->word, NULL);
		/* Naming /usr/include would change the order of the search. */
		else if (c && argument->role == ROLE_SEARCH && !g_str_equal(argument->value, "/usr/include"))
			list_add(mpi->c_headers, "-isystem", argument->value, NULL);
		else if (c && g_strcmp0(argument->option, "-D") == 0)
			command_add_argument(argument, mpi->c_headers);
	}
	if (language == invocation->toolchain.language)
		mpi->shown = command;
	else
		command_clear(&command);
}

/* Takes the headers and libraries from the layer's description; or, for another MPI than the layer's, from `mpicc`. */
static void take_options(struct invocation *invocation, const struct mpi_layer *layer, const char *mpicc, bool links)
{
	g_autoptr(GKeyFile) description = g_key_file_new();
	g_autofree char *path = g_build_filename(layer->folder, "description", NULL);
	g_key_file_load_from_file(description, path, G_KEY_FILE_NONE, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		g_autoptr(GString) program = g_string_new(mpicc);
		const char *name = mpicc ? g_strrstr(mpicc, "mpicc") : NULL;
		if (name)
			g_string_insert(g_string_erase(program, name - mpicc, strlen("mpicc")), name - mpicc,
			                compilers[i].program);
		g_autofree char *shown = layer->is_exact
		                                 ? g_key_file_get_value(description, "mpi", compilers[i].key, NULL)
		                                 : subprocess_output(LIST(program->str, "-show"));
		take_shown(invocation, compilers[i].language, shown, links);
	}
}

static bool find_for_library(const struct invocation *invocation, const char *library, struct mpi_layer *layer)
{
	if (find_layer(invocation, (struct mpi_wish){library}, layer))
		return true;
	g_autofree char *shared = g_str_has_suffix(library, ".a")
	                                  ? g_strdup_printf("%.*sso", (int)strlen(library) - 1, library)
	                                  : g_strdup(library);
	g_autofree char *interface = evidence_of_library(shared);
	return find_layer(invocation, (struct mpi_wish){shared, interface}, layer);
}

static bool find_for_compiler(const struct invocation *invocation, const char *mpicc, struct mpi_layer *layer)
{
	if (!mpicc || find_layer(invocation, (struct mpi_wish){mpicc}, layer))
		return mpicc;
	g_autofree char *library = library_of_compiler(invocation, LIST(mpicc));
	return library && find_for_library(invocation, library, layer);
}

static bool find_default(const struct invocation *invocation, const char *mpicc, bool links, struct mpi_layer *layer)
{
	bool found = find_for_compiler(invocation, mpicc, layer);
	const char *needed = links ? evidence_of_shared_inputs(invocation) : NULL;
	if (found && (!needed || g_str_equal(needed, layer->interface)))
		return true;
	found = (!needed && find_layer(invocation, (struct mpi_wish){FIRST_MPICC}, layer)) ||
	        find_layer(invocation, (struct mpi_wish){.interface = needed}, layer);
	layer->is_exact = true;
	return found && g_file_test(layer->library, G_FILE_TEST_EXISTS);
}

/* Returns the MPI library that the link has anyway, or NULL. */
static char *library_of_link(const struct invocation *invocation)
{
	const struct toolchain *toolchain = &invocation->toolchain;
	char *library = toolchain->brings_mpi ? library_of_compiler(invocation, toolchain_command(toolchain)) : NULL;
	return library ?: library_in(invocation, &invocation->command);
}

bool choice_make(struct invocation *invocation, bool links, GError **error)
{
	struct toolchain *toolchain = &invocation->toolchain;
	toolchain->mpi = (struct chosen_mpi){NULL, NULL, list_new(), list_new(), list_new(), list_new()};
	const char *named = g_getenv("TRACECC_MPI");
	named = named && *named ? named : NULL;
	g_autofree char *library = links ? library_of_link(invocation) : NULL;
	g_autofree char *mpicc = g_find_program_in_path(named ?: "mpicc");
	struct mpi_layer layer;
	bool found = library && find_for_library(invocation, library, &layer), is_linked = found;
	/* A library without a version may be a serial stand-in. */
	g_autofree char *interface = library && !found ? evidence_of_library(library) : NULL;
	if (interface)
		return error_set(error, 0,
		                 "this link uses another MPI (%s) than Tracecc has layers for, and nothing was "
		                 "linked; " MPI_LAYER_ADVICE,
		                 library);
	if (!found && !toolchain->brings_mpi) {
		found = named ? find_for_compiler(invocation, mpicc ?: named, &layer)
		              : find_default(invocation, mpicc, links, &layer);
		if (named && !found)
			return error_set(error, 0,
			                 "TRACECC_MPI=%s is neither a layer nor an mpicc that one fits; see "
			                 "tracecc-mpi list, or " MPI_LAYER_ADVICE,
			                 named);
	}
	if (!found)
		return true;
	if (!toolchain->brings_mpi && (layer.is_exact || !is_linked))
		take_options(invocation, &layer, mpicc, links);
	toolchain->mpi.interface = g_strdup(layer.interface);
	/* Another library than the layer's own may lack a function that the archive needs. */
	if (layer.is_exact || (library && g_str_has_suffix(library, ".a")))
		toolchain->mpi.archive = g_build_filename(layer.folder, "libtracecc-mpi.a", NULL);
	return true;
}
