#include "instrumenter/link/mpi_check.h"

#include <stdlib.h>

static char *name_of_file(const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *suffix = g_str_has_suffix(file, ".a") ? strrchr(file, '.') : strstr(file, ".so");
	return g_str_has_prefix(file, "lib") && suffix ? g_strndup(file + 3, (size_t)(suffix - file - 3)) : NULL;
}

char *mpi_check_library_name(const struct argument *argument)
{
	if (g_strcmp0(argument->option, "-l") == 0)
		return argument->value && *argument->value == ':' ? name_of_file(argument->value + 1)
		                                                  : g_strdup(argument->value);
	return argument->role == ROLE_INPUT && !argument->kind ? name_of_file(argument->word) : NULL;
}

static bool is_mpi(const char *name)
{
	return name && (g_str_equal(name, "mpi") || g_str_equal(name, "mpich"));
}

/* Returns what libraries of one binary interface share, such as libmpi.so.40; NULL if the file does not tell. */
static char *interface_of(const char *path)
{
	g_autofree char *real = path ? realpath(path, NULL) : NULL;
	const char *version = real ? strstr(strrchr(real, '/'), ".so.") : NULL;
	if (!version)
		return NULL;
	const char *name = strrchr(real, '/') + 1, *end = version + 4 + strspn(version + 4, G_CSET_DIGITS);
	return g_strndup(name, (size_t)(end - name));
}

char *mpi_check_locate(const struct driver *driver, const struct command *command, const struct argument *library)
{
	if (!library->option)
		return g_strdup(library->word);
	g_autofree char *file =
		*library->value == ':' ? g_strdup(library->value + 1) : g_strdup_printf("lib%s.so", library->value);
	COMMAND_FOR_EACH (argument, command) {
		if (g_strcmp0(argument->option, "-L") != 0)
			continue;
		g_autofree char *path = g_build_filename(argument->value, file, NULL);
		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&path);
	}
	g_autoptr(GPtrArray) words = toolchain_command(&driver->toolchain);
	g_ptr_array_add(words, g_strconcat("-print-file-name=", file, NULL));
	return process_ask(words);
}

static bool check_command(const struct driver *driver, const struct command *command, const char *ours, GError **error)
{
	COMMAND_FOR_EACH (argument, command) {
		g_autofree char *name = mpi_check_library_name(argument);
		if (!is_mpi(name))
			continue;
		g_autofree char *path = mpi_check_locate(driver, command, argument);
		g_autofree char *found = interface_of(path), *wanted = interface_of(ours);
		if (found && wanted && !g_str_equal(found, wanted))
			return problem_set(
				error, PROBLEM_MISTAKE,
				"this link uses another MPI (%s) than Tracecc was built for (%s); nothing was linked. "
				"Use that MPI, or build Tracecc for this one with -DMPI_C_COMPILER=",
				path, ours);
	}
	return true;
}

/* Open MPI's and MPICH's compilers both print their command for -show. */
static bool check_compiler(const struct driver *driver, const char *ours, GError **error)
{
	g_autoptr(GPtrArray) question = toolchain_command(&driver->toolchain);
	words_add(question, "-show", NULL);
	g_autofree char *answer = process_ask(question);
	g_auto(GStrv) shown = NULL;
	if (!answer || !g_shell_parse_argv(answer, NULL, &shown, NULL))
		return true;
	g_autoptr(GPtrArray) words = words_new();
	for (char **word = shown + 1; *word; word++)
		words_add(words, *word, NULL);
	struct command command;
	command_parse(&command, words, driver->toolchain.language);
	bool same = check_command(driver, &command, ours, error);
	command_clear(&command);
	return same;
}

bool mpi_check(const struct driver *driver, GError **error)
{
	g_autoptr(GPtrArray) libraries = toolchain_mpi_libraries();
	for (guint i = 0; i < libraries->len; i++) {
		const char *ours = libraries->pdata[i];
		g_autofree char *name = name_of_file(ours);
		if (is_mpi(name))
			return check_command(driver, &driver->command, ours, error) &&
			       (!driver->toolchain.brings_mpi || check_compiler(driver, ours, error));
	}
	return true;
}
