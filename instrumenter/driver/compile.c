/* The rewritten text draws other warnings than the user's original, so its messages are never shown. If there are any,
 * the original is compiled too, and gives both the messages and the exit status. */
#include "instrumenter/driver/compile.h"

#include <stdio.h>

#include "instrumenter/command/compilers.h"
#include "instrumenter/driver/bisect.h"
#include "instrumenter/driver/object.h"
#include "instrumenter/driver/pass.h"
#include "instrumenter/driver/prescan.h"
#include "instrumenter/functions/functions.h"
#include "instrumenter/rewrite/splice.h"
#include "tools-common/intern.h"

static void read_source_options(struct source_job *job)
{
	struct source_kind *kind = &job->kind;
	const struct command_line *command = job->command;
	const char *form = command_find(command, "-ffixed-form -ffree-form");
	const char *width = command_find(command, "-ffixed-line-length-* -ffixed-line-length=*");
	kind->openmp = command_has_openmp(command);
	kind->openacc = command_find(command, "-fopenacc -acc -acc=*");
	kind->atomics = job->invocation->options.atomics;
	kind->fixed_form = form ? g_str_equal(form, "-ffixed-form") : job->input->kind->fixed_form;
	kind->width = width ? (unsigned)atoi(width + strlen("-ffixed-line-length-")) : FIXED_FORM_WIDTH;
	kind->debug_lines = command_find(command, "-fd-lines-as-code");
	kind->no_underscore = command_find(command, "-fno-underscoring");
	kind->all_saved = command_find(command, "-fno-automatic");
	kind->has_automatic = job->fortran && compiler_accepts(&job->invocation->toolchain, "-fdec-static");
	g_ptr_array_add(kind->folders, g_path_get_dirname(job->input->word));
	COMMAND_FOR_EACH (argument, command)
		if (argument->role == ROLE_SEARCH)
			list_add(kind->folders, argument->value, NULL);
		else if (g_str_has_prefix(argument->word, "-ffile-prefix-map=") ||
		         g_str_has_prefix(argument->word, "-fmacro-prefix-map="))
			list_add(kind->prefix_maps, strchr(argument->word, '=') + 1, NULL);
}

static bool scan_text(struct source_job *job, GError **error)
{
	g_clear_pointer(&job->source, source_free);
	const char *path = job->standard_input ? "<stdin>" : job->input->word;
	job->source = source_new(path, job->text->str, job->text->len, job->kind);
	if (job->fortran && command_find(job->command, "-ff2c -fsecond-underscore"))
		return error_set(error, 0, "the runtime lacks the names that -ff2c and -fsecond-underscore give");
	if (!splice_scan(job->source, error))
		return false;
	if (job->invocation->options.functions != FUNCTIONS_NONE && !functions_choose(job->source, job->invocation) &&
	    !job->libclang_failed++)
		tool_say("note: %s: libclang failed, so the functions to trace are chosen without it",
		         job->input->word);
	return true;
}

static bool rescan_and_compile(void *job)
{
	g_autoptr(GError) error = NULL;
	return scan_text(job, &error) && pass_compile_rewritten(job, true, &error);
}

/* A `module procedure` does not repeat its interface, so only the compiler knows whether it is pure. If it is, the
 * compiler refuses the saved handles that are declared there. */
static bool compile_with_pure_bodies(struct source_job *job)
{
	g_autofree char *messages = file_read(job->messages);
	guint known = g_hash_table_size(job->kind.pure);
	POINTERS_FOR_EACH (const struct routine, routine, job->source->routines) {
		const char *error = intern_format("%s:", source_locate(job->source, routine->declarations));
		if (routine->may_be_pure && messages && strstr(messages, error))
			g_hash_table_add(job->kind.pure, GSIZE_TO_POINTER(routine->position));
	}
	return g_hash_table_size(job->kind.pure) > known && (rescan_and_compile(job) || compile_with_pure_bodies(job));
}

static bool compile_without_rejected(struct source_job *job)
{
	g_autoptr(GArray) found =
		bisect_find_rejected(job->source, &(struct bisection){job->kind.ignored, rescan_and_compile, job});
	if (!found || !rescan_and_compile(job))
		return false;
	VALUES_FOR_EACH (size_t, position, found)
		source_omit(job->source, *position,
		            "the compiler allows no call at this pomp directive, or at its region's end");
	return true;
}

/* A compiler that accepts a combined construct may still refuse its split form, or crash on it. */
static bool compile_unsplit(struct source_job *job)
{
	g_hash_table_remove_all(job->kind.ignored);
	job->kind.never_splits = true;
	return rescan_and_compile(job);
}

/* The inserted clean-up code needs the C++ library's personality routine, and a C compiler does not link that library.
 * So the reference becomes weak if the original did not need the library. */
static bool keep_cxx_library_optional(struct source_job *job, GError **error)
{
	if (job->kind.language != LANGUAGE_CXX || !job->source->uses_cleanup || job->command->stage == STAGE_ASSEMBLY ||
	    !object_needs_only_unwinding(job->output))
		return true;
	g_autofree char *original = pass_compile_hidden(job, error);
	if (!original)
		return false;
	if (object_needs_only_unwinding(original) || object_weaken_unwinding(job->output))
		return true;
	/* objcopy cannot edit LLVM's bitcode, so the rewritten text declares the routine weak. */
	job->kind.weak_unwinding = true;
	return scan_text(job, error) && pass_compile_rewritten(job, true, error);
}

