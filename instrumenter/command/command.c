#include "instrumenter/command/command.h"

#include "tools-common/intern.h"

enum option_form {
	ALONE,    /* -c */
	JOINED,   /* -Wl,VALUE */
	SEPARATE, /* -Xlinker VALUE; a long option also takes --name=VALUE */
	EITHER,   /* -IVALUE or -I VALUE */
};

/* The first row that matches counts. Any other option is ROLE_GENERAL and takes no further word. */
static const struct {
	enum argument_role role;
	enum option_form form;
	const char *names;
} known_options[] = {
	{ROLE_STAGE, ALONE, "-c -S -E -M -MM -fsyntax-only --compile --assemble --preprocess --precompile"},
	{ROLE_DEPENDENCY, ALONE, "-MD -MMD -MP -MG"},
	{ROLE_DEPENDENCY, EITHER, "-MF -MT -MQ -MJ"},
	{ROLE_DEPENDENCY, JOINED, "-Wp,-M -fdeps-"},
	{ROLE_LISTING, ALONE, "-P -C -CC -dD -dM -dN -dI -dU -fdirectives-only -frewrite-includes"},
	{ROLE_PREPROCESSOR, ALONE, "-cpp -nocpp -nostdinc++ -undef -H -Winvalid-pch"},
	{ROLE_PREPROCESSOR, SEPARATE, "-Xpreprocessor -include-pch --include --define-macro --undefine-macro"},
	{ROLE_PREPROCESSOR, EITHER,
         "-D -U -A -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefixbefore -iwithprefix -isysroot "
         "-imultilib -cxx-isystem"},
	{ROLE_PREPROCESSOR, JOINED, "-Wp, -finput-charset="},
	{ROLE_SEARCH, EITHER, "-I"},
	{ROLE_SEARCH, SEPARATE, "--include-directory"},
	{ROLE_LINKER, ALONE, "-shared -static -static-pie -rdynamic -pie -no-pie -r -s -nostdlib -nostartfiles"},
	{ROLE_LINKER, ALONE, "--shared -nodefaultlibs -shared-libgcc -static-openmp"},
	{ROLE_LINKER, JOINED, "-Wl, -fuse-ld= --ld-path= -static-lib -rtlib= --rtlib= -unwindlib= --unwindlib="},
	{ROLE_LINKER, SEPARATE, "-Xlinker -u -z -e -rpath"},
	{ROLE_LINKER, EITHER, "-l -L -T"},
	{ROLE_OUTPUT, SEPARATE, "--output"},
	{ROLE_OUTPUT, EITHER, "-o"},
	{ROLE_LANGUAGE, SEPARATE, "--language"},
	{ROLE_LANGUAGE, EITHER, "-x"},
	{ROLE_GENERAL, EITHER, "-J -B"},
	{ROLE_GENERAL, SEPARATE,
         "-Xassembler -Xclang -Xopenmp-target -mllvm -target -arch --param --sysroot -specs --specs -aux-info -wrapper "
         "-dumpbase -dumpbase-ext -dumpdir -fintrinsic-modules-path -module -module-dir -Xflang -mmlir --config "
         "-serialize-diagnostics"},
};

static const struct input_kind input_kinds[] = {
	{"c", "c", LANGUAGE_C, true, false},
	{"cpp-output", "i", LANGUAGE_C, false, false},
	{"c++", "cc cp cxx cpp CPP c++ C", LANGUAGE_CXX, true, false},
	{"c++-module", "cppm ccm cxxm c++m", LANGUAGE_CXX, true, false},
	{"c++-cpp-output", "ii", LANGUAGE_CXX, false, false},
	{"f77", "f for ftn", LANGUAGE_FORTRAN, false, true},
	{"f77-cpp-input", "F FOR FTN fpp FPP", LANGUAGE_FORTRAN, true, true},
	{"f95", "f90 f95 f03 f08", LANGUAGE_FORTRAN, false, false},
	{"f95-cpp-input", "F90 F95 F03 F08", LANGUAGE_FORTRAN, true, false},
	{"assembler", "s", LANGUAGE_OTHER, false, false},
	{"header", "h hh H hp hxx hpp HPP h++ tcc", LANGUAGE_OTHER, true, false},
	{"any other", "S sx m mm M cu hip", LANGUAGE_OTHER, true, false},
};

static const struct input_kind *kind_by_name(const char *name)
{
	const struct input_kind *kind = input_kinds;
	const char *wanted = g_str_has_suffix(name, "-header") ? "header" : name;
	while (kind < input_kinds + G_N_ELEMENTS(input_kinds) - 1 && g_strcmp0(kind->name, wanted) != 0)
		kind++;
	return kind;
}

const struct input_kind *command_kind_by_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');
	for (size_t i = 0; dot && i < G_N_ELEMENTS(input_kinds); i++)
		if (list_has(input_kinds[i].suffixes, dot + 1))
			return &input_kinds[i];
	return NULL;
}

static const struct input_kind *kind_of_input(const struct argument *input, enum source_language wrapper)
{
	const struct input_kind *by_suffix = command_kind_by_suffix(input->word);
	if (!input->forced_language) {
		if (wrapper == LANGUAGE_CXX && by_suffix && by_suffix->language == LANGUAGE_C)
			return kind_by_name(by_suffix->preprocess ? "c++" : "c++-cpp-output");
		return by_suffix;
	}
	const struct input_kind *kind = kind_by_name(input->forced_language);
	/* -x f95 leaves the source form to the suffix. */
	if (kind->language == LANGUAGE_FORTRAN && by_suffix && by_suffix->fixed_form)
		return kind_by_name(kind->preprocess ? "f77-cpp-input" : "f77");
	return kind;
}

