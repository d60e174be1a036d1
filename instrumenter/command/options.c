#include "instrumenter/command/options.h"

#include <stdio.h>

#include "instrumenter/subprocess.h"

enum { MAX_RESPONSE_FILES = 2000 }; /* as in GCC; the limit stops an @file that names itself */

struct option_parser {
	struct wrapper_options *options;
	GPtrArray *rest;
	unsigned response_files;
	GError **error;
};

void options_print_help(void)
{
	printf("Usage: %s [--trace-OPTION]... COMPILER-ARGUMENT...\n"
	       "Compiles and links like the compiler. The program then writes a Paraver trace when it runs.\n"
	       "\n"
	       "  --trace-functions[=all]  also trace functions: those worth seeing, or all\n"
	       "  --trace-filter=FILE      include and exclude functions and files by pattern\n"
	       "  --trace-atomics          also trace OpenMP's atomic and flush\n"
	       "  --trace-strict           fail where code would be compiled untraced with a warning\n"
	       "  --trace-keep             keep the rewritten source, as NAME.traced.SUFFIX beside the output\n"
	       "  --trace-verbose          print each command\n"
	       "  --trace-help             print this text\n"
	       "\n"
	       "Every other argument goes to the compiler.\n"
	       "\n"
	       "  TRACECC_FLAGS                        more options\n"
	       "  TRACECC_CC, TRACECC_CXX, TRACECC_FC  the compilers (those that built Tracecc)\n"
	       "  TRACECC_MPI                          the MPI, by its mpicc (that on the PATH)\n"
	       "\n"
	       "`traceprv settings` lists what a traced program reads from its environment.\n",
	       tool_name);
}

static bool take_option(struct wrapper_options *options, const char *word, GError **error)
{
	const struct {
		const char *name;
		bool *value;
	} switches[] = {
		{"--trace-atomics", &options->atomics}, {"--trace-strict", &options->strict},
		{"--trace-keep", &options->keep},       {"--trace-verbose", &options->verbose},
		{"--trace-help", &options->help},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
		if (g_str_equal(word, switches[i].name))
			return *switches[i].value = true;
	if (g_str_has_prefix(word, "--trace-filter=")) {
		options->functions = MAX(options->functions, FUNCTIONS_WORTH_SEEING);
		return filter_read(&options->filter, word + strlen("--trace-filter="), error);
	}
	if (g_str_equal(word, "--trace-functions"))
		options->functions = FUNCTIONS_WORTH_SEEING;
	else if (g_str_equal(word, "--trace-functions=all"))
		options->functions = FUNCTIONS_ALL;
	else
		return error_set(error, 0,
		                 "unknown option %s; the options are --trace-functions[=all], --trace-filter=FILE, "
		                 "--trace-atomics, --trace-strict, --trace-keep, --trace-verbose and --trace-help",
		                 word);
	return true;
}

/* Splits as the compilers do, which is not quite as a shell does: # starts no comment, and \ works within quotes. */
static GPtrArray *split_response_file(const char *text)
{
	GPtrArray *words = list_new();
	while (*(text += strspn(text, " \t\r\n\f\v"))) {
		GString *word = g_string_new(NULL);
		for (char quote = 0; *text && (quote || !g_ascii_isspace(*text)); text++) {
			if (*text == '\\' && text[1])
				g_string_append_c(word, *++text);
			else if (*text == quote)
				quote = 0;
			else if (!quote && strchr("'\"", *text))
				quote = *text;
			else
				g_string_append_c(word, *text);
		}
		g_ptr_array_add(words, g_string_free(word, false));
	}
	return words;
}

/* Returns the words of the file if `word` is an @file that can be read. Otherwise the compiler reports it. */
static GPtrArray *expand(struct option_parser *parser, const char *word)
{
	g_autofree char *text = *word == '@' ? file_read(word + 1) : NULL;
	if (text && ++parser->response_files == MAX_RESPONSE_FILES + 1)
		error_set(parser->error, 0, "%s: more than %d @files; does one name itself?", word, MAX_RESPONSE_FILES);
	return text && parser->response_files <= MAX_RESPONSE_FILES ? split_response_file(text) : NULL;
}

/* Each word for the linker becomes an argument of its own. The linker's @files are expanded too. */
static void take_linker_words(struct option_parser *parser, char **words)
{
	for (; *words; words++) {
		g_autoptr(GPtrArray) more = expand(parser, *words);
		if (more)
			take_linker_words(parser, (char **)more->pdata);
		else if (g_str_has_prefix(*words, "-lmpi"))
			list_add(parser->rest, *words, NULL);
		else if (**words)
			list_add_for_linker(parser->rest, *words);
	}
}

static bool take_words(struct option_parser *parser, char **words)
{
	for (; *words; words++) {
		g_autoptr(GPtrArray) more = expand(parser, *words);
		if (g_str_has_prefix(*words, "--trace-") && !g_str_equal(*words, "--trace-includes")) {
			if (!take_option(parser->options, *words, parser->error))
				return false;
		} else if (more) {
			if (!take_words(parser, (char **)more->pdata))
				return false;
		} else if (g_str_has_prefix(*words, "-Wl,")) {
			g_auto(GStrv) parts = g_strsplit(*words, ",", -1);
			take_linker_words(parser, parts + 1);
		} else if (g_str_equal(*words, "-Xlinker") && words[1]) {
			take_linker_words(parser, (char *[]){*++words, NULL});
		} else {
			list_add(parser->rest, *words, NULL);
		}
	}
	return parser->response_files <= MAX_RESPONSE_FILES;
}

GPtrArray *options_parse(struct wrapper_options *options, char **arguments, GError **error)
{
	g_autoptr(GPtrArray) rest = list_new();
	g_autoptr(GPtrArray) added = split_response_file(g_getenv("TRACECC_FLAGS") ?: "");
	struct option_parser parser = {options, rest, 0, error};
	if (!take_words(&parser, (char **)added->pdata) || !take_words(&parser, arguments))
		return NULL;
	return g_steal_pointer(&rest);
}
