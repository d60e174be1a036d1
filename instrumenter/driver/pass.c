#include "instrumenter/driver/pass.h"

#include <sys/stat.h>

#include "instrumenter/command/compilers.h"
#include "instrumenter/driver/flang.h"
#include "instrumenter/driver/precompiled.h"
#include "instrumenter/rewrite/splice.h"

static const char *stage_option(const struct source_job *job)
{
	enum compiler_stage stage = job->command->stage;
	return stage == STAGE_MODULE ? "--precompile" : stage == STAGE_ASSEMBLY ? "-S" : "-c";
}

/* Our passes have temporary outputs, so name the dependency file and target that the user's command implies. */
static void add_dependency_options(const struct source_job *job, GPtrArray *words)
{
	const struct command_line *command = job->command;
	command_select(command, ROLE_DEPENDENCY, words);
	if (!command_find(command, "-MD -MMD"))
		return;
	g_autofree char *base = command->output ? file_without_suffix(command->output) : g_strdup(job->stem);
	g_autofree char *file = g_strconcat(base, ".d", NULL), *object = g_strconcat(job->stem, ".o", NULL);
	if (!command_find(command, "-MF*"))
		list_add(words, "-MF", file, NULL);
	if (!command_find(command, "-MT* -MQ*"))
		list_add(words, "-MQ", command->output ?: object, NULL);
}

/* Returns a command that reads the original. The caller adds the stage and the output. */
static GPtrArray *original_command(const struct source_job *job, bool with_dependencies)
{
	GPtrArray *words = toolchain_command(&job->invocation->toolchain);
	command_select(job->command, ROLE_GENERAL | ROLE_PREPROCESSOR | ROLE_SEARCH, words);
	if (with_dependencies)
		add_dependency_options(job, words);
	if (job->input->kind->preprocess || job->fortran)
		toolchain_add_headers(&job->invocation->toolchain, job->kind.language, words);
	if (job->fortran)
		compiler_add_mpi_fortran_options(&job->invocation->toolchain, words);
	if (job->input->forced_language)
		list_add(words, "-x", job->input->forced_language, NULL);
	list_add(words, job->standard_input ? "-" : job->input->word, NULL);
	return words;
}

static void add_clang_name(const struct source_job *job, const char *option, const char *suffix, GPtrArray *words)
{
	g_autofree char *name = g_strconcat(job->stem, suffix, NULL), *path = g_canonicalize_filename(name, NULL);
	list_add(words, "-Xclang", option, "-Xclang", path, NULL);
}

static void add_clang_names(const struct source_job *job, GPtrArray *words)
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

static void add_gcc_names(const struct source_job *job, GPtrArray *words)
{
	const struct command_line *command = job->command;
	g_autofree char *program = g_path_get_basename(command->output ?: "a");
	g_autofree char *prefix = g_strconcat(command->output ?: "a", "-", NULL);
	if (command->inputs == 1 && g_str_equal(program, job->stem))
		prefix[strlen(prefix) - strlen(program) - 1] = 0;
	list_add(words, "-dumpdir", prefix, "-dumpbase", job->stem, NULL);
}

/* Coverage notes and the like are named after the output, which is a temporary one when a link follows. */
static void add_auxiliary_names(const struct source_job *job, GPtrArray *words)
{
	if (!command_find(job->command, "--coverage -coverage -ftest-coverage -fprofile-* -gsplit-dwarf -fstack-usage "
	                                "-save-temps* -fdump-* -fcallgraph-info* -fsave-optimization-record"))
		return;
	enum compiler_family family = compiler_family(&job->invocation->toolchain);
	if (family == COMPILER_GCC)
		add_gcc_names(job, words);
	else if (family == COMPILER_CLANG)
		add_clang_names(job, words);
}

static void add_output(const struct source_job *job, GPtrArray *words)
{
	list_add(words, stage_option(job), "-o", job->output, NULL);
	if (job->command->stage == STAGE_LINK)
		add_auxiliary_names(job, words);
}

int pass_compile_original(const struct source_job *job, bool aloud)
{
	bool links = job->command->stage == STAGE_LINK;
	g_autoptr(GPtrArray) words = original_command(job, links);
	if (links)
		add_output(job, words);
	else
		command_select(job->command, ROLE_STAGE | ROLE_OUTPUT | ROLE_DEPENDENCY, words);
	list_add(words, aloud ? NULL : "-w", NULL);
	return subprocess_run_aloud(words, (struct redirection){.input = job->standard_input});
}

