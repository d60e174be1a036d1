/* Rewritten text draws other warnings than the user's, so its messages are never shown. If it draws any, the original
 * is compiled too, and has the last word on both the messages and the status. */
#include "instrumenter/driver/compile.h"

#include <stdio.h>
#include <sys/stat.h>

#include "instrumenter/driver/misplaced.h"
#include "instrumenter/driver/precompiled.h"
#include "instrumenter/driver/survey.h"
#include "instrumenter/driver/symbols.h"
#include "instrumenter/functions/functions.h"
#include "instrumenter/rewrite/splice.h"

enum { FIXED_FORM_WIDTH = 72 };

struct job {
	const struct driver *driver;
	const struct command *command;
	const struct argument *input;
	enum language language;
	char *stem; /* the source's name without folder and suffix */
	char *output;
	char *standard_input; /* a copy of it, if it is the source */
	char *messages;       /* a file for what the hidden steps say */
	bool noisy;           /* a hidden step said something */
	GString *text;        /* preprocessed */
	GPtrArray *system_folders;
	GHashTable *ignored; /* the positions of the pomp directives that are left out for the compiler's sake */
	bool never_splits, weak_unwinding;
	struct source *source;
};

static char *without_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');
	return dot && !strchr(dot, '/') ? g_strndup(path, (size_t)(dot - path)) : g_strdup(path);
}

static bool is_fortran(const struct job *job)
{
	return job->language == LANGUAGE_FORTRAN;
}

static const char *stage_option(const struct job *job)
{
	return job->command->stage == STAGE_ASSEMBLY ? "-S" : "-c";
}

/* Our steps have outputs of their own, so name the file and the target that the user's command implies. */
static void add_dependency_options(const struct job *job, GPtrArray *words)
{
	const struct command *command = job->command;
	command_select(command, ROLE_DEPENDENCY, words);
	bool through_driver = command_find(command, "-MD -MMD");
	if (!through_driver)
		return;
	g_autofree char *base = command->output ? without_suffix(command->output) : g_strdup(job->stem);
	g_autofree char *file = g_strconcat(base, ".d", NULL), *object = g_strconcat(job->stem, ".o", NULL);
	if (!command_find(command, "-MF*"))
		words_add(words, "-MF", file, NULL);
	if (!command_find(command, "-MT* -MQ*"))
		words_add(words, "-MQ", command->output ?: object, NULL);
}

/* Returns a command that reads the user's own text, yet without a stage and an output. */
static GPtrArray *original_command(const struct job *job, bool with_dependencies)
{
	GPtrArray *words = toolchain_command(&job->driver->toolchain);
	command_select(job->command, ROLE_GENERAL | ROLE_PREPROCESSOR | ROLE_SEARCH, words);
	if (with_dependencies)
		add_dependency_options(job, words);
	if (job->input->kind->preprocess || is_fortran(job))
		toolchain_add_headers(&job->driver->toolchain, job->language, words);
	if (is_fortran(job))
		toolchain_add_leniency(&job->driver->toolchain, words);
	if (job->input->forced_language)
		words_add(words, "-x", job->input->forced_language, NULL);
	words_add(words, job->standard_input ? "-" : job->input->word, NULL);
	return words;
}

static void add_clang_name(const struct job *job, const char *option, const char *suffix, GPtrArray *words)
{
	g_autofree char *name = g_strconcat(job->stem, suffix, NULL), *path = g_canonicalize_filename(name, NULL);
	words_add(words, "-Xclang", option, "-Xclang", path, NULL);
}

static void add_clang_names(const struct job *job, GPtrArray *words)
{
	if (command_find(job->command, "--coverage -coverage -ftest-coverage -fprofile-arcs")) {
		add_clang_name(job, "-coverage-notes-file", ".gcno", words);
		add_clang_name(job, "-coverage-data-file", ".gcda", words);
	}
	if (command_find(job->command, "-gsplit-dwarf")) {
		add_clang_name(job, "-split-dwarf-file", ".dwo", words);
		add_clang_name(job, "-split-dwarf-output", ".dwo", words);
	}
}