/* Says what is left untraced. Returns whether the build may go on. */
static bool report_untraced(const struct source_job *job, const char *message)
{
	bool strict = job->invocation->options.strict;
	tool_say("%s: %s%s", strict ? "error" : "warning", message, strict ? " (--trace-strict)" : "");
	return !strict;
}

static int fail(const struct source_job *job, int status)
{
	if (g_file_test(job->output, G_FILE_TEST_IS_REGULAR))
		remove(job->output);
	return status;
}

static int compile_untraced(const struct source_job *job, const GError *cause)
{
	g_autofree char *message = g_strdup_printf(
		"%s %s: %s", job->input->word,
		job->invocation->options.strict ? "cannot be traced" : "is compiled untraced", cause->message);
	return report_untraced(job, message) ? pass_compile_original(job, false) : fail(job, EXIT_FAILURE);
}

static bool report_omissions(const struct source_job *job)
{
	bool may_go_on = true;
	POINTERS_FOR_EACH (char, omission, job->source->omissions)
		may_go_on &= report_untraced(job, omission);
	return may_go_on;
}

static int compile_traced(struct source_job *job)
{
	g_autoptr(GError) error = NULL;
	read_source_options(job);
	bool scanned = pass_preprocess(job, &error) && scan_text(job, &error);
	if (scanned && !job->source->has_work)
		return report_omissions(job) ? pass_compile_original(job, true) : fail(job, EXIT_FAILURE);

	/* Fortran's dependencies include modules, which only a compilation of the original finds. */
	bool original_first = job->fortran && command_find(job->command, "-MD -MMD");
	int status = original_first ? pass_compile_original(job, true) : 0;
	bool done = scanned && status == 0 && pass_compile_rewritten(job, false, &error);
	if (!original_first && (!done || job->noisy || pass_finds_lost_warning(job)))
		status = pass_diagnose_original(job);
	if (status != 0)
		return fail(job, status);
	if (scanned && !done) {
		g_clear_error(&error);
		done = pass_compile_rewritten(job, true, &error) || compile_with_pure_bodies(job) ||
		       compile_without_rejected(job) || compile_unsplit(job);
		if (done)
			g_clear_error(&error);
	}
	if (done && !report_omissions(job))
		return fail(job, EXIT_FAILURE);
	if (!done || !keep_cxx_library_optional(job, &error))
		return compile_untraced(job, error);
	return EXIT_SUCCESS;
}

/* Several passes read the source, so standard input or a pipe is first copied to a file. */
static bool copy_stream(struct source_job *job, GError **error)
{
	const char *word = job->input->word;
	if (g_file_test(word, G_FILE_TEST_IS_REGULAR) && !g_str_equal(word, "/dev/stdin"))
		return true;
	g_autofree char *text = NULL;
	size_t size = 0;
	g_autoptr(GIOChannel) stream =
		g_str_equal(word, "-") ? g_io_channel_unix_new(0) : g_io_channel_new_file(word, "r", error);
	job->standard_input = file_temporary("standard-input");
	return stream && g_io_channel_set_encoding(stream, NULL, error) == G_IO_STATUS_NORMAL &&
	       g_io_channel_read_to_end(stream, &text, &size, error) == G_IO_STATUS_NORMAL &&
	       file_write(job->standard_input, text, (gssize)size, error);
}

static char *name_output(const struct source_job *job)
{
	static unsigned objects;
	const struct command_line *command = job->command;
	if (command->stage == STAGE_LINK) {
		g_autofree char *name = g_strdup_printf("%u-%s.o", ++objects, job->stem);
		return file_temporary(name);
	}
	const char *suffix = command->stage == STAGE_MODULE ? ".pcm" : command->stage == STAGE_ASSEMBLY ? ".s" : ".o";
	return command->output ? g_strdup(command->output) : g_strconcat(job->stem, suffix, NULL);
}

int compile_source(const struct invocation *invocation, struct argument *input)
{
	g_autofree char *name = g_path_get_basename(input->word);
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) prefix_maps = list_new(), folders = list_new();
	g_autoptr(GHashTable) ignored = g_hash_table_new(NULL, NULL), pure = g_hash_table_new(NULL, NULL);
	struct source_job job = {invocation, &invocation->command, input, .stem = file_without_suffix(name)};
	job.kind = (struct source_kind){input->kind->language, .prefix_maps = prefix_maps, .ignored = ignored,
	                                .folders = folders, .pure = pure};
	job.fortran = job.kind.language == LANGUAGE_FORTRAN;
	job.output = name_output(&job);
	job.messages = file_temporary("messages");
	int status = EXIT_FAILURE;
	if (!prescan_may_trace(invocation, input))
		status = pass_compile_original(&job, true);
	else if (copy_stream(&job, &error))
		status = compile_traced(&job);
	else
		tool_say("error: %s: %s", input->word, error ? error->message : "cannot be read");
	if (invocation->command.stage == STAGE_LINK)
		input->object = g_strdup(job.output);
	g_clear_pointer(&job.source, source_free);
	g_clear_pointer(&job.kind.system_folders, g_ptr_array_unref);
	if (job.text)
		g_string_free(job.text, true);
	g_free(job.stem);
	g_free(job.output);
	g_free(job.standard_input);
	g_free(job.messages);
	return status;
}