static GPtrArray *diagnosis_command(const struct source_job *job)
{
	GPtrArray *words = original_command(job, false);
	g_autofree char *discarded = file_temporary("original.o");
	list_add(words, stage_option(job), "-o", discarded, NULL);
	if (job->source && job->source->has_pomp && !job->fortran)
		list_add(words, "-Wno-error=unknown-pragmas", NULL);
	return words;
}

int pass_diagnose_original(const struct source_job *job)
{
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	return subprocess_run_aloud(words, (struct redirection){.input = job->standard_input});
}

static char *first_error(const struct source_job *job)
{
	g_autofree char *text = file_read(job->messages);
	/* flang's first line names no cause. */
	const char *first =
		text && g_str_has_prefix(text, "error: Semantic errors") ? strchr(text, '\n') ?: text : text;
	const char *line = text ? strcasestr(first, "error") ?: text : "";
	while (text && line > text && line[-1] != '\n')
		line--;
	return g_strndup(line, strcspn(line, "\n"));
}

static bool run_hidden(struct source_job *job, const GPtrArray *words, const char *what, GError **error)
{
	struct stat messages;
	int status = subprocess_run(words, (struct redirection){job->standard_input, NULL, job->messages}, error);
	job->noisy |= status != 0 || stat(job->messages, &messages) != 0 || messages.st_size > 0;
	if (status == 0)
		return true;
	g_autofree char *cause = first_error(job);
	return error_set(error, 0, "%s failed (%s)", what, cause);
}

/* Hoisted loop bounds are integer(8), so they always draw -Wconversion, which is therefore switched off. */
static bool hides_conversions(const struct source_job *job)
{
	return job->source->has_hoisted_bounds && command_find(job->command, "-Wall -Wconversion* -Werror=conversion*");
}

bool pass_finds_lost_warning(struct source_job *job)
{
	if (job->fortran ? !hides_conversions(job)
	                 : !command_find(job->command, "-Werror -Werror=all -Werror=misleading-indentation "
	                                               "-Werror=multistatement-macros"))
		return false;
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	g_autoptr(GError) error = NULL;
	list_add(words, "-fsyntax-only", job->fortran ? NULL : "-Wno-unused-command-line-argument", NULL);
	return !run_hidden(job, words, "parsing", &error) || (job->fortran && job->noisy);
}

static bool is_for_flang(const struct source_job *job)
{
	return job->fortran && compiler_family(&job->invocation->toolchain) == COMPILER_FLANG;
}

static bool read_text(struct source_job *job, const char *path, GError **error)
{
	g_autofree char *text = NULL;
	size_t size = 0;
	if (!g_file_get_contents(path, &text, &size, error))
		return false;
	if (job->text)
		g_string_free(job->text, true);
	job->text = g_string_new_len(text, (gssize)size);
	return true;
}

static bool preprocess_with_flang(struct source_job *job, GError **error)
{
	if (!read_text(job, job->standard_input ?: job->input->word, error))
		return false;
	if (!command_preprocesses(job->command, job->input) && !flang_obeys_lines_in(job->text->str))
		return true;
	g_autoptr(GPtrArray) words = original_command(job, false), pomp = list_new();
	g_autofree char *hidden =
		flang_hide_pomp(file_skip_byte_order_mark(job->text->str), job->kind.fixed_form, pomp);
	g_autofree char *name = g_path_get_basename(job->input->word), *folder = g_path_get_dirname(job->input->word);
	g_autofree char *copy = file_temporary(name), *path = file_temporary("preprocessed");
	if (pomp->len && !job->standard_input) {
		g_autoptr(GString) text = g_string_new(NULL);
		place_print_marker(place_in_file(job->input->word, 1), text);
		if (!file_write(copy, g_string_append(text, hidden)->str, -1, error))
			return false;
		g_ptr_array_remove_index(words, words->len - 1);
		g_ptr_array_insert(words, (gint)job->invocation->toolchain.compiler->len,
		                   g_strconcat("-I", folder, NULL));
		list_add(words, copy, NULL);
	}
	if (!run_hidden(job, list_add(words, "-E", "-o", path, NULL), "preprocessing", error) ||
	    !read_text(job, path, error))
		return false;
	flang_restore(job->text, pomp);
	job->kind.width = FIXED_FORM_WIDTH;
	return true;
}