static void add_gcc_names(const struct job *job, GPtrArray *words)
{
	const struct command *command = job->command;
	g_autofree char *program = g_path_get_basename(command->output ?: "a");
	g_autofree char *prefix = g_strconcat(command->output ?: "a", "-", NULL);
	if (command->inputs == 1 && g_str_equal(program, job->stem))
		prefix[strlen(prefix) - strlen(program) - 1] = 0;
	words_add(words, "-dumpdir", prefix, "-dumpbase", job->stem, NULL);
}

/* Coverage notes and the like are named after the output, which is a temporary one when a link follows. */
static void add_auxiliary_names(const struct job *job, GPtrArray *words)
{
	if (!command_find(job->command, "--coverage -coverage -ftest-coverage -fprofile-* -gsplit-dwarf -fstack-usage "
	                                "-save-temps* -fdump-* -fcallgraph-info* -fsave-optimization-record"))
		return;
	g_autofree char *version = toolchain_version(&job->driver->toolchain);
	if (strstr(version, "Free Software Foundation"))
		add_gcc_names(job, words);
	else if (strstr(version, "clang version"))
		add_clang_names(job, words);
}

static void add_output(const struct job *job, GPtrArray *words)
{
	words_add(words, stage_option(job), "-o", job->output, NULL);
	if (job->command->stage == STAGE_LINK)
		add_auxiliary_names(job, words);
}

static int compile_original(const struct job *job, bool aloud)
{
	bool links = job->command->stage == STAGE_LINK;
	g_autoptr(GPtrArray) words = original_command(job, links);
	if (links)
		add_output(job, words);
	else
		command_select(job->command, ROLE_STAGE | ROLE_OUTPUT | ROLE_DEPENDENCY, words);
	words_add(words, aloud ? NULL : "-w", NULL);
	return process_run_aloud(words, (struct redirection){.input = job->standard_input});
}

static GPtrArray *diagnosis_command(const struct job *job)
{
	GPtrArray *words = original_command(job, false);
	g_autofree char *discarded = process_scratch("original.o");
	words_add(words, stage_option(job), "-o", discarded, NULL);
	if (job->source && job->source->has_pomp && !is_fortran(job))
		words_add(words, "-Wno-error=unknown-pragmas", NULL);
	return words;
}

static int diagnose_original(const struct job *job)
{
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	return process_run_aloud(words, (struct redirection){.input = job->standard_input});
}

static char *first_error(const struct job *job)
{
	g_autofree char *text = NULL;
	g_file_get_contents(job->messages, &text, NULL, NULL);
	const char *line = text ? strcasestr(text, "error") ?: text : "";
	while (text && line > text && line[-1] != '\n')
		line--;
	return g_strndup(line, strcspn(line, "\n"));
}

static bool run_hidden(struct job *job, const GPtrArray *words, const char *what, GError **error)
{
	struct stat messages;
	int status = process_run(words, (struct redirection){job->standard_input, NULL, job->messages}, error);
	job->noisy |= status != 0 || stat(job->messages, &messages) != 0 || messages.st_size > 0;
	if (status == 0)
		return true;
	g_autofree char *cause = first_error(job);
	return problem_set(error, PROBLEM_FAILURE, "%s failed (%s)", what, cause);
}

/* Hoisted bounds are of the widest kind, so their loops would always draw this warning. */
static bool hides_conversions(const struct job *job)
{
	return job->source->has_hoisted_bounds && command_find(job->command, "-Wall -Wconversion* -Werror=conversion*");
}

/* A few warnings need the user's layout and macros. They are worth a further parse where they would stop the build. */
static bool original_says_more(struct job *job)
{
	if (is_fortran(job) ? !hides_conversions(job)
	                    : !command_find(job->command, "-Werror -Werror=all -Werror=misleading-indentation "
	                                                  "-Werror=multistatement-macros"))
		return false;
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	g_autoptr(GError) error = NULL;
	words_add(words, "-fsyntax-only", is_fortran(job) ? NULL : "-Wno-unused-command-line-argument", NULL);
	return !run_hidden(job, words, "parsing", &error) || (is_fortran(job) && job->noisy);
}

