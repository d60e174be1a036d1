#include "instrumenter/mpi/evidence.h"

#include "instrumenter/link/library.h"
#include "settings/mpi_layer.h"

/* Handles that are plain numbers leave no symbol, but an instruction that makes MPI_COMM_WORLD the first argument. */
#if defined __aarch64__
#define MPICH_WORLD "\0\x80\xa8\x52"
#define STANDARD_WORLD "\x20\x20\x80\xd2"
#else
#define MPICH_WORLD "\xbf\0\0\0\x44"
#define STANDARD_WORLD "\xbf\x01\x01\0\0"
#endif

static const struct mpi_family {
	const char *interface, *title;
	const char *sonames, *symbols; /* separated by spaces */
	const char *world;             /* the instruction, or NULL */
} families[] = {
	{"openmpi", "Open MPI", "libmpi.so.40 libmpi_mpifh.so.40 libmpi_usempif08.so.40",
         "ompi_mpi_ ompi_request_null mpi_fortran_bottom_ mpi_fortran_status_ignore_"},
	{"mpich", "the MPICH family", "libmpi.so.12 libmpich.so.12 libmpifort.so.12 libmpichfort.so.12",
         "mpipriv1_ MPIR_F08_", MPICH_WORLD},
	{"libmpi_abi.so.1", "MPI's standard ABI", "libmpi_abi.so.1", "", STANDARD_WORLD},
};

#define FOR_EACH_FAMILY(family) \
	for (const struct mpi_family *family = families; family < families + G_N_ELEMENTS(families); family++)

static bool holds(GMappedFile *file, const char *bytes, size_t size)
{
	const char *content = file ? g_mapped_file_get_contents(file) : NULL;
	return content && memmem(content, g_mapped_file_get_length(file), bytes, size);
}

static bool holds_any(const void *file, const char *words)
{
	for (size_t size; *words; words += size + (words[size] == ' '))
		if (holds((GMappedFile *)file, words, size = strcspn(words, " ")))
			return true;
	return false;
}

static GMappedFile *map(const char *path)
{
	return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
}

char *evidence_of_library(const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	char *name = real ? strrchr(real, '/') + 1 : NULL, *version = name ? strstr(name, ".so.") : NULL;
	if (!version)
		return NULL;
	g_autoptr(GMappedFile) file = map(real);
	version[strlen(".so.") + strspn(version + strlen(".so."), G_CSET_DIGITS)] = '\0';
	return g_strdup(mpi_layer_interface(name, holds_any, file));
}

/* Returns the path of the file that an argument gives the linker, or NULL. */
static char *input_of(const struct invocation *invocation, const struct argument *argument)
{
	if (argument->kind)
		return g_strdup(argument->object);
	bool is_input = argument->role == ROLE_INPUT || g_strcmp0(argument->option, "-l") == 0;
	return is_input ? library_locate(invocation, &invocation->command, argument) : NULL;
}

static bool is_shared(const char *path)
{
	return g_str_has_suffix(path, ".so") || strstr(path, ".so.");
}

const char *evidence_of_shared_inputs(const struct invocation *invocation)
{
	COMMAND_FOR_EACH (argument, &invocation->command) {
		g_autofree char *path = input_of(invocation, argument);
		g_autoptr(GMappedFile) file = path && is_shared(path) ? map(path) : NULL;
		g_autofree char *needs =
			holds_any(file, "libmpi") ? subprocess_output(LIST("objdump", "-p", "--", path)) : NULL;
		g_auto(GStrv) words = g_regex_split_simple("NEEDED +(\\S+)", needs ?: "", G_REGEX_RAW, 0);
		for (char **word = words; *word; word++)
			FOR_EACH_FAMILY (family)
				if (list_has(family->sonames, *word))
					return family->interface;
	}
	return NULL;
}

static bool has_world(GMappedFile *file, const struct mpi_family *family)
{
	return family->world && holds(file, family->world, sizeof MPICH_WORLD - 1);
}

/* The file's bytes are a quick first test, and its symbols decide. An instruction may occur by chance, so it counts only
 * beside a call that takes a communicator first, and without a sign of the chosen MPI. */
static bool is_compiled_for(const char *path, const struct mpi_family *family, const struct mpi_family *chosen)
{
	g_autoptr(GMappedFile) file = map(path);
	bool has_code = has_world(file, family) && holds_any(file, "MPI_") && !has_world(file, chosen) &&
	                !holds_any(file, chosen->symbols);
	if (!has_code && !holds_any(file, family->symbols))
		return false;
	g_autofree char *symbols = subprocess_output(LIST("nm", "--", path)),
			*names = g_strdelimit(g_strdup(family->symbols), " ", '|');
	g_autofree char *pattern = g_strdup_printf(" [UCB] (%s)", names);
	return symbols && g_regex_match_simple("\\bU (MPI_|mpi_)", symbols, G_REGEX_RAW, 0) &&
	       ((*names && g_regex_match_simple(pattern, symbols, G_REGEX_RAW, 0)) ||
	        (has_code && g_regex_match_simple("\\bU MPI_(Comm_(rank|size|dup|split)|Barrier|Abort)\\b", symbols,
	                                          G_REGEX_RAW, 0)));
}

static bool check(const struct invocation *invocation, bool archives, const char *output, GError **error)
{
	const struct mpi_family *chosen = NULL;
	FOR_EACH_FAMILY (family)
		chosen = g_strcmp0(family->interface, invocation->toolchain.mpi.interface) == 0 ? family : chosen;
	g_autoptr(GMappedFile) linked = map(output);
	FOR_EACH_FAMILY (family) {
		if (!chosen || family == chosen ||
		    (output && !has_world(linked, family) && !holds_any(linked, family->symbols)))
			continue;
		COMMAND_FOR_EACH (argument, &invocation->command) {
			g_autofree char *path = input_of(invocation, argument);
			if (path && !is_shared(path) && g_str_has_suffix(path, ".a") == archives &&
			    is_compiled_for(path, family, chosen))
				return error_set(
					error, 0,
					"%s was compiled for %s, but this link is for %s, and nothing was linked. Set "
					"TRACECC_MPI to the other MPI's mpicc, or compile it again with %s",
					argument->kind ? argument->word : path, family->title, chosen->title,
					tool_name);
		}
	}
	return true;
}

bool evidence_check_objects(const struct invocation *invocation, GError **error)
{
	return check(invocation, false, NULL, error);
}

bool evidence_check_archives(const struct invocation *invocation, const char *output, GError **error)
{
	return check(invocation, true, output, error);
}
