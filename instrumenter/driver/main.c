/* main.c: one call of a wrapper, from its arguments to its exit status. This file is compiled once for each wrapper,
 * so a link or a copy under another name behaves the same. */
#include <stdio.h>

#include "instrumenter/command/compilers.h"
#include "instrumenter/driver/compile.h"
#include "instrumenter/driver/fortran_modules.h"
#include "instrumenter/driver/prescan.h"
#include "instrumenter/link/link.h"
#include "instrumenter/mpi/choice.h"
#include "instrumenter/mpi/evidence.h"
#include "instrumenter/mpi/show.h"

static int refuse(const GError *error)
{
	tool_say("error: %s", error->message);
	return EXIT_FAILURE;
}

static bool links(const struct command_line *command)
{
	return command->stage == STAGE_LINK && !command->incomplete &&
	       (command->inputs || command_find(command, "-l*"));
}

/* Runs the user's command, with objects in place of the sources that have been compiled. */
static int run_rest(const struct invocation *invocation)
{
	const struct command_line *command = &invocation->command;
	g_autoptr(GPtrArray) words = toolchain_command(&invocation->toolchain);
	bool needs_headers[LANGUAGE_OTHER + 1] = {false}, compiled = false;
	COMMAND_FOR_EACH (argument, command)
		compiled |= argument->object != NULL;
	COMMAND_FOR_EACH (argument, command) {
		if (argument->object)
			list_add(words, argument->object, NULL);
		else if (compiled && !(argument->role & (ROLE_GENERAL | ROLE_LINKER | ROLE_OUTPUT | ROLE_INPUT)))
			continue;
		else if (!links(command) || !link_follows_runtime(argument))
			command_add_argument(argument, words);
		if (argument->kind && !argument->object)
			needs_headers[argument->kind->language] |=
				argument->kind->preprocess || argument->kind->language == LANGUAGE_FORTRAN;
		else if (argument->role == ROLE_INPUT && command->stage == STAGE_NO_CODE && *argument->word == '-')
			needs_headers[LANGUAGE_C] = true;
	}
	if (!command->incomplete && needs_headers[LANGUAGE_FORTRAN])
		toolchain_add_headers(&invocation->toolchain, LANGUAGE_FORTRAN, words);
	bool has_c = needs_headers[LANGUAGE_C] || needs_headers[LANGUAGE_CXX] || needs_headers[LANGUAGE_OTHER];
	/* The C compiler warns of Fortran's options. */
	if (needs_headers[LANGUAGE_FORTRAN] && !(has_c && command_find(command, "-Werror")))
		compiler_add_mpi_fortran_options(&invocation->toolchain, words);
	if (!command->incomplete && has_c)
		toolchain_add_headers(&invocation->toolchain, LANGUAGE_C, words);
	/* Clang would complain of options that only the compilations used. */
	if (compiled)
		compiler_offer(&invocation->toolchain, "-Wno-unused-command-line-argument", words);
	if (links(command))
		link_add_runtime(invocation, words);
	return subprocess_run_aloud(words, (struct redirection){0});
}

/* The sources may then be for another MPI than the link, which only their objects show. */
static bool names_mpi_header(const struct command_line *command)
{
	COMMAND_FOR_EACH (argument, command) {
		bool is_folder = argument->role == ROLE_SEARCH || g_strcmp0(argument->option, "-isystem") == 0;
		g_autofree char *header = is_folder ? g_build_filename(argument->value, "mpi.h", NULL) : NULL;
		if (header && g_file_test(header, G_FILE_TEST_EXISTS))
			return true;
	}
	return false;
}

static bool may_need_rewriting(const struct invocation *invocation)
{
	const struct command_line *command = &invocation->command;
	bool refused_by_compiler =
		command->incomplete || (command->stage != STAGE_LINK && command->output && command->sources > 1);
	if (command->stage == STAGE_NO_CODE || refused_by_compiler || command_find(command, "-### --help --version"))
		return false;
	COMMAND_FOR_EACH (argument, command)
		if (argument->kind &&
		    (prescan_may_trace(invocation, argument) || (links(command) && names_mpi_header(command))))
			return true;
	return false;
}

static int link_all(const struct invocation *invocation)
{
	g_autoptr(GError) error = NULL;
	if (!evidence_check_objects(invocation, &error))
		return refuse(error);
	int status = run_rest(invocation);
	const char *output = invocation->command.output ?: "a.out";
	if (command_find(&invocation->command, "-###") ||
	    evidence_check_archives(invocation, status ? NULL : output, &error))
		return status;
	if (g_file_test(output, G_FILE_TEST_IS_REGULAR))
		remove(output);
	return refuse(error);
}

static int build(struct invocation *invocation)
{
	g_autoptr(GError) error = NULL;
	bool shows = show_is_asked(invocation), has_link = !shows && links(&invocation->command);
	if (!choice_make(invocation, has_link, &error))
		return refuse(error);
	if (shows) {
		show_print(invocation);
		return EXIT_SUCCESS;
	}
	if (invocation->toolchain.language == LANGUAGE_FORTRAN && invocation->command.sources)
		invocation->toolchain.modules = fortran_modules_folder(&invocation->toolchain);
	if (!may_need_rewriting(invocation))
		return has_link ? link_all(invocation) : run_rest(invocation);
	/* One by one and in order: a Fortran source may use the modules of those before it. */
	int status = 0;
	COMMAND_FOR_EACH (argument, &invocation->command)
		if (argument->kind)
			status = compile_source(invocation, argument) ?: status;
	return status || !has_link ? status : link_all(invocation);
}

static int carry_out(struct invocation *invocation, GPtrArray *words)
{
	/* Options in the compiler's name, as in TRACECC_CC="gcc -fopenmp", count like any other. */
	GPtrArray *compiler = invocation->toolchain.compiler;
	while (compiler->len > 1 && *(char *)compiler->pdata[compiler->len - 1] == '-')
		g_ptr_array_insert(words, 0, g_ptr_array_steal_index(compiler, compiler->len - 1));
	command_parse(&invocation->command, (char **)words->pdata, invocation->toolchain.language);
	if (words->len == 1 && command_find(&invocation->command, "--help")) {
		options_print_help();
		printf("\nThe compiler's own help follows.\n\n");
		fflush(stdout);
	}
	int status = build(invocation);
	/* This line comes last, since build systems identify a compiler by its first lines. */
	if (status == 0 && command_find(&invocation->command, "--version"))
		printf("%s (Tracecc) " TRACECC_VERSION "\n", tool_name);
	command_clear(&invocation->command);
	return status;
}

int main(int argc, char **argv)
{
	(void)argc;
	tool_name = WRAPPER_NAME;
	static struct invocation invocation;
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) words = options_parse(&invocation.options, argv + 1, &error);
	if (!words)
		return refuse(error);
	if (invocation.options.help) {
		options_print_help();
		return EXIT_SUCCESS;
	}
	subprocess_start(invocation.options.verbose);
	int status = toolchain_find(&invocation.toolchain, WRAPPER_LANGUAGE, &error) ? carry_out(&invocation, words)
	                                                                             : refuse(error);
	subprocess_finish();
	return status;
}