static void describe_fortran(const struct job *job, struct source_kind *kind)
{
	const struct command *command = job->command;
	const char *form = command_find(command, "-ffixed-form -ffree-form");
	const char *width = command_find(command, "-ffixed-line-length-*");
	kind->fixed_form = form ? g_str_equal(form, "-ffixed-form") : job->input->kind->fixed_form;
	kind->width = width ? (unsigned)atoi(strrchr(width, '-') + 1) : FIXED_FORM_WIDTH;
	kind->debug_lines = command_find(command, "-fd-lines-as-code");
	kind->no_underscore = command_find(command, "-fno-underscoring");
	kind->all_saved = command_find(command, "-fno-automatic");
	g_ptr_array_add(kind->folders, g_path_get_dirname(job->input->word));
	COMMAND_FOR_EACH (argument, command)
		if (argument->role == ROLE_SEARCH)
			words_add(kind->folders, argument->value, NULL);
}

static bool read_text(struct job *job, GError **error)
{
	g_autofree char *path = g_strdup(job->standard_input ?: job->input->word);
	if (command_preprocesses(job->command, job->input)) {
		g_free(path);
		path = process_scratch("preprocessed");
		g_autoptr(GPtrArray) words = original_command(job, !is_fortran(job));
		words_add(words, "-E", "-o", path, NULL);
		precompiled_expand(words);
		if (!run_hidden(job, words, "preprocessing", error)) {
			if (!precompiled_find_texts(job->command, words))
				return false;
			g_clear_error(error);
			job->noisy = false;
			if (!run_hidden(job, words, "preprocessing", error))
				return false;
		}
		job->system_folders = precompiled_find_system_folders(job->driver, job->language);
	}
	g_autoptr(GError) cause = NULL;
	g_autofree char *text = NULL;
	size_t size = 0;
	if (!g_file_get_contents(path, &text, &size, &cause)) {
		problem_set(error, PROBLEM_FAILURE, "%s", cause->message);
		return false;
	}
	job->text = g_string_new_len(text, (gssize)size);
	return true;
}

static bool scan_text(struct job *job, GError **error)
{
	g_clear_pointer(&job->source, source_free);
	struct source_kind kind = {job->language,
	                           command_has_openmp(job->command),
	                           words_new(),
	                           job->ignored,
	                           job->system_folders,
	                           .never_splits = job->never_splits,
	                           .weak_unwinding = job->weak_unwinding,
	                           .folders = words_new()};
	if (is_fortran(job))
		describe_fortran(job, &kind);
	COMMAND_FOR_EACH (argument, job->command)
		if (g_str_has_prefix(argument->word, "-ffile-prefix-map=") ||
		    g_str_has_prefix(argument->word, "-fmacro-prefix-map="))
			words_add(kind.prefix_maps, strchr(argument->word, '=') + 1, NULL);
	job->source =
		source_new(job->standard_input ? "<stdin>" : job->input->word, job->text->str, job->text->len, kind);
	if (is_fortran(job) && command_find(job->command, "-ff2c -fsecond-underscore"))
		return problem_set(error, PROBLEM_FAILURE,
		                   "the runtime lacks the names that -ff2c and -fsecond-underscore give");
	const struct options *options = &job->driver->options;
	return splice_scan(job->source, options, error) &&
	       (options->functions == FUNCTIONS_NONE || functions_choose(job->source, job->driver, error));
}

static const char *rewritten_suffix(const struct job *job)
{
	if (is_fortran(job))
		return job->source->kind.fixed_form ? "f" : "f90";
	return job->language == LANGUAGE_C ? "i" : "ii";
}

static bool keep_rewritten(const struct job *job, const GString *text, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(job->command->output ?: ".");
	g_autofree char *path = g_strdup_printf("%s/%s.traced.%s", folder, job->stem, rewritten_suffix(job));
	return process_write(path, text->str, (gssize)text->len, error);
}

static void add_fortran_options(const struct job *job, GPtrArray *words)
{
	/* Modules are looked for beside the source too. */
	g_autofree char *folder = g_path_get_dirname(job->input->word);
	words_add(words, "-I", folder, NULL);
	command_select(job->command, ROLE_SEARCH, words);
	toolchain_add_headers(&job->driver->toolchain, job->language, words);
	if (hides_conversions(job))
		words_add(words, "-Wno-conversion", "-Wno-conversion-extra", NULL);
	if (job->source->has_longer_lines)
		words_add(words, "-ffree-line-length-none", NULL);
	toolchain_add_leniency(&job->driver->toolchain, words);
	words_add(words, "-fpreprocessed", job->source->uses_automatic ? "-fdec-static" : NULL, NULL);
}

