#include "instrumenter/link/mpi_check.h"

#include "instrumenter/link/library.h"

#define MPI_NAMES "mpi mpich"

/* Returns the library's name up to its major version, such as libmpi.so.40; NULL if the name has no version. */
static char *interface_of(const char *path)
{
	g_autofree char *real = path ? realpath(path, NULL) : NULL;
	const char *version = real ? strstr(strrchr(real, '/'), ".so.") : NULL;
	if (!version)
		return NULL;
	const char *name = strrchr(real, '/') + 1, *end = version + 4 + strspn(version + 4, G_CSET_DIGITS);
	return g_strndup(name, (size_t)(end - name));
}

static bool check_command(const struct invocation *invocation, const struct command_line *command, const char *ours,
                          GError **error)
{
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = library_name(argument);
		if (!list_has(MPI_NAMES, name))
			continue;
		g_autofree char *path = library_locate(invocation, command, argument);
		g_autofree char *found = interface_of(path), *wanted = interface_of(ours);
		if (found && wanted && !g_str_equal(found, wanted))
			return error_set(
				error, 0,
				"this link uses another MPI (%s) than Tracecc was built for (%s); nothing was linked. "
				"Use that MPI, or build Tracecc for this one with -DMPI_C_COMPILER=",
				path, ours);
	}
	return true;
}

/* Open MPI's and MPICH's compilers both print their command for -show. */
static bool check_compiler(const struct invocation *invocation, const char *ours, GError **error)
{
	g_autofree char *answer = toolchain_ask(&invocation->toolchain, "-show");
	g_auto(GStrv) shown = NULL;
	if (!answer || !g_shell_parse_argv(answer, NULL, &shown, NULL))
		return true;
	struct command_line command;
	command_parse(&command, shown + 1, invocation->toolchain.language);
	bool same = check_command(invocation, &command, ours, error);
	command_clear(&command);
	return same;
}

bool mpi_check(const struct invocation *invocation, GError **error)
{
	g_autoptr(GPtrArray) libraries = toolchain_mpi_libraries();
	POINTERS_FOR_EACH (const char, ours, libraries) {
		g_autofree char *name = library_name_of_file(ours);
		if (list_has(MPI_NAMES, name))
			return check_command(invocation, &invocation->command, ours, error) &&
			       (!invocation->toolchain.brings_mpi || check_compiler(invocation, ours, error));
	}
	return true;
}