/* Returns whether the option is `name`, and then sets its value, which may be the word `following`. */
static bool match_option(struct argument *argument, const char *name, size_t length, enum option_form form,
                         const char *following)
{
	if (strncmp(argument->word, name, length) != 0)
		return false;
	const char *rest = argument->word + length;
	if (!*rest && (form == SEPARATE || form == EITHER))
		argument->value = argument->next = following;
	else if (form == SEPARATE && name[1] == '-' && *rest == '=')
		argument->value = rest + 1;
	else if (!*rest || form == JOINED || form == EITHER)
		argument->value = rest;
	else
		return false;
	g_autofree char *option = g_strndup(name, length);
	argument->option = intern_text(option);
	return true;
}

static void classify_option(struct argument *argument, const char *following)
{
	argument->role = ROLE_GENERAL;
	for (size_t i = 0; i < G_N_ELEMENTS(known_options); i++)
		for (const char *name = known_options[i].names; *name; name += strspn(name, " ")) {
			size_t length = strcspn(name, " ");
			if (match_option(argument, name, length, known_options[i].form, following)) {
				argument->role = known_options[i].role;
				return;
			}
			name += length;
		}
}

static enum compiler_stage stage_of_option(const char *option)
{
	if (list_has("-c --compile", option))
		return STAGE_OBJECT;
	if (g_str_equal(option, "--precompile"))
		return STAGE_MODULE;
	return list_has("-S --assemble", option) ? STAGE_ASSEMBLY : STAGE_NO_CODE;
}

/* CMake names Clang's precompiled header with -Xclang -include-pch -Xclang FILE. */
static void classify_clang_includes(struct command_line *command)
{
	bool is_file = false;
	COMMAND_FOR_EACH (argument, command) {
		if (!g_str_equal(argument->word, "-Xclang") || !argument->value)
			continue;
		bool includes = g_str_has_prefix(argument->value, "-include");
		if (includes || is_file)
			argument->role = ROLE_PREPROCESSOR;
		is_file = includes;
	}
}

void command_parse(struct command_line *command, char **words, enum source_language wrapper)
{
	*command = (struct command_line){g_array_new(false, true, sizeof(struct argument)), .stage = STAGE_LINK};
	const char *language = NULL;
	unsigned headers = 0;
	for (guint i = 0; words[i]; i++) {
		struct argument argument = {ROLE_INPUT, words[i], .forced_language = language};
		if (argument.word[0] == '-' && argument.word[1])
			classify_option(&argument, words[i + 1]);
		i += argument.next != NULL;
		if (argument.option && !argument.value) {
			command->incomplete = true;
		} else if (argument.role == ROLE_INPUT) {
			argument.kind = kind_of_input(&argument, wrapper);
			command->inputs++;
			command->sources += argument.kind != NULL;
			headers += argument.kind == kind_by_name("header");
		} else if (argument.role == ROLE_LANGUAGE) {
			language = g_strcmp0(argument.value, "none") == 0 ? NULL : argument.value;
		} else if (argument.role == ROLE_OUTPUT) {
			command->output = argument.value;
		} else if (argument.role == ROLE_STAGE) {
			command->stage = MIN(command->stage, stage_of_option(argument.word));
		}
		g_array_append_val(command->arguments, argument);
	}
	if (headers && headers == command->inputs)
		command->stage = STAGE_NO_CODE;
	classify_clang_includes(command);
}

void command_clear(struct command_line *command)
{
	COMMAND_FOR_EACH (argument, command)
		g_free(argument->object);
	g_array_unref(command->arguments);
}

const char *command_find(const struct command_line *command, const char *patterns)
{
	g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
	const char *found = NULL;
	COMMAND_FOR_EACH (argument, command)
		for (char **pattern = list; argument->role != ROLE_INPUT && *pattern; pattern++) {
			size_t length = strcspn(*pattern, "*");
			if (strncmp(argument->word, *pattern, length + !(*pattern)[length]) == 0)
				found = argument->word;
		}
	return found;
}

bool command_has_openmp(const struct command_line *command)
{
	COMMAND_FOR_EACH (argument, command)
		if (g_str_equal(argument->word, "-Xclang") && g_strcmp0(argument->value, "-fopenmp") == 0)
			return true;
	const char *last = command_find(command, "-fopenmp -fopenmp=* --openmp -qopenmp -fiopenmp -fno-openmp");
	return last && !g_str_equal(last, "-fno-openmp");
}

void command_add_argument(const struct argument *argument, GPtrArray *words)
{
	list_add(words, argument->word, argument->next, NULL);
}

void command_select(const struct command_line *command, unsigned roles, GPtrArray *words)
{
	COMMAND_FOR_EACH (argument, command)
		if (argument->role & roles)
			command_add_argument(argument, words);
}

bool command_preprocesses(const struct command_line *command, const struct argument *input)
{
	if (command_find(command, "-fpreprocessed"))
		return false;
	const char *choice = input->kind->language == LANGUAGE_FORTRAN ? command_find(command, "-cpp -nocpp") : NULL;
	return choice ? g_str_equal(choice, "-cpp") : input->kind->preprocess;
}