/* `proven` says that the original compiles, so that no check of the compiler's needs to be kept. */
static bool compile_rewritten(struct job *job, bool proven, GError **error)
{
	g_autoptr(GString) text = splice_rewrite(job->source, proven, error);
	g_autofree char *name = g_strdup_printf("%s.%s", job->stem, rewritten_suffix(job)),
			*path = process_scratch(name);
	if (!text || !process_write(path, text->str, (gssize)text->len, error) ||
	    (job->driver->options.keep && !keep_rewritten(job, text, error)))
		return false;
	g_autoptr(GPtrArray) words = toolchain_command(&job->driver->toolchain);
	COMMAND_FOR_EACH (argument, job->command)
		if (argument->role == ROLE_GENERAL && !g_str_has_prefix(argument->word, "-Werror"))
			argument_add(argument, words);
	if (is_fortran(job))
		add_fortran_options(job, words);
	words_add(words, path, proven ? "-w" : NULL, NULL);
	add_output(job, words);
	return run_hidden(job, words, "compiling the rewritten text", error);
}

static bool compiles_afresh(void *job)
{
	g_autoptr(GError) error = NULL;
	return scan_text(job, &error) && compile_rewritten(job, true, &error);
}

static bool compile_without_misplaced(struct job *job)
{
	g_autoptr(GArray) found =
		misplaced_find(job->source, &(struct misplaced_search){job->ignored, compiles_afresh, job});
	if (!found || !compiles_afresh(job))
		return false;
	for (guint i = 0; i < found->len; i++)
		source_omit(job->source, g_array_index(found, size_t, i),
		            "the compiler allows no call at this pomp directive, or at its region's end");
	return true;
}

/* A compiler may refuse, or crash on, the parts of a construct that it takes whole. */
static bool compile_unsplit(struct job *job)
{
	g_hash_table_remove_all(job->ignored);
	job->never_splits = true;
	return compiles_afresh(job);
}

/* Has the runtime see what the source had no place to hook. */
static void divert_calls(const struct job *job)
{
	const struct source *source = job->source;
	if (!source->keeps_barrier && !source->keeps_whole)
		return;
	const char *link_time = command_find(job->command, "-flto -flto=* -fno-lto");
	bool has_no_code = link_time && !g_str_equal(link_time, "-fno-lto");
	if (has_no_code || !symbols_divert(job->output, job->command->stage == STAGE_ASSEMBLY, source->keeps_whole))
		problem_say("note: %s: %s; %s", job->input->word,
		            source->keeps_whole ? "a combined construct will show only its first thread"
		                                : "the wait at the end of a loop or of sections will be shown as work",
		            has_no_code ? "compile this file with -fno-lto" : "objcopy could not change the object");
}

/* Closing frames when an exception passes takes a routine of the C++ library, which the C driver does not link. */
static bool need_no_more_than_original(struct job *job, GError **error)
{
	if (job->language != LANGUAGE_CXX || !job->source->uses_cleanup || job->command->stage == STAGE_ASSEMBLY ||
	    !symbols_need_only_unwinding(job->output))
		return true;
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	g_autofree char *original = process_scratch("original.o");
	words_add(words, "-w", NULL);
	if (!run_hidden(job, words, "compiling the original", error))
		return false;
	if (symbols_need_only_unwinding(original) || symbols_weaken_unwinding(job->output))
		return true;
	/* LLVM's bitcode cannot be edited, so the text says it. */
	job->weak_unwinding = true;
	return scan_text(job, error) && compile_rewritten(job, true, error);
}

/* Says what is left untraced. Returns whether the build may go on. */
static bool tolerate(const struct job *job, const char *message)
{
	bool strict = job->driver->options.strict;
	problem_say("%s: %s%s", strict ? "error" : "warning", message, strict ? " (--trace-strict)" : "");
	return !strict;
}

static int fail(const struct job *job, int status)
{
	if (g_file_test(job->output, G_FILE_TEST_IS_REGULAR))
		remove(job->output);
	return status;
}

