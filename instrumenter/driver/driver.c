#include "instrumenter/driver/driver.h"

#include <stdio.h>

#include "instrumenter/driver/compile.h"
#include "instrumenter/driver/survey.h"
#include "instrumenter/link/link.h"
#include "instrumenter/link/mpi_check.h"

static int refuse(const GError *error)
{
	problem_say("error: %s", error->message);
	return EXIT_FAILURE;
}

static bool links(const struct command *command)
{
	return command->stage == STAGE_LINK && !command->incomplete &&
	       (command->inputs || command_find(command, "-l*"));
}

/* Runs the user's command, with objects in place of the sources that have been compiled. */
static int run_rest(const struct driver *driver)
{
	const struct command *command = &driver->command;
	g_autoptr(GPtrArray) words = toolchain_command(&driver->toolchain);
	bool needs_headers[LANGUAGE_OTHER + 1] = {false}, compiled = false;
	COMMAND_FOR_EACH (argument, command)
		compiled |= argument->object != NULL;
	COMMAND_FOR_EACH (argument, command) {
		if (argument->object)
			words_add(words, argument->object, NULL);
		else if (compiled && !(argument->role & (ROLE_GENERAL | ROLE_LINKER | ROLE_OUTPUT | ROLE_INPUT)))
			continue;
		else if (!links(command) || !link_comes_late(argument))
			argument_add(argument, words);
		if (argument->kind && !argument->object)
			needs_headers[argument->kind->language] |=
				argument->kind->preprocess || argument->kind->language == LANGUAGE_FORTRAN;
		else if (argument->role == ROLE_INPUT && command->stage == STAGE_NO_CODE && *argument->word == '-')
			needs_headers[LANGUAGE_C] = true;
	}
	if (!command->incomplete && needs_headers[LANGUAGE_FORTRAN])
		toolchain_add_headers(&driver->toolchain, LANGUAGE_FORTRAN, words);
	bool has_c = needs_headers[LANGUAGE_C] || needs_headers[LANGUAGE_CXX] || needs_headers[LANGUAGE_OTHER];
	/* The C compiler warns of Fortran's options. */
	if (needs_headers[LANGUAGE_FORTRAN] && !(has_c && command_find(command, "-Werror")))
		toolchain_add_leniency(&driver->toolchain, words);
	if (!command->incomplete && has_c)
		toolchain_add_headers(&driver->toolchain, LANGUAGE_C, words);
	/* Clang would complain of options that only the compilations used. */
	if (compiled)
		words_add(words, "-Wno-unused-command-line-argument", NULL);
	if (links(command))
		link_add_runtime(driver, words);
	return process_run_aloud(words, (struct redirection){0});
}

static bool may_need_rewriting(const struct driver *driver)
{
	const struct command *command = &driver->command;
	bool refused_by_compiler =
		command->incomplete || (command->stage != STAGE_LINK && command->output && command->sources > 1);
	if (command->stage == STAGE_NO_CODE || refused_by_compiler || command_find(command, "-### --help --version"))
		return false;
	COMMAND_FOR_EACH (argument, command)
		if (argument->kind && survey_may_trace(driver, argument))
			return true;
	return false;
}

static int build(struct driver *driver)
{
	g_autoptr(GError) error = NULL;
	if (links(&driver->command) && !mpi_check(driver, &error))
		return refuse(error);
	if (!may_need_rewriting(driver))
		return run_rest(driver);
	/* One by one and in order: a Fortran source may use the modules of those before it. */
	int status = 0;
	COMMAND_FOR_EACH (argument, &driver->command)
		if (argument->kind)
			status = compile_source(driver, argument) ?: status;
	return status || !links(&driver->command) ? status : run_rest(driver);
}

static int answer(struct driver *driver, GPtrArray *words)
{
	/* Options in the compiler's name, as in TRACECC_CC="gcc -fopenmp", count like any other. */
	GPtrArray *compiler = driver->toolchain.compiler;
	while (compiler->len > 1 && *(char *)compiler->pdata[compiler->len - 1] == '-')
		g_ptr_array_insert(words, 0, g_ptr_array_steal_index(compiler, compiler->len - 1));
	command_parse(&driver->command, words, driver->toolchain.language);
	if (words->len == 1 && command_find(&driver->command, "--help")) {
		options_print_help();
		printf("\nThe compiler's own help follows.\n\n");
		fflush(stdout);
	}
	int status = build(driver);
	/* Last, since build systems know a compiler by the first lines. */
	if (status == 0 && command_find(&driver->command, "--version"))
		printf("%s (Tracecc) " TRACECC_VERSION "\n", g_get_prgname());
	command_clear(&driver->command);
	return status;
}

int driver_run(enum language language, char **arguments)
{
	struct driver driver = {0};
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) words = options_parse(&driver.options, arguments, &error);
	if (!words)
		return refuse(error);
	if (driver.options.help) {
		options_print_help();
		return EXIT_SUCCESS;
	}
	process_set_verbose(driver.options.verbose);
	int status = toolchain_find(&driver.toolchain, language, &error) ? answer(&driver, words) : refuse(error);
	toolchain_clear(&driver.toolchain);
	process_finish();
	return status;
}
