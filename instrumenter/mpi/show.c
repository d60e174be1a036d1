#include "instrumenter/mpi/show.h"

#include <stdio.h>

#define ALL_ROLES (~0U)

static const struct question {
	const char *options;
	bool has_compiler, has_arguments;
	unsigned roles;        /* of MPI's options */
	const char *values_of; /* prints only the values of this option */
} questions[] = {
	{"-show -showme --showme -link-info -link_info", true, true, ALL_ROLES},
	{"-compile-info -compile_info", true, true, ~(unsigned)ROLE_LINKER},
	{"-showme:command --showme:command", true},
	{"-showme:compile --showme:compile -show-compile-info", .roles = ~(unsigned)ROLE_LINKER},
	{"-showme:link --showme:link -show-link-info", .roles = ROLE_GENERAL | ROLE_LINKER | ROLE_INPUT},
	{"-showme:incdirs --showme:incdirs", .roles = ALL_ROLES, .values_of = "-I"},
	{"-showme:libdirs --showme:libdirs", .roles = ALL_ROLES, .values_of = "-L"},
	{"-showme:libs --showme:libs", .roles = ALL_ROLES, .values_of = "-l"},
};

static const struct question *question_in(const struct command_line *command)
{
	for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
		if (command_find(command, questions[i].options))
			return &questions[i];
	return NULL;
}

bool show_is_asked(const struct invocation *invocation)
{
	return !invocation->toolchain.brings_mpi && question_in(&invocation->command);
}

void show_print(const struct invocation *invocation)
{
	const struct question *question = question_in(&invocation->command);
	g_autoptr(GPtrArray) words = question->has_compiler ? toolchain_command(&invocation->toolchain) : list_new();
	COMMAND_FOR_EACH (argument, &invocation->command)
		if (question->has_arguments && !list_has(question->options, argument->word))
			command_add_argument(argument, words);
	bool links = !question->has_arguments || invocation->command.stage == STAGE_LINK;
	const struct command_line *shown = &invocation->toolchain.mpi.shown;
	if (shown->arguments)
		COMMAND_FOR_EACH (argument, shown) {
			if (!(argument->role & question->roles) || (argument->role == ROLE_LINKER && !links))
				continue;
			if (!question->values_of)
				command_add_argument(argument, words);
			else if (g_strcmp0(argument->option, question->values_of) == 0)
				list_add(words, argument->value, NULL);
		}
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		g_autofree char *quoted = strpbrk(word, " \t\n\"'\\$`;&|<>()*?") ? g_shell_quote(word) : NULL;
		printf("%s%s", i ? " " : "", quoted ?: word);
	}
	putchar('\n');
}