static int compile_untraced(const struct job *job, const GError *cause)
{
	g_autofree char *message = g_strdup_printf(
		"%s %s: %s", job->input->word,
		job->driver->options.strict ? "cannot be traced" : "is compiled untraced", cause->message);
	return tolerate(job, message) ? compile_original(job, false) : fail(job, EXIT_FAILURE);
}

static bool tolerate_omissions(const struct job *job)
{
	bool tolerated = true;
	for (guint i = 0; i < job->source->omissions->len; i++)
		tolerated &= tolerate(job, job->source->omissions->pdata[i]);
	return tolerated;
}

static int compile_traced(struct job *job)
{
	g_autoptr(GError) error = NULL;
	bool scanned = read_text(job, &error) && scan_text(job, &error);
	if (scanned && !job->source->has_work)
		return tolerate_omissions(job) ? compile_original(job, true) : fail(job, EXIT_FAILURE);

	/* Fortran's dependencies include modules, which only a compilation of the original finds. */
	bool original_first = is_fortran(job) && command_find(job->command, "-MD -MMD");
	int status = original_first ? compile_original(job, true) : 0;
	bool done = scanned && status == 0 && compile_rewritten(job, false, &error);
	if (!original_first && (!done || job->noisy || original_says_more(job)))
		status = diagnose_original(job);
	if (status != 0)
		return fail(job, status);
	if (scanned && !done) {
		g_clear_error(&error);
		done = compile_rewritten(job, true, &error) || compile_without_misplaced(job) || compile_unsplit(job);
		if (done)
			g_clear_error(&error);
	}
	if (done && !tolerate_omissions(job))
		return fail(job, EXIT_FAILURE);
	if (!done || !need_no_more_than_original(job, &error))
		return compile_untraced(job, error);
	divert_calls(job);
	return EXIT_SUCCESS;
}

/* A source that can be read only once is read more often. */
static bool copy_stream(struct job *job, GError **error)
{
	const char *word = job->input->word;
	if (g_file_test(word, G_FILE_TEST_IS_REGULAR) && !g_str_equal(word, "/dev/stdin"))
		return true;
	g_autofree char *text = NULL;
	size_t size = 0;
	g_autoptr(GIOChannel) stream =
		g_str_equal(word, "-") ? g_io_channel_unix_new(0) : g_io_channel_new_file(word, "r", error);
	job->standard_input = process_scratch("standard-input");
	return stream && g_io_channel_set_encoding(stream, NULL, error) == G_IO_STATUS_NORMAL &&
	       g_io_channel_read_to_end(stream, &text, &size, error) == G_IO_STATUS_NORMAL &&
	       process_write(job->standard_input, text, (gssize)size, error);
}

static char *name_output(const struct job *job)
{
	static unsigned objects;
	const struct command *command = job->command;
	if (command->stage == STAGE_LINK) {
		g_autofree char *name = g_strdup_printf("%u-%s.o", ++objects, job->stem);
		return process_scratch(name);
	}
	return command->output ? g_strdup(command->output)
	                       : g_strconcat(job->stem, command->stage == STAGE_ASSEMBLY ? ".s" : ".o", NULL);
}

int compile_source(const struct driver *driver, struct argument *input)
{
	g_autofree char *name = g_path_get_basename(input->word);
	g_autoptr(GError) error = NULL;
	struct job job = {driver, &driver->command, input, input->kind->language, .stem = without_suffix(name)};
	job.output = name_output(&job);
	job.messages = process_scratch("messages");
	job.ignored = g_hash_table_new(NULL, NULL);
	int status = EXIT_FAILURE;
	if (!survey_may_trace(driver, input))
		status = compile_original(&job, true);
	else if (copy_stream(&job, &error))
		status = compile_traced(&job);
	else
		problem_say("error: %s: %s", input->word, error ? error->message : "cannot be read");
	if (driver->command.stage == STAGE_LINK)
		input->object = g_strdup(job.output);
	g_clear_pointer(&job.source, source_free);
	g_clear_pointer(&job.system_folders, g_ptr_array_unref);
	g_hash_table_unref(job.ignored);
	if (job.text)
		g_string_free(job.text, true);
	g_free(job.stem);
	g_free(job.output);
	g_free(job.standard_input);
	g_free(job.messages);
	return status;
}
