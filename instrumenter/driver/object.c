#include "instrumenter/driver/object.h"

#include "instrumenter/subprocess.h"

#define BARRIERS                                                                                 \
	"GOMP_barrier|GOMP_barrier_cancel|GOMP_loop_end|GOMP_loop_end_cancel|GOMP_sections_end|" \
	"GOMP_sections_end_cancel|__kmpc_barrier|__kmpc_cancel_barrier"
#define TEAMS                                                                                                     \
	"GOMP_parallel|GOMP_parallel_reductions|GOMP_parallel_sections|GOMP_parallel_loop_static|"                \
	"GOMP_parallel_loop_dynamic|GOMP_parallel_loop_guided|GOMP_parallel_loop_runtime|"                        \
	"GOMP_parallel_loop_nonmonotonic_dynamic|GOMP_parallel_loop_nonmonotonic_guided|"                         \
	"GOMP_parallel_loop_nonmonotonic_runtime|GOMP_parallel_loop_maybe_nonmonotonic_runtime|__kmpc_fork_call|" \
	"__kmpc_fork_teams"
#define PERSONALITY "__gxx_personality_v0"

static bool edit_object(GPtrArray *command, const char *object)
{
	g_autofree char *answer = subprocess_output(list_add(command, "--", object, NULL));
	return answer;
}

static bool redirect_in_object(const char *object, const char *names)
{
	GPtrArray *words = LIST("objcopy");
	g_auto(GStrv) list = g_strsplit(names, "|", -1);
	for (char **name = list; *name; name++)
		g_ptr_array_add(words, g_strdup_printf("--redefine-sym=%s=tracecc_%s", *name, *name));
	return edit_object(words, object);
}

/* Changes instructions only: a line with a quote may hold a string of the program's. */
static bool redirect_in_assembly(const char *file, const char *names)
{
	g_autofree char *pattern = g_strdup_printf("^([^\"\n]*)\\b(%s)\\b", names), *text = file_read(file);
	g_autoptr(GRegex) call = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *redirected = text ? g_regex_replace(call, text, -1, 0, "\\1tracecc_\\2", 0, NULL) : NULL;
	return redirected && file_write(file, redirected, -1, NULL);
}

bool object_redirect_calls(const char *file, bool is_assembly, bool teams)
{
	const char *names = teams ? BARRIERS "|" TEAMS : BARRIERS;
	/* Another output, such as /dev/null, is never linked. */
	return !g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
	       (is_assembly ? redirect_in_assembly(file, names) : redirect_in_object(file, names));
}

bool object_needs_only_unwinding(const char *object)
{
	if (!g_file_test(object, G_FILE_TEST_IS_REGULAR))
		return false;
	g_autofree char *undefined = subprocess_output(LIST("nm", "-u", "--", object));
	/* Names in std, operators new and delete, and the calls that throw and catch. */
	return undefined && strstr(undefined, PERSONALITY) &&
	       !g_regex_match_simple(" (_ZN?K?S[tsiod]|_Zn[wa]|_Zd[la]|__cxa_(throw|begin_catch|guard))", undefined,
	                             G_REGEX_RAW, 0);
}

bool object_weaken_unwinding(const char *object)
{
	return edit_object(LIST("objcopy", "--weaken-symbol=" PERSONALITY), object);
}