bool pass_preprocess(struct source_job *job, GError **error)
{
	if (is_for_flang(job))
		return preprocess_with_flang(job, error);
	g_autofree char *path = g_strdup(job->standard_input ?: job->input->word);
	if (command_preprocesses(job->command, job->input)) {
		g_free(path);
		path = file_temporary("preprocessed");
		g_autoptr(GPtrArray) words = original_command(job, !job->fortran);
		list_add(words, "-E", "-o", path, NULL);
		/* The scanner needs each header's text, and no reference to a .gch file. */
		for (guint i; g_ptr_array_find_with_equal_func(words, "-fpch-preprocess", g_str_equal, &i);)
			g_ptr_array_remove_index(words, i);
		if (!run_hidden(job, words, "preprocessing", error)) {
			if (!precompiled_find_texts(job->command, words))
				return false;
			g_clear_error(error);
			job->noisy = false;
			if (!run_hidden(job, words, "preprocessing", error))
				return false;
		}
		job->kind.system_folders = precompiled_find_system_folders(job->invocation, job->kind.language);
	}
	return read_text(job, path, error);
}

static bool is_clang_module(const struct source_job *job)
{
	return job->source->is_from_clang && g_str_equal(job->input->kind->name, "c++-module");
}

static const char *rewritten_suffix(const struct source_job *job)
{
	if (job->fortran)
		return job->source->kind.fixed_form ? "f" : "f90";
	return job->kind.language == LANGUAGE_C ? "i" : is_clang_module(job) ? "iim" : "ii";
}

static bool keep_rewritten(const struct source_job *job, const GString *text, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(job->command->output ?: ".");
	g_autofree char *path = g_strdup_printf("%s/%s.traced.%s", folder, job->stem, rewritten_suffix(job));
	return file_write(path, text->str, (gssize)text->len, error);
}

static void add_fortran_options(const struct source_job *job, GPtrArray *words)
{
	const struct toolchain *toolchain = &job->invocation->toolchain;
	/* Modules are looked for beside the source too. */
	g_autofree char *folder = g_path_get_dirname(job->input->word);
	list_add(words, "-I", folder, NULL);
	command_select(job->command, ROLE_SEARCH, words);
	toolchain_add_headers(&job->invocation->toolchain, job->kind.language, words);
	if (hides_conversions(job)) {
		compiler_offer(toolchain, "-Wno-conversion", words);
		compiler_offer(toolchain, "-Wno-conversion-extra", words);
	}
	if (job->source->has_longer_lines)
		compiler_offer(toolchain, "-ffree-line-length-none", words);
	if (job->source->uses_automatic)
		compiler_offer(toolchain, "-fdec-static", words);
	if (is_for_flang(job) && job->kind.fixed_form && job->kind.width == FIXED_FORM_WIDTH)
		list_add(words, "-ffixed-line-length=72", NULL);
	compiler_add_mpi_fortran_options(toolchain, words);
	compiler_offer(toolchain, "-fpreprocessed", words);
}

bool pass_compile_rewritten(struct source_job *job, bool proven, GError **error)
{
	g_autoptr(GString) text = splice_rewrite(job->source, proven, error);
	g_autofree char *name = g_strdup_printf("%s.%s", job->stem, rewritten_suffix(job)),
			*path = file_temporary(name);
	if (!text || !file_write(path, text->str, (gssize)text->len, error) ||
	    (job->invocation->options.keep && !keep_rewritten(job, text, error)))
		return false;
	g_autoptr(GPtrArray) words = toolchain_command(&job->invocation->toolchain);
	COMMAND_FOR_EACH (argument, job->command)
		if (argument->role == ROLE_GENERAL && !g_str_has_prefix(argument->word, "-Werror"))
			command_add_argument(argument, words);
	if (job->fortran)
		add_fortran_options(job, words);
	/* Importers check that the module's source is still there. */
	if (is_clang_module(job))
		list_add(words, "-Xclang", "-fmodules-embed-all-files", NULL);
	list_add(words, path, proven ? "-w" : NULL, NULL);
	add_output(job, words);
	return run_hidden(job, words, "compiling the rewritten text", error);
}

char *pass_compile_hidden(struct source_job *job, GError **error)
{
	g_autoptr(GPtrArray) words = diagnosis_command(job);
	list_add(words, "-w", NULL);
	return run_hidden(job, words, "compiling the original", error) ? file_temporary("original.o") : NULL;
}
