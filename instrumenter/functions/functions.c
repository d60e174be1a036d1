/* A function is worth seeing if it is likely to run long enough to hide its hooks: it loops, is large, or calls several
 * such functions. Other functions are left unchanged, so they are inlined and vectorised as before. */
#include "instrumenter/functions/functions.h"

#include "base/system/replaceable.h"
#include "tools-common/intern.h"
enum {
	LARGE_STATEMENTS = 12,
	LARGE_BYTES = 600, /* for a function whose statements libclang has lost */
	SEVERAL_CALLS = 2,
};

static bool is_candidate(const struct source_file *source, const struct routine *routine)
{
	return !routine->restricted && !routine->hookless && !routine->device &&
	       !source_is_system(source, routine->position);
}

static char *ask_libclang(const char *program, const struct source_file *source, const struct command_line *command)
{
	g_autofree char *path = file_temporary("functions");
	if (!file_write(path, source->text->str, (gssize)source->text->len, NULL))
		return NULL;
	/* The text may hold GCC's C++ library, which libclang reads best in the newest standard. */
	bool cxx = source->kind.language == LANGUAGE_CXX;
	const char *standard = command_find(command, "-std=c++2* -std=gnu++2*") ? "-std=gnu++2b" : "-std=gnu++17";
	/* libclang 14 crashes on a vector of __bf16, which a newer compiler's <immintrin.h> declares. */
	return subprocess_output(LIST(program, path, "-w", "-ferror-limit=0", "-undef", "-D__bf16=short", "-x",
	                              cxx ? "c++" : "c", cxx ? standard : NULL));
}

/* Returns the candidate whose text holds an offset that list-functions printed, or NULL. */
static struct routine *candidate_at(const GPtrArray *candidates, const char *offset)
{
	size_t position = strtoul(offset, NULL, 10);
	guint low = 0, high = candidates->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (((struct routine *)candidates->pdata[middle])->position <= position)
			low = middle + 1;
		else
			high = middle;
	}
	struct routine *routine = low ? candidates->pdata[low - 1] : NULL;
	return routine && position <= routine->body.end ? routine : NULL;
}

static void read_function(const GPtrArray *candidates, char *line, GPtrArray *callees)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", 6);
	struct routine *routine = g_strv_length(fields) == 6 ? candidate_at(candidates, fields[1]) : NULL;
	if (routine) {
		routine->is_inline = *fields[2] == '1';
		routine->has_loop = *fields[3] == '1';
		routine->statements = (unsigned)strtoul(fields[4], NULL, 10);
		routine->certainty = FUNCTION_CERTAIN;
		g_free(routine->name);
		routine->name = g_strdup(fields[5]);
		g_ptr_array_extend(routine->callees, callees, NULL, NULL);
	}
	g_ptr_array_set_size(callees, 0);
}

/* libclang's tree loses the statements around an error. There, judge by loop keywords and by length. */
static void allow_for_lost_statements(struct routine *routine)
{
	routine->has_loop |= routine->has_loop_keyword;
	if (routine->body.end - routine->body.begin >= LARGE_BYTES)
		routine->statements = MAX(routine->statements, LARGE_STATEMENTS);
}

/* Replaces the scanner's estimates by what list-functions printed. */
static void read_answer(const GPtrArray *candidates, const char *answer)
{
	g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
	g_autoptr(GPtrArray) callees = g_ptr_array_new();
	POINTERS_FOR_EACH (struct routine, routine, candidates) {
		routine->is_inline = false;
		routine->statements = 0;
		g_ptr_array_set_size(routine->callees, 0);
		allow_for_lost_statements(routine);
	}
	for (char **line = lines; *line; line++) {
		struct routine *routine = NULL;
		if (g_str_has_prefix(*line, "calls "))
			g_ptr_array_add(callees, (void *)intern_text(*line + strlen("calls ")));
		else if (g_str_has_prefix(*line, "function "))
			read_function(candidates, *line, callees);
		else if (g_str_has_prefix(*line, "error ") &&
		         (routine = candidate_at(candidates, *line + strlen("error "))))
			allow_for_lost_statements(routine);
	}
}

static bool is_worth_seeing_itself(const struct routine *routine)
{
	return routine->has_loop || routine->has_parallel || routine->is_main || g_str_equal(routine->name, "main") ||
	       (routine->statements >= LARGE_STATEMENTS && !routine->is_inline);
}

/* Sets `traced` in the candidates that are worth seeing. libclang gives the callees' `qualified` names. */
static void mark_worth_seeing(const GPtrArray *candidates, bool qualified)
{
	g_autoptr(GHashTable) callers = list_table_new();
	g_autoptr(GPtrArray) marked = g_ptr_array_new();
	POINTERS_FOR_EACH (struct routine, routine, candidates) {
		POINTERS_FOR_EACH (char, callee, routine->callees)
			list_table_add(callers, callee, routine);
		if ((routine->traced = is_worth_seeing_itself(routine)))
			g_ptr_array_add(marked, routine);
	}
	for (guint i = 0; i < marked->len; i++) {
		const struct routine *callee = marked->pdata[i];
		const char *name = qualified ? intern_text(callee->name) : callee->short_name;
		const GPtrArray *calls = g_hash_table_lookup(callers, name);
		if (!calls)
			continue;
		POINTERS_FOR_EACH (struct routine, caller, calls)
			if (++caller->long_calls == SEVERAL_CALLS && !caller->traced) {
				caller->traced = true;
				g_ptr_array_add(marked, caller);
			}
		g_hash_table_remove(callers, name);
	}
}

#define SPELL(...) #__VA_ARGS__ ","
#define SPELL_EXPANDED(...) SPELL(__VA_ARGS__)

static bool replaces_libc(const char *name)
{
	g_autofree char *item = g_strconcat(name, ",", NULL);
	return list_has(SPELL_EXPANDED(REPLACEABLE_FUNCTIONS), item);
}

bool functions_choose(struct source_file *source, const struct invocation *invocation)
{
	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	POINTERS_FOR_EACH (struct routine, routine, source->routines)
		if (is_candidate(source, routine))
			g_ptr_array_add(candidates, routine);
	POINTERS_FOR_EACH (const struct hook_site, site, source->sites)
		if (site->routine && site->directive && directive_has(site->directive, LEAF_PARALLEL))
			site->routine->has_parallel = true;

	const struct wrapper_options *options = &invocation->options;
	bool fortran = source_is_fortran(source);
	g_autofree char *program =
		g_build_filename(invocation->toolchain.prefix, "libexec/tracecc/list-functions", NULL);
	bool asks = !fortran && candidates->len && g_file_test(program, G_FILE_TEST_EXISTS);
	g_autofree char *answer = asks ? ask_libclang(program, source, &invocation->command) : NULL;
	if (answer)
		read_answer(candidates, answer);
	mark_worth_seeing(candidates, answer);
	POINTERS_FOR_EACH (struct routine, routine, candidates) {
		g_autofree char *file = g_strcompress(source_place(source, routine->position).file);
		bool is_function =
			routine->certainty == FUNCTION_CERTAIN || (!answer && routine->certainty == FUNCTION_LIKELY);
		routine->traced = is_function && (fortran || !replaces_libc(routine->name)) &&
		                  filter_includes(options->filter, routine->name, fortran, file,
		                                  options->functions == FUNCTIONS_ALL || routine->traced);
		source->has_work |= routine->traced;
	}
	return answer || !asks;
}
